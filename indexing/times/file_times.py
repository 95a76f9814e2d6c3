"""Proposes when footage was recorded: from what is written in the file, or else from its name."""

from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from indexing.models import Case, DatedFile, Still, TimeSource, Video
from indexing.times.file_names import times_in_name
from indexing.times.parsing import YEARS, clock_change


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
    Video.objects.with_file_time().filter(pk=video.pk).update(recorded=video.recorded_in_file)
    video.save(update_fields=DatedFile.TIME_FIELDS)
