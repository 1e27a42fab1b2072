"""From an experiment to its tasks and their keys."""
