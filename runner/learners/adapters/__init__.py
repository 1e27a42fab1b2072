"""Learners from outside: scikit-learn's, a user's own, and those in Weka's jar."""
