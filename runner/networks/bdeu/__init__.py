"""Learning Bayesian networks by the BDeu score."""
