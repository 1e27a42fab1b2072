"""Metrics: what each one is, and how predictions are scored. Of the large libraries, this imports only NumPy.

A new metric is one `Metric` in ``nominal.py`` or ``numeric.py``, or a call of `register` from anywhere.
"""

from runner.metrics.costs import cost_matrix, cost_problem
from runner.metrics.nominal import ClassStack
from runner.metrics.numeric import NumberStack
from runner.metrics.registry import Metric, default, efforts, find, names, of_task, register, suggest_metric
from runner.metrics.scoring import Scorable, pool, scorable, score, score_all

__all__ = [
    "ClassStack", "Metric", "NumberStack", "Scorable", "cost_matrix", "cost_problem", "default", "efforts", "find",
    "names", "of_task", "pool", "register", "scorable", "score", "score_all", "suggest_metric",
]  # fmt: skip

register(
    Metric("learning_seconds", "learning time", higher_is_better=False, unit="s", digits=None, maximum=None,
           description="the CPU time of preparing the training rows and fitting"),
)  # fmt: skip
