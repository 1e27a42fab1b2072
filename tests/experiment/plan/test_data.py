import pickle

from runner.resampling.folds import make_splits

STUDY = 'datasets = ["builtin:diabetes"]\nlearners = [{{ kind = "zero_r" }}]\nvalidation = {{ repeats = {}, seed = 7 }}'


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
