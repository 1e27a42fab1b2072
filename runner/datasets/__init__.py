"""A file or address becomes a Dataset; folds; binning and imputation."""
