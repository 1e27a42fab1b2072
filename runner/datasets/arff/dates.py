"""Dates written to a Java ``SimpleDateFormat`` pattern, as ARFF declares them. Names are English."""

import re
from datetime import datetime, timedelta

ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
EARLIEST_TWO_DIGIT_YEAR = 1946
"""Java moves this with today's date; a result must not."""

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:length]: n for n, name in enumerate(_MONTHS, 1) for length in (3, None)} | {"sept": 9}
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_ZONE = r"(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|" + "|".join(_ZONE_HOURS)
_WORDS = {
    "M": "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True)),
    "E": "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*",
    "a": "am|pm",
    "G": "ad",
    "z": _ZONE,
}
_SYNONYMS = {"Y": "y", "L": "M", "Z": "z", "X": "z"}
_PIECE = re.compile(r"'((?:[^']|'')++)'|(')'|(([A-Za-z])\4*+)|([^'])|'")
_EPOCH = datetime(1970, 1, 1)


class DatePattern:
    """Reads dates as milliseconds since 1970. A time with a zone becomes UTC; any other stays as written.

    >>> DatePattern("d MMM yyyy").milliseconds("2 Jan 1970")
    86400000.0
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._letters: list[str] = []
        self._short_year = False
        parts = []
        pieces = list(_PIECE.finditer(pattern))
        for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
            if run := piece[3]:
                parts.append(self._field(run, touches_next=bool(following and following[3])))
            elif literal := piece[1] or piece[2] or piece[5]:
                parts.append(re.escape(literal.replace("''", "'")))
            else:
                raise ValueError("a quote in the date pattern is not closed")
        self._regex = re.compile("".join(parts), re.IGNORECASE | re.ASCII)

    def _field(self, run: str, touches_next: bool) -> str:
        letter = _SYNONYMS.get(run[0], run[0])
        self._letters.append(letter)
        self._short_year |= letter == "y" and len(run) <= 2
        if letter in _WORDS and (letter != "M" or len(run) > 2):
            return f" *+((?>{_WORDS[letter]}))"
        if letter not in "yMdDHkKhmsSu":
            raise ValueError(f'the letter "{run[0]}" is not supported in a date pattern')
        return rf" *+(\d{{1,{len(run) if touches_next else 9}}}+)"

    def milliseconds(self, text: str, *, whole: bool = False) -> float:
        """Raises ValueError for what is no date. Like Weka, it ignores what follows the date, unless ``whole``."""
        match = self._regex.fullmatch(text) if whole else self._regex.match(text)
        if not match:
            raise ValueError(text)
        fields = dict(zip(self._letters, match.groups(), strict=True))
        if whole and len(fields.get("y", "1970")) not in ((2,) if self._short_year else (4,)):
            raise ValueError(text)
        try:
            moment = self._day(fields) + _time_of_day(fields) - _zone_offset(fields.get("z", "Z").upper())
        except OverflowError:
            raise ValueError(text) from None
        return (moment - _EPOCH) / timedelta(milliseconds=1)

    def _day(self, fields: dict[str, str]) -> datetime:
        year = int(fields.get("y", 1970))
        if self._short_year and len(fields["y"]) == 2:
            year = EARLIEST_TWO_DIGIT_YEAR + (year - EARLIEST_TWO_DIGIT_YEAR) % 100
        if "D" in fields and "d" not in fields:
            day = datetime(year, 1, 1) + timedelta(days=int(fields["D"]) - 1)
            if day.year != year or ("M" in fields and day.month != _month(fields["M"])):
                raise ValueError(fields["D"])
            return day
        return datetime(year, _month(fields.get("M", "1")), int(fields.get("d", 1)))


def _month(text: str) -> int:
    return _MONTH_NUMBERS.get(text.lower()) or int(text)


def _time_of_day(fields: dict[str, str]) -> timedelta:
    def number(letter: str, lowest: int, count: int) -> int:
        if letter in fields and not lowest <= int(fields[letter]) < lowest + count:
            raise ValueError(fields[letter])
        return int(fields.get(letter, 0)) % count

    if "H" in fields or "k" in fields:
        hours = number("H", 0, 24) or number("k", 1, 24)
    else:
        hours = (number("h", 1, 12) or number("K", 0, 12)) + 12 * (fields.get("a", "").lower() == "pm")
    return timedelta(
        hours=hours, minutes=number("m", 0, 60), seconds=number("s", 0, 60), milliseconds=number("S", 0, 1000)
    )


def _zone_offset(zone: str) -> timedelta:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timedelta(hours=_ZONE_HOURS[zone])
