"""How dates, hours and zones are written, in a picture's clock and in a file's name alike."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo

FULL_YEAR = r"(?:199\d|20\d\d)"  # others are a serial number, or a clock that was never set
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HOURS_AHEAD = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"NDT": -2.5, "NST": -3.5, "ADT": -3, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7},
    **{"PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10, "SAST": 2, "HKT": 8, "SGT": 8},
    **{"JST": 9, "KST": 9, "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13},
}
_ONLY_IN_AMERICA = {"CST": -6, "AST": -4}  # elsewhere they may mean China or Arabia
_ABBREVIATIONS = "|".join([*_HOURS_AHEAD, *_ONLY_IN_AMERICA, "IST"])
OFFSET = r"(?:0\d|1[0-4]):?(?:00|30|45)(?![.:]?\d\d(?![a-z\d]))(?!\d)"
NAMED_ZONE = (
    rf"(?:(?:UTC|GMT)[+-](?:{OFFSET}|(?:1[0-4]|0?\d)(?::30|:45)?(?!\d))"
    rf"|(?:(?-i:{_ABBREVIATIONS})|utc)(?![a-z+]))"
)
_OFFSET_PARTS = re.compile(r"([+-])(\d\d?):?(\d\d)?")


class UnclearZone(Exception):
    """The abbreviation stands for several zones."""


def dates_in(first: str, second: str, third: str) -> dict[str, date]:
    """Each date that three fields could be, by their order: "ymd", "dmy" or "mdy"."""
    if len(first) == 4:
        orders = ["ymd"]
    elif first.isalpha() or second.isalpha():
        orders = ["mdy"] if first.isalpha() else ["dmy"]
    else:
        orders = ["dmy", "mdy"]
    if len(first) == len(third) == 2:
        orders.append("ymd")
    dates = {}
    for order in orders:
        year, month, day = (dict(zip(order, (first, second, third), strict=True))[k] for k in "ymd")
        with suppress(ValueError):
            number = _MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month)
            dates[order] = date(_full_year(year), number, int(day))
    return dates


def _full_year(year: str) -> int:
    if len(year) == 4:
        return int(year)
    number = int(year) + (1900 if year >= "90" else 2000)
    if number > date.today().year:
        raise ValueError("two digits that make a later year are the day")
    return number


def hour_of(hour: str, half: str | None) -> int:
    """`half` is AM, PM or nothing."""
    if half and int(hour) <= 12:
        return int(hour) % 12 + (12 if half[0] in "pP" else 0)
    return int(hour)


def in_named_zone(local: datetime, name: str | None, usual: tzinfo) -> datetime:
    """`name` is an offset or an abbreviation, which is first looked for in the `usual` zone."""
    if not name:
        return local
    if match := _OFFSET_PARTS.search(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return local.replace(tzinfo=timezone(-offset if match[1] == "-" else offset))
    for fold in (0, 1):
        if (moment := local.replace(tzinfo=usual, fold=fold)).tzname() == name:
            return local.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))
    known = _HOURS_AHEAD | (_ONLY_IN_AMERICA if str(usual).startswith("America/") else {})
    if name.upper() not in known:
        raise UnclearZone(name)
    return local.replace(tzinfo=timezone(timedelta(hours=known[name.upper()])))
