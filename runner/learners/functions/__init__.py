"""Learners that fit a function of numbers."""
