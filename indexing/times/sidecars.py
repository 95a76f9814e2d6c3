"""Reads the time in a sidecar: a small text file that came beside a video or a still."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO, Any

from indexing.media.sidecars import Sidecars
from indexing.models import Still, Video
from indexing.storage import printable, read_head
from indexing.times.stamps import parse_stamp, time_in_xml

SidecarTimes = Mapping[str, str]  # by name: ISO 8601, or empty if it gives no time

MOST_BYTES = 4 << 20
_EXIFTOOL_KEYS = ("SubSecDateTimeOriginal", "DateTimeOriginal", "CreationDate")


def read_sidecars(files: Iterable[tuple[str, IO[bytes]]]) -> SidecarTimes:
    times = ((printable(name), _time_in(name, read_head(file, MOST_BYTES))) for name, file in files)
    return {name: time.isoformat() if time else "" for name, time in times}


def attach_sidecars(video: Video, times: SidecarTimes) -> bool:
    """Note each on the video or still that it is named after. Says if that dates any file."""
    sidecars, is_news = Sidecars(times), False

    def attach(file: Video | Still) -> bool:
        nonlocal is_news
        if not (names := sidecars.of(file.name)):
            return False
        name = next((name for name in names if times[name]), names[0])
        before, file.sidecar = file.sidecar, {"name": name, "time": times[name]}
        is_news |= bool(times[name]) and file.sidecar != before and not file.stated_time
        return file.sidecar != before

    if times and video.is_stills:
        for stills in video.stills.in_batches():
            Still.objects.save_fields(list(filter(attach, stills)), ["sidecar"])
    elif attach(video):
        video.save(update_fields=["sidecar"])
    return is_news


def _time_in(name: str, content: bytes) -> datetime | None:
    text = content.decode(json.detect_encoding(content), errors="replace")
    match name.lower().rpartition(".")[2]:
        case "json":
            return _in_json(text)
        case "srt":
            return _in_subtitles(text)
    return time_in_xml(text)


def _in_json(text: str) -> datetime | None:
    """Google Takeout's or ExifTool's. Takeout's creationTime is that of the upload."""
    with suppress(
        ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError
    ):
        facts: Any = json.loads(text)
        (facts,) = facts if isinstance(facts, list) else [facts]
        if taken := facts.get("photoTakenTime"):
            return parse_stamp(datetime.fromtimestamp(float(taken["timestamp"]), UTC))
        facts = {key.rpartition(":")[2]: value for key, value in facts.items()}
        return next(filter(None, (parse_stamp(facts.get(key)) for key in _EXIFTOOL_KEYS)), None)
    return None


def _in_subtitles(text: str) -> datetime | None:
    """Drones and recorders write their clock as a subtitle, from the first frame on."""
    _, _, cues = text.partition("00:00:00")
    return parse_stamp("".join(cues.split("-->")[1:2]))
