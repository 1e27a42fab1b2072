import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from runner import InputError, find_subgroups, read_arff
from runner.emm.api import select_rows
from runner.emm.findings import assemble
from runner.emm.settings import EmmSettings

HEADER = """@relation 'survey{option}'
@attribute q1 {{no,yes}}
@attribute q2 {{low,mid,high}}
@attribute q3 numeric
@attribute comment string
@attribute age numeric
@data
"""
QUICK = {"permutations": 0, "draws": 0, "top": 5, "refits": 2}
DEPENDENCE = {"quality": "dependence"}


@pytest.fixture
def survey(tmp_path):
    def write(option=""):
        rows = [
            f"{'?' if i < 3 else ('no', 'yes')[i % 2]},{('low', 'mid', 'high')[i % 3]},{i % 2},c{i},{i}"
            for i in range(60)
        ]
        (tmp_path / "survey.arff").write_text(HEADER.format(option=option) + "\n".join(rows))
        return tmp_path / "survey.arff"

    return write


def test_rows_with_a_missing_target_are_left_out_or_kept_as_a_state(survey, load_problem):
    dropped = load_problem(survey(": -C 2"))
    assert (dropped.target_names, dropped.descriptors.names) == (("q1", "q2"), ("q3", "age"))
    assert dropped.rows.tolist() == list(range(4, 61))
    assert any("3 of 60" in note for note in dropped.notes)
    kept = load_problem(survey(": -C 2"), EmmSettings(missing_targets="state"))
    assert (kept.cards.tolist(), kept.targets[:4, 0].tolist()) == ([3, 3], [2, 2, 2, 1])
    assert kept.digest != dropped.digest


def test_listed_targets_win_and_their_order_does_not_matter(survey, load_problem):
    problem = load_problem(survey(": -C 2"), targets=["q3", "q1"], nominal=["q3"])
    assert problem.target_names == ("q1", "q3")
    assert problem.digest == load_problem(survey(), targets=["q1", "q3"], nominal=["q3"], subgroups=["age > 9"]).digest


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "no targets; name at least two"),
        ({"targets": ["q1", "q1"]}, "at least two targets, not 1"),
        ({"targets": ["q1", "q3"]}, r'"q3" is numeric.*nominal = \["q3"\]'),
        ({"targets": ["q1", "q2"], "drop": ["q3", "age"]}, "no numeric, nominal or date column"),
        ({"targets": ["q1", "q2"], "subgroups": ["agee > 3"]}, 'in the subgroup "agee > 3".*did you mean "age"'),
        ({"targets": ["q1", "q2"], "subgroups": ["age > 300"]}, "selects no row"),
        ({"targets": ["q1", "q2"], "map": ["age", "lat"]}, 'map names "lat"'),
        ({"targets": ["q1", "q2"], "settings": EmmSettings(min_size=57)}, "57 rows are too few"),
    ],
)
def test_bad_keys_get_a_message(keys, message, survey, load_problem):
    with pytest.raises(InputError, match=message):
        load_problem(survey(), **keys)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("cal500", (502, 68, 174)),
        ("medical", (978, 1449, 45)),
        ("enron", (1702, 1001, 53)),
        ("Music", (592, 71, 6)),
        ("solar_flare", (323, 10, 3)),
        ("thyroid-L7", (9172, 29, 7)),
    ],
)
def test_mulans_and_mekas_files_are_mined(name, shape, shared, load_problem, mine):
    path = shared / "datasets" / "multilabel" / f"{name}.arff"
    problem = load_problem(path)
    assert (len(problem.rows), len(problem.descriptors.names), len(problem.cards)) == shape
    if shape[2] > 20:
        problem = load_problem(path, drop=list(problem.descriptors.names[4 if name == "cal500" else 12 :]))
    ranking = assemble(mine(problem, EmmSettings(depth=1, bins=2, leading=1, min_size=5, **QUICK | {"top": 1}))).ranking
    assert ranking[0].quality > 0
    assert (
        ranking[0].size
        == select_rows(read_arff(path).frame[list(problem.descriptors.names)], ranking[0].description).sum()
    )


def test_frames_of_any_dtype_and_index_give_the_same_subgroups(planted):
    descriptors, targets, _ = planted
    expected = find_subgroups(descriptors, targets, **QUICK)
    index = pd.Index([f"site{i}" for i in range(len(targets))])
    other = descriptors.astype({"soil": "category", "depth": "Float64"}).assign(site=index).set_axis(index)
    for dtype in (bool, float, str, "category", "Int64"):
        found = find_subgroups(other, targets.astype(dtype).set_axis(index), depth=np.int64(2), **QUICK)
        pd.testing.assert_frame_equal(found, expected)
    assert '"site"' in found.attrs["notes"][0]


@pytest.mark.parametrize("form", [np.array, sparse.lil_matrix, sparse.csr_array])
def test_arrays_and_sparse_matrices_are_mined_and_their_descriptions_select_rows(form, planted):
    descriptors, targets = planted[0].drop(columns="soil").set_axis(["x0", "x1", "x2"], axis=1), planted[1]
    found = find_subgroups(form(descriptors.to_numpy()), form(targets.to_numpy()), **QUICK)
    pd.testing.assert_frame_equal(found, find_subgroups(descriptors, targets, **QUICK))
    assert select_rows(form(descriptors.to_numpy()), found.description[0]).sum() == found["size"][0]


def test_jobs_of_minus_one_are_all_cores(planted):
    expected = find_subgroups(*planted[:2], jobs=1, **QUICK)
    pd.testing.assert_frame_equal(find_subgroups(*planted[:2], jobs=-1, **QUICK), expected)


@pytest.mark.parametrize("quality", ["weed", "dependence"])
def test_without_any_candidate_the_ranking_is_empty(quality, planted):
    found = find_subgroups(planted[0][["east"]] * 0, planted[1], quality=quality, permutations=2)
    assert found.empty
    assert "p_permutation" in found


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d, t: (d, t[["oak"]], {}), "at least two targets"),
        (lambda d, t: (d, t.assign(oak=d.depth), {}), '"oak" is numeric.*nominal'),
        (lambda d, t: (d, t[1:], {}), "1,200 rows of descriptors but 1,199"),
        (lambda d, t: (d, t[::-1], {}), "different orders"),
        (lambda d, t: (d.join(t), t, {}), '"oak" occurs twice'),
        (lambda d, t: (d, t, {"dept": 2}), 'did you mean "depth"'),
        (lambda d, t: (d, t, {"bins": 1}), "bins is 1"),
        (lambda d, t: (d, t, {"jobs": 0}), "jobs is 0"),
        (lambda d, t: (d, t * [1, 0, 0, 0], DEPENDENCE), "two targets that vary"),
        (lambda d, t: (d, t, DEPENDENCE | {"group": "soyl"}), 'did you mean "soil"'),
        (lambda d, t: (d, t, DEPENDENCE | {"group": "oak"}), "which is a target"),
        (lambda d, t: (d, t, DEPENDENCE | {"group": [1, 2]}), "but 2 of groups"),
        (lambda d, t: (d, t, DEPENDENCE | {"group": [7] * 1200}), "all rows are in one group"),
        (lambda d, t: (d, t, DEPENDENCE | {"group": d.soil.where(d.index > 2)}), "missing in 3 of 1,200 rows"),
    ],
)
def test_bad_arguments_get_a_message(change, message, planted):
    descriptors, targets, settings = change(*planted[:2])
    with pytest.raises(InputError, match=message):
        find_subgroups(descriptors, targets, **settings)
