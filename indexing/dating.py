"""Proposes when footage was recorded: from what is written in the file, or else from its name."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.db.models import F, Q

from indexing.models import Case, DatedFile, Still, TimeSource, Video
from indexing.times import YEARS, clock_change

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


def propose_time(file: Video | Still, written: datetime | None, source: str) -> list[str]:
    """Note on the file the time that is `written` in it, or else in its name. Returns warnings."""
    file.recorded_in_file, file.source_in_file, file.local_in_file = None, "", ""
    if written is None or written.year not in YEARS:
        readings = times_in_name(file.name)
        if len(readings) > 1:
            return [f"No time was taken from the name {file}: its day and month could be swapped."]
        if not readings:
            return []
        written, source = readings.pop(), TimeSource.NAME
    file.source_in_file = source
    if written.tzinfo:
        file.recorded_in_file = written.astimezone(UTC)
    else:
        file.local_in_file = written.isoformat()
    return []


def _zone_of(video: Video) -> ZoneInfo:
    """Which cannot change until the transaction ends."""
    return Case.objects.select_for_update().get(pk=video.case_id).zone


def save_still_times(video: Video, stills: Sequence[Still]) -> None:
    """Save what was proposed, in the zone that the case has by now."""
    zone = _zone_of(video)
    dated = [still for still in stills if still.source_in_file]
    for still in dated:
        still.place_in(zone)
    Still.objects.save_fields(dated, DatedFile.TIME_FIELDS)


def save_time(video: Video) -> None:
    """Likewise for a video, or for a folder from its first dated still. May add a warning."""
    zone = _zone_of(video)
    if first := video.stills.exclude(source_in_file="").first():
        for name in DatedFile.TIME_FIELDS:
            setattr(video, name, getattr(first, name))
    video.place_in(zone)
    if video.local_in_file:
        local = datetime.fromisoformat(video.local_in_file).replace(tzinfo=zone)
        if doubt := clock_change(local):
            video.warnings.append(f"{doubt} The recording time was taken as {local.isoformat()}.")
    # The file's time never replaces one that a person gave, or took away.
    unedited = Q(recorded=F("recorded_in_file")) | Q(recorded=None, recorded_in_file=None)
    Video.objects.filter(unedited, pk=video.pk).update(recorded=video.recorded_in_file)
    video.save(update_fields=DatedFile.TIME_FIELDS)
