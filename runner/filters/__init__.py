"""Transformations of a table, learned from training rows."""
