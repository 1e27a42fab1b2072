import re
from dataclasses import replace

import pytest

from runner.analysis.comparison import Analysis
from runner.analysis.results import results_frame
from runner.comparing.agreement import agreement
from runner.comparing.matching import RELATIONS
from runner.comparing.merge import merge
from runner.comparing.sources import parse_source, read_source
from runner.datasets.sources.builtin import BUILTIN, UCI
from runner.datasets.text import read_text
from runner.errors import InputError
from runner.experiment.file.learners import describe_learner
from runner.experiment.load import load_study
from runner.learners.functions.mlp import MLP
from runner.schemes.short_lines import normalise
from runner.settings import ReportOptions
from runner.study import SplitScheme, Study
from runner.weka.learners import weka_line
from runner.weka.naming import Hints

RESULTS = {"crossvalidation": "crossvalidation.results.arff.gz", "percentage-split": "percentage-split.results.arff"}


@pytest.fixture(scope="module")
def ours(converted_run):
    return load_study(converted_run("crossvalidation"))


@pytest.fixture(scope="module")
def theirs(weka):
    return read_source(weka / "experiments" / RESULTS["crossvalidation"])


@pytest.fixture(scope="module")
def two_runs(weka):
    return read_source(weka / "3.9.7-de/two-runs.csv.gz")


def only(study, dataset, learner):
    return replace(
        study,
        datasets=[info for info in study.datasets if info.name == dataset],
        learners=[info for info in study.learners if info.name == learner],
        fits=[fit for fit in study.fits if (fit.dataset, fit.learner) == (dataset, learner)],
    )


@pytest.mark.parametrize(("name", "n_folds"), [("crossvalidation", 100), ("percentage-split", 5)])
def test_a_saved_experiment_gives_wekas_results(weka, converted_run, name, n_folds):
    found = agreement(merge([load_study(converted_run(name)), read_source(weka / "experiments" / RESULTS[name])]))
    assert [len(pair.folds) for pair in found.pairs] == [n_folds] * 12
    assert not found.unmatched
    differing = [pair.learners[0] for pair in found.pairs for _ in pair.differing]
    assert set(differing) <= {"IBk -I -K 3"}  # Weka's widens its ranges with each test row
    assert len(differing) <= 3


def test_wekas_rounding_is_not_a_significant_difference(ours, theirs):
    parts = [only(study, "iris", "ZeroR") for study in (ours, theirs)]
    parts[0].options = ReportOptions(metrics=["accuracy", "rmse"])
    tests = Analysis(merge(parts)).tests.query("test == 'corrected_t' and metric in ('accuracy', 'rmse')")
    assert tests["p"].tolist() == [1, 1]


def test_a_seed_is_paired_with_the_run_of_that_number(ours, theirs):
    later = only(ours, "labor", "NaiveBayes")
    later.fits = [
        replace(fit, split_scheme=SplitScheme.decode("cv:10:9"), repeat=fit.repeat - 8)
        for fit in later.fits
        if fit.repeat >= 9
    ]
    (pair,) = agreement(merge([later, theirs])).pairs
    assert ({fold.run for fold in pair.folds}, pair.differing) == ({9, 10}, [])


@pytest.mark.parametrize("folds", ["cv:10:11", "a hash of grouped folds"])
def test_other_folds_are_never_paired(ours, theirs, folds):
    other = only(ours, "labor", "NaiveBayes")
    other.fits = [replace(fit, split_scheme=SplitScheme.decode(folds)) for fit in other.fits]
    merged = merge([other, only(theirs, "labor", "NaiveBayes")])
    (pair,) = agreement(merged).pairs
    assert (pair.folds, pair.basis) == ([], "means over different folds")
    assert "corrected_t" not in Analysis(merged).tests.dropna(subset="p")["test"].tolist()


def test_splits_of_another_percentage_are_not_paired(weka, converted_run):
    found = agreement(merge([load_study(converted_run("percentage-split")), read_source(weka / "cases/split-70.arff")]))
    assert [(pair.dataset, pair.folds) for pair in found.pairs] == [("iris", []), ("vote", [])]


