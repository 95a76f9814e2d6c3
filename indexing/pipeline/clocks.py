"""Reads the clock in a source's pictures: through a video, or in as few stills as will do."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from indexing.clocks.faces import Face
from indexing.clocks.following import SteadyClock, follow_clock
from indexing.clocks.overlays import USUAL_WIDTH, Overlay, find_clock
from indexing.footage.corrections import correct_format
from indexing.footage.frames import frame_pixels, load_survey
from indexing.jobs import leases
from indexing.jobs.leases import Lease
from indexing.media.errors import UnreadableMedia
from indexing.media.frames import key_frame_for
from indexing.models import ClockJob, ClockStretch, Reading, Still, Video
from indexing.times.date_orders import times_of
from indexing.times.picture_clock import agrees, settle

# Shares of the height, at the top and the bottom. Text farther in is a clock only if it ticks,
# since it may be a poster or a receipt. A still that has a time is held to the narrower band.
EDGES, NARROW_EDGES = 0.25, 0.125
STILLS_TRIED = 5  # of those with no time, and as many of the rest
SAVED_EVERY = 200  # stills
SMALLEST_WIDTH = 160
WRONG_RATE = 0.02  # a clock that is this much too quick or slow corrects an assumed frame rate
TICKS_FOR_A_RATE = 3


def run_job(pk: int) -> None:
    if lease := leases.claim(ClockJob, pk):
        leases.attempt(lease, _work)


def _work(lease: Lease[ClockJob]) -> None:
    job, video = lease.job, lease.job.video
    if video.is_stills:
        _StillsReader(lease).read()
    elif not job.readings:
        _read_video(lease, video)
    read = {"readings": job.readings, "stretches": job.stretches, "revision": job.revision}
    with lease.finishing(**read):
        settle(job.pk)


def _pixels(lease: Lease[ClockJob], frame: int, progress: float) -> np.ndarray | None:
    lease.report(progress)
    with suppress(UnreadableMedia):  # indexing reports it
        return frame_pixels(lease.job.video, frame)
    return None


def _reading(frame: int, seconds: float, size: Sequence[int], at: Overlay, face: Face) -> Reading:
    return Reading(
        frame=frame,
        seconds=seconds,
        box=[*at.box],
        size=list(size),
        layout=face.layout,
        step=face.step,
        times=_as_text(face.times),
    )


def _as_text(times: dict[str, datetime]) -> dict[str, str]:
    return {order: time.isoformat() for order, time in times.items()}


def _read_video(lease: Lease[ClockJob], video: Video) -> None:
    job, survey, zone = lease.job, load_survey(video), video.case.zone
    if survey.width < SMALLEST_WIDTH:
        return
    last = survey.frame_count - 1
    # Three moments, as a clock may be lost in its background, and each looked at in another way.
    looks = [(last // 2, EDGES, 1), (0, None, 1), (last * 5 // 6, EDGES, 2)]
    for frame, edges, zoom in looks:
        pixels = _pixels(lease, key_frame_for(survey, frame), 0)
        width = USUAL_WIDTH * zoom
        if pixels is not None and (found := find_clock(pixels, zone, edges, width)):
            break
    else:
        return
    overlay, faces = found[0], {}

    def read(frame: int) -> Face | None:
        pixels = _pixels(lease, frame, frame / survey.frame_count)
        if face := None if pixels is None else overlay.glance(pixels, zone):
            faces[frame] = face
        return face

    stretches = follow_clock(survey.times, survey.key_frames, read, found[1])
    ticks = len(
        {min(face.times.values()) for face in faces.values() if face.layout == found[1].layout}
    )
    if not stretches or (ticks < 2 and not overlay.is_near_edge(survey.height, EDGES)):
        return
    frame = stretches[0].seen_frame
    face = Face(
        {order: faces[frame].times[order] for order in stretches[0].starts},
        *(found[1].step, found[1].layout, ()),
    )
    size = survey.width, survey.height
    job.revision = video.revision
    job.readings = [_reading(frame, float(survey.times[frame]), size, overlay, face)]
    job.stretches = [_stored(each, survey.times) for each in stretches]
    if video.assumed_frame_rate and not job.keeps_times:
        _correct_rate(video, video.assumed_frame_rate, job.stretches, face.step)


def _stored(stretch: SteadyClock, times: np.ndarray) -> ClockStretch:
    frames = [stretch.first_frame, stretch.last_frame]
    return ClockStretch(
        frames=frames,
        seconds=times[frames].tolist(),
        starts=_as_text(stretch.starts),
        elapsed=stretch.elapsed,
    )


def _correct_rate(video: Video, assumed: float, stretches: list[ClockStretch], step: int) -> None:
    """The video is then indexed again, since it was sampled too seldom or too often."""
    longest = max(stretches, key=lambda each: np.ptp(each["frames"]))
    if longest["elapsed"] < TICKS_FOR_A_RATE * step:
        return
    rate = assumed * float(np.ptp(longest["seconds"])) / longest["elapsed"]
    usual = round(rate * 4) / 4 if rate < 13 else round(rate)  # as 6.25, 12.5 and 30 are
    rate = usual if abs(usual / rate - 1) < WRONG_RATE else round(rate, 3)
    if abs(rate / assumed - 1) > WRONG_RATE:
        with suppress(UnreadableMedia):  # someone else has just changed it
            correct_format(None, video, stated_frame_rate=rate)


class _StillsReader:
    """Tries a few. The rest are read if they have no time, or if a clock shows theirs is wrong."""

    def __init__(self, lease: Lease[ClockJob]) -> None:
        self._lease, self._job, self._video = lease, lease.job, lease.job.video
        self._zone = self._video.case.zone
        self._readings = {each["frame"]: each for each in self._job.readings}
        self._tried = set(self._readings)
        self._last_found: dict[tuple[int, ...], tuple[Overlay, str]] = {}  # by size

    def read(self) -> None:
        stills = list(self._video.stills.only("frame", "video", *Still.STATED_FIELDS))
        undated = [still for still in stills if not still.stated_time]
        dated = [still for still in stills if still.stated_time]
        if [still for still in _spread(undated) if self._read(still)]:
            self._read_all(undated)
        if [
            still for still in _spread(dated) if self._is_wrong(still)
        ] and not self._job.keeps_times:
            self._read_all(dated)
        self._job.readings = self._sorted()

    def _sorted(self) -> list[Reading]:
        return [self._readings[frame] for frame in sorted(self._readings)]

    def _read_all(self, stills: list[Still]) -> None:
        for count, still in enumerate(stills, 1):
            self._read(still)
            if count % SAVED_EVERY == 0:
                with self._lease.writing(readings=self._sorted()):
                    pass

    def _is_wrong(self, still: Still) -> bool:
        reading, stated = self._read(still), still.stated_time
        if not (reading and stated):
            return False
        times = times_of(reading).values()
        return not any(agrees(time, reading["step"], stated.time, self._zone) for time in times)

    def _read(self, still: Still) -> Reading | None:
        if still.frame not in self._tried:
            self._tried.add(still.frame)
            progress = len(self._tried) / (self._video.frame_count or 1)
            pixels = _pixels(self._lease, still.frame, progress)
            edges = NARROW_EDGES if still.stated_time else EDGES
            if pixels is not None and (found := self._find(pixels, edges)):
                self._readings[still.frame] = _reading(still.frame, 0, pixels.shape[1::-1], *found)
        return self._readings.get(still.frame)

    def _find(self, pixels: np.ndarray, edges: float) -> tuple[Overlay, Face] | None:
        if pixels.shape[1] < SMALLEST_WIDTH:
            return None
        if pixels.shape in self._last_found:
            overlay, layout = self._last_found[pixels.shape]
            if (face := overlay.read(pixels, self._zone)) and face.layout == layout:
                return overlay, face
        found = find_clock(pixels, self._zone, EDGES)
        if not found and pixels.shape[1] > USUAL_WIDTH:
            found = find_clock(pixels, self._zone, EDGES, 2 * USUAL_WIDTH)
        if not (found and found[0].is_near_edge(len(pixels), edges)):
            return None
        self._last_found[pixels.shape] = found[0], found[1].layout
        return found


def _spread(stills: list[Still]) -> list[Still]:
    places = np.linspace(0, len(stills) - 1, min(len(stills), STILLS_TRIED))
    return [stills[round(place)] for place in places]
