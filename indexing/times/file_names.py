"""Reads a recording time from a file's name."""

import re
from contextlib import suppress
from datetime import datetime

# Outside these, digits in a name are more likely a serial number, or a clock that was never set.
_YEAR = r"(?P<year>199\d|20\d\d)"
_TIME = r"""
    (?:(?P<iso>T) | [ _.,-]{0,3} | [ _]at[ _])
    (?P<hour>\d\d | (?<=\D)\d(?=[.:h])) (?P<colon>[-_.:h]?) (?P<minute>\d\d)
    (?:(?:(?P=colon)|m) (?P<second>\d\d) s? (?:[.,]?\d{3})?)? (?!\d)
    (?:[\s_-]? (?P<half>[AP]M) (?![a-z]))?
    (?:[ _]?(?P<utc>Z|UTC)(?![a-z+]) | (?P<offset>(?(iso)[+-]|\+)[01]\d:?[034][05]) (?!\d))?
"""
_YEAR_FIRST, _YEAR_LAST = (
    rf"(?<!\d){date}{_TIME}"
    for date in (
        rf"{_YEAR} (?P<dash>[-_.]?) (?P<month>\d\d) (?P=dash) (?P<day>\d\d)",
        rf"(?P<day>\d\d) (?P<dash>[-_.]?) (?P<month>\d\d) (?P=dash) {_YEAR}",
    )
)


def times_in_name(name: str) -> set[datetime]:
    """Each way to read the first date and time in a name: two if day and month could swap.

    A date alone is not read, since taking it for midnight would make date ranges skip footage.
    """
    for pattern, orders in (
        (_YEAR_FIRST, [("month", "day")]),
        (_YEAR_LAST, [("month", "day"), ("day", "month")]),
    ):
        for match in re.finditer(pattern, name, re.VERBOSE | re.IGNORECASE):
            readings = set()
            for order in orders:
                with suppress(ValueError):
                    readings.add(_read(match, *match.group(*order)))
            if readings:
                return readings
    return set()


def _read(match: re.Match[str], month: str, day: str) -> datetime:
    if not any(match.group("second", "colon", "iso", "half")):
        raise ValueError("four digits after a date may be a counter or a width")
    hour = int(match["hour"])
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"].upper() == "PM" else 0)
    clock = f"{hour:02}:{match['minute']}:{match['second'] or '00'}"
    offset = "Z" if match["utc"] else match["offset"] or ""
    return datetime.fromisoformat(f"{match['year']}-{month}-{day}T{clock}{offset}")
