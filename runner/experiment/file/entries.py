"""From one learner's table, with the tables nested in it, to its variants. A wrong one is refused here."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from runner.digest import digest
from runner.errors import InputError, suggest
from runner.experiment.file.components import ComponentReader
from runner.experiment.file.grid import Grid
from runner.experiment.file.reader import ExperimentFile, Location
from runner.experiment.file.schema import LearnerEntry
from runner.learners.adapters.components import parameters
from runner.learners.adapters.jar import JarLearner
from runner.learners.adapters.outside import Outside
from runner.learners.adapters.stepped import Stepped
from runner.learners.base import Learner
from runner.learners.meta.tuned import Tuned
from runner.schemes.declaration import Scheme, show
from runner.schemes.lines import NotImplementedHere, find_classes, read_line
from runner.schemes.registry import KINDS, scheme_class
from runner.schemes.words import join_options
from runner.settings import Settings

_NOT_IN_GRID = {"name", "kind", "jar", "select", "select_by", "inner_folds"}
_WITH_JAR = 'to run it in Weka, put jar = "/path/to/weka.jar" at the top of the file'

Point = dict[str, Any]
"""A place in a grid: the value on each axis that varies."""


class Variant(NamedTuple):
    point: Point
    scheme: Any
    """A scheme or, for a nested setting that takes several, a list of them."""


def check_size(file: ExperimentFile, tasks: int) -> None:
    if tasks > (limit := file.experiment.limits.tasks):
        problem = f"the plan has {tasks:,} tasks or more, and the limit is {limit:,}; raise it with [limits] tasks"
        raise file.error((), problem)


def variant_name(name: str, point: Point) -> str:
    return f"{name} ({', '.join(f'{key}={show(value)}' for key, value in point.items())})" if point else name


class Entry:
    """A table that describes a learner or, nested in one, any scheme under ``base``."""

    def __init__(self, reader: ComponentReader, table: LearnerEntry, location: Location, base: type[Scheme] = Learner):
        self.reader, self.file, self.table, self.location, self.base = reader, reader.file, table, location, base
        self.kind = self._kind()
        self.declared = scheme_class(self.kind, base.family) if self.kind in KINDS.get(base.family, ()) else None
        given = table.model_dump(exclude=_NOT_IN_GRID, exclude_unset=True)
        own = {key: key.lower() for key in given if self.declared and key.lower() in self.declared.model_fields}
        self.nested = {name: self._nested(name, given.pop(key)) for key, name in own.items() if self._nests(name)}
        self.lists = {key: given.pop(key) for key, name in own.items() if key in given and self._takes_list(name)}
        self.grid = Grid(given)
        self.size = self.grid.size * prod(map(len, self.nested.values()))
        check_size(self.file, self.size)
        self._refuse_bad_axes()
        self._refuse_idle_keys()

    def variants(self) -> list[Variant]:
        """Each point of the grid with its scheme; with ``select``, one learner that chooses among them."""
        variants = list(self._all_variants())
        self._refuse_idle_axes([variant.scheme for variant in variants])
        if not self.table.select:
            return variants
        report = self.file.experiment.report
        metric = self.table.select_by or (report.metrics[0] if "metrics" in report.model_fields_set else None)
        tuned = Tuned(
            candidates=[variant.scheme for variant in variants],
            points=[variant.point for variant in variants],
            metric=metric,
            folds=self.table.inner_folds,
            costs=report.costs if metric == "cost" else [],
        )
        return [Variant({}, tuned)]

    def _error(self, location: Location, problem: str) -> InputError:
        return self.file.error((*self.location, *location), problem)

    def _nests(self, name: str) -> bool:
        return bool(self.declared and self.declared.nested_family(name))

    def _takes_list(self, name: str) -> bool:
        return bool(self.declared and self.declared.takes_list(name))

    def _kind(self) -> str:
        table, kinds = self.table, [*KINDS.get(self.base.family, ()), *(["sklearn"] if self.base is Learner else [])]
        if table.weka is not None:
            if table.kind is not None and table.kind.lower() != "weka":
                raise self._error(("kind",), "cannot stand beside weka, whose line says what the learner is")
            return "weka"
        if table.kind is None and self.base is not Learner:
            raise self._error((), f'needs weka = "…", or one of the kinds {", ".join(kinds)}')
        if table.kind is None:
            if table.estimator is not None:
                return "sklearn"
            known = {name for kind in KINDS["learner"] for name in scheme_class(kind).model_fields}
            self._validate(Settings, {key: 0 for key in table.model_extra or {} if key not in known})
            raise self._error((), 'needs a kind, such as kind = "naive_bayes", or weka = "…" or estimator = "…"')
        if (kind := table.kind.strip().lower()) not in kinds:
            in_weka = find_classes("NaiveBayes" if kind == "nb" else kind, self.base)
            raise self._error(("kind",), f'is "{table.kind}"; {suggest(in_weka[0].kind if in_weka else kind, kinds)}')
        return kind

    def _nested(self, name: str, value: Any) -> list[Variant]:
        """The choices for a setting that holds schemes. A list is a grid, unless the setting takes a list."""
        assert self.declared
        items, here = value if isinstance(value, list) else [value], (*self.location, name)
        if not items:
            raise self._error((name,), "is an empty list")
        places = [(*here, position) for position in range(len(items))] if isinstance(value, list) else [here]
        base = self.declared.nested_family(name)
        choices = [self._inner(item, place, base).variants() for item, place in zip(items, places, strict=True)]
        if self._takes_list(name):
            check_size(self.file, prod(map(len, choices)))
            numbers = [f"{name}.{position}" for position in range(1, len(items) + 1)]
            return [
                Variant(_merged(dict(zip(numbers, (v.point for v in each), strict=True))), [v.scheme for v in each])
                for each in product(*choices)
            ]
        if len(choices) == 1:
            return choices[0]
        schemes = [variant.scheme for variants in choices for variant in variants]
        titles = Counter(scheme.title() for scheme in schemes)
        return [Variant({name: s.title() if titles[s.title()] == 1 else _with_changes(s)}, s) for s in schemes]

    def _inner(self, item: Any, location: Location, base: type[Scheme]) -> "Entry":
        if isinstance(item, str):
            is_kind = item.lower() in KINDS.get(base.family, ()) or "_" in item.partition(" ")[0]
            item = {"kind" if is_kind else "weka": item}
        if not isinstance(item, dict):
            raise self.file.error(location, 'should be a table, such as { kind = "…" }, or a Weka line')
        return Entry(self.reader, self.file.validate(LearnerEntry, item, location), location, base)

    def _refuse_bad_axes(self) -> None:
        for axis in self.grid.axes:
            shown = [show(value).lower() if len(axis.location) == 1 else show(value) for value in axis.values]
            if not shown:
                raise self._error(
                    axis.location, "is an empty list; a list is a grid, so one list value is written [[]]"
                )
            if len(set(shown)) < len(shown):
                hint = "a list is a grid, so one list value is written in double brackets"
                raise self._error(axis.location, f"holds {Counter(shown).most_common(1)[0][0]} twice; {hint}")

    def _refuse_idle_keys(self) -> None:
        """A key that would have no effect is an error, as its writer expects one."""
        table, outside = self.table, self.kind == "sklearn"
        if outside and table.estimator is None:
            raise self._error((), 'needs an estimator, such as "sklearn.ensemble.RandomForestClassifier"')
        if outside and (table.model_extra or {}) and table.estimator:
            key = next(iter(table.model_extra or {}))
            if key in parameters(self.reader.reference(table.estimator[0], (*self.location, "estimator")).load()):
                raise self._error((key,), f"belongs inside params: params = {{ {key} = … }}")
        idle = {
            "name": (len(self.location) > 2, "is only for a whole learner, not for one inside it"),
            **dict.fromkeys(("steps", "select", "jar"), (self.base is not Learner, "is only for a learner")),
            "estimator": (not outside, 'is only for kind = "sklearn"'),
            "params": (not outside, 'is only for kind = "sklearn"; write other settings directly in the table'),
            "input": (not outside and not table.steps, "is only for an estimator, or for a learner with steps"),
            **dict.fromkeys(("inner_folds", "select_by"), (not table.select, "has no effect without select = true")),
        }
        if self.base is Learner:
            idle["jar"] = (self.kind != "weka", 'needs a line to run: weka = "…"')
            idle["select"] = (table.select and self.size == 1, "needs a grid to choose from: give a setting a list")
        for key, (wrong, problem) in idle.items():
            if wrong and key in table.model_fields_set:
                raise self._error((key,), problem)

    def _refuse_idle_axes(self, schemes: list[Scheme]) -> None:
        """Refuse a grid over a setting that matters in none of its variants, as they would only seem to be compared."""
        own = [scheme.learner if isinstance(scheme, Stepped) else scheme for scheme in schemes]
        for axis in self.grid.axes:
            name = str(axis.location[0]).lower()
            if len(axis.values) > 1 and name in own[0].options() and not any(one.applies(name) for one in own):
                raise self._error(
                    axis.location, f"is a grid, but has no effect unless {own[0].options()[name].condition}"
                )

    def _all_variants(self) -> Iterator[Variant]:
        for (point, table), *inner in product(self.grid, *self.nested.values()):
            parts = dict(zip(self.nested, inner, strict=True))
            scheme = self._scheme(table | self.lists | {name: part.scheme for name, part in parts.items()})
            settings = scheme.settings()
            point = {key.lower() if key.lower() in settings else key: value for key, value in point.items()}
            spelled = {key: settings[key] for key, value in point.items() if str(value).lower() == settings.get(key)}
            points = {"": point | spelled} | {name: part.point for name, part in parts.items()}
            yield Variant(_merged(points), scheme)

    def _validate(self, model: type[Settings], given: dict[str, Any]) -> Any:
        return self.file.validate(model, given, self.location, also=list(LearnerEntry.file_keys()))

    def _scheme(self, table: dict[str, Any]) -> Scheme:
        given = {key: value for key, value in table.items() if key not in LearnerEntry.file_keys()}
        scheme = self._validate(self.declared or Settings, given)
        if self.kind == "weka":
            scheme = self._from_line(table["weka"])
        form, methods = table.get("input", "numeric"), ("transform", "fit_resample")
        estimator = self.reader.component(table, self.location, ("predict",)) if self.kind == "sklearn" else None
        steps = [
            self.reader.component(step, (*self.location, "steps", position), methods)
            for position, step in enumerate(table.get("steps", []))
        ]
        if estimator:
            return Outside(estimator=estimator, input=form, steps=steps)
        return Stepped(learner=scheme, input=form, steps=steps) if steps else scheme

    def _from_line(self, line: str) -> Scheme:
        """Our scheme for a line. A jar named in this table runs it; one named for the file runs only what we lack."""
        if self.table.jar is not None:
            return self._in_jar(line, self._jar_path(self.table.jar, (*self.location, "jar")))
        named = self.file.experiment.jar
        with self.file.blame((*self.location, "weka"), line):
            try:
                return read_line(line, self.base)
            except NotImplementedHere as error:
                if self.base is not Learner:
                    raise InputError(f"{error}; only a whole learner, as one line, can run in Weka's jar") from None
                if not named and not os.environ.get("WEKA_JAR"):
                    raise InputError(f"{error}; {_WITH_JAR}") from None
        return self._in_jar(line, self._jar_path(named, ("jar",)) if named else Path(os.environ["WEKA_JAR"]))

    def _jar_path(self, text: str, location: Location) -> Path:
        path = self.file.folder / Path(text.replace("\\", "/")).expanduser()
        if not path.is_file():
            raise self.file.error(location, f"is {path}, and there is no such file")
        return path

    def _in_jar(self, line: str, jar: Path) -> JarLearner:
        from runner.learners.adapters.java import check_scheme

        with self.file.blame((*self.location, "weka"), line):
            name, options = check_scheme(jar := jar.resolve(), line)
        return JarLearner(line=join_options([name, *options]), jar=str(jar), jar_digest=_file_digest(jar, jar.stat()))


@cache
def _file_digest(path: Path, status: os.stat_result) -> str:
    return digest(path.read_bytes())


def _with_changes(scheme: Scheme) -> str:
    return variant_name(scheme.title(), scheme.settings(changed_only=True))


def _merged(points: dict[str, Point]) -> Point:
    """Several owners' points as one. A key that two of them have is written after its owner: ``base.seed``."""
    uses = Counter(key for point in points.values() for key in point)
    return {
        f"{owner}.{key}" if owner and uses[key] > 1 else key: value
        for owner, point in points.items()
        for key, value in point.items()
    }
