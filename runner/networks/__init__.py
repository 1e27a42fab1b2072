"""Counting, independence tests, scores and structure search. Knows arrays only."""