def test_a_pooled_figure_meets_the_pooled_first_run(weka, two_runs):
    (pair,) = agreement(merge([two_runs, read_source(weka / "3.9.7/explorer-J48-labor.txt")])).pairs
    mean_of_folds = results_frame(only(two_runs, "labor", "J48")).query("repeat == 1")["accuracy"].mean()
    assert (pair.a, pair.b) == pytest.approx((100 * 42 / 57,) * 2)
    assert abs(mean_of_folds - pair.a) > 0.01


def test_a_listing_is_paired_only_if_its_seed_is_given_or_evident(weka, ours, two_runs):
    def basis(study, name, seed):
        (pair,) = agreement(merge([study, read_source(weka / name, Hints(dataset="iris", seed=seed))])).pairs
        return pair.basis, {fold.run for fold in pair.folds}, pair.differing

    assert basis(two_runs, "3.9.7/pred-J48-iris.txt", None) == ("the same folds", {1}, [])
    assert basis(ours, "cases/NaiveBayes-iris-seed2.txt", 2) == ("the same folds", {2}, [])
    assert basis(ours, "cases/NaiveBayes-iris-seed2.txt", None)[1] == set()
    assert basis(ours, "cases/NaiveBayes-iris-seed2.txt", 3)[1] == set()  # its order of classes belies the seed


def test_one_scheme_in_a_file_per_dataset_is_one_learner(weka):
    names = ["cli-J48-diabetes.txt", "explorer-J48-labor.txt", "pred-J48-iris.txt"]
    merged = merge([read_source(weka / "3.9.7" / name) for name in names])
    assert ([info.name for info in merged.learners], len(merged.datasets)) == (["J48"], 3)


def test_a_file_name_finds_the_relation_of_a_shipped_dataset(weka):
    names = ["cli-J48-diabetes.txt", "analyse-tab.txt"]
    (pair,) = agreement(merge([read_source(weka / "3.9.7" / name) for name in names])).pairs
    assert (pair.a, pair.b) == pytest.approx((73.828125, 74.49))


def test_datasets_of_one_name_and_two_sizes_are_kept_apart(weka, two_runs):
    merged = merge([two_runs, read_source(weka / "3.9.7/cli-J48-diabetes.txt", Hints(dataset="iris"))])
    assert agreement(merged).pairs == []
    assert "150 rows against 768" in merged.warnings[0]


def test_matches_override_names_and_options(weka, two_runs):
    text = read_text(weka / "3.9.7-de/two-runs.csv.gz").replace("\niris,", "\na=b,").replace("-M 2", "-M 3")
    studies = [two_runs, parse_source(text, "other.csv")]
    before = agreement(merge(studies))
    assert [(rest.datasets, rest.learners) for rest in before.unmatched] == [
        (["iris"], ["J48"]),
        (["a=b"], ["J48 -M 3"]),
    ]
    after = agreement(merge(studies, ["a=b=iris", "trees.J48 -C 0.25 -M 3=J48"]))
    assert (len(before.pairs), len(after.pairs), after.unmatched) == (1, 4, [])
    with pytest.raises(InputError, match='did you mean "labor"'):
        merge(studies, ["labour=iris"])


def test_a_learner_with_steps_is_not_wekas_scheme(ours, theirs):
    piped = replace(ours, learners=[replace(info, plain=False) for info in ours.learners])
    assert agreement(merge([only(piped, "iris", "NaiveBayes"), theirs])).pairs == []


@pytest.mark.parametrize(("positive", "kept"), [("bad", True), ("good", False), (None, True)])
def test_wekas_one_class_figures_count_only_for_the_first_class(ours, theirs, positive, kept):
    mine = only(ours, "labor", "NaiveBayes")
    mine = replace(mine, datasets=[replace(mine.datasets[0], positive=positive)], options=ReportOptions(metrics=["f1"]))
    results = results_frame(merge([mine, only(theirs, "labor", "NaiveBayes")]))
    own, wekas = (part["f1"].to_numpy() for _, part in results.groupby("learner", sort=False))
    assert set(results["positive"]) == {positive or "bad"}
    assert wekas == pytest.approx(own if kept else own * float("nan"), abs=1e-6, nan_ok=True)


