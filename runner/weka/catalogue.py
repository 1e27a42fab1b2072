"""The options of the Weka classes that we implement, as their help screens in 3.6 and 3.9 list them."""

from dataclasses import dataclass, field

from runner.errors import InputError, suggest
from runner.schemes.words import number_or_text, split_options

Changes = dict[str, float | str | bool]
"""The options that differ from Weka's defaults and can change a result, by class and option: ``{"J48 -M": 5.0}``."""


@dataclass(frozen=True)
class WekaClass:
    """A classifier, or a part of one such as a kernel."""

    package: str
    defaults: dict[str, float | str] = field(default_factory=dict)
    """Options that take a value."""
    flags: tuple[str, ...] = ()
    parts: dict[str, str] = field(default_factory=dict)
    """Options whose value is another class with its options, and the default class."""
    inert: tuple[str, ...] = ()
    """Options that change no prediction."""
    needs: dict[str, str] = field(default_factory=dict)
    """Options that change a prediction only together with another."""


INERT_FLAGS = ("-output-debug-info", "-do-not-check-capabilities")
INERT_VALUES = ("-num-decimal-places", "-batch-size")

CLASSIFIERS = {
    "ZeroR": WekaClass("weka.classifiers.rules", flags=("-D",), inert=("-D",)),
    "NaiveBayes": WekaClass("weka.classifiers.bayes", flags=("-K", "-D", "-O"), inert=("-O",)),
    "J48": WekaClass(
        "weka.classifiers.trees",
        {"-C": 0.25, "-M": 2, "-N": 3, "-Q": 1},
        ("-U", "-O", "-R", "-B", "-S", "-L", "-A", "-J", "-doNotMakeSplitPointActualValue"),
        inert=("-L",),
        needs={"-N": "-R", "-Q": "-R"},
    ),
    "IBk": WekaClass(
        "weka.classifiers.lazy", {"-K": 1, "-W": 0}, ("-I", "-F", "-E", "-X"), {"-A": "LinearNNSearch"}, inert=("-E",)
    ),
    "SMO": WekaClass(
        "weka.classifiers.functions",
        {"-C": 1, "-L": 0.001, "-P": 1e-12, "-N": 0, "-V": -1, "-W": 1},
        ("-M", "-D", "-no-checks"),
        {"-K": "PolyKernel", "-calibrator": "Logistic"},
        inert=("-D",),
        needs={"-V": "-M", "-W": "-M", "-calibrator": "-M"},
    ),
    "MultilayerPerceptron": WekaClass(
        "weka.classifiers.functions",
        {"-L": 0.3, "-M": 0.2, "-N": 500, "-V": 0, "-S": 0, "-E": 20, "-H": "a"},
        ("-G", "-A", "-B", "-C", "-I", "-R", "-D", "-resume"),
        inert=("-C", "-resume"),
        needs={"-E": "-V", "-A": "-G"},
    ),
    "BayesNet": WekaClass(
        "weka.classifiers.bayes", {"-B": ""}, ("-D",), {"-Q": "K2", "-E": "SimpleEstimator"}, inert=("-D", "-B")
    ),
}
_KERNELS = "weka.classifiers.functions.supportVector"
_SEARCHES = "weka.classifiers.bayes.net.search.local"
PARTS = {
    "LinearNNSearch": WekaClass("weka.core.neighboursearch", {}, ("-S", "-P"), {"-A": "EuclideanDistance"}, ("-P",)),
    "EuclideanDistance": WekaClass("weka.core", {"-R": "first-last"}, ("-D", "-V")),
    "PolyKernel": WekaClass(_KERNELS, {"-E": 1, "-C": 0}, ("-L", "-D", "-no-checks"), inert=("-C", "-D", "-no-checks")),
    "RBFKernel": WekaClass(_KERNELS, {"-G": 0.01, "-C": 0}, ("-D", "-no-checks"), inert=("-C", "-D", "-no-checks")),
    "Logistic": WekaClass("weka.classifiers.functions", {"-R": 1e-8, "-M": -1}, ("-C", "-S")),
    "K2": WekaClass(_SEARCHES, {"-P": 1, "-S": "BAYES"}, ("-N", "-R", "-mbc")),
    "TAN": WekaClass(_SEARCHES, {"-S": "BAYES"}, ("-mbc",)),
    "SimpleEstimator": WekaClass("weka.classifiers.bayes.net.estimate", {"-A": 0.5}),
}


def look_up(name: str, table: dict[str, WekaClass]) -> str | None:
    """The class in ``table`` that a full or shortened name means.

    >>> [look_up(name, CLASSIFIERS) for name in ("trees.J48", ".j48", "my.own.J48")]
    ['J48', 'J48', None]
    """
    ending = "." + name.lstrip(".").casefold()
    return next((key for key, known in table.items() if f".{known.package}.{key}".casefold().endswith(ending)), None)


def read_changes(name: str, words: list[str]) -> Changes:
    """What the options of one of these classes change. An option that Weka does not have either is an error."""
    known = (CLASSIFIERS | PARTS)[name]
    given = _read_words(name, known, words)
    changed = {
        option: value
        for option, value in given.items()
        if option not in (*known.inert, *INERT_FLAGS, *INERT_VALUES) and value != known.defaults.get(option, object())
    }
    changes: Changes = {}
    for option, value in changed.items():
        if option in known.needs and known.needs[option] not in changed:
            continue
        if isinstance(value, list):
            changes |= _part_changes(f"{name} {option}", value, known.parts[option])
        else:
            changes[f"{name} {option}"] = True if value is None else value
    return changes


def _part_changes(owner: str, words: list[str], default: str) -> Changes:
    part = look_up(words[0], PARTS) if words else default
    if part is None or (part != default and PARTS[part].package != PARTS[default].package):
        return {owner: " ".join(words)}
    return ({} if part == default else {owner: part}) | read_changes(part, words[1:])


def _read_words(name: str, known: WekaClass, words: list[str]) -> dict[str, float | str | list[str] | None]:
    """Each option's value: None for a flag, and the words of a part."""
    given: dict[str, float | str | list[str] | None] = {}
    rest = [word for word in words if word]
    while rest and rest != ["--"]:
        option = rest.pop(0)
        if option in given:
            raise InputError(f"{name} has the option {option} twice")
        if option in (*known.flags, *INERT_FLAGS):
            given[option] = None
        elif option not in (*known.defaults, *known.parts, *INERT_VALUES):
            options = [*known.defaults, *known.flags, *known.parts]
            raise InputError(f"{name} has no option {option}; {suggest(option, options)}")
        elif not rest:
            raise InputError(f"{name} {option} needs a value")
        elif option in known.parts:
            given[option] = split_options(rest.pop(0)) + _take_inner(name, option, rest)
        else:
            given[option] = number_or_text(rest.pop(0))
    return given


def _take_inner(name: str, option: str, rest: list[str]) -> list[str]:
    """BayesNet alone leaves its parts unquoted: their options follow ``--``, up to the estimator's ``-E``."""
    if name != "BayesNet" or rest[:1] != ["--"]:
        return []
    end = rest.index("-E") if option == "-Q" and "-E" in rest else len(rest)
    inner = rest[1:end]
    del rest[:end]
    return inner
