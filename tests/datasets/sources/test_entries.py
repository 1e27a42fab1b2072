"""Globs, joins, given splits, KEEL's files and the keys that name columns."""

from pathlib import Path

import numpy as np
import pytest

from runner.datasets.data_warnings import dataset_warnings
from runner.datasets.dataset import plain_rows
from runner.datasets.sources.entries import expand, load
from runner.datasets.spec import DatasetSpec
from runner.errors import InputError

HEAD = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
KEEL = """@relation glass
@attribute RI real[1.5, 2.5]
@attribute Class {positive, negative}
@attribute Id integer [0, 99]
@attribute Size {very big, small}
@inputs RI, size
@outputs Class
@data
"""


def datasets(*entries):
    specs, notes, warnings = expand([DatasetSpec.model_validate(entry) for entry in entries], Path())
    return [load(spec, Path()) for spec in specs], notes + warnings


def one(**keys):
    (dataset,), _ = datasets(keys)
    return dataset


def sides(dataset, name="x"):
    column = dataset.frame[name].to_numpy()
    return [(column[split.train].tolist(), column[split.test].tolist()) for split in dataset.given]


def test_a_glob_gives_a_dataset_per_file_in_natural_order(save):
    for name in ("d10.arff", "d2.arff", "d2.xml", "~$d3.xlsx"):
        save(f"data/{name}", HEAD)
    found, notes = datasets({"path": "data/*"}, {"path": "absent.arff", "optional": True})
    assert [dataset.name for dataset in found] == ["d2", "d10"]
    assert notes == ['The optional dataset "absent" is skipped. To include it, provide absent.arff.']


def test_brackets_in_a_files_name_are_not_a_pattern(save):
    assert one(path=save("visits [1].arff", HEAD)).name == "visits [1]"


def test_a_join_keeps_rows_and_weights_in_order(save):
    data = one(path=[save("part1.arff", HEAD + "1,a\n"), save("part2.arff", HEAD + "2,b,{3}\n")])
    assert (data.name, plain_rows(data.frame), data.weights.tolist()) == ("part", [[1, "a"], [2, "b"]], [1, 3])
    assert not data.warnings


@pytest.mark.parametrize("pair", [("v-train", "v-test"), ("V_TRAIN", "V_TEST"), ("v-1tra", "v-1tst")])
def test_training_and_test_files_in_a_glob_or_join_get_a_warning(save, pair):
    for name in pair:
        save(f"{name}.arff", HEAD + "1,a\n")
    assert "look like a given split" in datasets({"path": "*.arff"})[1][0]
    assert "joining them mixes their rows" in one(path=["*.arff"]).warnings[0]


def test_words_that_only_contain_train_and_test_do_not(save):
    assert not one(path=[save(f"{name}.arff", HEAD + "1,a\n") for name in ("strain", "contest")]).warnings


def test_a_given_split_keeps_its_rows_and_their_order(save):
    data = one(train=save("v-train.arff", HEAD + "3,a\n1,b\n"), test=save("v-test.arff", HEAD + "2,b\n"))
    assert (data.name, sides(data), data.warnings) == ("v", [([3, 1], [2])], [])


def test_test_rows_that_are_training_rows_get_a_warning(save):
    path = save("all.arff", HEAD + "3,a\n1,b\n")
    assert "2 of the 2 test rows also occur" in dataset_warnings(one(train=path, test=path))[0]


def test_the_tables_of_a_split_are_typed_together(save):
    data = one(train=save("a.csv", "x,c,y\n1,7,u\n2,p,v\n3,q,u\n4,r,u\n"), test=save("b.csv", "x,c,y\n5,7,w\n"))
    assert plain_rows(data.frame.iloc[data.given[0].test]) == [[5, "7", "w"]]
    assert data.attributes[2].values == ("u", "v", "w")
    with pytest.raises(InputError, match=r'^b\.csv, line 2: "five" in "x"'):
        one(train="a.csv", test=save("b.csv", "x,c,y\nfive,7,u\n"))


def test_one_tables_decimal_comma_never_passes_for_anothers_thousands(save):
    data = one(train=save("a.csv", "x,y\n1.5,u\n2.125,v\n"), test=save("b.csv", "x;y\n3.125;v\n"))
    assert sides(data) == [([1.5, 2.125], [3.125])]
    with pytest.raises(InputError, match=r'^b\.csv: .* different separators, so "3,125"'):
        one(train="a.csv", test=save("b.csv", "x;y\n3,125;v\n"))


@pytest.mark.parametrize("first", [0, 1])
def test_ready_made_folds_hold_each_row_once(save, first):
    rng = np.random.default_rng(0)
    rows, written = rng.integers(0, 15, 33), []  # with many true duplicates
    for fold, test in enumerate(np.split(rng.permutation(33), 11), first):
        train = rng.permutation(np.setdiff1d(range(33), test))
        written.append((rows[train].tolist(), rows[test].tolist()))
        for side, values in zip(("tra", "tst"), written[-1], strict=True):
            save(f"glass-10-{fold}{side}.dat", KEEL + "".join(f"{x}, positive, 0, small\n" for x in values))
    data = one(train="glass-10-{fold}tra.dat", test="glass-10-{fold}tst.dat")
    assert (data.name, len(data.frame), sides(data, "RI")) == ("glass-10", 33, written)
    assert sorted(np.concatenate([split.test for split in data.given])) == list(range(33))
    assert all(not set(split.train) & set(split.test) for split in data.given)