def test_a_score_table_beside_results_holds_their_metric(two_runs):
    text = "dataset,J48,Theirs\nIris,0.95,0.97\n"
    (pair,) = agreement(merge([two_runs, parse_source(text, "paper.csv")])).pairs
    assert (pair.dataset, pair.b) == ("iris", 95)
    with pytest.raises(InputError, match="lower is better"):
        merge([two_runs, parse_source(text, "paper.csv", Hints(lower_is_better=True))])


def summary(classes, rows):
    lines = "".join(f"{a} {b} | {letter} = {name}\n" for (a, b), letter, name in zip(rows, "ab", classes, strict=True))
    return (
        "=== Stratified cross-validation ===\nCorrectly Classified Instances 28 70 %\nTotal Number of Instances 40\n"
        f"=== Confusion Matrix ===\na b <-- classified as\n{lines}"
    )


@pytest.mark.parametrize("classes", [("1", "10"), ("versicolor", "versicolor2"), ("no", "yes")])
def test_a_class_keeps_its_recall_in_another_order_of_classes(classes):
    forward = parse_source(summary(classes, [(12, 8), (4, 16)]), "J48-pond.txt")
    backward = parse_source(summary(classes[::-1], [(16, 4), (8, 12)]), "SMO-pond.txt")
    forward.datasets[0].positive = classes[0]
    assert results_frame(merge([forward, backward]))["recall"].tolist() == [0.6, 0.6]


def test_datasets_of_one_name_and_other_classes_are_kept_apart():
    texts = {"J48-pond.txt": ("frog", "newt"), "SMO-pond.txt": ("deep", "shallow")}
    merged = merge([parse_source(summary(classes, [(12, 8), (4, 16)]), name) for name, classes in texts.items()])
    assert "different classes" in merged.warnings[0]


def test_the_table_of_relations_is_true_of_the_shipped_files():
    for name in UCI:
        relation = re.search(r"(?i)@relation (\S+)", read_text(BUILTIN[name].path))[1]
        assert RELATIONS.get(name, name) == relation.lower()


@pytest.mark.parametrize(
    ("seed", "line"), [(None, None), (0, "MultilayerPerceptron"), (3, "MultilayerPerceptron -S 3")]
)
def test_only_a_seeded_network_is_wekas_scheme(seed, line):
    found = weka_line(describe_learner(MLP(random_state=seed), "net", "net", {}), Study("A run"))
    assert (found and normalise(found)) == line


def test_only_validations_of_another_kind_are_warned_of(weka, two_runs):
    def warnings(name, change=str):
        return merge([two_runs, parse_source(change(read_text(weka / name)), name, Hints(dataset="iris"))]).warnings

    assert warnings("3.9.7/explorer-J48-labor.txt") == warnings("3.9.7/analyse-tab.txt") == []
    assert "5-fold" in warnings("3.9.7/explorer-J48-labor.txt", lambda text: text.replace("10-fold", "5-fold"))[0]
    assert "percentage split (51 test rows)" in warnings("cases/NaiveBayes-iris-split.txt")[0]


def test_wekas_regression_text_is_the_experimenters_first_run_pooled(weka):
    names = ["experiments/regression.results.arff", "regression/LinearRegression-cpu.txt"]
    (pair,) = agreement(merge([read_source(weka / name) for name in names])).pairs
    assert (pair.a, pair.b) == (71.0003, 71.0003)


def test_regression_and_classification_are_not_merged(weka, two_runs):
    with pytest.raises(InputError, match="numeric class"):
        merge([two_runs, read_source(weka / "experiments/regression.results.arff")])
