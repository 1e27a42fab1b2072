"""Run any scheme in the real Weka, on one split, through Weka's own command line."""

import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from runner.datasets.arff.writer import format_arff
from runner.datasets.dataset import Dataset
from runner.errors import InputError, suggest
from runner.schemes.lines import split_scheme

VERSION = 1
"""Part of a stored result's key, with the jar's hash and the line."""

_JAVA_OPTIONS = (
    "-XX:+IgnoreUnrecognizedVMOptions",  # Java 8 has no --add-opens
    "--add-opens=java.base/java.lang=ALL-UNNAMED",  # Weka loads its matrix library through it
    "-XX:+UseSerialGC",  # one core per fit
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Dweka.packageManager.offline=true",
)
_EVALUATION_OPTIONS = (
    *("-t", "-c", "-x", "-s", "-m", "-l", "-d", "-p", "-r", "-z", "-g", "-h", "-xml", "-no-cv"),
    *("-split-percentage", "-preserve-order", "-classifications", "-threshold-file", "-no-predictions"),
)
# A double never needs more decimals than this, and Weka prints no more than it needs.
_ALL_DIGITS = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 340"


class WekaError(RuntimeError):
    """Weka could not fit or apply a scheme. The message is its own."""


def check_scheme(jar: Path, line: str) -> tuple[str, list[str]]:
    """The full class name and the options, once all that can be checked without starting Java is."""
    _java()
    name, options = split_scheme(line)
    own = options[: options.index("--")] if "--" in options else options
    if taken := [word for word in own if word in _EVALUATION_OPTIONS]:
        raise InputError(
            f"{taken[0]} is an option of Weka's evaluation, not of {name}; the experiment file decides that"
        )
    classifiers = _contents(jar)[1]
    found = [known for known in classifiers if f".{known}".endswith(f".{name.lstrip('.')}")]
    if len(found) > 1:
        raise InputError(f"{name} could be {' or '.join(found)}; give the full name")
    if not found and "." not in name.lstrip("."):
        hint = suggest(name, [known.rpartition(".")[2] for known in classifiers])
        raise InputError(f"{jar} has no classifier {name}; {hint} (one from a Weka package needs its full name)")
    return found[0] if found else name, options


def weka_version(jar: Path) -> str:
    """The version of Weka in a jar, such as "3.9.7"."""
    return _contents(jar)[0]


def run_scheme(jar: Path, line: str, train: Dataset, test: Dataset) -> tuple[np.ndarray, np.ndarray | None]:
    """The predicted class codes and the probabilities for ``test``. The class is the last attribute of both.

    Weka gets the test rows without their classes. Version 3.6 prints only three decimals, so with it there are no
    probabilities.
    """
    name, options = check_scheme(jar, line)
    classes = train.attributes[-1]
    hidden = test.frame.copy()
    hidden[classes.name] = pd.Categorical([None] * len(hidden), categories=list(classes.values))
    old = bool(re.match(r"3\.[0-6]\b", weka_version(jar)))
    with tempfile.TemporaryDirectory(prefix="arff-runner-") as folder:
        files = []
        for option, part in (("-t", train), ("-T", replace(test, frame=hidden, weights=None))):
            path = Path(folder, "train.arff" if option == "-t" else "test.arff")
            path.write_text(format_arff(part), encoding="utf-8")
            files += [option, str(path)]
        # Left to itself, the command line feeds an updateable scheme row by row, which the Experimenter never does.
        if old:
            batch = ["weka.classifiers.meta.FilteredClassifier", "-F", "weka.filters.AllFilter"]
            arguments = [*batch, *files, "-p", "0", "-W", name, "--", *options]
        else:
            output = ["-force-batch-training", "-classifications", _ALL_DIGITS]
            arguments = ["weka.Run", "-no-scan", name, *files, *output, *options]
        command = [_java(), *_JAVA_OPTIONS, "-cp", str(jar), *arguments]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
    listing = done.stdout.rpartition("inst#")[2] if old else done.stdout.partition("\ninst#,")[2]
    rows = [row for row in listing.split("\n")[1:] if re.match(r"\s*\d+[ ,]+\d+:\?", row)]
    if len(rows) != len(hidden):
        raise WekaError(f"Weka: {_complaint(done.stderr or done.stdout)}")
    return _read_rows(rows, None if old else len(classes.values))


def _read_rows(rows: list[str], n_classes: int | None) -> tuple[np.ndarray, np.ndarray | None]:
    found = [re.match(r"\s*\d+[ ,]+\d+:\?[ ,]+'?(\d+):", row) for row in rows]
    if undecided := found.count(None):
        raise WekaError(f"the scheme left {undecided} of {len(rows)} test rows unclassified, and each needs a class")
    predicted = np.array([int(match[1]) - 1 for match in found if match], dtype=np.int32)
    if n_classes is None:
        return predicted, None
    return predicted, np.array([[float(cell.lstrip("*")) for cell in row.split(",")[-n_classes:]] for row in rows])


def _complaint(output: str) -> str:
    """The line that says what went wrong, out of warnings, a stack trace and a help screen."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    telling = (line for line in lines if re.search("exception|error|not runnable", line, re.IGNORECASE))
    line = next(telling, lines[0] if lines else "it printed no predictions")
    return line.removeprefix("Weka exception: ").replace(
        "is not runnable!", "is not in the jar or an installed package"
    )


def _java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java") or (home and shutil.which("java", path=Path(home, "bin")))
    if not java:
        raise InputError("a learner with a jar needs Java, and there is no java on the PATH or under JAVA_HOME")
    return java


@lru_cache(maxsize=4)
def _contents(jar: Path) -> tuple[str, tuple[str, ...]]:
    """Weka's version, and the classes in its packages of classifiers."""
    try:
        with zipfile.ZipFile(jar) as archive:
            version = archive.read("weka/core/version.txt").decode().strip().replace("-", ".")
            paths = [path for path in archive.namelist() if re.fullmatch(r"weka/classifiers/\w+/\w+\.class", path)]
    except OSError as error:
        raise InputError(f"{jar}: {error.strerror}; set jar to the weka.jar in Weka's folder") from None
    except (zipfile.BadZipFile, KeyError):
        raise InputError(
            f"{jar} is not Weka's jar; give the weka.jar from the folder that Weka is installed in"
        ) from None
    return version, tuple(path.removesuffix(".class").replace("/", ".") for path in paths)
