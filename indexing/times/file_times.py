"""Chooses when footage was recorded, from all that its file, sidecar, name and folders say."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from indexing.clocks.notation import UnclearZone
from indexing.models import Case, ClockJob, DatedFile, StatedTime, Still, TimeSource, Video
from indexing.times.file_names import NamedTime, time_in_path
from indexing.times.parsing import clock_change

if TYPE_CHECKING:
    from indexing.media.survey import Survey

_SAME_MOMENT = timedelta(seconds=2)


def keeps_times(video: Video) -> bool:
    return ClockJob.objects.filter(video=video, keeps_times=True).exists()


def propose_still_time(still: Still, video: Video) -> list[str]:
    """Note on the still the time that it states. Returns warnings."""
    from indexing.times.still_metadata import time_in_still

    if stated := time_in_still(still.original) or _in_sidecar(still):
        still.state_time(stated)
        return []
    named, doubts = _in_name(video, still.name)
    still.state_time(_stated_by(named))
    return doubts or _sidecar_doubts(still)


def propose_video_time(video: Video, survey: "Survey") -> list[str]:
    """Likewise, with the time of a video's first frame."""
    from indexing.times.creation_times import UnplacedChapter, start_of
    from indexing.times.still_metadata import time_in_still
    from indexing.times.video_metadata import read_metadata

    metadata, (named, doubts) = read_metadata(video), _in_name(video, video.file_name)
    part, delay = survey.part, survey.picture_delay
    by_name = _later(_stated_by(named), part.after)
    try:
        name_time = by_name.time if by_name else None
        created = start_of(video, metadata, name_time, delay + survey.duration)
    except UnplacedChapter:
        created, doubts = (
            None,
            [f"{video} has no time: add its earlier chapters, then index it again."],
        )
    if created and by_name and _overrules(by_name.time, named, created):
        created = None
    in_file = survey.recorded or metadata.start
    stated = (
        (StatedTime(in_file, TimeSource.METADATA) if in_file else None)
        or (time_in_still(video.original) if part.is_clip or survey.is_animation else None)
        or _later(_in_sidecar(video), part.after)
        or (StatedTime(created, TimeSource.METADATA) if created else None)
        or by_name
    )
    video.state_time(_later(stated, delay))
    return [] if stated else doubts or _sidecar_doubts(video)


def _overrules(time: datetime, named: NamedTime, created: datetime) -> bool:
    """Whether a name's time is better than the creation time, which may be that of an export."""
    if time.tzinfo:
        return named.is_makers
    return abs(created.replace(tzinfo=None) - time) <= _SAME_MOMENT  # local time, labelled UTC


def _in_name(video: Video, name: str) -> tuple[NamedTime, list[str]]:
    untaken = f"No time was taken from the name {name}:"
    try:
        named = time_in_path(f"{video.folder}/{name}", video.case.zone, video.is_stills)
    except UnclearZone as error:
        return NamedTime(), [f"{untaken} {error} stands for several time zones."]
    is_doubtful = len(named.readings) > 1
    return named, [f"{untaken} its day and month could be swapped."] if is_doubtful else []


def _stated_by(named: NamedTime) -> StatedTime | None:
    source = TimeSource.FOLDER if named.needs_folder else TimeSource.NAME
    return StatedTime(min(named.readings), source) if len(named.readings) == 1 else None


def _in_sidecar(file: DatedFile) -> StatedTime | None:
    time = file.sidecar and file.sidecar["time"]
    return StatedTime(datetime.fromisoformat(time), TimeSource.SIDECAR) if time else None


def _sidecar_doubts(file: DatedFile) -> list[str]:
    return [f"No recording time could be read from {file.sidecar['name']}."] if file.sidecar else []


def _later(stated: StatedTime | None, seconds: float) -> StatedTime | None:
    return stated and stated._replace(time=stated.time + timedelta(seconds=seconds))


def zone_of(video: Video) -> ZoneInfo:
    """Which cannot change until the transaction ends."""
    return Case.objects.select_for_update().get(pk=video.case_id).zone


def save_still_times(video: Video, stills: Sequence[Still]) -> None:
    """Save what was proposed, in the zone that the case has by now."""
    zone = zone_of(video)
    for still in stills:
        still.place_in(zone)
    Still.objects.save_fields(stills, DatedFile.STATED_FIELDS)


def save_time(video: Video) -> None:
    """Likewise for a video, or for a folder from its first dated still. May add a warning."""
    zone = zone_of(video)
    if video.is_stills:
        first = video.stills.exclude(source_in_file="").first() or Still()
        for name in DatedFile.STATED_FIELDS:
            setattr(video, name, getattr(first, name))
    video.place_in(zone)
    if video.local_in_file:
        local = datetime.fromisoformat(video.local_in_file).replace(tzinfo=zone)
        warning = f"{clock_change(local)} The recording time was taken as {local.isoformat()}."
        if clock_change(local) and warning not in video.warnings:
            video.warnings.append(warning)
    # The file's time never replaces one that a person gave, or took away.
    Video.objects.with_file_time().filter(pk=video.pk).update(recorded=video.recorded_in_file)
    video.save(update_fields=DatedFile.STATED_FIELDS)
