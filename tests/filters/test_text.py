"""Words from text, against scikit-learn's count, and from a user's CSV file to predictions."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from runner.datasets.dataset import Attribute, Dataset
from runner.datasets.reading import read_data
from runner.datasets.to_table import to_table
from runner.filters.text import NGramTokenizer, StringToWordVector

TEXTS = st.lists(st.text("abAé😀 ,\n", max_size=12), min_size=2, max_size=8).map(lambda texts: ["a b", *texts])


def table_of(texts):
    classes = pd.Categorical.from_codes(np.arange(len(texts)) % 2, ["x", "y"])
    attributes = [Attribute("text", "string"), Attribute("a", "nominal", ("x", "y"))]
    return to_table(Dataset("made", attributes, pd.DataFrame({"text": pd.Series(texts, dtype=object), "a": classes})))


@given(train=TEXTS, test=TEXTS, lowercase=st.booleans(), counts=st.booleans(), longest=st.integers(1, 3))
def test_words_and_their_counts_are_scikit_learns(train, test, lowercase, counts, longest):
    ours = StringToWordVector(lowercase=lowercase, counts=counts, tokenizer=NGramTokenizer(longest=longest))
    (mapping,), rows = ours.fit(table_of(train), 0)
    theirs = CountVectorizer(
        token_pattern=r"[^ ,\n]+", lowercase=lowercase, binary=not counts, ngram_range=(1, longest)
    ).fit(train)
    assert sorted(mapping.words) == sorted(theirs.vocabulary_)
    assert len({column.name for column in rows.header.columns}) == len(mapping.words) + 1  # "a" is the class too
    order = [theirs.vocabulary_[word] for word in mapping.words]
    assert_array_equal(rows.X.toarray(), theirs.transform(train).toarray()[:, order])
    assert_array_equal(mapping.apply(table_of(test)).X.toarray(), theirs.transform(test).toarray()[:, order])


def test_rows_are_scaled_to_the_mean_length_and_a_missing_text_has_no_words():
    rows = StringToWordVector(counts=True, normalize="all").fit(table_of(["b b b c c c c", None, "b"]), 0).rows
    assert_allclose(rows.X.toarray(), [[1.2, 1.6], [0, 0], [2, 0]])


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        "weka = 'FilteredClassifier -F StringToWordVector -W NaiveBayesMultinomial'",
        'estimator = "sklearn.naive_bayes.MultinomialNB"\n'
        'steps = [{ estimator = "sklearn.feature_extraction.text.TfidfVectorizer" }]',
    ],
    ids=["filter", "vectoriser"],
)
def test_a_text_column_of_a_csv_file_is_learned_from(lab, learner):
    messages = read_data("builtin:messages").frame
    messages.columns = ["message", "topic"]
    messages.assign(message=messages["message"] + ', "thanks"\nAnn', hour=1)[["hour", "message", "topic"]].to_csv(
        "mail.csv", index=False
    )
    study = lab.fit(f'datasets = ["mail.csv"]\n[validation]\nfolds = 2\n[[learners]]\n{learner}')
    assert lab.accuracy(study) > 70  # the three topics are equally frequent

    assert lab.cli("train", lab.file, "--out", "mail.model")[0] == 0
    lab.write("new.csv", f'message,hour\n"{messages["message"][0]} zzz",1\n,1\n')
    assert lab.cli("predict", "mail.model", "new.csv", "--out", "said.csv", "--trust")[0] == 0
    said = list(csv.DictReader((lab.folder / "said.csv").read_text("utf-8").splitlines()))
    assert (len(said), said[0]["predicted"]) == (2, messages["topic"][0])
