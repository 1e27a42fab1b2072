import pytest

from runner.errors import InputError
from runner.metrics import find


@pytest.mark.parametrize(("theirs", "ours"), [("roc_auc", "auc"), ("average_precision", "pr_auc"), ("AUC-ROC", "auc")])
def test_another_tools_name_leads_to_the_same_metric(theirs, ours):
    with pytest.raises(InputError, match=f'did you mean "{ours}"'):
        find(theirs)


def test_a_metric_of_the_other_task_is_refused_with_the_choices():
    with pytest.raises(InputError, match="not a metric for regression; the choices are rmse"):
        find("accuracy", "regression")
