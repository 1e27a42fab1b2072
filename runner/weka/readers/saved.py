"""An experiment that Weka's Experimenter saved as XML, turned into an experiment file of ours."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, fromstring

import tomli_w

from runner.datasets.reading import read_data
from runner.datasets.sources.file_names import stem
from runner.datasets.text import decode, read_bytes
from runner.datasets.xml_scan import scan_xml
from runner.errors import InputError
from runner.learners.base import Learner
from runner.schemes.lines import read_line
from runner.schemes.short_lines import normalise
from runner.schemes.words import join_options, number_or_text
from runner.settings import DEFAULT_LIMITS
from runner.study import Task
from runner.words import unused_name

JAVA_MAGIC = b"\xac\xed\x00\x05"
_SAVE_AS_XML = (
    "open it in the Experimenter's Setup tab, choose Save…, and pick the file type "
    '"Experiment configuration files (*.xml)"'
)


def convert(xml_path: Path, data_paths: Sequence[Path], folder: Path) -> str:
    """Write an experiment file for ``folder``. ``data_paths`` are files and folders that hold the datasets."""
    root = _read_experiment(xml_path)
    try:
        options = _options(_child(root, "resultProducer"))
        validation, task = _validation(root, options), _task(options)
        lines: dict[str, str] = {}
        for line in _scheme_lines(root, options):
            lines[unused_name(normalise(line), lines)] = line  # the name that it has in Weka's results too
        learners = [_learner(name, line, task) for name, line in lines.items()]
        datasets = _datasets(root, xml_path, data_paths, folder, task)
    except InputError as error:
        raise InputError(f"{xml_path}: {error}") from None
    notes = root.findtext("object[@name='notes']", "")
    head = "".join(_comment(line) for line in notes.splitlines() if line.strip())
    jar = {"jar": _jar()} if any(map(_why_lacking, lines.values())) else {}
    head += tomli_w.dumps({"title": xml_path.stem, **jar, "datasets": datasets})
    return "\n".join([head, tomli_w.dumps({"validation": validation}), *learners])


def _read_experiment(path: Path) -> Element:
    content = read_bytes(path, str(path), DEFAULT_LIMITS)
    if content.startswith(JAVA_MAGIC):
        raise InputError(f"{path} is in Weka's binary form, which only Java can read; {_SAVE_AS_XML}")
    text = decode(content, str(path)).lstrip()
    if text.startswith("<"):
        scan_xml(text, str(path), DEFAULT_LIMITS, lambda tag, attributes: None)
        for element in fromstring(text).iter("object"):
            if element.find("object[@name='resultProducer']") is not None:
                return element
    raise InputError(f"{path} is not an experiment that Weka saved as XML; {_SAVE_AS_XML}")


def _child(element: Element, name: str) -> Element:
    found = element.find(f"object[@name='{name}']")
    if found is None:
        raise InputError(f"the experiment has no {name}")
    return found


def _options(element: Element) -> list[str]:
    """List an object's options, without the empty ones that Weka pads them with."""
    return [word.text for word in element.findall("object[@name='options']/object") if word.text]


def _split_at_dashes(words: list[str]) -> tuple[list[str], list[str]]:
    """Split options into an object's own and those of the object inside it."""
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1 :]


def _value(option: str, words: list[str], default: str) -> str:
    own = _split_at_dashes(words)[0]
    return own[own.index(option) + 1] if option in own[:-1] else default


def _number(text: str | None, what: str) -> float:
    value = number_or_text((text or "").strip())
    if isinstance(value, str) or abs(value) >= 2**31:
        raise InputError(f'{what} is "{text}", which is not a usable number')
    return int(value) if value.is_integer() else value


def _task(options: list[str]) -> Task:
    evaluator = _value("-W", options, "ClassifierSplitEvaluator").rpartition(".")[2]
    if evaluator not in ("ClassifierSplitEvaluator", "RegressionSplitEvaluator"):
        raise InputError(f"it uses {evaluator}; only plain classification and regression experiments are converted")
    return "regression" if evaluator == "RegressionSplitEvaluator" else "classification"


def _validation(root: Element, options: list[str]) -> dict[str, float]:
    producer = _child(root, "resultProducer").get("class", "").rpartition(".")[2]
    if producer == "CrossValidationResultProducer":
        method = {"folds": _number(_value("-X", options, "10"), "the number of folds")}
    elif producer != "RandomSplitResultProducer":
        raise InputError(f"it uses {producer}; only cross-validation and percentage splits are converted")
    elif "-R" in _split_at_dashes(options)[0]:
        raise InputError(
            "its split preserves the order of the rows (-R), and ours shuffle them; "
            'save the two parts as files, and give them as { train = "…", test = "…" }'
        )
    else:
        method = {"train_percent": _number(_value("-P", options, "66"), "the percentage")}
    first, last = (_number(_child(root, name).text, name) for name in ("runLower", "runUpper"))
    if last < first:
        raise InputError(f"its runs go from {first} to {last}, so it has none")
    return method | {"repeats": last - first + 1, "seed": first}


