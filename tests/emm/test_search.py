import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from runner import find_subgroups, read_arff
from runner.emm import tasks
from runner.emm.api import select_rows
from runner.emm.conditions import extend
from runner.emm.distance.quality import Scorer
from runner.emm.distance.significance import NullDistribution, random_patterns, random_subsets
from runner.emm.findings import assemble
from runner.emm.search import beam_search
from runner.emm.settings import EmmSettings
from runner.networks.bitsets import sizes
from runner.networks.distances import edit_distances
from runner.shipped import DATA

QUICK = {"permutations": 0, "draws": 0}


@pytest.mark.parametrize(("name", "quality"), [("emotions", 0.717), ("yeast", 0.435)])
def test_best_quality_and_each_description_selects_its_size_in_pandas(name, quality, mine, request):
    findings = assemble(mine(request.getfixturevalue(name), EmmSettings(**QUICK)))
    frame = read_arff(DATA / "multilabel" / f"{name}.arff").frame
    assert findings.ranking[0].quality == pytest.approx(quality, abs=5e-4)  # as documented; the paper has 0.675, 0.437
    rows = [frozenset(np.flatnonzero(frame.eval(subgroup.description))) for subgroup in findings.ranking]
    assert [subgroup.size for subgroup in findings.ranking] == list(map(len, rows))
    assert len(set(rows)) == 100
    assert (np.diff([subgroup.quality for subgroup in findings.ranking]) <= 0).all()

    leading = []
    for rank, these in enumerate(rows, 1):
        if all(len(these & rows[other - 1]) <= len(these | rows[other - 1]) / 2 for other in leading):
            leading.append(rank)
    assert [subgroup.rank for subgroup in findings.leading] == leading[:10]


@pytest.mark.slow
@pytest.mark.parametrize(("constant_targets", "quality"), [("isolate", 0.662), ("score", 0.536)])
def test_best_quality_on_scene_is_the_documented_one(constant_targets, quality, shared, load_problem, mine):
    scene = load_problem(["scene-train.arff", "scene-test.arff"], folder=shared / "datasets" / "multilabel")
    best = assemble(mine(scene, EmmSettings(constant_targets=constant_targets, leading=1, **QUICK))).ranking[0]
    assert best.quality == pytest.approx(quality, abs=5e-4)


def test_the_search_equals_a_plain_beam_search(load_problem):
    problem = load_problem("builtin:labor", targets=["class", "vacation"], settings=EmmSettings(min_size=5))
    settings = EmmSettings(depth=3, beam_width=3, top=15, min_size=5, refits=2, quality="hellinger")
    descriptors, scorer = problem.descriptors, Scorer(problem.targets, problem.cards, settings)
    beam, scored = [()], {}
    for _ in range(3):
        level = []
        for parent in beam:
            options = descriptors.refinements(descriptors.select(parent), 8, 5)
            for pattern in (extend(parent, options.condition(i)) for i in range(len(options))):
                if (rows := descriptors.select(pattern)).tobytes() not in scored:
                    scored[rows.tobytes()] = (scorer.score_once(rows[None])[0], pattern)
                    level.append(scored[rows.tobytes()])
        beam = [pattern for _, pattern in sorted(level, key=lambda item: -item[0])[:3]]

    best, n_scored = beam_search(descriptors, scorer.score_once, settings)
    assert n_scored == len(scored)
    expected = sorted(scored.values(), key=lambda item: -item[0])[:15]
    assert [(candidate.quality, candidate.pattern) for candidate in best] == expected


def test_quality_is_the_mean_over_all_pairs_of_refits(yeast):
    scorer = Scorer(yeast.targets, yeast.cards, EmmSettings())
    rows = random_subsets(2417, 681, EmmSettings(draws=1))
    pairs = edit_distances(scorer.refit(rows[0])[0], scorer.whole) * stats.entropy([681, 2417 - 681], base=2) ** 0.5
    (score,) = scorer.score(rows)
    assert pairs.shape == (20, 20)
    assert [score[key] for key in ("quality", "quality_sd", "quality_min")] == pytest.approx(
        [pairs.mean(), pairs.std(), pairs.min()]
    )
    (plain,) = Scorer(yeast.targets, yeast.cards, EmmSettings(quality="edit_distance")).score(rows)
    assert plain["quality"] == pytest.approx(score["distance"])


@pytest.mark.slow
@pytest.mark.parametrize("quality", ["weed", "essential", "hellinger"])
def test_a_planted_change_of_dependence_is_ranked_first_and_significant(quality, planted):
    descriptors, targets, inside = planted
    assert np.abs(targets[inside].mean() - targets[~inside].mean()).max() < 0.08
    # Neither of the two conditions is exceptional alone, so the beam must be wide enough to keep them.
    settings = {"beam_width": 50, "permutations": 19, "top": 20, "refits": 5, "leading": 1}
    found = find_subgroups(descriptors, targets, quality=quality, **settings)
    rows = select_rows(descriptors, found.description[0]).to_numpy()
    assert (rows & inside).sum() / (rows | inside).sum() > 0.7
    assert found.p_permutation[0] == 0.05
    assert found.p_subsets[0] < 0.01


