"""Drawings of plain numbers on a matplotlib figure. They know nothing of studies."""
