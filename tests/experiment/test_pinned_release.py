"""Learners still have the keys and the predictions of release 1.0, so users' stored results stay valid.

A learner whose output changes must raise its ``version``. That changes its keys, and is a break of these tests that
only a corrected wrong result excuses.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import sklearn

from runner.experiment.store import Store

PINNED = Path(__file__).parents[1] / "fixtures" / "stores" / "release-1.0"
INSTALLED = "installed estimator"


def stored(folder):
    """Each fit's key, the hashes that it is made of, and its outcome, by dataset, fold and the learner's position."""
    with closing(sqlite3.connect(folder / "results.sqlite")) as db:
        manifest = json.loads(db.execute("SELECT manifest FROM study").fetchone()[0])
    names = [learner["name"] for learner in manifest["learners"]]
    with closing(Store(folder)) as store:
        fits = {
            (fit[0], fit[3], names.index(fit[1])): (fit[1], fit[-1], store.index[fit[-1]].parts, store.get(fit[-1]))
            for fit in manifest["fits"]
        }
        tasks = {key: store.get(key).details["value"] for mining in manifest["minings"] for key in mining["tasks"]}
    return fits, tasks


def run_again(lab, name, results):
    shutil.copytree(PINNED, lab.folder, dirs_exist_ok=True)
    lab.fit((PINNED / name).read_text(encoding="utf-8"))
    return stored(lab.folder / results), stored(lab.out)


def assert_same_fits(then, now):
    assert now.keys() == then.keys()
    for place, (name, key, parts, old) in then.items():
        _, new_key, new_parts, new = now[place]
        where = f"{name} at {place}"
        assert (new.status, new.error) == ("ok", ""), where
        if name == INSTALLED and sklearn.__version__ != old.machine["scikit-learn"]:
            assert new_parts[:3] == parts[:3], where
        else:
            assert (new_key, new_parts) == (key, parts), where
        for array in ("rows", "actual", "predicted"):
            np.testing.assert_array_equal(getattr(new.predictions, array), getattr(old.predictions, array), where)
        for array in ("probabilities", "scores", "weights"):
            given, wanted = getattr(new.predictions, array), getattr(old.predictions, array)
            assert (given is None) == (wanted is None), where
            if wanted is not None:
                # An optimiser's last digits depend on the processor.
                tolerance = 1e-3 if name.startswith(("weighted_multidn", "svm")) else 1e-8
                np.testing.assert_allclose(given, wanted, atol=tolerance, err_msg=where)
        for detail in old.details.keys() - {"weights", "support_vectors"}:
            assert new.details[detail] == old.details[detail], where


def assert_holds(now, then):
    """``now`` has all that ``then`` has, with the same values up to rounding."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then)


def test_learners_and_subgroups_keep_their_keys_and_results(lab):
    (old_fits, old_tasks), (fits, tasks) = run_again(lab, "study.toml", ".")
    assert_same_fits(old_fits, fits)
    assert tasks.keys() == old_tasks.keys()
    assert_holds(tasks, old_tasks)


@pytest.mark.slow
def test_schemes_in_the_jar_keep_their_keys_and_results(lab, weka_jar):
    shutil.copy(weka_jar, lab.folder / "weka.jar")
    (old_fits, _), (fits, _) = run_again(lab, "jar.toml", "jar")
    assert_same_fits(old_fits, fits)
