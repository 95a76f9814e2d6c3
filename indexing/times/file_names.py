"""Reads a recording time from a file's name, and from the folders that it lay in."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from functools import cache
from typing import NamedTuple

from indexing.clocks.notation import (
    FULL_YEAR,
    MONTH,
    NAMED_ZONE,
    OFFSET,
    dates_in,
    hour_of,
    in_named_zone,
)
from indexing.times.makers import FIELDS, NAMINGS, NOT_UNIX_TIMES, Naming

_TIME = rf"""
    (?:(?P<iso>T) | [ _.,-]{{0,3}} | ,?[ _](?:at|um|à)[ _])
    (?P<hour>\d\d | (?<=\D)\d(?=[-_.:h])) (?P<colon>[-_.:h]?) (?P<minute>\d\d)
    (?:(?:(?P=colon)|m) (?P<second>\d\d) s? (?:[.,]?\d{{3}}|[.,]\d{{6}})?)? (?!\d)
    (?:[\s_-]? (?P<half>[AP]M) (?![a-z]))?
    (?:[ _]?\(? (?P<zone>{NAMED_ZONE} | (?(second)[+-]|(?(iso)[+-]|\+)) {OFFSET}))?
"""
_DATES = (
    rf"({FULL_YEAR}) (?P<dash>[-_.]?) (\d\d) (?P=dash) (\d\d)",
    rf"(\d\d) (?P<dash>[-_.]?) (\d\d) (?P=dash) ({FULL_YEAR})",
    rf"({FULL_YEAR}) (?P<dash>[-_. ]) (\d\d?|{MONTH}) (?P=dash) (\d\d?) (?!\d)",
    rf"(\d\d?) (?P<dash>[-_.]) (\d\d?) (?P=dash) ({FULL_YEAR})",
    rf"(\d\d?) (?P<dash>[-_. ]?) ({MONTH}) [-_., ]* ({FULL_YEAR})",
    rf"({MONTH}) (?P<dash>[-_. ]?) (\d\d?) [-_., ]+ ({FULL_YEAR})",
)
_UNIX_TIME = re.compile(r"(?<![a-z\d])(\d{10})(?:\d{3}|\d{6})?(?![a-z\d])", re.IGNORECASE)
_EARLIEST_UNIX_TIME = 1_262_304_000  # 2010. A smaller number is more likely an identifier.
_DATED_FOLDER = re.compile(rf"(?<![^/])(\d\d)[-_.](\d\d)[-_.]({FULL_YEAR})(?=/)")


class NamedTime(NamedTuple):
    readings: frozenset[datetime] = frozenset()  # two, if day and month could be swapped
    needs_folder: bool = False
    is_makers: bool = False  # so it is surely when the recording began


def time_in_path(path: str, zone: tzinfo = UTC, is_still: bool = False) -> NamedTime:
    """`zone` only helps to make out an abbreviation, which may raise UnclearZone.

    A date alone is not read, since taking it for midnight would make date ranges skip footage.
    """
    name = path.rpartition("/")[2]
    if readings := _by_maker(name, zone, is_still):
        return NamedTime(readings, is_makers=True)
    if readings := _plain(name, zone, is_still) or _unix(name):
        return NamedTime(readings)
    found = (_by_maker(each, zone, is_still) for each in _with_year_first(path))
    readings = frozenset().union(*found)
    return NamedTime(readings, bool(readings), bool(readings))


@cache
def _compiled(naming: Naming) -> re.Pattern[str]:
    pattern = re.sub(r"%-?[A-Za-z]|\*", lambda field: FIELDS[field[0]], naming.pattern)
    return re.compile(rf"(?<![^/]){pattern}$", re.IGNORECASE)


def _by_maker(path: str, zone: tzinfo, is_still: bool) -> frozenset[datetime]:
    for naming in NAMINGS:
        if not (is_still and naming.videos_only) and (match := _compiled(naming).search(path)):
            fields = match.groupdict() | ({"zone": "UTC"} if naming.is_utc else {})
            with suppress(ValueError):
                day = date(int(f"20{match['year']}"[-4:]), int(match["month"]), int(match["day"]))
                return frozenset([_moment(day, fields, zone)])
    return frozenset()


def _with_year_first(path: str) -> set[str]:
    """The path with a folder such as 15-03-2024 written as the table expects, in each way."""
    if not (match := _DATED_FOLDER.search(path)):
        return {path}
    days = dates_in(*match.groups()).values()
    return {f"{path[: match.start()]}{day}{path[match.end() :]}" for day in days}


def _plain(name: str, zone: tzinfo, is_still: bool) -> frozenset[datetime]:
    for pattern in _DATES:
        flags = re.VERBOSE | re.IGNORECASE
        for match in re.finditer(rf"(?<!\d){pattern}{_TIME}", _padded(name), flags):
            fields = match.groupdict()
            if not any(match.group("second", "colon", "iso", "half")):
                continue  # four digits after a date may be a counter or a width
            if is_still and not any(match.group("colon", "iso")) and _may_count(fields["zone"]):
                fields["zone"] = None
            with suppress(ValueError):
                if days := dates_in(*match.group(1, 3, 4)).values():
                    return frozenset(_moment(day, fields, zone) for day in days)
    return frozenset()


def _padded(name: str) -> str:
    """Gives 2024-3-5 9-7-2 its zeros, from the minutes on."""
    clock = r"(?<=\d[ _T])(\d\d?)([-._])(\d\d?)\2(\d\d?)(?![-._]?\d)"
    return re.sub(clock, lambda m: f"{m[1]}{m[2]}{m[3]:0>2}{m[2]}{m[4]:0>2}", name)


def _may_count(offset: str | None) -> bool:
    """As in 20240301-143005-0400.jpg, the four hundredth of a burst."""
    return bool(offset and offset[0] == "-" and offset[1:].isdigit())


def _moment(day: date, fields: Mapping[str, str | None], zone: tzinfo) -> datetime:
    hour = hour_of(fields["hour"] or "", fields.get("half"))
    minute, second = (int(fields.get(name) or 0) for name in ("minute", "second"))
    local = datetime(day.year, day.month, day.day, hour, minute, second)
    return in_named_zone(local, fields.get("zone"), zone)


def _unix(name: str) -> frozenset[datetime]:
    """The first, unless another long number shows that they are all identifiers."""
    seconds = [int(number) for number in _UNIX_TIME.findall(name)]
    is_alone = len(seconds) == len(re.findall(r"(?i)(?<![a-z\d])\d{9,}(?![a-z\d])", name))
    if not (seconds and is_alone) or re.match(NOT_UNIX_TIMES, name):
        return frozenset()
    if not all(_EARLIEST_UNIX_TIME <= each <= time.time() + 86400 for each in seconds):
        return frozenset()
    return frozenset([datetime.fromtimestamp(seconds[0], UTC)])
