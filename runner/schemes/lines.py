"""Weka's scheme lines: from a line to one of our kinds, and back.

Nothing heavy is imported here, so that an experiment file is validated at once.
"""

import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from runner.errors import InputError
from runner.schemes.registry import KINDS
from runner.schemes.words import join_options, number_or_text, spell, split_options, unescape
from runner.weka.catalogue import CLASSIFIERS, INERT_FLAGS, INERT_VALUES, PARTS, Changes, look_up, read_changes

_KIND_OF = {
    "ZeroR": "zero_r",
    "NaiveBayes": "naive_bayes",
    "J48": "c45",
    "IBk": "knn",
    "SMO": "svm",
    "MultilayerPerceptron": "mlp",
    "BayesNet": "tan",
}
_VALUES = {
    "J48 -C": "confidence",
    "J48 -M": "min_leaf",
    "IBk -K": "k",
    "SMO -C": "c",
    "PolyKernel -E": "degree",
    "RBFKernel -G": "gamma",
    "MultilayerPerceptron -H": "hidden",
    "MultilayerPerceptron -L": "learning_rate",
    "MultilayerPerceptron -M": "momentum",
    "MultilayerPerceptron -N": "epochs",
    "MultilayerPerceptron -S": "random_state",
    "SimpleEstimator -A": "smoothing",
}
_SWITCHES: dict[tuple[str, object], tuple[str, object]] = {
    ("NaiveBayes -D", True): ("discretize", True),
    ("J48 -U", True): ("pruned", False),
    ("J48 -S", True): ("subtree_raising", False),
    ("J48 -A", True): ("laplace", True),
    ("IBk -I", True): ("weighting", "inverse"),
    ("SMO -K", "RBFKernel"): ("kernel", "rbf"),
    ("BayesNet -Q", "TAN"): ("tree", "weka"),
}
_WITH_JAR = 'add jar = "weka.jar" to run it in Weka itself'
_RESULTS_KEY = re.compile(r"(?:\(\d+\)\s*)?([\w.$]+)(?:\s*,\s*|\s+)'(.*)'(?:[\s,]+-?\d+)?", re.DOTALL)


def split_scheme(line: str) -> tuple[str, list[str]]:
    """The class name and the options, from the GUI's spelling or from that of a results file or its key.

    >>> split_scheme("J48 -M 5")
    ('weka.classifiers.trees.J48', ['-M', '5'])
    >>> split_scheme("(2) trees.J48 '-C 0.25 -M 2' -217733168393644444")
    ('weka.classifiers.trees.J48', ['-C', '0.25', '-M', '2'])
    """
    if key := _RESULTS_KEY.fullmatch(line.strip()):
        line = f"{key[1]} {unescape(key[2])}"
    name, *options = split_options(line) or [""]
    if not re.fullmatch(r"\.?[^\W\d][\w$]*(\.[\w$]+)*", name):
        raise InputError(f'a Weka scheme starts with a class name, as "J48 -C 0.25" does, but this is "{line}"')
    if known := look_up(name, CLASSIFIERS):
        name = f"{CLASSIFIERS[known].package}.{known}"
    return name, options


def parse_scheme(line: str) -> tuple[str, dict[str, Any]]:
    """Our kind and all its settings for a Weka line. An option that we do not implement is refused by name.

    >>> parse_scheme("weka.classifiers.lazy.IBk -K 3 -W 0 -I")
    ('knn', {'k': 3, 'weighting': 'inverse'})
    """
    name, options = split_scheme(line)
    known = look_up(name, CLASSIFIERS)
    if known is None:
        raise InputError(f"{name} is not implemented here (only {', '.join(CLASSIFIERS)} with TAN are); {_WITH_JAR}")
    changes = read_changes(known, options)
    if known == "BayesNet" and changes.get("BayesNet -Q") != "TAN":
        search = changes.get("BayesNet -Q", "K2")
        raise InputError(f"BayesNet -Q {search} is not implemented, only {_full('TAN')} is; {_WITH_JAR}")
    if changes.get("J48 -U"):  # with no pruning, its options do nothing
        changes = {option: value for option, value in changes.items() if option not in ("J48 -C", "J48 -S")}
    if refused := [
        _show(*change) for change in changes.items() if change[0] not in _VALUES and change not in _SWITCHES
    ]:
        raise InputError(f"{', '.join(refused)} {'are' if refused[1:] else 'is'} not implemented; {_WITH_JAR}")
    return _KIND_OF[known], _settings(_KIND_OF[known], changes)


def _show(option: str, value: object) -> str:
    return option if value is True else f"{option} {spell(value)}"


def _settings(kind: str, changes: Changes) -> dict[str, Any]:
    settings: dict[str, Any] = {"random_state": 0} if kind == "mlp" else {}
    for option, value in changes.items():
        if option in _VALUES:
            settings[_VALUES[option]] = int(value) if isinstance(value, float) and value.is_integer() else value
        else:
            settings.update([_SWITCHES[option, value]])
    if "degree" in settings:
        settings["kernel"] = "poly"
    if "hidden" in settings:
        settings["hidden"] = str(settings["hidden"]).replace(" ", "")
    try:
        return KINDS[kind].settings(**settings).model_dump()
    except ValidationError as error:
        problem = error.errors()[0]
        option = next(option for option, setting in _VALUES.items() if setting == problem["loc"][0])
        reason = "layers are positive sizes, or a, i, o or t" if option.endswith("-H") else problem["msg"].lower()
        raise InputError(f"{_show(option, changes[option])} is not implemented: {reason}") from None


