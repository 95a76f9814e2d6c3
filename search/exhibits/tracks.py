"""What an exhibit holds of each track. Its pictures come from the original, not from the cache."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from indexing.footage.frames import frame_pixels
from indexing.media.crops import CROP_SIDE, surroundings
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture
from indexing.models import TimeSource
from indexing.times.parsing import in_zone
from indexing.tracking.endings import Ending
from indexing.tracking.mot_format import track_lines
from search.exhibits.archive import Archive
from search.exhibits.facts import file_stem
from search.exhibits.marking import marked, with_path
from search.exhibits.report import REPORT_PICTURE_SIDE, correction, embedded
from search.filters.ranges import Span
from search.models import Addition, Part, Track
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


def add_tracks(archive: Archive, tracks: Sequence[Track]) -> list[TrackEntry]:
    entries = []
    for number, track in enumerate(tracks, 1):
        try:
            entries.append(_add_track(archive, track, number))
        except UnreadableMedia as error:
            raise UnreadableMedia(f"{track.video}: {error}") from error
    if entries:
        archive.add_table("tracks.csv", list(entries[0].facts), (each.facts for each in entries))
    return entries


def _add_track(archive: Archive, track: Track, number: int) -> TrackEntry:
    folder = f"tracks/{file_stem(track.video, number)}"
    facts, steps, doubts = _facts(track, number, folder), track.kept, track.unsure
    confidences = np.nan_to_num(steps["confidence"], nan=-1)  # MOTChallenge's "not given"
    lines = track_lines([(steps["frame"], steps["box"], confidences)])
    archive.add(facts["boxes_file"], "".join(lines).encode())
    pixels = frame_pixels(track.video, facts["frame"])
    archive.add(facts["frame_file"], encode_picture(pixels, "png"))
    pixels = marked(
        with_path(pixels, steps, doubts, _joins(track)), best_step(track)["box"].tolist()
    )
    archive.add(facts["path_file"], encode_picture(pixels, "png"))
    picture = embedded(encode_picture(pixels, "jpeg", REPORT_PICTURE_SIDE))
    crops = [_add_crop(archive, track, step, folder, doubts) for step in strip(track)]
    shown = [each for each in crops if each]
    unsure = [span(each) for each in doubts]
    return TrackEntry(facts, _words(facts), unsure, _claims(track), picture, shown)


def _joins(track: Track) -> list[int]:
    """The frames at which a part begins."""
    return [int(part.kept["frame"][0]) for part in track.kept_parts]


def _claims(track: Track) -> list[str]:
    return [_claim(part, part.addition) for part in track.kept_parts if part.addition]


def _claim(part: Part, addition: Addition) -> str:
    extent = part.extent
    when = clock(in_zone(addition.created, addition.video.case.zone))
    frames = "Frames {first_frame} to {last_frame}".format(**extent)
    what = f"{frames} ({span((extent['start'], extent['end']))}) were joined"
    if addition.kind == Addition.Kind.BOX:
        what = f"The box on frame {extent['first_frame']} was placed by hand"
    return f"{what} by {addition.author_name}, {when}."


def _claimant(track: Track, frame: int) -> str:
    parts = (part for part in track.kept_parts if frame in part.kept["frame"])
    return next((part.addition.author_name for part in parts if part.addition), "")


def _add_crop(
    archive: Archive, track: Track, step: np.void, folder: str, doubts: Sequence[Span]
) -> dict[str, Any] | None:
    frame, time = int(step["frame"]), float(step["time"])
    try:
        pixels = frame_pixels(track.video, frame)
    except UnreadableMedia:  # a track is carried across a few damaged frames
        return None
    crop, _box = surroundings(pixels, step["box"].tolist(), CROP_MARGIN)
    archive.add(f"{folder}/crops/frame-{frame}.png", encode_picture(crop, "png"))
    return {
        "frame": frame,
        "position": position(time, 1),
        "is_unsure": any(start <= time <= end for start, end in doubts),
        "added_by": _claimant(track, frame),
        "picture": embedded(encode_picture(crop, "jpeg", CROP_SIDE)),
    }


def _facts(track: Track, number: int, folder: str) -> dict[str, Any]:
    video, frame = track.video, int(best_step(track)["frame"])
    kept, whole = track.kept["frame"].tolist(), track.parts[0].whole["frame"].tolist()
    before, after = track.endings
    zone = video.case.zone
    return {
        "number": number,
        "track": str(track.pk),
        "case": video.case.name,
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
        "followed_by": track.created_by.get_username() if track.created_by else "",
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
        "added_by_members": " ".join(_claims(track)),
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
