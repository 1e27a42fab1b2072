"""The parts of a report on classifiers: what an analysis found, in sentences, tables and figures."""
