"""From an experiment's dataset entries to datasets: paths, downloads, joined files and column keys."""
