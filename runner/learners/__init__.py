"""scikit-learn classifiers with an array core, a family per file."""
