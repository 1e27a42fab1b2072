"""Declaring a scheme: a learner, a filter, or a part of one, with its settings and its Weka options."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import ConfigDict, Field

from runner.digest import digest
from runner.settings import Settings
from runner.words import listing

if TYPE_CHECKING:
    from runner.resampling.java_random import JavaRandom

WekaOptions = dict[str, list[str | None]]
"""Each option of a Weka line with its values: None for a flag, and a whole line for a nested scheme."""


@dataclass(frozen=True)
class Option:
    """What `option` says of a setting, beside its type and default."""

    weka: str | Mapping[str, Any] = ""
    when: Mapping[str, Any] = field(default_factory=dict)
    words: Mapping[str, Any] = field(default_factory=dict)
    read: Callable[[str], Any] | None = None
    write: Callable[[Any], str] | None = None

    @property
    def condition(self) -> str:
        """``when``, in words: "test is g2 or chi2"."""
        values = {key: wanted if isinstance(wanted, tuple) else (wanted,) for key, wanted in self.when.items()}
        return " and ".join(f"{key} is {' or '.join(map(show, wanted))}" for key, wanted in values.items())


def option(
    default: Any,
    weka: str | Mapping[str, Any],
    meaning: str,
    *,
    when: Mapping[str, Any] | None = None,
    words: Mapping[str, Any] | None = None,
    read: Callable[[str], Any] | None = None,
    write: Callable[[Any], str] | None = None,
    **limits: Any,
) -> Any:
    """Declare a setting.

    - ``weka``: its option in a Weka line, or "" if it has none. For a true-or-false setting, the flag turns the default
      round. A mapping gives each flag's value: ``{"-I": "inverse"}``. A list of schemes repeats its option.
    - ``meaning``: a sentence for the manual.
    - ``when``: the value, or tuple of values, that other settings must have for this one to matter.
    - ``words``: the values that Weka spells otherwise: ``{"AVG": "average"}``, ``{"-1": None}``.
    - ``read`` and ``write``: from and to Weka's text, for a value with a syntax of its own.
    - ``limits``: pydantic's ``gt``, ``le``, ``pattern`` and so on.
    """
    declared = Field(default, description=meaning, **limits)
    declared.metadata.append(Option(weka, when or {}, words or {}, read, write))
    return declared


class Scheme(Settings):
    """A method with its settings. Its fields are the settings, each declared with `option`, and may hold schemes.

    A module that declares one imports numba, pandas, SciPy and scikit-learn only inside functions, so that a mistake
    in an experiment file is answered at once.
    """

    model_config = ConfigDict(defer_build=True, arbitrary_types_allowed=True)

    family: ClassVar[str] = ""
    """What it can stand for: "learner", "filter" and so on. Set by each family's base class."""
    kind: ClassVar[str] = ""
    """Its name in an experiment file."""
    method: ClassVar[str] = ""
    """Its words in a methods paragraph: "C4.5 (Quinlan, 1993)"."""
    papers: ClassVar[tuple[str, ...]] = ()
    """The full references for ``method``."""
    caveat: ClassVar[str] = ""
    """A sentence that must be read with its scores."""
    always_described: ClassVar[tuple[str, ...]] = ()
    """The settings that a methods paragraph gives even at their defaults, as ``method`` says too little without."""
    version: ClassVar[int] = 1
    """Part of every stored result's key. Raise it when a change alters any output."""
    depends_on: ClassVar[frozenset[str]] = frozenset({"layout"})
    """What a result may depend on besides the values of the predictors and the class, and so is part of its key.

    "layout" is the class's position, the text columns and sparseness; the others are "names", "groups" and "positive".
    """
    handles: ClassVar[frozenset[str]] = frozenset({"weights"})
    """Which of these it can use: row "weights", "sparse" rows and "text" columns."""
    seed_setting: ClassVar[str] = ""
    """The setting that Weka's meta-learners overwrite with a seed of their own, if they do."""
    weka: ClassVar[str] = ""
    """Its default line, as Weka prints it. An option in it that no setting has is accepted only with that value.

    Flags are printed first, unless the line shows their place in brackets: ``-K 1 [-I]``.
    """
    weka_ignored: ClassVar[str] = ""
    """Options that change no prediction, and are accepted with any value: "-O -num-slots"."""
    weka_unquoted: ClassVar[tuple[str, ...]] = ("-W",)
    """The options whose nested scheme has its own options after ``--``, and not within quotes."""

    @classmethod
    @cache
    def options(cls) -> dict[str, Option]:
        """Each setting's declaration."""
        return {
            name: next((item for item in declared.metadata if isinstance(item, Option)), Option())
            for name, declared in cls.model_fields.items()
        }

    @classmethod
    def nested_family(cls, name: str) -> "type[Scheme] | None":
        """The base class of the schemes that a setting holds, if it holds any."""
        annotation = cls.model_fields[name].annotation
        candidates = (annotation, *get_args(annotation))
        return next(
            (c for c in candidates if not get_origin(c) and isinstance(c, type) and issubclass(c, Scheme)), None
        )

    @classmethod
    def takes_list(cls, name: str) -> bool:
        """Whether a setting's value is a list, which an experiment file then does not read as a grid."""
        annotation = cls.model_fields[name].annotation
        return any(get_origin(choice) is list for choice in (annotation, *get_args(annotation)))

    @classmethod
    def weka_class(cls) -> str:
        return cls.weka.partition(" ")[0]

    @classmethod
    def from_weka(cls, options: WekaOptions) -> "Scheme":
        """The scheme for a line's options. Override it, with `to_weka`, where options and settings do not pair up."""
        from runner.schemes.lines import bind_options

        return bind_options(cls, options)

    def to_weka(self) -> WekaOptions | None:
        """The options of its line; None if Weka has nothing like it."""
        from runner.schemes.lines import write_options

        return write_options(self)

    def with_settings(self, **changes: Any) -> Self:
        """A copy with other settings, which are not checked."""
        return self.model_copy(update=changes)

    def reseeded(self, random: "JavaRandom") -> Self:
        """A copy with the generator's next number as its seed. A scheme without `seed_setting` draws none."""
        return self.with_settings(**{self.seed_setting: random.next_int()}) if self.seed_setting else self

    def can_use(self, what: str) -> bool:
        """Whether it handles "weights", "sparse" or "text". Override it where that depends on the settings."""
        return what in self.handles

    def applies(self, name: str) -> bool:
        """Whether a setting has any effect, given the other settings."""
        conditions = self.options()[name].when.items()
        return all(
            getattr(self, key) in (wanted if isinstance(wanted, tuple) else (wanted,)) for key, wanted in conditions
        )

    def inside(self) -> list["Scheme"]:
        """The schemes that it holds itself."""
        values = (value if isinstance(value, list) else [value] for _, value in self)
        return [item for value in values for item in value if isinstance(item, Scheme)]

    def walk(self) -> Iterator["Scheme"]:
        """This scheme, then all that are nested in it."""
        yield self
        for scheme in self.inside():
            yield from scheme.walk()

    def settings(self, changed_only: bool = False) -> dict[str, Any]:
        """The settings as JSON values, without names, paths or versions. A nested scheme is a table with its kind."""

        def plain(value: Any) -> Any:
            if isinstance(value, Scheme):
                return {"kind": value.kind, **value.settings(changed_only)}
            return [plain(item) for item in value] if isinstance(value, list) else value

        fields = type(self).model_fields
        return {name: plain(value) for name, value in self if not changed_only or value != fields[name].default}

    def settings_digest(self) -> str:
        """A hash of what it is. Defaults are left out, so that a release with one more setting keeps the keys."""
        return digest(self.kind, self.settings(changed_only=True))

    def code_versions(self) -> Iterator[tuple[str, Any]]:
        """The versions of this scheme's own code, each after where the code is: "own", "outside" or "jar"."""
        yield "own", self.version

    def libraries(self) -> dict[str, str]:
        """The outside libraries that this scheme alone runs, with their versions."""
        return {}

    def for_warm_up(self) -> Any:
        """A form that runs the same compiled code and ends soon: it keeps its choices, and has default numbers."""
        changes: dict[str, Any] = {}
        for name, value in self:
            declared = type(self).model_fields[name]
            if self.nested_family(name) and value:
                changes[name] = [one.for_warm_up() for one in value] if isinstance(value, list) else value.for_warm_up()
            elif not isinstance(value, bool) and get_origin(declared.annotation) is not Literal:
                changes[name] = declared.default
        return self.with_settings(**changes)

    def title(self) -> str:
        """A short name that shows what is inside: "AdaBoostM1 (J48)"."""
        name = self.weka_class().rpartition(".")[2] or type(self).__name__
        inside = ", ".join(scheme.title() for scheme in self.inside())
        return f"{name} ({inside})" if inside else name

    def description(self) -> str:
        """The method, the settings that were changed and the schemes inside, for a methods paragraph."""
        fields, changed, nested = type(self).model_fields, [], []
        for name, value in self:
            if self.nested_family(name) and value:
                inside = listing(scheme.description() for scheme in (value if isinstance(value, list) else [value]))
                nested.append(f"{name.replace('_', ' ')}: {inside}")
            elif (value != fields[name].default or name in self.always_described) and self.applies(name):
                changed.append(f"{name} = {show(value)}")
        text = self.method or self.title()
        if changed:
            text += f" with {listing(changed)}"
        return f"{text} [{'; '.join(nested)}]" if nested else text


def show(value: Any) -> str:
    """A setting's value as it stands in a learner's name.

    >>> [show(value) for value in ("bic", True, 0.5, [100, 50])]
    ['bic', 'true', '0.5', '[100, 50]']
    """
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
