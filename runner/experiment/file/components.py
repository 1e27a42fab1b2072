"""From an experiment's tables to outside estimators that are known to exist and to take their parameters."""

import inspect
from typing import Any

from runner.errors import InputError, suggest
from runner.experiment.file.reader import ExperimentFile, Location
from runner.learners.adapters.components import Component, Reference, explain, importable, parameters, resolve


class ComponentReader:
    """Imports each name once, however often the file uses it."""

    def __init__(self, file: ExperimentFile) -> None:
        self.file = file
        self._references: dict[str, Reference] = {}

    def reference(self, text: Any, location: Location) -> Reference:
        if not isinstance(text, str):
            raise self.file.error(location, "should be text in quotes")
        if text not in self._references:
            with self.file.blame(location, text):
                self._references[text] = resolve(text, self.file.folder)
        return self._references[text]

    def component(self, table: dict[str, Any], location: Location, methods: tuple[str, ...] = ()) -> Component:
        """An estimator that can be built and, if ``methods`` are given, has one of them."""
        reference = self.reference(table["estimator"], (*location, "estimator"))
        known, params = parameters(reference.load()), table.get("params") or {}
        for key in params:
            if key not in known and "**" not in known:
                problem = f"is no parameter of {reference.name}; {suggest(key, known)}"
                raise self.file.error((*location, "params", key), problem)
        values = {key: self._value(value, (*location, "params", key)) for key, value in params.items()}
        component = Component(reference, values)
        with self.file.blame((*location, "estimator"), table["estimator"]):
            _try_out(component, methods)
        return component

    def _value(self, value: Any, location: Location) -> Any:
        """A parameter. TOML cannot write None, a function or an estimator, so text and tables stand for them."""
        if isinstance(value, list):
            return [self._value(item, location) for item in value]
        if isinstance(value, dict):
            if "estimator" in value and set(value) <= {"estimator", "params"}:
                return self.component(value, location)
            if set(value) == {"function"}:
                return self.reference(value["function"], location)
            return {key: self._value(item, (*location, key)) for key, item in value.items()}
        if value == "None":
            return None
        if isinstance(value, str) and str(location[-1]).endswith("func"):
            return self.reference(value if "." in value else f"sklearn.feature_selection.{value}", location)
        return value


def _try_out(component: Component, methods: tuple[str, ...]) -> None:
    try:
        with importable(list(component.references())):
            estimator = component.build(0, {})
    except Exception as error:
        raise InputError(f"it cannot be created: {explain(error)}") from None
    if methods and not any(inspect.getattr_static(estimator, m, None) or hasattr(estimator, m) for m in methods):
        raise InputError(f"{component.reference.name} has no {' or '.join(methods)} method")
