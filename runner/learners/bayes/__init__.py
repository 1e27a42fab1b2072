"""Naive Bayes, Bayesian networks and dependency networks."""
