import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import runner
from runner import InputError, load_model

ROWS, CLASSES = [[1.0, "a"], [2.0, "b"], [8.0, "a"], [9.0, "b"]] * 3, ["low", "low", "high", "high"] * 3


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "nb.model"
    runner.NaiveBayes().fit(ROWS, CLASSES).save(path)
    return path


def rewritten(saved, change, **members):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path := saved.with_name("changed.model"), "w") as new:
        members |= {name: old.read(name) for name in old.namelist()}
        members["model.json"] = json.dumps(json.loads(members["model.json"]) | change)
        for name, data in members.items():
            new.writestr(name, data)
    return path


def test_the_same_model_gives_the_same_bytes(saved, tmp_path):
    load_model(saved).save(tmp_path / "again.model")
    assert (tmp_path / "again.model").read_bytes() == saved.read_bytes()


@given(share=st.floats(0.05, 0.999))
def test_a_cut_file_gets_a_message(saved, share):
    whole = saved.read_bytes()
    (path := saved.with_name("cut.model")).write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match="cut short"):
        load_model(path)


@given(place=st.integers(0, 10**6), bit=st.integers(0, 7))
def test_a_flipped_bit_gives_a_message_or_the_same_model(saved, place, bit):
    data = bytearray(saved.read_bytes())
    data[place % len(data)] ^= 1 << bit
    (path := saved.with_name("flipped.model")).write_bytes(data)
    try:
        model = load_model(path)
    except InputError as error:
        assert "flipped.model" in str(error)
    else:
        np.testing.assert_array_equal(model.predict_proba(ROWS), load_model(saved).predict_proba(ROWS))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is not a model file"), (pickle.dumps([1]), "is not a model file"), (b"\xac\xed\x00\x05", "saved by Weka")],
)
def test_a_foreign_file_gets_a_message(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "m")


def test_a_newer_file_asks_for_an_upgrade(saved):
    with pytest.raises(InputError, match=r"written by arff-runner 9\.0 in model format 99.*upgrade"):
        load_model(rewritten(saved, {"format": 99, "written_by": "9.0"}))


def test_opening_a_file_runs_no_code_without_trust(saved, tmp_path):
    class Marks:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(InputError, match="--trust"):
        load_model(rewritten(saved, {"model": {"pickle": "x"}}, x=pickle.dumps(Marks())))
    foreign = {"object": {"number": 0, "class": "pathlib:Path", "fields": {}}}
    with pytest.raises(InputError, match="holds a Path"):
        load_model(rewritten(saved, {"model": foreign}))
    assert not (tmp_path / "ran").exists()


def test_a_model_of_ones_own_class_opens_with_trust_and_without_its_file(lab):
    code = "class Mine:\n    def fit(self, X, y): self.y = y[0]\n    def predict(self, X): return [self.y] * len(X)"
    lab.write("mine.py", code)
    lab.study('datasets = ["builtin:iris"]\n[[learners]]\nestimator = "mine.py:Mine"')
    lab.cli("train", lab.file, "--out", "m.model")
    (lab.folder / "mine.py").unlink()
    status, _, said = lab.cli("show", "m.model")
    assert (status, "--trust" in said) == (2, True)
    out, _ = lab.start("predict", "m.model", "builtin:iris", "--trust").communicate()
    assert out.splitlines()[-1].startswith("150,Iris-setosa")
