import pytest
from sklearn.utils.estimator_checks import check_estimator

from runner.schemes.registry import KINDS

NOT_AS_REPEATED_ROWS = {
    "knn": "a weight multiplies a neighbour's vote, and adds no neighbours",
    "svm": "the solver stops at a tolerance",
    "mlp": "a weight scales the step",
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_passes_scikit_learns_checks(kind):
    reason = NOT_AS_REPEATED_ROWS.get(kind)
    excused = {"check_sample_weight_equivalence_on_dense_data": reason} if reason else None
    results = check_estimator(KINDS[kind].load()(), expected_failed_checks=excused)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize("kind", KINDS)
def test_the_constructors_defaults_are_the_experiment_files(kind):
    assert KINDS[kind].load()().get_params() == KINDS[kind].settings().model_dump()
