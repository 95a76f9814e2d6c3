"""Turns a video's creation time into the time of its start, which it often is not."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from indexing.models import Video
from indexing.times.makers import GOPRO_CHAPTER
from indexing.times.video_metadata import VideoMetadata, read_metadata

_ZONE_STEP = 900  # seconds. Every zone is a whole number of these from UTC.
_LATEST_CLOSING = 5  # seconds from a recording's end to the stamping of its file
_TIMECODE_DRIFT = timedelta(minutes=2)
_LONGEST_RECORDING = timedelta(hours=12)


class UnplacedChapter(Exception):
    """Nothing tells how long after its creation time this chapter began."""


def start_of(
    video: Video, metadata: VideoMetadata, named: datetime | None, length: float
) -> datetime | None:
    """`named` is the time in its name, and `length` the seconds that it took to record."""
    if not (created := metadata.created):
        return None
    if chapter := re.fullmatch(GOPRO_CHAPTER, video.file_name, re.IGNORECASE):
        return _start_of_chapter(video, chapter, metadata, created)
    if named and _lag(created, named) is not None and not _is_android(metadata):
        return created
    earlier = created - timedelta(seconds=length)
    if named and (lag := _lag(earlier, named)) is not None:
        return earlier - timedelta(seconds=lag)
    # Android stamps a file as it closes it, unless the name shows that this phone does not.
    is_end = _is_android(metadata) and not (named and _lag(created, named) is not None)
    return earlier if is_end else created


def _is_android(metadata: VideoMetadata) -> bool:
    return any(name.startswith("com.android.") for name in metadata.tags)


def _lag(moment: datetime, named: datetime) -> float | None:
    """The few seconds by which it follows the name's time, whatever zone that is in."""
    apart = (_as_utc(moment) - _as_utc(named)).total_seconds()
    lag = (apart + _ZONE_STEP / 2) % _ZONE_STEP - _ZONE_STEP / 2
    return lag if -2 <= lag <= _LATEST_CLOSING and abs(apart) < 86400 else None


def _as_utc(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _start_of_chapter(
    video: Video, chapter: re.Match[str], metadata: VideoMetadata, created: datetime
) -> datetime:
    """A GoPro gives every chapter the first one's time, and its timecode the time of day."""
    wall, coded = created.replace(tzinfo=None), metadata.tags.get("timecode", "")
    if (before := _seconds_before(video, chapter, created)) is not None:
        start = wall + timedelta(seconds=before)
        by_code = _by_timecode(coded, start)
        is_local = by_code is not None and by_code - start <= _TIMECODE_DRIFT
        return start if is_local else created + timedelta(seconds=before)
    starts = (_by_timecode(coded, each) for each in (wall, _wall(created, video.case.zone)))
    if by_code := next(filter(None, starts), None):
        return by_code
    raise UnplacedChapter


def _wall(moment: datetime, zone: tzinfo) -> datetime:
    return _as_utc(moment).astimezone(zone).replace(tzinfo=None)


def _by_timecode(timecode: str, earliest: datetime) -> datetime | None:
    """The next moment with that time of day, if one recording could last until then."""
    with suppress(ValueError):
        coded = datetime.combine(earliest, datetime.strptime(timecode[:8], "%H:%M:%S").time())
        later = (coded - earliest + _TIMECODE_DRIFT) % timedelta(days=1) - _TIMECODE_DRIFT
        return earliest + later if later < _LONGEST_RECORDING else None
    return None


def _seconds_before(video: Video, chapter: re.Match[str], created: datetime) -> float | None:
    """The length of the earlier chapters that bear this creation time. None if one is absent."""
    kind, number = (chapter["kind"] or "P").upper(), int(chapter["chapter"] or 0)
    names = [f"G{kind}{each:02}" for each in range(number - 1, 0, -1)]
    names += ["GOPR"] if kind == "P" and number else []
    seconds = 0.0
    for name in names:
        others = video.case.videos.filter(name__iexact=name + video.file_name[4:])
        for earlier in map(read_metadata, others):
            if not earlier.created:
                continue
            gap = (_as_utc(created) - _as_utc(earlier.created)).total_seconds()
            if gap == 0:
                seconds += earlier.length
                break
            if abs(gap - earlier.length) <= _LATEST_CLOSING:  # this camera dates each chapter
                return seconds
        else:
            return None
    return seconds