@pytest.mark.parametrize(
    ("files", "message"),
    [(["1a", "1b", "3a", "3b"], "the folds found are 1, 3"), (["1a", "1b", "2a"], "2b.arff: no such"), ([], "no file")],
)
def test_incomplete_folds_are_refused(save, files, message):
    for name in files:
        save(f"{name}.arff", HEAD + "1,a\n")
    with pytest.raises(InputError, match=message):
        one(train="{fold}a.arff", test="{fold}b.arff")


@pytest.mark.parametrize("file", ["glass.dat", "glass.arff"])
def test_keels_dialect(read, file):
    data = read(KEEL + "1.5, positive, 1, very big\n<null>, negative, 2, small\n", file)
    assert plain_rows(data.X) == [[1.5, "very big"], [None, "small"]]
    assert data.y.tolist() == ["positive", "negative"]
    assert "neither @inputs nor @outputs lists them: Id" in data.notes[0]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (HEAD.replace("x num", "z num") + "1,a", '"z" is only here'),
        (HEAD.replace("numeric", "string") + "1,a", '"x" is string here and numeric there'),
        (HEAD.replace("@data", "@attribute z real\n@data") + "1,a,1", '"z" is only here'),
        (HEAD, "there are no rows"),
    ],
)
def test_files_that_do_not_go_together(save, other, message):
    with pytest.raises(InputError, match=rf"^b\.arff: .*{message}"):
        one(train=save("a.arff", HEAD + "1,a"), test=save("b.arff", other))


@pytest.mark.parametrize(("first", "message"), [("z,y\n1,u\n", '"x" is only here'), (HEAD + "1,a", "its format")])
def test_tables_that_do_not_go_together(save, first, message):
    with pytest.raises(InputError, match=rf"^b\.csv: .*{message}"):
        one(train=save("a.txt", first), test=save("b.csv", "x,y\n1,u\n"))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([{"path": "a.arff"}, {"path": "sub/a.arff"}], 'two datasets are named "a"'),
        ([{"path": ["a.arff", "*.arff"]}], "joins this file twice"),
        ([{"path": "**/*.arff", "name": "n"}], "cannot share the name"),
        ([{"train": "a.arff"}], "both `train` and `test`"),
        ([{"train": "sub/*.arff", "test": "a.arff"}], "name one file each"),
        ([{"path": "a{fold}.arff"}], "belongs in `train` and `test`"),
        ([{"path": "*.csv"}], "no file matches"),
        ([{"path": "builtin:irs"}], 'did you mean "iris"'),
        ([{"path": "a.arff", "class": "Y"}], 'did you mean "y"'),
        ([{"path": "a.arff", "class": "y", "drop": ["y"]}], "both `class` and `drop`"),
        ([{"path": "a.arff", "decimal": ","}], "applies to CSV and xlsx"),
    ],
)
def test_bad_entries(save, entries, message):
    save("a.arff", HEAD)
    save("sub/a.arff", HEAD)
    with pytest.raises(InputError, match=message):
        datasets(*entries)


SURVEY = "99,9,yes\n31,refused,no\n99.0,agree,no\n-1,agree,yes\n"
DECLARED = "@relation r\n@attribute age real\n@attribute q {9,refused,agree}\n@attribute y {yes,no}\n@data\n"


@pytest.mark.parametrize("head", ["age,q,y\n", DECLARED])
def test_survey_codes_become_gaps_in_their_own_column(read, head):
    data = read(head + SURVEY, "survey.txt", missing={"age": [99, 9], "q": ["refused"], "*": [-1], "y": ["maybe"]})
    assert plain_rows(data.X) == [[None, "9"], [31, None], [None, "agree"], [None, "agree"]]
    assert data.attributes[1].values == ("9", "agree")
    assert 'Codes read as missing values: 3 in "age", 1 in "q".' in data.notes
    assert 'None of the `missing` codes of "y" occurs in the data.' in data.warnings


def test_a_code_with_a_decimal_comma(read):
    assert plain_rows(read("x;y\n99,0;u\n1,5;v\n-9,9;u\n", missing={"x": [99, -9.9]}).X) == [[None], [1.5], [None]]


@pytest.mark.parametrize("head", ["age,q,y\n", DECLARED])
def test_nominal_and_drop(read, head):
    data = read(head + SURVEY, "survey.txt", nominal=["age"], drop=["y"])
    assert data.attributes[0].values == ("-1", "31", "99")
    assert data.y.name == "q"
    assert 'The class is "q", the last column that is left.' in data.notes


@pytest.mark.parametrize(
    ("applied", "named"),
    [
        ("supervised.attribute.Discretize-Rfirst-last", "Discretize"),
        ("unsupervised.attribute.Remove-R1-weka.filters.supervised.instance.SMOTE-C0-K5", "SMOTE"),
        ("supervised.attribute.AttributeSelection-Eweka.attributeSelection.CfsSubsetEval", "AttributeSelection"),
        ("unsupervised.attribute.Discretize-B10", None),
        ("supervised.instance.StratifiedRemoveFolds-S0-N10", None),
    ],
)
def test_a_supervised_filter_in_the_relations_name_gets_a_warning(read, applied, named):
    data = read(HEAD.replace("@relation r", f"@relation 'r-weka.filters.{applied}'"), "r.arff")
    assert [f"supervised filter {named} was" in warning for warning in data.warnings] == ([True] if named else [])
