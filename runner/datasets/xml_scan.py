"""One pass over a user's XML, in constant memory, refusing entities and deep nesting."""

from collections.abc import Callable
from typing import IO
from xml.parsers import expat

from runner.datasets.size_limits import check_nesting
from runner.errors import InputError
from runner.settings import Limits


def scan_xml(
    content: IO[bytes] | str,
    source: str,
    limits: Limits,
    on_element: Callable[[str, dict[str, str]], None],
    on_text: Callable[[str], None] | None = None,
) -> None:
    """Calls ``on_element`` with each element's name, less any prefix, and its attributes."""
    depth = 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        check_nesting(depth, source, limits)
        on_element(tag.rpartition(":")[2], attributes)

    def leave(tag: str) -> None:
        nonlocal depth
        depth -= 1

    def refuse_entity(*declaration: object) -> None:
        raise InputError(f"{source}: XML that declares entities is not read, as they can expand without bound")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler, parser.CharacterDataHandler = refuse_entity, on_text
    try:
        if isinstance(content, str):
            parser.Parse(content, True)
        else:
            parser.ParseFile(content)
    except expat.ExpatError as error:
        raise InputError(f"{source}, line {error.lineno}: not valid XML: {expat.ErrorString(error.code)}") from None
