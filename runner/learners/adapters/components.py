"""Estimators that an experiment names by text: finding them, versioning them and building them."""

import importlib
import inspect
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from runner.errors import InputError, out_of_memory, suggest
from runner.learners.adapters.user_code import Bundle, Module, gather, is_users, rewind_generators

_KEYED_BY_CLASS = ("class_weight", "sampling_strategy")
_VERSIONS_IN_1_0 = {"multibn": 2, "svm": 4}


@dataclass(frozen=True)
class Reference:
    """A class or function: in an installed package, or in the user's own files."""

    module: str
    name: str
    bundle: Bundle | None = None

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def title(self) -> str:
        """Says which one it is, whatever the user's file is called."""
        return self.name if self.bundle else f"{self.module}.{self.name}"

    @property
    def version(self) -> str:
        if self.bundle:
            return self.bundle.digest
        if learner := self.package == "runner" and getattr(self.load(), "declared", None):
            # One of ours is keyed by its own version. Release 1.0 stored "1.0.0" for the versions that it had.
            return "1.0.0" if learner.version == _VERSIONS_IN_1_0.get(learner.kind, 1) else str(learner.version)
        return package_version(self.package)

    def load(self) -> Any:
        with self.bundle.active() if self.bundle else nullcontext():
            return reduce(getattr, self.name.split("."), importlib.import_module(self.module))


@dataclass(frozen=True)
class Component:
    """An estimator and its parameters, whose values may be components and references in turn."""

    reference: Reference
    params: dict[str, Any]

    def describe(self) -> dict[str, Any]:
        """As JSON, without paths or versions."""
        return {"estimator": self.reference.title, "params": _describe(self.params)}

    def in_words(self) -> str:
        """As a call: ``SMOTE(k_neighbors=3)``."""
        params = ", ".join(f"{name}={_in_words(value)}" for name, value in self.params.items())
        return f"{self.reference.name}({params})" if params else self.reference.name

    @cached_property
    def reads_text(self) -> bool:
        """Whether it is one of scikit-learn's text vectorisers, or holds one."""
        return any(hasattr(reference.load(), "build_analyzer") for reference in self.references())

    @property
    def takes_sparse(self) -> bool:
        return self._tags[0]

    @property
    def role(self) -> str | None:
        """ "classifier" or "regressor", if its tags say so."""
        return self._tags[1]

    @cached_property
    def _tags(self) -> tuple[bool, str | None]:
        with importable(list(self.references()), rewind=False):
            tags = estimator_tags(self.build(0, {}))
        return (tags.input_tags.sparse, tags.estimator_type) if tags else (False, None)

    def references(self) -> Iterator[Reference]:
        yield self.reference
        yield from _references(self.params)

    def build(self, seed: int, labels: dict[str, int]) -> Any:
        """A new estimator. An unset ``random_state`` becomes ``seed``; ``labels`` maps class names to values of y."""
        factory = self.reference.load()
        defaults = parameters(factory)
        params = {name: _build(value, seed, labels) for name, value in self.params.items()}
        for name, value in params.items():
            if isinstance(value, list) and isinstance(defaults.get(name), tuple):
                params[name] = tuple(value)
            elif isinstance(value, dict) and name in _KEYED_BY_CLASS and labels:
                if unknown := [label for label in value if label not in labels]:
                    raise InputError(
                        f'{name} names "{unknown[0]}", no class of the training rows; {suggest(unknown[0], labels)}'
                    )
                params[name] = {labels[label]: item for label, item in value.items()}
        if defaults.get("random_state", 0) in (None, inspect.Parameter.empty) and params.get("random_state") is None:
            params["random_state"] = seed
        return factory(**params)


def estimator_tags(estimator: Any) -> Any:
    """scikit-learn's description of an estimator; None for one that has none."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:
        return None


def _in_words(value: Any) -> str:
    if isinstance(value, Component):
        return value.in_words()
    if isinstance(value, list):
        return f"[{', '.join(map(_in_words, value))}]"
    return value.name if isinstance(value, Reference) else repr(value)


def _describe(value: Any) -> Any:
    if isinstance(value, Component):
        return value.describe()
    if isinstance(value, Reference):
        return {"function": value.title}
    if isinstance(value, dict):
        return {key: _describe(item) for key, item in value.items()}
    return [_describe(item) for item in value] if isinstance(value, list) else value


def _references(value: Any) -> Iterator[Reference]:
    if isinstance(value, Component):
        yield from value.references()
    elif isinstance(value, Reference):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _references(item)


def _build(value: Any, seed: int, labels: dict[str, int]) -> Any:
    if isinstance(value, Component):
        return value.build(seed, labels)
    if isinstance(value, Reference):
        return value.load()
    if isinstance(value, dict):
        return {key: _build(item, seed, labels) for key, item in value.items()}
    return [_build(item, seed, labels) for item in value] if isinstance(value, list) else value


@cache
def parameters(factory: Any) -> dict[str, Any]:
    """A constructor's parameters and their defaults. The key ``**`` means that it takes any."""
    try:
        signature = inspect.signature(factory)
    except ValueError:  # compiled, and silent about its parameters
        return {"**": None}
    return {"**" if p.kind is p.VAR_KEYWORD else p.name: p.default for p in signature.parameters.values()}


