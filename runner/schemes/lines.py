"""Reading and writing Weka's scheme lines, to any depth, from the schemes' declarations."""

import re
from functools import cache
from typing import Any, TypeVar

from pydantic import ValidationError

from runner.errors import InputError, suggest
from runner.schemes.declaration import Scheme, WekaOptions
from runner.schemes.registry import weka_classes
from runner.schemes.words import group_options, java_double, join_options, number_or_text, split_options, unescape

COMMON_IGNORED = ("-output-debug-info", "-do-not-check-capabilities", "-num-decimal-places", "-batch-size")
"""Options that every Weka classifier has, and that change no prediction."""
MOST_NESTED = 20
_RESULTS_KEY = re.compile(r"(?:\(\d+\)\s*)?([\w.$]+)(?:\s*,\s*|\s+)'(.*)'(?:[\s,]+-?\d+)?", re.DOTALL)
_TYPOGRAPHY = str.maketrans("“”„", '"""')

_Scheme = TypeVar("_Scheme", bound=Scheme)


class NotImplementedHere(InputError):
    """A line names a class or an option that we lack, though Weka may have it."""


def split_line(line: str) -> tuple[str, list[str]]:
    """The class name and the words after it, from the GUI's spelling or that of a results file, or as typeset.

    >>> split_line("(2) trees.J48 '-C 0.25 -M 2' -217733168393644444"), split_line("J48 –M 5")
    (('trees.J48', ['-C', '0.25', '-M', '2']), ('J48', ['-M', '5']))
    """
    if key := _RESULTS_KEY.fullmatch(line.strip()):
        line = f"{key[1]} {unescape(key[2])}"
    line = re.sub(r"(?<=\s)[‐‑‒–—−](?=\w)", "-", re.sub(r"(?<=\s)[–—](?=\s)", "--", line))
    name, *words = split_options(line if '"' in line else line.translate(_TYPOGRAPHY)) or [""]
    if not re.fullmatch(r"\.?[^\W\d][\w$]*(\.[\w$]+)*", name):
        raise InputError(f'a Weka scheme starts with a class name, as "J48 -C 0.25" does, but this is "{line}"')
    if words.count("--") > MOST_NESTED:
        raise InputError(f"its schemes are nested more than {MOST_NESTED} deep")
    return name, words


def find_classes(name: str, base: type[_Scheme]) -> list[type[_Scheme]]:
    """Our schemes that a full or shortened Weka class name may mean."""
    ending = "." + name.lstrip(".").casefold()
    return [declared for declared in weka_classes(base) if f".{declared.weka_class()}".casefold().endswith(ending)]


def read_line(line: str, base: type[_Scheme]) -> _Scheme:
    """The scheme that a line stands for, among those under ``base``. What we lack is refused by name.

    >>> from runner.learners.base import Learner
    >>> read_line("weka.classifiers.lazy.IBk -K 3 -W 0 -I", Learner).settings(changed_only=True)
    {'k': 3, 'weighting': 'inverse'}
    """
    name, words = split_line(line)
    found = find_classes(name, base)
    if not found:
        known = dict.fromkeys(declared.weka_class().rpartition(".")[2] for declared in weka_classes(base))
        hint = "" if "." in name or not (guess := suggest(name, known)).startswith("did") else f" ({guess})"
        raise NotImplementedHere(f"{name} is not implemented{hint}")
    if len(full_names := sorted({declared.weka_class() for declared in found})) > 1:
        raise InputError(f"{name} could be {' or '.join(full_names)}; give the full name")
    scheme = found[0].from_weka(group_options(words))
    assert isinstance(scheme, base)
    return scheme


def read_part(options: WekaOptions, option: str, base: type[_Scheme], default: _Scheme) -> _Scheme:
    """Take an option out of ``options``, and read its value as a nested scheme."""
    values = options.pop(option, [])
    if len(values) > 1 or None in values:
        raise InputError(f"{option} needs one value")
    return read_line(values[0] or "", base) if values else default


@cache
def default_options(declared: type[Scheme]) -> WekaOptions:
    """The options of a scheme's default line. The list of a flag that is off is empty. Do not change the result."""
    words = split_options(declared.weka)[1:]
    options = group_options([word.strip("[]") if re.fullmatch(r"\[-\S+\]", word) else word for word in words])
    return {option: [] if f"[{option}]" in words else values for option, values in options.items()}


def ignored_options(declared: type[Scheme]) -> tuple[str, ...]:
    return (*declared.weka_ignored.split(), *COMMON_IGNORED)


