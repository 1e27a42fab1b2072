"""The declarations of an ARFF file, or of KEEL's dialect of it, up to ``@data``."""

import re
from dataclasses import dataclass, field

from runner.datasets.arff.dates import ISO_PATTERN, DatePattern
from runner.datasets.arff.tokens import BRACES, SPACED_TOKEN, TOKEN, LineError, split_line, unquote
from runner.datasets.dataset import Attribute
from runner.datasets.size_limits import check_nesting
from runner.datasets.text import quoted
from runner.errors import InputError
from runner.settings import Limits

_FILLED_LINE = re.compile(r"[^\x00-\x20,].*")
_NUMERIC = re.compile(r"(numeric|real|integer)(\[.*)?")
_KEEL_ROLES = {"@input": "inputs", "@inputs": "inputs", "@output": "outputs", "@outputs": "outputs"}


@dataclass
class Header:
    relation: str | None = None
    attributes: list[Attribute] = field(default_factory=list)
    data_start: int = 0
    """The position in the text just after ``@data``."""
    keel: bool = False
    roles: dict[str, list[str]] = field(default_factory=dict)
    """KEEL's ``inputs`` and ``outputs``."""


def parse_header(text: str, source: str, limits: Limits, keel: bool = False) -> Header:
    header = Header(keel=keel)
    scopes: list[tuple[str, dict[str, Attribute]]] = [("", {})]  # the file, then each open relational attribute
    for line in _FILLED_LINE.finditer(text):
        try:
            first = TOKEN.match(line[0])
            keyword = first[0].lower() if first else "%"
            if keyword[0] == "%":
                continue
            if header.relation is None and keyword != "@relation":
                raise LineError(f"an ARFF file starts with @relation, but this has {quoted(line[0])}")
            if keyword == "@data":
                header.attributes, header.data_start = _finished(scopes), line.start() + len(keyword)
                return header
            if keyword in _KEEL_ROLES and not keel:
                return parse_header(text, source, limits, keel=True)
            _declare(keyword, line[0], header, scopes)
            check_nesting(len(scopes) - 1, source, limits)
        except LineError as error:
            number = text.count("\n", 0, line.start()) + 1
            raise InputError(f"{source}, line {number}: {error}") from None
    raise InputError(f"{source}: " + ("the file is empty" if header.relation is None else "there is no @data section"))


def _finished(scopes: list[tuple[str, dict[str, Attribute]]]) -> list[Attribute]:
    name, attributes = scopes[-1]
    if len(scopes) > 1:
        raise LineError(f"the relational attribute {quoted(name)} has no @end")
    if not attributes:
        raise LineError("no @attribute comes before @data")
    return list(attributes.values())


def _declare(keyword: str, line: str, header: Header, scopes: list[tuple[str, dict[str, Attribute]]]) -> None:
    if keyword not in ("@relation", "@attribute", "@end", *_KEEL_ROLES):
        raise LineError(f"expected @attribute or @data, but found {quoted(line)}")
    tokens = split_line(line)[1:]
    if keyword == "@relation" and header.relation is None:
        header.relation = " ".join(map(unquote, tokens))
    elif keyword in _KEEL_ROLES:
        header.roles.setdefault(_KEEL_ROLES[keyword], []).extend(map(unquote, tokens))
    elif keyword == "@end" and len(scopes) > 1:
        name, children = scopes.pop()
        if [unquote(token).lower() for token in tokens[:1]] != [name.lower()] or not children:
            raise LineError(f"expected the attributes of {quoted(name)}, and then @end with that name")
        scopes[-1][1][name] = Attribute(name, "relational", children=tuple(children.values()))
    elif keyword == "@attribute":
        if header.keel and tokens[1:2] == ["{"] and "," in line:
            tokens[1:] = split_line(line[line.index("{") :], SPACED_TOKEN)
        attribute = _attribute(tokens)
        if attribute.name in scopes[-1][1]:
            raise LineError(f"two attributes are named {quoted(attribute.name)}")
        scopes[-1][1][attribute.name] = attribute
        if attribute.type == "relational":
            scopes.append((attribute.name, {}))
    else:
        raise LineError(f"{keyword} is out of place")


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) < 2 or tokens[0] in BRACES:
        raise LineError("@attribute needs a name and a type")
    name, kind = unquote(tokens[0]), unquote(tokens[1]).lower()
    if tokens[1] == "{":
        return Attribute(name, "nominal", _labels(name, tokens[2:]))
    if _NUMERIC.fullmatch(kind):
        return Attribute(name, "numeric")
    if kind == "string":
        return Attribute(name, "string")
    if kind == "relational":
        return Attribute(name, "relational")
    if kind == "date":
        pattern = unquote(tokens[2]) if tokens[2:] and tokens[2] != "{" else ISO_PATTERN
        try:
            DatePattern(pattern)
        except ValueError as error:
            hint = "; a name with spaces needs quotes" if _NUMERIC.fullmatch(pattern.lower()) else ""
            raise LineError(f"{error}{hint}") from None
        return Attribute(name, "date", date_pattern=pattern)
    raise LineError(
        f"{quoted(name)} has the unknown type {quoted(unquote(tokens[1]))}; the types are numeric, {{a,b}}, string, "
        "date and relational" + (", and a name with spaces needs quotes" if tokens[2:] else "")
    )


def _labels(name: str, tokens: list[str]) -> tuple[str, ...]:
    if "}" not in tokens or "{" in tokens[: tokens.index("}")]:
        raise LineError(f"the values of {quoted(name)} need a closing }} on this line; quote any that hold %, ' or {{")
    labels: dict[str, None] = {}
    for label in map(unquote, tokens[: tokens.index("}")]):
        if label in labels:
            raise LineError(f"{quoted(name)} declares {quoted(label)} twice (a value with spaces needs quotes)")
        labels[label] = None
    return tuple(labels)
