"""From a file's ``[[learners]]`` tables to named recipes. A wrong one is refused here, before any fit."""

import inspect
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.digest import digest
from runner.errors import InputError, suggest
from runner.experiment.file.grid import Grid, show
from runner.experiment.file.reader import ExperimentFile, Location
from runner.experiment.file.schema import LearnerEntry
from runner.experiment.recipe import Jar, Recipe, Selection
from runner.learners.adapters.components import Component, Reference, explain, importable, parameters, resolve
from runner.schemes import lines as schemes
from runner.schemes.registry import KINDS
from runner.schemes.words import join_options
from runner.settings import Settings
from runner.study import LearnerInfo

_NOT_IN_GRID = {"name", "kind", "jar", "select", "inner_folds"}
_OTHER_NAMES = {"j48": "c45", "ibk": "knn", "smo": "svm", "nb": "naive_bayes", "multilayerperceptron": "mlp"}


@dataclass(frozen=True)
class Learner:
    info: LearnerInfo
    recipe: Recipe


def expand_learners(file: ExperimentFile) -> list[Learner]:
    references: dict[str, Reference] = {}
    entries = [_Entry(file, position, references) for position in range(len(file.experiment.learners))]
    check_size(file, sum(entry.grid.size for entry in entries) * _least_splits(file))
    uses = Counter(entry.default_name for entry in entries if not entry.table.name)
    learners: dict[str, Learner] = {}
    taken: set[str] = set()
    for entry in entries:
        name = (entry.table.name or entry.default_name).strip()
        if not entry.table.name and entry.table.weka and uses[name] > 1:
            name = entry.scheme_name()
        # The report groups a grid's variants by their entry's name, so two entries never share that either.
        group = name if name not in taken else f"{name} {entry.location[-1] + 1}"
        taken.add(group)
        for learner in entry.learners(name, group):
            if learners.setdefault(learner.info.name, learner) is not learner:
                raise file.error(entry.location, f'is a second learner called "{learner.info.name}"; give it a name')
    return list(learners.values())


def check_size(file: ExperimentFile, tasks: int) -> None:
    if tasks > (limit := file.experiment.limits.tasks):
        problem = f"the plan has {tasks:,} tasks or more, and the limit is {limit:,}; raise it with [limits] tasks"
        raise file.error((), problem)


def _least_splits(file: ExperimentFile) -> int:
    """A lower bound on each learner's fits, known before any data is read."""
    validation = file.experiment.validation
    own = sum(spec.train is None and not spec.optional for spec in file.experiment.datasets)
    return max(1, own * validation.repeats * (1 if validation.train_percent else validation.folds))


