"""The names that older code imports. Use `runner.metrics`; this file goes when nothing imports it."""

from runner.metrics import ClassStack as Stack  # noqa: F401
from runner.metrics import Scorable, of_task, pool, score, score_all  # noqa: F401

METRICS = tuple(metric.name for metric in of_task("classification"))
COSTS = ("learning_seconds", "complexity")
HIGHER_IS_BETTER = {m.name: m.higher_is_better for m in of_task("classification")} | dict.fromkeys(COSTS, False)
LABELS = {metric.name: metric.label for metric in of_task("classification")}
LABELS |= {"score": "score", "learning_seconds": "learning time", "complexity": "complexity", "calls": "calls"}