@cache
def package_version(package: str) -> str:
    version = getattr(importlib.import_module(package), "__version__", None)
    if isinstance(version, str):
        return version
    return " ".join(metadata.version(name) for name in metadata.packages_distributions().get(package, []))


@contextmanager
def importable(references: list[Reference], rewind: bool = True) -> Iterator[None]:
    """Keep the user's modules importable while their code runs, and warn if it imports one that is not watched.

    ``rewind`` puts their random generators back as they were after the import, as every fit needs.
    """
    bundles = {id(ref.bundle): ref.bundle for ref in references if ref.bundle}.values()
    before = set(sys.modules) if bundles else None
    with ExitStack() as stack:
        for bundle in bundles:
            stack.enter_context(bundle.active())
            for name in bundle.modules.keys() & sys.modules.keys() if rewind else ():
                rewind_generators(sys.modules[name])
        yield
    for name in sorted(set(sys.modules) - before) if before else ():
        if is_users(file := getattr(sys.modules[name], "__file__", None)):
            advice = "import it at the top of your file, or use --refit after editing it"
            warnings.warn(f"edits to {Path(str(file)).name} go unnoticed; {advice}", stacklevel=1)


def explain(error: BaseException) -> str:
    """One line for an exception, with the last line of the user's own code that it passed through."""
    text = " ".join(str(error).split())
    message = text if isinstance(error, InputError) else f"{type(error).__name__}: {text}".rstrip(": ")
    if isinstance(error, MemoryError):
        return out_of_memory(error)
    if isinstance(error, SyntaxError) and error.filename:
        return f"{Path(error.filename).name}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if isinstance(frame.f_globals.get("__loader__"), Module):
            return f"{Path(frame.f_code.co_filename).name}, line {line}, in {frame.f_code.co_name}: {message}"
    return message


def resolve(text: str, folder: Path) -> Reference:
    """Find ``package.module.Class`` or ``file.py:Class``. Importing it runs its module."""
    where, _, name = text.strip().rpartition(":" if ":" in text else ".")
    if not where or name == "py":
        raise InputError('write "package.module.Class", or "file.py:Class" for a file of your own')
    if where == "__main__":
        raise InputError(
            "edits to a class in the running script or notebook would go unnoticed, and old scores be reported; "
            f'move it to a file of its own, and write "mine.py:{name}"'
        )
    target: Path | str = folder / Path(where.replace("\\", "/")).expanduser() if where.endswith(".py") else where
    if isinstance(target, Path) and not target.is_file():
        raise InputError(
            f"there is no file {target}; {suggest(target.name, (p.name for p in target.parent.glob('*.py')))}"
        )
    try:
        bundle = gather(target, folder)
        reference = Reference(bundle.entry if bundle else where, name, bundle)
        with importable([reference]):
            module = importlib.import_module(reference.module)
    except ModuleNotFoundError as error:
        raise InputError(f"{explain(error)}; {_missing_module(error.name or '')}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"importing it failed: {explain(error)}") from None
    try:
        found = reference.load()
    except (AttributeError, ImportError) as error:
        raise InputError(str(error) if isinstance(error, ImportError) else _missing_name(where, name, module)) from None
    if not callable(found):
        raise InputError(f"{name} is not a class")
    return reference


def _missing_name(where: str, name: str, module: ModuleType) -> str:
    classes = [key for key, value in vars(module).items() if inspect.isclass(value) and not key.startswith("_")]
    return f"{where} has no {name}; {suggest(name, classes)}"


def _missing_module(name: str) -> str:
    parent, _, last = name.rpartition(".")
    if parent in sys.modules and (known := getattr(sys.modules[parent], "__all__", None)):
        return suggest(last, known)
    return "install it with: pip install imbalanced-learn" if name == "imblearn" else "is it installed?"