class _Entry:
    """One ``[[learners]]`` table."""

    def __init__(self, file: ExperimentFile, position: int, references: dict[str, Reference]) -> None:
        self.file, self.references = file, references
        self.location = ("learners", position)
        self.table: LearnerEntry = file.experiment.learners[position]
        self.kind = self._kind()
        given = self.table.model_dump(exclude=_NOT_IN_GRID, exclude_unset=True)
        self.grid = Grid(given)
        for axis in self.grid.axes:
            shown = [show(value).lower() if len(axis.location) == 1 else show(value) for value in axis.values]
            if not shown:
                raise self._error(
                    axis.location, "is an empty list; a list is a grid, so one list value is written [[]]"
                )
            if len(set(shown)) < len(shown):
                hint = "a list is a grid, so one list value is written in double brackets"
                raise self._error(axis.location, f"holds {Counter(shown).most_common(1)[0][0]} twice; {hint}")
        self._refuse_idle_keys()

    def _error(self, location: Location, problem: str) -> InputError:
        return self.file.error((*self.location, *location), problem)

    @contextmanager
    def _blame(self, location: Location, value: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._error(location, f'is "{value}": {error}') from None

    def _kind(self) -> str:
        table = self.table
        if table.weka is not None:
            if table.kind is not None and table.kind.lower() != "weka":
                raise self._error(("kind",), "cannot stand beside weka, whose line says what the learner is")
            return "weka"
        if table.kind is None:
            if table.estimator is not None:
                return "sklearn"
            self._settings(Settings, {key: 0 for key in table.model_extra or {} if not _is_setting(key)})
            raise self._error((), 'needs a kind, such as kind = "naive_bayes", or weka = "…" or estimator = "…"')
        kind, kinds = table.kind.strip().lower(), [*KINDS, "sklearn"]
        if kind not in kinds:
            raise self._error(("kind",), f'is "{table.kind}"; {suggest(_OTHER_NAMES.get(kind, kind), kinds)}')
        return kind

    def _refuse_idle_keys(self) -> None:
        """A key that would have no effect is an error, as its writer expects one."""
        table, outside = self.table, self.kind == "sklearn"
        if outside and table.estimator is None:
            raise self._error((), 'needs an estimator, such as "sklearn.ensemble.RandomForestClassifier"')
        if outside and (table.model_extra or {}) and table.estimator:
            key = next(iter(table.model_extra or {}))
            if key in parameters(self._reference(table.estimator[0], ("estimator",)).load()):
                raise self._error((key,), f"belongs inside params: params = {{ {key} = … }}")
        idle = {
            "estimator": (not outside, 'is only for kind = "sklearn"'),
            "params": (not outside, 'is only for kind = "sklearn"; write other settings directly in the table'),
            "input": (not outside and not table.steps, "is only for an estimator, or for a learner with steps"),
            "jar": (self.kind != "weka", 'needs a line to run: weka = "…"'),
            "inner_folds": (not table.select, "has no effect without select = true"),
            "select": (table.select and self.grid.size == 1, "needs a grid to choose from: give a setting a list"),
        }
        for key, (wrong, problem) in idle.items():
            if wrong and key in table.model_fields_set:
                raise self._error((key,), problem)

    @property
    def default_name(self) -> str:
        """The kind, or the class where there is just one."""
        texts = self.table.weka or self.table.estimator or []
        if self.table.weka:
            texts = [line.strip().partition(" ")[0] for line in texts]
        classes = {text.replace(":", ".").rpartition(".")[2] for text in texts}
        return (classes.pop() if len(classes) == 1 else "") or self.kind

    def scheme_name(self) -> str:
        """The class with its options, which tells apart two lines of one class."""
        line = (self.table.weka or [""])[0]
        with self._blame(("weka",), line):
            return schemes.normalise(line)

    def learners(self, name: str, group: str) -> list[Learner]:
        jar = self._jar()
        variants = []
        for point, table in self.grid:
            recipe = self._recipe(table, jar)
            point = {key.lower() if key.lower() in recipe.settings else key: value for key, value in point.items()}
            spelled = {key: value.lower() for key, value in point.items() if _is_choice(recipe, key, value)}
            variants.append((point | spelled, recipe, table.get("weka", "")))
        if self.table.select:
            candidates = tuple((point, recipe) for point, recipe, _ in variants)
            selection = Selection(candidates, self.file.experiment.report.metrics[0], self.table.inner_folds)
            recipe = Recipe(variants[0][1].kind, selection=selection)
            among = {key: list({show(p[key]): p[key] for p, _ in candidates}.values()) for key in candidates[0][0]}
            settings = variants[0][1].describe() | {"select": selection.metric, "inner_folds": selection.folds}
            info = LearnerInfo(name, recipe.kind, group, settings=_override(settings, among), plain=False)
            return [Learner(info, recipe)]
        return [
            Learner(
                LearnerInfo(
                    _variant(name, point),
                    r.kind,
                    group,
                    settings=r.describe(),
                    grid=point,
                    plain=not r.steps,
                    scheme=line,
                ),
                r,
            )
            for point, r, line in variants
        ]

    def _jar(self) -> Jar | None:
        if self.table.jar is None:
            return None
        path = self.file.folder / Path(self.table.jar.replace("\\", "/")).expanduser()
        if not path.is_file():
            raise self._error(("jar",), f"is {path}, and there is no such file")
        return Jar(str(path.resolve()), digest(path.read_bytes()))

    def _settings(self, model: type[Settings], given: dict[str, Any]) -> dict[str, Any]:
        return self.file.validate(model, given, self.location, also=list(LearnerEntry.file_keys())).model_dump()

    def _recipe(self, table: dict[str, Any], jar: Jar | None) -> Recipe:
        kind, estimator = self.kind, None
        given = {key: value for key, value in table.items() if key not in LearnerEntry.file_keys()}
        settings = self._settings(KINDS[kind].settings if kind in KINDS else Settings, given)
        if kind == "weka":
            with self._blame(("weka",), table["weka"]):
                if jar:
                    from runner.learners.adapters.java import check_scheme

                    scheme, options = check_scheme(Path(jar.path), table["weka"])
                    settings = {"line": join_options([scheme, *options])}
                else:
                    kind, settings = schemes.parse_scheme(table["weka"])
                    settings = KINDS[kind].settings.model_validate(settings).model_dump()
        elif kind == "sklearn":
            estimator = self._component(table, (), ("predict",))
        methods = ("transform", "fit_resample")
        steps = tuple(self._component(step, ("steps", at), methods) for at, step in enumerate(table.get("steps", [])))
        return Recipe(kind, settings, estimator, jar, table.get("input", "numeric"), steps)

    def _reference(self, text: Any, location: Location) -> Reference:
        if not isinstance(text, str):
            raise self._error(location, "should be text in quotes")
        if text not in self.references:
            with self._blame(location, text):
                self.references[text] = resolve(text, self.file.folder)
        return self.references[text]

    def _component(self, table: dict[str, Any], location: Location, methods: tuple[str, ...] = ()) -> Component:
        """An estimator that can be built and, if ``methods`` are given, has one of them."""
        reference = self._reference(table["estimator"], (*location, "estimator"))
        known, params = parameters(reference.load()), table.get("params") or {}
        for key in params:
            if key not in known and "**" not in known:
                raise self._error(
                    (*location, "params", key), f"is no parameter of {reference.name}; {suggest(key, known)}"
                )
        values = {key: self._value(value, (*location, "params", key)) for key, value in params.items()}
        component = Component(reference, values)
        with self._blame((*location, "estimator"), table["estimator"]):
            _try_out(component, methods)
        return component

    def _value(self, value: Any, location: Location) -> Any:
        """A parameter. TOML cannot write None, a function or an estimator, so text and tables stand for them."""
        if isinstance(value, list):
            return [self._value(item, location) for item in value]
        if isinstance(value, dict):
            if "estimator" in value and set(value) <= {"estimator", "params"}:
                return self._component(value, location)
            if set(value) == {"function"}:
                return self._reference(value["function"], location)
            return {key: self._value(item, (*location, key)) for key, item in value.items()}
        if value == "None":
            return None
        if isinstance(value, str) and str(location[-1]).endswith("func"):
            return self._reference(value if "." in value else f"sklearn.feature_selection.{value}", location)
        return value


def _try_out(component: Component, methods: tuple[str, ...]) -> None:
    name = component.reference.name
    try:
        with importable(list(component.references())):
            estimator = component.build(0, {})
    except Exception as error:
        raise InputError(f"it cannot be created: {explain(error)}") from None
    if methods and not any(inspect.getattr_static(estimator, m, None) or hasattr(estimator, m) for m in methods):
        raise InputError(f"{name} has no {' or '.join(methods)} method")
    if "predict" in methods and any(base.__name__ == "RegressorMixin" for base in type(estimator).__mro__):
        raise InputError(f"{name} is a regressor, and a classifier is needed")


def _is_setting(key: str) -> bool:
    return any(key in kind.settings.file_keys() for kind in KINDS.values())


def _is_choice(recipe: Recipe, key: str, value: Any) -> bool:
    """Whether a value is one of a setting's choices, in whatever letter case."""
    return isinstance(value, str) and recipe.settings.get(key) == value.lower()


def _override(settings: dict[str, Any], among: dict[str, Any]) -> dict[str, Any]:
    """A selecting learner's settings, with the candidates in place of the first one's values."""
    params = {key: value for key, value in settings.get("params", {}).items() if key not in among}
    steps = [step["estimator"] for step in settings.get("steps", [])]
    return settings | ({"params": params} if "params" in settings else {}) | ({"steps": steps} if steps else {}) | among


def _variant(name: str, point: dict[str, Any]) -> str:
    return f"{name} ({', '.join(f'{key}={show(value)}' for key, value in point.items())})" if point else name
