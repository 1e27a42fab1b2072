"""The Experimenter's columns that mean the same as ours."""

METRIC_OF = {
    "Percent_correct": "accuracy",
    "Kappa_statistic": "kappa",
    "Mean_absolute_error": "mae",
    "Root_mean_squared_error": "rmse",
    "Weighted_avg_IR_precision": "precision_weighted",
    "Weighted_avg_IR_recall": "recall_weighted",
    "Weighted_avg_F_measure": "f1_weighted",
    "Weighted_avg_matthews_correlation": "mcc_weighted",
    "Weighted_avg_area_under_ROC": "auc",
    "Unweighted_macro_avg_F_measure": "f1_macro",
    "IR_precision": "precision",
    "IR_recall": "recall",
    "F_measure": "f1",
    "Area_under_PRC": "pr_auc",
}

FIRST_CLASS = "first declared class"
"""Stands as a dataset's positive class where Weka's one-class figures are given and the class's name is not."""

FOLD_FAMILY = "Fold_family"
"""Our own column in an export. It keeps folds that are not Weka's from being read back as Weka's."""

OUR_VERSION = "arff-runner:"
"""In an export, ``Key_Scheme_version_ID`` is this and the learner's name."""
