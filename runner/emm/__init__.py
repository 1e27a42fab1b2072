"""Exceptional model mining with Bayesian networks (Duivesteijn et al., 2010)."""
