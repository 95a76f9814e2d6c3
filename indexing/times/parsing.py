"""Reads the times that people type, for commands and the API alike."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import available_timezones

from django.utils import timezone

from indexing.spelling import plain

YEARS = range(1900, 3000)
_END_OF_DAY = re.compile(r"(?<=\d[T ])24(?=:00(:00)?($|[Z+-]))")
_CITY = re.compile(r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/(?:.+/)?(.+)")


def parse_time(text: str, zone: tzinfo, end: bool = False) -> datetime:
    """Read ISO 8601, in `zone` if it names none.

    A date alone is the start of that day or, as the `end` of a range, the end of it.
    Raises ValueError with a message for the user.
    """
    text = text.strip()
    iso, days = _END_OF_DAY.subn("00", text.upper())
    try:
        moment = datetime.fromisoformat(iso)
    except ValueError:
        raise ValueError(
            f"“{text}” is not a date and time. Write it like 2024-03-01T14:30:00 or 2024-03-01."
        ) from None
    if moment.year not in YEARS:
        raise ValueError(f"“{text}” is not between the years {YEARS[0]} and {YEARS[-1]}.")
    moment += timedelta(days)
    if end and _is_date(text):
        moment = datetime.combine(moment.date() + timedelta(days=1), time())
    if timezone.is_aware(moment):
        return moment
    moment = moment.replace(tzinfo=zone)
    if not _is_date(text) and (doubt := clock_change(moment)):
        offsets = " or ".join(moment.replace(fold=fold).isoformat()[-6:] for fold in (0, 1))
        raise ValueError(f"{doubt} Add its offset from UTC: {offsets}.")
    return moment


def parse_moment(text: str, zone: tzinfo) -> datetime:
    """As `parse_time`, for when something was recorded. A date alone does not mean midnight."""
    if _is_date(text := text.strip()):
        raise ValueError(f"“{text}” has no time of day. Write it like {text} 14:30.")
    return parse_time(text, zone)


def typed_text(moment: datetime, zone: tzinfo) -> str:
    """For a field to edit. An offset would stay when the date changed, so it is given at need."""
    local = moment.astimezone(zone)
    return (local if clock_change(local) else local.replace(tzinfo=None)).isoformat(" ", "seconds")


def clock_change(moment: datetime) -> str:
    """Says so if a change of the clocks repeated or skipped this local time."""
    first, second = (moment.replace(fold=fold).timestamp() for fold in (0, 1))
    if first == second:
        return ""
    outcome = "came twice" if first < second else "never came"
    return f"The clocks changed in {moment.tzinfo}, so {moment:%Y-%m-%d %H:%M:%S} {outcome}."


def _is_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def in_zone(moment: datetime | None, zone: tzinfo) -> datetime | None:
    return moment and moment.astimezone(zone)


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def check_zone(name: str) -> str:
    """The zone's proper name, from that or its city, with any capitals."""
    typed = plain(name).strip().replace(" ", "_")
    whole = [zone for zone in zone_names() if zone.lower() == typed]
    cities = (_CITY.fullmatch(zone) for zone in zone_names())
    found = whole or sorted(city[0] for city in cities if city and city[1].lower() == typed)
    if not found:
        raise ValueError(f"“{name}” is not a time zone. Name one like Europe/London or UTC.")
    return found[-1]  # a city that is listed twice, such as Istanbul, has one set of rules


def local_text(moment: datetime | None, zone: tzinfo) -> str | None:
    return moment.astimezone(zone).isoformat() if moment else None
