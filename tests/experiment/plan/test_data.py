import pickle
from pathlib import Path

from runner.report.names import learner_labels
from runner.resampling.folds import make_splits

STUDY = 'datasets = ["builtin:diabetes"]\nlearners = [{{ kind = "zero_r" }}]\nvalidation = {{ repeats = {}, seed = 7 }}'
WORDS = '[[learners]]\nweka = "meta.FilteredClassifier -F StringToWordVector -W bayes.NaiveBayesMultinomial"\n'


def as_lists(splits):
    return [(split.repeat, split.fold, split.train.tolist(), split.test.tolist()) for split in splits]


def test_splits_made_on_demand_equal_those_made_at_once_in_any_order(lab):
    lab.study(STUDY.format(3))
    plan = lab.plan()
    [inputs], expected = plan.inputs.values(), as_lists(make_splits(plan.data[0].table, repeats=3, seed=7))
    assert as_lists(plan.data[0].splits) == expected
    sent = pickle.loads(pickle.dumps(inputs)).splits
    assert as_lists(reversed(sent)) == expected[::-1]


def test_what_a_worker_is_sent_hardly_grows_with_the_repeats(lab):
    sizes = []
    for repeats in (2, 20):
        lab.study(STUDY.format(repeats))
        sizes.append(len(pickle.dumps(lab.plan().inputs)))
    assert sizes[1] < 1.2 * sizes[0]


def test_text_is_said_to_be_left_out_only_if_some_learner_leaves_it_out(lab):
    lab.study('datasets = ["notes.arff"]\nvalidation = { folds = 2 }\n' + WORDS)
    rows = "".join(f"{n},'word {n}',{'ab'[n % 2]}\n" for n in range(8))
    Path("notes.arff").write_text(
        f"@relation notes\n@attribute x numeric\n@attribute note string\n@attribute class {{a,b}}\n@data\n{rows}"
    )
    assert not lab.plan().study.datasets[0].notes
    lab.study('datasets = ["notes.arff"]\nvalidation = { folds = 2 }\n' + WORDS + '[[learners]]\nkind = "c45"')
    assert 'left out: "note"' in lab.plan().study.datasets[0].notes[0]


def test_a_learner_that_ignores_unequal_weights_is_named_in_a_warning(lab):
    def warnings(weights, *lines):
        learners = "".join(f'[[learners]]\nweka = "{line}"\n' for line in lines)
        lab.study('datasets = ["rows.arff"]\nvalidation = { folds = 2 }\n' + learners)
        rows = "".join(f"{n},{'ab'[n % 2]},{{{weight}}}\n" for n, weight in enumerate(weights))
        Path("rows.arff").write_text(f"@relation rows\n@attribute x numeric\n@attribute class {{a,b}}\n@data\n{rows}")
        return lab.plan().study.datasets[0].warnings

    [warning] = warnings(range(1, 9), "trees.J48", "rules.OneR")
    assert warning.endswith("ignored in training OneR.")
    assert not warnings([2] * 8, "rules.OneR")
    assert not warnings(range(1, 9), "trees.J48", "meta.AdaBoostM1 -W rules.OneR")


def test_a_name_that_the_user_gave_is_kept_even_if_it_is_the_class_name(lab):
    lab.study(
        'datasets = ["builtin:iris"]\n'
        'learners = [{ weka = "meta.Bagging", name = "Bagging" }, { weka = "meta.AdaBoostM1 -W trees.J48" }]'
    )
    assert list(learner_labels(lab.plan().study.learners).values()) == ["Bagging", "AdaBoostM1 (J48)"]
