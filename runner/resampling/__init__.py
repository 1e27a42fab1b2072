"""Splitting rows into training and test rows, as Weka does."""
