"""Train and apply a scheme in the real Weka, through Weka's own command line."""

import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from functools import lru_cache
from pathlib import Path

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError, suggest
from runner.learners.base import Output
from runner.schemes.lines import split_line
from runner.schemes.short_lines import split_scheme

_MATRIX_JARS = ("mtj.jar", "core.jar", "arpack_combined.jar")
"""Some builds keep Weka's matrix library beside weka.jar, and not inside it."""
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
_ALL_DIGITS = ("-classifications", "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 340")
_OLD_WRAPPER = "weka.classifiers.meta.FilteredClassifier"
"""Weka 3.6 has no option to train in one batch, so a scheme runs behind a filter that changes nothing."""
_FROM_PACKAGE = (
    "it comes from a Weka package, install that in Weka's package manager; packages are sought in the folder "
    "wekafiles of your home, or in the one that WEKA_HOME names"
)


class WekaError(RuntimeError):
    """Weka could not fit or apply a scheme. The message is its own."""


def check_scheme(jar: Path, line: str) -> tuple[str, list[str]]:
    """The full class name and the options, once all that can be checked without starting Java is."""
    _java(jar)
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
    if not found:
        hint = suggest(name.rpartition(".")[2], [known.rpartition(".")[2] for known in classifiers])
        if "." not in name.lstrip("."):
            raise InputError(f"{jar} has no classifier {name}; {hint} (one from a Weka package needs its full name)")
        if re.search("is not runnable|Can't find", _run(jar, [name, "-h"]).stderr):
            hint = f"{hint} If" if hint.startswith("did") else "if"
            raise InputError(f"{jar} has no classifier {name}; {hint} {_FROM_PACKAGE}")
    return found[0] if found else name, options


def weka_version(jar: Path) -> str:
    """The version of Weka in a jar, such as "3.9.7"."""
    return _contents(jar)[0]


def train(jar: Path, line: str, table: Table) -> tuple[bytes, str]:
    """The model as Weka saves it, and as Weka prints it."""
    with tempfile.TemporaryDirectory(prefix="arff-runner-") as folder:
        saved = Path(folder, "weka.model")
        # Left to itself, the command line feeds an updateable scheme row by row, which the Experimenter never does.
        in_one_batch = [] if _is_old(jar) else ["-force-batch-training"]
        general = ["-t", *_write(table, Path(folder)), "-d", str(saved), "-no-cv", "-v", *in_one_batch]
        name, options = split_line(line)
        if _is_old(jar):
            name, options = _OLD_WRAPPER, ["-F", "weka.filters.AllFilter", "-W", name, "--", *options]
        done = _run(jar, [name, *general, *options])
        if not saved.is_file() or not saved.stat().st_size:
            raise WekaError(f"Weka: {_complaint(done.stderr or done.stdout)}")
        text = done.stdout.rpartition("=== Classifier model (full training set) ===")[2].partition("Time taken to")[0]
        return saved.read_bytes(), text.strip()


def predict(jar: Path, line: str, saved: bytes, rows: Table) -> Output:
    """What a saved model says about rows. Weka 3.6 prints only three decimals, so it gives no probabilities."""
    old = _is_old(jar)
    with tempfile.TemporaryDirectory(prefix="arff-runner-") as folder:
        Path(folder, "weka.model").write_bytes(saved)
        files = ["-l", str(Path(folder, "weka.model")), "-T", *_write(rows.without_classes(), Path(folder))]
        arguments = [_OLD_WRAPPER, *files, "-p", "0"] if old else [split_line(line)[0], *files, *_ALL_DIGITS]
        done = _run(jar, arguments)
    lines = done.stdout.rpartition("inst#")[2] if old else done.stdout.partition("\ninst#,")[2]
    listed = [row for row in lines.split("\n")[1:] if re.match(r"\s*\d+[ ,]+(\d+:)?\?", row)]
    if len(listed) != len(rows):
        raise WekaError(f"Weka: {_complaint(done.stderr or done.stdout)}")
    if rows.n_classes:
        predicted, probabilities = _read_rows(listed, None if old else rows.n_classes)
        return Output(probabilities, values=predicted)
    cells = [re.split(r"[ ,]+", row.strip())[2] for row in listed]
    if undecided := cells.count("?"):
        raise WekaError(f"the scheme left {undecided} of {len(rows)} test rows without a prediction")
    return Output(values=np.array(cells, dtype=np.float64))


def _is_old(jar: Path) -> bool:
    return bool(re.match(r"3\.[0-6]\b", weka_version(jar)))


def _write(table: Table, folder: Path) -> list[str]:
    """Write rows for Weka. Gives the file's name, and the option that says which column is the class."""
    from runner.datasets.arff.writer import format_arff
    from runner.datasets.to_table import to_dataset

    (folder / "rows.arff").write_text(format_arff(to_dataset(table, "fold")), encoding="utf-8")
    return [str(folder / "rows.arff"), "-c", str(table.header.class_index + 1)]


def _run(jar: Path, arguments: list[str]) -> subprocess.CompletedProcess[str]:
    jars = [jar, *(jar.with_name(name) for name in _MATRIX_JARS if jar.with_name(name).is_file())]
    with_packages = [] if _is_old(jar) else ["weka.Run", "-no-scan"]
    command = [_java(jar), *_JAVA_OPTIONS, "-cp", os.pathsep.join(map(str, jars)), *with_packages, *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")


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
    line = line.removeprefix("Weka exception: ").replace("is not runnable!", "is not in the jar")
    return f"{line}; if {_FROM_PACKAGE}" if re.search("not in the jar|Can't find", line) else line


def _java(jar: Path) -> str:
    """Java from the PATH or JAVA_HOME, or else the one that Weka's downloads bring with them."""
    home = os.environ.get("JAVA_HOME")
    bundled = [*sorted(jar.parent.glob("jre/*/bin")), jar.parent.parent / "runtime" / "Contents" / "Home" / "bin"]
    # macOS has a `java` on the PATH that only says how to install one, so there the bundled one comes first.
    for folder in [bundled[-1], None, *([Path(home, "bin")] if home else []), *bundled]:
        if java := shutil.which("java", path=folder):
            return java
    raise InputError("a learner with a jar needs Java, and there is no java on the PATH or under JAVA_HOME")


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
