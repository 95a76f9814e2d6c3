"""From chosen sightings and tracks to the stretches of footage that an export is to show."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from indexing.footage.frames import load_survey
from indexing.media.viewing import widened_for_copying
from indexing.models import Video
from search.judgements.reviews import Reviews
from search.models import Appearance, ExportItem, Judgement, Sighting, Track
from search.rendering.shots import MARGIN_SECONDS

CLIP_REACH_SECONDS = 5  # either side of the best frame
CLIP_REACH_FRAMES = 300
FILM_REACH_SECONDS = 60  # a parked car is one sighting for hours
TRACK_GAP_SECONDS = 2 * MARGIN_SECONDS  # a longer one is left out


def sighting_items(
    sightings: Sequence[Sighting | Judgement], reviews: Reviews, for_film: bool
) -> Iterator[ExportItem]:
    """For a film they are numbered in order of corrected time, and otherwise as given."""
    verdicts = {}
    for each in sightings:
        review = reviews.on(each)
        review.show_on(each)
        verdicts[each.pk] = review.verdict
    if for_film:
        sightings = sorted(sightings, key=sighting_order)
    for number, each in enumerate(sightings, 1):
        frames = film_frames(each) if for_film else clip_frames(each)
        yield ExportItem(
            kind=ExportItem.Kind.SIGHTING,
            number=number,
            video=each.video,
            first_frame=frames[0],
            last_frame=frames[-1],
            hit=each if isinstance(each, Sighting) else None,
            judgement=each if isinstance(each, Judgement) else None,
            verdict=verdicts[each.pk],
            fingerprint=fingerprint(each),
        )


def track_items(tracks: Sequence[Track], for_film: bool) -> Iterator[ExportItem]:
    if for_film:
        tracks = sorted(tracks, key=lambda each: time_order(each.video, each.recorded_start, 0))
    for number, track in enumerate(tracks, 1):
        gaps = np.flatnonzero(np.diff(track.kept["time"]) > TRACK_GAP_SECONDS)
        for frames in np.split(track.kept["frame"], gaps + 1):
            yield ExportItem(
                kind=ExportItem.Kind.TRACK,
                number=number,
                video=track.video,
                first_frame=int(frames[0]),
                last_frame=int(frames[-1]),
                track=track,
                fingerprint=fingerprint(track),
            )


def time_order(video: Video, moment: datetime | None, frame: int) -> tuple[float, int, int]:
    """Undated footage comes last, each source's together."""
    return moment.timestamp() if moment else math.inf, video.pk, frame


def sighting_order(shown: Appearance) -> tuple[float, int, int]:
    taken = shown.still.recorded_in_file if shown.still else None
    return time_order(shown.video, shown.video.clock_time(shown.start, taken), shown.frame)


def fingerprint(shown: Appearance | Track) -> str:
    """It changes with a cut, a join, or a correction of the video's rate or shape."""
    if isinstance(shown, Track):
        boxes = shown.kept[["frame", "box"]]
        place: object = boxes["frame"].tolist(), boxes["box"].tolist()
    else:
        place = shown.frame, shown.box, shown.start, shown.end, shown.path
    return hashlib.sha256(repr((shown.video.revision, place)).encode()).hexdigest()


def film_frames(shown: Appearance, reach: float = FILM_REACH_SECONDS) -> range:
    """The sighting with a margin or, if it is long, the part round its best frame."""
    if shown.video.is_stills:
        return range(shown.frame, shown.frame + 1)
    start = max(shown.start - MARGIN_SECONDS, shown.time - reach)
    end = min(shown.end + MARGIN_SECONDS, shown.time + reach)
    first, stop = np.searchsorted(load_survey(shown.video).times, [start, end]).tolist()
    return range(min(first, shown.frame), max(stop, shown.frame + 1))


def clip_frames(shown: Appearance) -> range:
    """Likewise but short, and where possible such that the original's packets can be copied."""
    frames = film_frames(shown, CLIP_REACH_SECONDS)
    if shown.video.is_stills:
        return frames
    first = max(frames.start, shown.frame - CLIP_REACH_FRAMES)
    stop = min(frames.stop, shown.frame + CLIP_REACH_FRAMES)
    return widened_for_copying(load_survey(shown.video), range(first, stop))
