"""What an exhibit holds of each track. Its pictures come from the original, not from the cache."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple, cast

import numpy as np

from indexing.media.crops import CROP_SIDE, surroundings
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture
from indexing.models import TimeSource
from indexing.times.parsing import in_zone
from indexing.tracking.endings import Ending
from indexing.tracking.mot_format import track_lines
from search.exhibits.exhibit import MARKED, Exhibit
from search.exhibits.facts import file_stem
from search.exhibits.marking import marked, with_path
from search.exhibits.report import REPORT_PICTURE_SIDE, correction, embedded
from search.exhibits.stretches import Stretch
from search.filters.ranges import Span
from search.models import Addition, Track, TrackPart
from search.tracks.pictures import CROP_MARGIN
from search.tracks.views import best_step, strip
from search.wording import clock, duration, position, score, span


class TrackEntry(NamedTuple):
    """A track as the report shows it."""

    facts: dict[str, Any]  # its row of tracks.csv
    words: dict[str, str]
    unsure: list[str]
    claims: list[str]
    picture: str
    crops: list[dict[str, Any]]


def add_tracks(exhibit: Exhibit, stretches: Sequence[Stretch]) -> list[TrackEntry]:
    entries = []
    for _number, own in groupby(stretches, lambda each: each.item.number):
        parts = list(own)
        try:
            entries.append(_add_track(exhibit, parts))
        except UnreadableMedia as error:
            raise UnreadableMedia(f"{parts[0].video}: {error}") from error
    if entries:
        rows = (each.facts for each in entries)
        exhibit.archive.add_table("tracks.csv", list(entries[0].facts), rows)
    return entries


def _add_track(exhibit: Exhibit, stretches: Sequence[Stretch]) -> TrackEntry:
    def stretch_at(frame: int) -> Stretch:
        return next(each for each in stretches if frame in each.item.frames)

    track, number = cast(Track, stretches[0].shown), stretches[0].item.number
    folder = f"tracks/{file_stem(track.video, number)}"
    facts, steps, doubts = _facts(exhibit, track, number, folder), track.kept, track.unsure
    confidences = np.nan_to_num(steps["confidence"], nan=-1)  # MOTChallenge's "not given"
    lines = track_lines([(steps["frame"], steps["box"], confidences)])
    exhibit.archive.add(facts["boxes_file"], "".join(lines).encode())
    frame, best = facts["frame"], stretch_at(facts["frame"])
    pixels = best.renderer.pixels(frame)
    exhibit.add_picture(facts["frame_file"], pixels, best, frame)
    pixels = marked(
        with_path(pixels, steps, doubts, _joins(track)), best_step(track)["box"].tolist()
    )
    exhibit.add_picture(facts["path_file"], pixels, best, frame, MARKED, "Marked with the path")
    picture = embedded(encode_picture(pixels, "jpeg", REPORT_PICTURE_SIDE))
    crops = [
        _add_crop(exhibit, stretch_at(int(step["frame"])), step, folder, doubts)
        for step in strip(track)
    ]
    clips = []
    for stretch in stretches if exhibit.export.film else ():
        clips.append(f"{folder}/frames-{stretch.item.first_frame}-{stretch.item.last_frame}.mp4")
        exhibit.add_clip(clips[-1], stretch)
    facts["clip_files"] = " ".join(clips)
    shown = [each for each in crops if each]
    unsure = [span(each) for each in doubts]
    return TrackEntry(facts, _words(facts), unsure, _claims(exhibit, track), picture, shown)


def _joins(track: Track) -> list[int]:
    """The frames at which a part begins."""
    return [int(part.kept["frame"][0]) for part in track.kept_parts]


def _claims(exhibit: Exhibit, track: Track) -> list[str]:
    return [_claim(exhibit, part, part.addition) for part in track.kept_parts if part.addition]


def _claim(exhibit: Exhibit, part: TrackPart, addition: Addition) -> str:
    extent = part.extent
    when = clock(in_zone(addition.created, addition.video.case.zone))
    frames = "Frames {first_frame} to {last_frame}".format(**extent)
    what = f"{frames} ({span((extent['start'], extent['end']))}) were joined"
    if addition.kind == Addition.Kind.BOX:
        what = f"The box on frame {extent['first_frame']} was placed by hand"
    return f"{what} by {_author(exhibit, addition)}, {when}."


def _author(exhibit: Exhibit, addition: Addition) -> str:
    return exhibit.name(addition.author_name) or "a member"


def _claimant(exhibit: Exhibit, track: Track, frame: int) -> str:
    parts = (part for part in track.kept_parts if frame in part.kept["frame"])
    return next((_author(exhibit, part.addition) for part in parts if part.addition), "")


def _add_crop(
    exhibit: Exhibit, stretch: Stretch, step: np.void, folder: str, doubts: Sequence[Span]
) -> dict[str, Any] | None:
    frame, time = int(step["frame"]), float(step["time"])
    try:
        pixels = stretch.renderer.pixels(frame)
    except UnreadableMedia:  # a track is carried across a few damaged frames
        return None
    crop, _box = surroundings(pixels, step["box"].tolist(), CROP_MARGIN)
    name = f"{folder}/crops/frame-{frame}.png"
    exhibit.add_picture(name, crop, stretch, frame, "Cropped round the subject")
    return {
        "frame": frame,
        "position": position(time, 1),
        "is_unsure": any(start <= time <= end for start, end in doubts),
        "added_by": _claimant(exhibit, cast(Track, stretch.shown), frame),
        "picture": embedded(encode_picture(crop, "jpeg", CROP_SIDE)),
    }


def _facts(exhibit: Exhibit, track: Track, number: int, folder: str) -> dict[str, Any]:
    video, frame = track.video, int(best_step(track)["frame"])
    kept, whole = track.kept["frame"].tolist(), track.parts[0].whole["frame"].tolist()
    before, after = track.endings
    zone = video.case.zone
    return {
        "number": number,
        "track": str(track.pk),
        "case": exhibit.case_name(video.case),
        "camera": video.camera,
        "source": video.name,
        "source_sha256": video.sha256,
        "first_frame": kept[0],
        "last_frame": kept[-1],
        "start_seconds": track.start,
        "end_seconds": track.end,
        "recorder_start": in_zone(video.recorder_time(track.start or 0), zone),
        "time_source": video.time_source,
        "correction_seconds": video.correction,
        "corrected_start": in_zone(track.recorded_start, zone),
        "corrected_end": in_zone(track.recorded_end, zone),
        "time_zone": video.case.time_zone,
        "before": before,
        "after": after,
        "uncut_first_frame": whole[0],
        "uncut_last_frame": whole[-1],
        "confidence": track.confidence,
        "unsure_seconds": "; ".join(f"{start:.3f} to {end:.3f}" for start, end in track.unsure),
        "followed_by": exhibit.name(track.created_by.get_username()) if track.created_by else "",
        "followed": in_zone(track.created, zone),
        "followed_from_frame": track.frame,
        "detections": track.detections_name,
        "detections_sha256": track.detections_sha256,
        "frame": frame,
        "frame_file": f"{folder}/frame-{frame}.png",
        "path_file": f"{folder}/frame-{frame}-path.png",
        "boxes_file": f"{folder}/boxes.txt",
        "assumed_frame_rate": video.assumed_frame_rate,
        "stated_frame_rate": video.stated_frame_rate,
        "stated_aspect": video.stated_aspect,
        "kind": track.kind or "person",
        "from_visit": track.is_from_visit,
        "is_cut": any(len(part.kept) < len(part.whole) for part in track.parts),
        "added_by_members": " ".join(_claims(exhibit, track)),
    }


def _words(facts: dict[str, Any]) -> dict[str, str]:
    return {
        "start": clock(facts["corrected_start"], fine=True),
        "end": clock(facts["corrected_end"], fine=True),
        "recorder_start": clock(facts["recorder_start"], fine=True),
        "first_position": position(facts["start_seconds"], 1),
        "last_position": position(facts["end_seconds"], 1),
        "length": duration(facts["end_seconds"] - facts["start_seconds"]),
        "confidence": "" if facts["confidence"] is None else score(facts["confidence"]),
        "followed": clock(facts["followed"]),
        "time_source": dict(TimeSource.choices).get(facts["time_source"], ""),
        "correction": correction(facts["correction_seconds"]),
        "before": Ending(facts["before"]).at_start,
        "after": Ending(facts["after"]).at_end,
    }
