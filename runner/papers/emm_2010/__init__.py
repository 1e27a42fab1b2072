"""Duivesteijn, Knobbe, Feelders and van Leeuwen, "Subgroup Discovery meets Bayesian networks" (ICDM 2010)."""