def bind_options(declared: type[_Scheme], options: WekaOptions, **settings: Any) -> _Scheme:
    """A scheme from a line's options. ``settings`` are those that the caller has read from the line itself."""
    title, defaults, left = declared.weka_class().rpartition(".")[2], default_options(declared), dict(options)
    source, known = {}, dict.fromkeys(defaults)
    for name, option in declared.options().items():
        default = declared.model_fields[name].default
        flags = (
            {option.weka: not default} if isinstance(option.weka, str) and isinstance(default, bool) else option.weka
        )
        if not option.weka:
            continue
        if isinstance(flags, str):
            known[flags] = None
            if values := left.pop(flags, None) or defaults.get(flags):
                source[name] = f"{title} {flags} {values[0]}"
                settings[name] = _read_values(declared, name, values, f"{title} {flags}")
            continue
        known |= dict.fromkeys(flags)
        for flag in sorted(flags.keys() & left.keys()):
            if name in source:
                raise InputError(f"{source[name]} and {flag} exclude each other")
            if left.pop(flag) != [None]:
                raise InputError(f"{title} {flag} is given twice, or with a value that it does not take")
            settings[name], source[name] = flags[flag], f"{title} {flag}"
    _refuse_others(declared, left, list(known))
    try:
        scheme = declared(**settings)
    except ValidationError as error:
        fault = error.errors()[0]
        where = source.get(str(fault["loc"][0]), title) if fault["loc"] else title
        raise NotImplementedHere(
            f"{where} is not implemented: {fault['msg'].removeprefix('Value error, ').lower()}"
        ) from None
    return scheme.with_settings(**{n: declared.model_fields[n].default for n in settings if not scheme.applies(n)})


def _read_values(declared: type[Scheme], name: str, values: list[str | None], where: str) -> Any:
    option, family = declared.options()[name], declared.nested_family(name)
    texts = [value for value in values if value is not None]
    if len(texts) < len(values):
        raise InputError(f"{where} needs a value")
    if family and declared.takes_list(name):
        return [read_line(text, family) for text in texts]
    if len(texts) > 1:
        raise InputError(f"{where} is given twice")
    text = texts[0]
    if family:  # Options after `--` without -W are those of the default class.
        default = declared.model_fields[name].default
        return read_line(f"{default.weka_class()} {text}" if text.startswith("-") else text, family)
    for word, meaning in option.words.items():
        if number_or_text(word.casefold()) == number_or_text(text.casefold()):
            return meaning
    if option.read:
        return option.read(text)
    value = text if isinstance(declared.model_fields[name].default, str) else number_or_text(text)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value


def _refuse_others(declared: type[Scheme], options: WekaOptions, known: list[str]) -> None:
    """Refuse the options that no setting has taken, unless they change nothing."""
    from runner.schemes.short_lines import is_default

    title = declared.weka_class().rpartition(".")[2]
    refused = {
        option: " ".join(filter(None, [title, option, values[0]]))
        for option, values in options.items()
        if not is_default(declared, option, values)
    }
    if stray := [word for word in refused if not word.startswith("-")]:
        raise InputError(f"{title} has the word {stray[0]} where an option should be")
    if refused:
        other_case = [
            option for option in known if option.lower() == next(iter(refused)).lower() and option not in refused
        ]
        hint = f' (did you mean "{other_case[0]}"?)' if other_case else ""
        raise NotImplementedHere(
            f"{', '.join(refused.values())} {'are' if len(refused) > 1 else 'is'} not implemented{hint}"
        )


def write_options(scheme: Scheme) -> WekaOptions | None:
    """A scheme's options, in the order of its default line. None if it has a setting or a part that Weka lacks."""
    declared, defaults = type(scheme), default_options(type(scheme))
    written: WekaOptions = {}
    for name, option in scheme.options().items():
        value, default = getattr(scheme, name), declared.model_fields[name].default
        if not option.weka:
            continue
        if not isinstance(option.weka, str):
            written |= {flag: [None] for flag, meaning in option.weka.items() if value == meaning}
        elif not scheme.applies(name):
            written[option.weka] = []
        elif isinstance(default, bool):
            written[option.weka] = [None] if value != default else []
        elif scheme.nested_family(name):
            written[option.weka] = [write_line(inner) for inner in (value if isinstance(value, list) else [value])]
            if None in written[option.weka]:
                return None
        elif value != default or defaults.get(option.weka):
            words = [word for word, meaning in option.words.items() if meaning == value]
            spell = option.write or (java_double if isinstance(value, float) else str)
            if words or value is not None:
                written[option.weka] = [words[0] if words else spell(value)]
    options = {option: values for option, values in written.items() if option not in defaults} | defaults | written
    return {option: values for option, values in options.items() if values}


def write_line(scheme: Scheme) -> str | None:
    """A scheme's line, as Weka 3.9 spells it; None if Weka has nothing like it.

    >>> from runner.learners.trees.c45 import C45
    >>> write_line(C45(min_leaf=5))
    'weka.classifiers.trees.J48 -C 0.25 -M 5'
    """
    name = scheme.weka_class()
    if not name or (options := scheme.to_weka()) is None:
        return None
    words = [name]
    for option, values in options.items():
        for value in values:
            if value and option in scheme.weka_unquoted and re.match(r"[a-z]\w*\.", value):
                inner, *rest = split_options(value)
                words += [option, inner, *(["--", *rest] if rest else [])]
            else:
                words += [option] if value is None else [option, value]
    return join_options(words)
