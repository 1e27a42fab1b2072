"""A model as a file: a zip archive of JSON and NumPy arrays. ``docs/models.md`` describes the format."""

import dataclasses
import io
import json
import pickle
import zipfile
import zlib
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from runner import __version__
from runner.errors import InputError, memory_errors_explained
from runner.learners.adapters.components import Reference, explain, importable
from runner.learners.adapters.steps import code_of
from runner.learners.base import Model
from runner.schemes.registry import KINDS
from runner.settings import Settings

FORMAT = 1
"""Raise it when a class that is saved moves or changes its fields, and keep reading the earlier formats."""
_MARK = "arff-runner model"
_FOREIGN = "is not a model file of arff-runner; `train` writes one"
_OUR_MODULES = tuple(f"runner.{name}" for name in ("learners.", "filters.", "networks.", "datasets.header", "settings"))
_RUNS_CODE = "runner.learners.adapters."
_SET_BY_TRAINING = ("learner", "header", "encoder", "labels", "training")


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write a model file. What was at ``path`` is replaced only once the new file is whole."""
    writer, path = _Writer(), Path(path)
    check_replaceable(path)
    with importable(code_of(model.learner), rewind=False):
        content = {"kind": _MARK, "format": FORMAT, "written_by": __version__, "model": writer.encode(model)}
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(partial, "w") as archive:
            for name, data in {"model.json": json.dumps(content).encode(), **writer.files}.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def check_replaceable(path: Path) -> None:
    """Refuse to write a model over a file that is something else, such as the data."""
    if path.is_dir() or (path.is_file() and path.stat().st_size and b"model.json" not in _start(path)):
        raise InputError(f"{path} exists and is not a model file, so it is not replaced; choose another name")


@memory_errors_explained()
def load_model(path: str | PathLike[str], trust: bool = False) -> Model:
    """Read a model file. That runs no code, unless the model holds an outside estimator, which needs ``trust=True``."""
    try:
        with zipfile.ZipFile(path) as archive:
            content = json.loads(archive.read("model.json")) if "model.json" in archive.namelist() else None
            if not isinstance(content, dict) or content.get("kind") != _MARK:
                raise InputError(_FOREIGN)
            if content["format"] > FORMAT:
                raise InputError(
                    f"was written by arff-runner {content['written_by']} in model format {content['format']}, and this "
                    f"version reads formats up to {FORMAT}; upgrade arff-runner"
                )
            model = _Reader(archive, trust).decode(content["model"])
            if not isinstance(model, Model):
                raise TypeError("it holds no model")
            return model
    except InputError as error:
        raise InputError(f"{path} {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'it is damaged'}") from None
    except zipfile.BadZipFile:
        raise InputError(f"{path} {_foreign(Path(path))}") from None
    except (LookupError, TypeError, ValueError, AttributeError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path} is damaged ({explain(error)}); train the model again") from None


def _start(path: Path) -> bytes:
    """A file's first bytes, where a zip archive has the name of its first member."""
    with path.open("rb") as file:
        return file.read(40)


def _foreign(path: Path) -> str:
    start = _start(path)
    if start.startswith(b"\xac\xed"):
        return "is a model saved by Weka, which only Weka can open; train the same scheme here"
    if b"model.json" in start:
        return "is cut short or damaged; copy it again, or train the model again"
    return _FOREIGN


def _is_ours(module: str) -> bool:
    registered = (place.partition(":")[0] for kinds in KINDS.values() for place in kinds.values())
    return module.startswith(_OUR_MODULES) or module in registered


