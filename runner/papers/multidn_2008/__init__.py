"""Gámez, Mateo, Nielsen and Puerta, "Robust Classification using Mixtures of Dependency Networks" (PGM 2008)."""

from runner.metrics import Metric, register

register(
    Metric(
        "complexity",
        "call complexity",
        higher_is_better=False,
        digits=None,
        maximum=None,
        description="the work of MultiDN's search: the number of variables in its independence tests, added up",
    )
)
