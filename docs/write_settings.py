"""Write docs/settings.md from the schemes' declarations. A test fails while the page is out of date."""

import inspect
import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from runner.learners.base import Learner
from runner.schemes.declaration import Scheme
from runner.schemes.registry import KINDS, scheme_class

PAGE = Path(__file__).with_name("settings.md")
OPENING = """# Settings

Every kind with its settings, their defaults, and their options in a Weka line. [Learners](learners.md) helps you
choose, and shows how to nest them. `docs/write_settings.py` writes this page from the code.
"""


def page() -> str:
    parts = [OPENING]
    for family, kinds in KINDS.items():
        parts.append(f"## {family.capitalize()}{'es' if family.endswith('ch') else 's'}\n")
        parts += [entry(scheme_class(kind, family)) for kind in kinds]
    return "\n".join(parts)


def entry(declared: type[Scheme]) -> str:
    summary = " ".join((inspect.getdoc(declared) or "").split("\n\n")[0].split())
    facts = [f"In Weka: `{declared.weka_class().removeprefix('weka.')}`."] if declared.weka else []
    if issubclass(declared, Learner):
        names = [declared.__name__, f"{declared.__name__}Regressor"][: len(declared.tasks)]
        facts.append(f"In Python: {' and '.join(f'`{name}`' for name in names)}.")
    lines = [f"### `{declared.kind}`", "", " ".join([markdown(summary), *facts]), ""]
    if declared.model_fields:
        lines += ["| setting | default | in Weka | meaning |", "|---|---|---|---|"]
        lines += [*(f"| {' | '.join(row(declared, name))} |" for name in declared.model_fields), ""]
    return "\n".join(lines)


def row(declared: type[Scheme], name: str) -> list[str]:
    field, option = declared.model_fields[name], declared.options()[name]
    meaning = markdown(field.description or "")
    if get_origin(field.annotation) is Literal:
        choices = [f'"{choice}"' for choice in get_args(field.annotation)]
        if not all(choice in meaning for choice in choices):
            meaning += f" One of {', '.join(choices)}."
    if option.when:
        meaning += f" Only if {option.condition}."
    if not isinstance(option.weka, str):
        flags = ", ".join(f"`{flag}` is {value_text(value)}" for flag, value in option.weka.items())
    elif option.weka and isinstance(field.default, bool):
        flags = f"`{option.weka}` is {value_text(not field.default)}"
    else:
        flags = option.weka and f"`{option.weka}`"
    return [f"`{name}`", value_text(field.default), flags, meaning.replace("|", r"\|")]


def value_text(value: object) -> str:
    return "" if value is None else f"`{json.dumps(value, default=lambda scheme: scheme.kind)}`"


def markdown(docstring: str) -> str:
    return re.sub("`+", "`", docstring)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
