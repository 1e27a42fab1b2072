"""What the reader and the writer of the Experimenter's results share. Each `Metric` names its own column."""

FIRST_CLASS = "first declared class"
"""Stands as a dataset's positive class where Weka's one-class figures are given and the class's name is not."""

FOLD_FAMILY = "Fold_family"
"""Our own column in an export. It keeps folds that are not Weka's from being read back as Weka's."""

OUR_VERSION = "arff-runner:"
"""In an export, ``Key_Scheme_version_ID`` is this and the learner's name."""
