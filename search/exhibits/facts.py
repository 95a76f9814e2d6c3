"""What an exhibit says of each sighting. The report and the CSV both take it from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from django.utils.text import slugify

from indexing.models import Video
from indexing.times.parsing import in_zone
from search.judgements.reviews import DISPUTED, Opinion, first_verdict, latest_note
from search.models import Appearance, Sighting

JUDGEMENT_COLUMNS = ["sighting", "author", "verdict", "judged", "note", "noted"]


@dataclass(frozen=True)
class Facts:
    """One row of sightings.csv."""

    number: int
    rank: int | None  # a subject's sightings are of several searches
    case: str
    camera: str
    source: str
    source_sha256: str
    still: str
    still_sha256: str
    frame: int
    seconds: float
    start_seconds: float
    end_seconds: float
    recorder_time: datetime | None
    time_source: str
    correction_seconds: float
    corrected_time: datetime | None
    time_zone: str
    x: float
    y: float
    width: float
    height: float
    score: float
    strength: str
    verdict: str
    note: str
    judged_by: str
    judged: datetime | None
    frame_file: str
    marked_file: str
    clip_file: str
    clip_first_frame: int | None
    clip_last_frame: int | None
    assumed_frame_rate: float | None
    stated_frame_rate: float | None
    stated_aspect: float | None
    note_by: str


def facts_of(
    sighting: Appearance, number: int, frames: range, verdict: str, opinions: Sequence[Opinion]
) -> Facts:
    first, latest = first_verdict(opinions), latest_note(opinions)
    video, still = sighting.video, sighting.still
    zone = video.case.zone
    clip = None if still else frames
    stem = f"{file_stem(video, number)}-frame-{sighting.frame}"
    x, y, width, height = sighting.box
    return Facts(
        number=number,
        rank=sighting.rank + 1 if isinstance(sighting, Sighting) else None,
        case=video.case.name,
        camera=video.camera,
        source=video.name,
        source_sha256=video.sha256,
        still=still.name if still else "",
        still_sha256=still.sha256 if still else "",
        frame=sighting.frame,
        seconds=sighting.time,
        start_seconds=sighting.start,
        end_seconds=sighting.end,
        recorder_time=in_zone(sighting.recorder_time, zone),
        time_source=(still or video).time_source,
        correction_seconds=video.correction,
        corrected_time=in_zone(sighting.recorded, zone),
        time_zone=video.case.time_zone,
        x=x,
        y=y,
        width=width,
        height=height,
        score=sighting.score,
        strength=sighting.strength,
        verdict=verdict,
        note=latest.note if latest else "",
        judged_by=first.author_name if first and verdict != DISPUTED else "",
        judged=in_zone(first.judged, zone) if first and verdict != DISPUTED else None,
        frame_file=f"frames/{stem}.png",
        marked_file=f"marked/{stem}-marked.png",
        clip_file=f"clips/{stem}.mp4" if clip else "",
        clip_first_frame=clip[0] if clip else None,
        clip_last_frame=clip[-1] if clip else None,
        assumed_frame_rate=video.assumed_frame_rate,
        stated_frame_rate=video.stated_frame_rate,
        stated_aspect=video.stated_aspect,
        note_by=latest.author_name if latest else "",
    )


def judgement_rows(number: int, opinions: Sequence[Opinion], zone: tzinfo) -> list[dict[str, Any]]:
    """A sighting's rows of judgements.csv."""
    return [
        {
            "sighting": number,
            "author": each.author_name,
            "verdict": each.verdict,
            "judged": in_zone(each.judged, zone),
            "note": each.note,
            "noted": in_zone(each.noted, zone),
        }
        for each in opinions
    ]


def file_stem(video: Video, number: int) -> str:
    # ASCII letters, digits and hyphens mean nothing special to a shell or a file system.
    words = slugify(video.name.replace(".", " "))[:40]
    return f"{number:03}-{words or 'source'}"
