"""Save a small model of every learner and filter under tests/fixtures/models/, with its answers on some rows.

Run it after adding a kind or raising the format's number. It adds what is missing, and replaces nothing.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import runner
from runner.learners.model_file import FORMAT
from runner.schemes.registry import KINDS, scheme_class

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "models" / f"format-{FORMAT}"
DATA = {"classification": "builtin:labor", "regression": "builtin:cpu"}
N_ROWS = 8
SETTINGS: dict[str, dict[str, Any]] = {
    "random_forest": {"n_trees": 3},
    "mlp": {"epochs": 20},
    "vote": {"base": ["rep_tree", "knn"]},
    "stacking": {"base": ["rep_tree", "knn"], "combiner": "knn"},
    "filtered": {"filter": "standardize", "base": "rep_tree"},
    "attribute_selected": {"base": "rep_tree"},
    "remove": {"attributes": "2-4"},
    "multi_filter": {"filters": ["normalize", "discretize"]},
    "cost_sensitive": {"base": "naive_bayes", "cost_matrix": [[0, 5], [1, 0]]},
}
WORDS = {"kind": "string_to_word_vector", "n_words": 20, "idf": True, "normalize": "all"}
OTHERS = {
    "naive_bayes-kernel": ("builtin:labor", {"weka": "NaiveBayes -K"}),
    "naive_bayes-binned": ("builtin:labor", {"weka": "NaiveBayes -D"}),
    "naive_bayes_multinomial": ("builtin:iris", {"kind": "naive_bayes_multinomial"}),
    "svm-rbf": ("builtin:iris", {"kind": "svm", "kernel": "rbf"}),
    "select": ("builtin:labor", {"kind": "knn", "k": [1, 3], "select": True}),
    "ranker": ("builtin:labor", {"kind": "attribute_selected", "evaluator": "info_gain", "search": "ranker"}),
    **{
        f"words-{kind}": ("builtin:messages", {"kind": "filtered", "filter": WORDS, "base": kind})
        for kind in ("naive_bayes_multinomial", "knn", "svm", "logistic")
    },
}


def cases() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The name, the dataset and the learner of each model."""
    for name, (data, learner) in OTHERS.items():
        yield name, data, learner
    for kind in KINDS["learner"].keys() - OTHERS.keys():
        for task in scheme_class(kind).tasks:
            yield f"{kind}-{task}", DATA[task], {"kind": kind, **SETTINGS.get(kind, {})}
    for kind in KINDS["filter"].keys() - {WORDS["kind"]}:
        held = {"kind": kind, **SETTINGS.get(kind, {})}
        yield f"filter-{kind}", DATA["classification"], {"kind": "filtered", "filter": held, "base": "naive_bayes"}


def main() -> None:
    for name, data, learner in cases():
        if not (path := FOLDER / f"{name}.model").exists():
            model = runner.train({"datasets": [data], "learners": [learner]})
            X = runner.read_data(data).X[:N_ROWS]
            answers = model.predict_proba(X) if model.header.classes else model.predict(X)
            model.save(path)
            path.with_suffix(".json").write_text(json.dumps({"data": data, "answers": answers.tolist()}) + "\n")


if __name__ == "__main__":
    main()
