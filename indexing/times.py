"""Reads the times that people type, for commands and the API alike."""

from datetime import date, datetime, time, timedelta

from django.utils import timezone

YEARS = range(1900, 3000)


def parse_time(text: str, *, end: bool = False) -> datetime:
    """Read ISO 8601, in the site's zone if it names none.

    A date alone is the start of that day or, as the `end` of a range, the end of it.
    Raises ValueError with a message for the user.
    """
    text = text.strip()
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError(
            f"“{text}” is not a date and time. Write it like 2024-03-01T14:30:00 or 2024-03-01."
        ) from None
    if moment.year not in YEARS:
        raise ValueError(f"“{text}” is not between the years {YEARS[0]} and {YEARS[-1]}.")
    if end and _is_date(text):
        moment = datetime.combine(moment.date() + timedelta(days=1), time())
    if timezone.is_aware(moment):
        return moment
    moment = timezone.make_aware(moment)
    if not _is_date(text) and moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise ValueError(
            f"The clocks changed at “{text}” in {moment.tzinfo}, so that time came twice or "
            "never. Add its offset from UTC, such as +01:00."
        )
    return moment


def _is_date(text: str) -> bool:
    try:
        date.fromisoformat(text)
    except ValueError:
        return False
    return True


def in_site_zone(moment: datetime | None) -> datetime | None:
    """A time read from a file, taken to be local if the file names no zone."""
    if moment is None or moment.year not in YEARS:
        return None
    return moment if timezone.is_aware(moment) else timezone.make_aware(moment)