def test_only_hellinger_sees_a_changed_sign():
    random = np.random.default_rng(0)
    side, a, noise = random.random((3, 800)) < [[0.25], [0.5], [0.1]]
    data = pd.DataFrame({"side": side}), pd.DataFrame({"a": a, "b": a ^ side ^ noise})
    assert find_subgroups(*data, **QUICK).quality[0] == 0
    best = find_subgroups(*data, quality="hellinger", **QUICK).iloc[0]
    assert (best.description, best.quality > 0.3) == ("side == 'True'", True)


@pytest.mark.slow
def test_on_noise_the_permutation_test_keeps_its_level_and_the_papers_tests_do_not():
    best = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        targets = (random.random((120, 4)) < 0.25) ^ (random.random((120, 1)) < 0.5)
        settings = {"permutations": 19, "beam_width": 2, "top": 5, "refits": 2, "draws": 30, "leading": 1, "jobs": 1}
        best.append(find_subgroups(random.random((120, 2)), targets, seed=seed, **settings).iloc[0])
    best = pd.DataFrame(best)
    assert (best.p_permutation <= 0.05).sum() <= stats.binom.ppf(0.99, 100, 0.05)
    assert 0.4 < best.p_permutation.mean() < 0.7
    assert (best.p_subsets <= 0.05).mean() > 0.4


@pytest.mark.parametrize("quality", ["weed", "hellinger"])
def test_threads_change_no_result(quality, yeast):
    settings = EmmSettings(quality=quality, depth=1, bins=2, top=8, refits=3, permutations=1)
    for identity in tasks.first_tasks(settings):
        assert json.dumps(tasks.run_task(yeast, identity, 1)) == json.dumps(tasks.run_task(yeast, identity, 3))


def test_a_listed_subgroup_gets_the_quality_that_the_search_gave_it(planted):
    options = {"top": 30, "permutations": 0, "draws": 10}
    ranking = find_subgroups(*planted[:2], **options)
    copy = ranking[~ranking.leading].iloc[0]
    both = find_subgroups(*planted[:2], subgroups=[copy.description], **options)
    assert both.leading.tolist() == [*ranking.leading, False]
    listed = both.iloc[-1]
    assert (listed["size"], listed.quality, listed["rank"] is pd.NA) == (copy["size"], copy.quality, True)
    assert listed.p_subsets_empirical == 1 / 11


def test_a_setting_changes_only_the_tasks_that_depend_on_it():
    def identities(**changes):
        return tasks.first_tasks(EmmSettings(**{"permutations": 2} | changes))

    assert identities(permutations=5)[:3] == identities(draws=7, leading=2, max_overlap=0.1) == identities()
    changes = {"quality": "essential", "beam_width": 3, "depth": 3, "bins": 3, "min_size": 3, "top": 3, "refits": 3}
    for key, value in (changes | {"seed": 3, "restarts": 3, "constant_targets": "score"}).items():
        assert not [identity for identity in identities(**{key: value}) if identity in identities()]


def test_random_draws_have_the_subgroups_size_or_length(emotions):
    settings = EmmSettings(draws=50, min_size=40)
    subsets = random_subsets(593, 94, settings)
    assert sizes(subsets).tolist() == [94] * 50
    assert len(np.unique(subsets, axis=0)) == 50
    patterns = random_patterns(emotions.descriptors, 3, settings)
    assert [len(pattern) for pattern in patterns] == [3] * 50
    assert min(sizes(emotions.descriptors.select(pattern)) for pattern in patterns) >= 40


def test_p_values_equal_scipys_and_the_papers():
    values = np.random.default_rng(0).normal(size=100)
    values = 0.302 + 0.114 * (values - values.mean()) / values.std(ddof=1)
    p = NullDistribution(tuple(values)).p_normal(0.675)
    assert p == pytest.approx(stats.norm.sf(0.675, 0.302, 0.114))
    assert p == pytest.approx(5.48e-4, rel=0.05)  # Table II, emotions, random patterns
    assert NullDistribution((0.0,) * 9).p_normal(0.3) == 0.1
    assert np.isnan(NullDistribution().p_normal(0.3))


@pytest.mark.parametrize(("search_seconds", "announced"), [(0.1, ""), (300, "about 15 minutes")])
def test_a_long_call_says_how_long_it_will_take(search_seconds, announced, planted, monkeypatch, capsys):
    monkeypatch.setattr(tasks, "probe", lambda *_: (0.0, search_seconds))
    find_subgroups(*planted[:2], depth=1, top=2, permutations=2, draws=0, jobs=1)
    said = capsys.readouterr().err
    assert announced in said
    assert bool(said) == bool(announced)


def test_estimates_grow_with_the_work(yeast):
    settings = EmmSettings(permutations=1, leading=1)
    identities = tasks.first_tasks(settings) + tasks.expected_later_tasks(yeast, settings)
    seconds = dict(zip((i["stage"] for i in identities), tasks.estimate_seconds(yeast, identities), strict=True))
    assert seconds["search"] == seconds["permutation"] > seconds["subsets"] > seconds["leading"] > 0