def format_scheme(kind: str, settings: dict[str, Any]) -> str | None:
    """The line, as Weka 3.9 spells it, of the scheme that one of our learners implements; None if Weka has none.

    >>> format_scheme("c45", {"min_leaf": 5})
    'weka.classifiers.trees.J48 -C 0.25 -M 5'
    """
    name = next((name for name, ours in _KIND_OF.items() if ours == kind), None)
    if name is None or settings.get("tree") == "cmi":
        return None
    defaults = KINDS[kind].settings().model_dump()
    return f"{CLASSIFIERS[name].package}.{name} {_options(kind, defaults | settings)}".strip()


def _full(part: str) -> str:
    return f"{PARTS[part].package}.{part}"


def _options(kind: str, chosen: dict[str, Any]) -> str:
    match kind:
        case "naive_bayes":
            return "-D" * chosen["discretize"]
        case "c45":
            laplace, leaf = "-A " * chosen["laplace"], f"-M {chosen['min_leaf']}"
            raising = "" if chosen["subtree_raising"] else "-S "
            return f"{raising}{laplace}-C {chosen['confidence']} {leaf}" if chosen["pruned"] else f"-U {laplace}{leaf}"
        case "knn":
            search = join_options([_full("LinearNNSearch"), "-A", f"{_full('EuclideanDistance')} -R first-last"])
            return f"-K {chosen['k']} -W 0 {'-I ' * (chosen['weighting'] == 'inverse')}{join_options(['-A', search])}"
        case "svm":
            exponent = float(chosen["degree"] if chosen["kernel"] == "poly" else 1)
            kernel = f"{_full('PolyKernel')} -E {exponent} -C 250007"
            if chosen["kernel"] == "rbf":
                kernel = f"{_full('RBFKernel')} -C 250007 -G {float(chosen['gamma'])}"
            calibrator = f"{_full('Logistic')} -R 1.0E-8 -M -1 -num-decimal-places 4"
            return (
                f'-C {float(chosen["c"])} -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 -K "{kernel}" -calibrator "{calibrator}"'
            )
        case "mlp":
            rates = f"-L {float(chosen['learning_rate'])} -M {float(chosen['momentum'])}"
            layers = join_options(["-H", ", ".join(chosen["hidden"].replace(" ", "").split(","))])
            return f"{rates} -N {chosen['epochs']} -V 0 -S {chosen['random_state'] or 0} -E 20 {layers}"
        case "tan":
            return f"-D -Q {_full('TAN')} -- -S BAYES -E {_full('SimpleEstimator')} -- -A {float(chosen['smoothing'])}"
    return ""


def normalise(line: str) -> str:
    """A short form of any scheme, equal for all spellings of it. It is for matching and for names, not for running.

    Defaults are left out for the classes that we implement. For others, they are not known.

    >>> normalise("weka.classifiers.trees.J48 -M 5.0 -C 0.25 -batch-size 50")
    'J48 -M 5'
    >>> normalise("weka.classifiers.trees.RandomForest -S 1 -I 100.0")
    'RandomForest -I 100 -S 1'
    """
    name, options = split_scheme(line)
    if known := look_up(name, CLASSIFIERS):
        with suppress(InputError):  # an option that we do not implement still tells schemes apart
            options = split_scheme(format_scheme(*parse_scheme(line)) or line)[1]
        with suppress(InputError):  # and so does an option of another version of Weka
            changes = sorted(read_changes(known, options).items(), key=lambda change: _order(known, change[0]))
            return " ".join([known, *(_show(option.removeprefix(f"{known} "), value) for option, value in changes)])
    return _tidy([name, *options])


def _order(owner: str, option: str) -> tuple[bool, str]:
    return not option.startswith(f"{owner} "), option


def _tidy(words: list[str], depth: int = 0) -> str:
    """Short class names, one spelling for numbers, and the options before ``--`` in alphabetical order."""
    groups: list[list[str]] = [[]]
    end = words.index("--") if "--" in words else len(words)
    for word in words[:end]:
        if re.fullmatch(r"-[A-Za-z][\w-]*", word):
            groups.append([word])
        elif " " in word and depth < 10 and word.count('"') % 2 == 0:
            groups[-1].append(join_options([_tidy(split_options(word), depth + 1)]))
        else:
            groups[-1].append(re.sub(r"^\.?(?:[a-z]\w*\.)*(?=[A-Z]\w*$)", "", spell(number_or_text(word))))
    kept = sorted((group for group in groups[1:] if group[0] not in INERT_FLAGS + INERT_VALUES), key=lambda g: g[0])
    inner = _tidy(words[end + 1 :], depth + 1) if words[end + 1 :] and depth < 10 else join_options(words[end + 1 :])
    return " ".join([word for group in [groups[0], *kept] for word in group] + ["--", inner] * bool(inner))