def _scheme_lines(root: Element, options: list[str]) -> list[str]:
    """List the experiment's algorithms or, if it has no list of them, the evaluator's classifier."""
    if (_child(root, "usePropertyIterator").text or "").strip() != "true":
        evaluator = _split_at_dashes(options)[1]
        return [join_options([_value("-W", evaluator, "ZeroR"), *_split_at_dashes(evaluator)[1]])]
    path = [node.text or "" for node in _child(root, "propertyPath").iterfind("object/object[@name='property']")]
    if path != ["splitEvaluator", "classifier"]:
        raise InputError(f"it iterates over {'.'.join(path)}; only a list of classifiers is converted")
    lines = [join_options([item.get("class", ""), *_options(item)]) for item in _child(root, "propertyArray")]
    if not lines:
        raise InputError("it has no algorithms")
    return list(dict.fromkeys(lines))


def _learner(name: str, line: str, task: Task) -> str:
    """Write a learner's table. A scheme that we cannot run is kept, to be run in Weka's jar."""
    keys, why = {"name": name, "weka": line}, _why_lacking(line)
    if not why and task not in read_line(line, Learner).tasks:
        keys["jar"], why = _jar(), f"{name} is not implemented for {task}"
    remark = _comment(f"Note: {why}, so it runs in Weka. Check that jar is the path of your weka.jar.") if why else ""
    return f"{remark}[[learners]]\n{tomli_w.dumps(keys)}"


def _why_lacking(line: str) -> str:
    """Say what we lack to run a line; empty if nothing."""
    try:
        read_line(line, Learner)
    except InputError as error:
        return str(error).partition(";")[0]
    return ""


def _jar() -> str:
    jar = os.environ.get("WEKA_JAR")
    return str(Path(jar).absolute()) if jar else "weka.jar"


def _comment(text: str) -> str:
    return f"# {''.join(character if character.isprintable() else ' ' for character in text)}\n"


def _datasets(
    root: Element, xml_path: Path, data_paths: Sequence[Path], folder: Path, task: Task
) -> list[str | dict[str, str]]:
    saved = [PurePosixPath((item.text or "").strip().replace("\\", "/")) for item in _child(root, "datasets")]
    if not saved:
        raise InputError("it has no datasets")
    if absent := [path for path in data_paths if not path.exists()]:
        raise InputError(f"--data {absent[0]}: no such file or folder")
    offered = [file for path in data_paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    found = {path: _find(path, offered, xml_path.parent) for path in saved}
    if lost := [str(path) for path, file in found.items() if file is None]:
        raise InputError(
            f"cannot find {', '.join(lost)}; give the folder that holds {'them' if lost[1:] else 'it'} with --data"
        )
    class_first = root.findtext("object[@name='classFirst']", "").strip() == "true"
    entries: list[str | dict[str, str]] = []
    names: list[str] = []
    for file in filter(None, found.values()):
        entry = {"path": Path(os.path.relpath(file.parent.resolve() / file.name, folder.resolve())).as_posix()}
        names.append(unused_name(stem(file.name), names))
        if names[-1] != stem(file.name):
            entry["name"] = names[-1]
        if class_first:
            entry["class"] = read_data(file).attributes[0].name
        if task == "regression":
            entry["task"] = task  # or a CSV column of a few whole numbers would be read as classes
        entries.append(entry if len(entry) > 1 else entry["path"])
    return entries


def _find(saved: PurePosixPath, offered: list[Path], xml_folder: Path) -> Path | None:
    """Find a saved dataset: the offered file of its name in the most similar folders, or else the saved path."""

    def likeness(file: Path) -> int:
        ours = [part.casefold() for part in reversed(file.absolute().parts)]
        theirs = [part.casefold() for part in reversed(saved.parts)]
        return next((i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), len(theirs))

    wanted = saved.name.casefold().removesuffix(".gz")
    named = {file.resolve(): file for file in offered if file.name.casefold().removesuffix(".gz") == wanted}
    if named:
        best = max(map(likeness, named.values()))
        first, *others = (file for file in named.values() if likeness(file) == best)
        if others:
            raise InputError(f"{saved} could be {first} or {others[0]}; give --data the right one's folder")
        return first
    places = (xml_folder / saved, Path(saved), xml_folder / saved.name)
    return next((place for place in places if os.path.isfile(place)), None)  # noqa: PTH113 (never raises)
