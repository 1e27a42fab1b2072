"""The qualities of Duivesteijn et al. (2010) and their variants: distances between fitted Bayesian networks."""