class _Writer:
    """Turns a value into JSON. What JSON lacks becomes a table whose one key says what it is."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._objects: dict[int, tuple[int, Any]] = {}
        """A number for each object written, so that one which many models share is written once."""

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind not in "Mm":
            value = value.item()
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return [self.encode(item) for item in value]
        if type(value) is tuple:
            return {"tuple": self.encode(list(value))}
        if type(value) is dict:
            return {"dict": [self.encode(list(pair)) for pair in value.items()]}
        if isinstance(value, bytes):
            return {"bytes": self._add(value, "bin")}
        if isinstance(value, np.ndarray) and value.dtype == object:
            return {"objects": self.encode(value.tolist())}
        if isinstance(value, np.ndarray):
            np.save(buffer := io.BytesIO(), value, allow_pickle=False)
            return {"array": self._add(buffer.getvalue(), "npy")}
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            return {"sparse": self.encode([rows.data, rows.indices, rows.indptr, rows.shape])}
        return (
            {"object": self._object(value)}
            if _is_ours(type(value).__module__) and _fields(value) is not None
            else self._pickled(value)
        )

    def _object(self, value: Any) -> Any:
        if id(value) in self._objects:
            return self._objects[id(value)][0]
        number, _ = self._objects[id(value)] = len(self._objects), value
        fields = {name: self.encode(getattr(value, name)) for name in _fields(value) or ()}
        return {"number": number, "class": f"{type(value).__module__}:{type(value).__name__}", "fields": fields}

    def _pickled(self, value: Any) -> Any:
        try:
            return {"pickle": self._add(pickle.dumps(value), "pickle")}
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"the model cannot be saved, as Python cannot pickle its {type(value).__name__}: {error}"
            ) from None

    def _add(self, data: bytes, ending: str) -> str:
        self.files[name := f"{len(self.files)}.{ending}"] = data
        return name


def _fields(value: Any) -> list[str] | None:
    """The names of what is saved of an object; None if it is not a record."""
    if isinstance(value, Settings):
        return list(type(value).model_fields)
    if not dataclasses.is_dataclass(value):
        return list(value._fields) if isinstance(value, tuple) else None  # type: ignore[attr-defined]
    first = [name for name in _SET_BY_TRAINING if isinstance(value, Model) and name in vars(value)]
    return first + [field.name for field in dataclasses.fields(value)]


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, trust: bool) -> None:
        self._archive, self._trust = archive, trust
        self._objects: dict[int, Any] = {}

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        [(what, content)] = value.items()
        match what:
            case "tuple":
                return tuple(self.decode(content))
            case "dict":
                return dict(self.decode(content))
            case "bytes":
                return self._archive.read(content)
            case "objects":
                return np.array(self.decode(content), dtype=object)
            case "array":
                return np.load(io.BytesIO(self._archive.read(content)), allow_pickle=False)
            case "sparse":
                from scipy.sparse import csr_array

                *arrays, shape = self.decode(content)
                return csr_array(tuple(arrays), shape)
            case "object":
                return self._objects[content] if isinstance(content, int) else self._object(content)
            case "pickle":
                return self._unpickle(content)
        raise ValueError(f"unknown entry {what!r}")

    def _object(self, content: dict[str, Any]) -> Any:
        module, _, name = content["class"].partition(":")
        try:
            declared: Any = getattr(import_module(module), name) if _is_ours(module) else None
        except (ImportError, AttributeError):
            declared = None
        if not isinstance(declared, type) or declared.__module__ != module:
            raise InputError(f"holds a {name}, which this version does not know; upgrade arff-runner")
        if module.startswith(_RUNS_CODE):
            self._require_trust()
        fields = {key: self.decode(item) for key, item in content["fields"].items()}
        made: Any
        if issubclass(declared, Settings):
            made = declared.model_construct(**fields)
        elif issubclass(declared, tuple):
            made = declared(**fields)
        elif dataclasses.is_dataclass(declared):
            vars(made := object.__new__(declared)).update(fields)
        else:
            raise TypeError(f"{name} is not a record")
        self._objects[content["number"]] = made
        return made

    def _unpickle(self, name: str) -> Any:
        self._require_trust()
        # A model's learner is read before its fields, so the user's own code is known by now.
        references = [one for one in self._objects.values() if isinstance(one, Reference)]
        try:
            with importable(references, rewind=False):
                return pickle.loads(self._archive.read(name))
        except (ImportError, AttributeError, pickle.UnpicklingError) as error:
            raise InputError(f"needs code that is not installed here: {explain(error)}") from None

    def _require_trust(self) -> None:
        if not self._trust:
            raise InputError(
                "holds an outside estimator or a scheme of Weka's jar, and opening it runs their code. "
                "If you trust whoever made the file, add --trust (in Python, trust=True)"
            )
