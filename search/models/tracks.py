"""A person followed through a video, and what members have cut from that track and added to it."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models

from indexing.boxes import iou
from indexing.cases import audit
from indexing.jobs.models import Job
from indexing.models import Measured, Video, Visit, box_measurement, measurement, time_measurement
from indexing.tracking.endings import Ending
from indexing.tracking.steps import STEP, track_confidence
from indexing.tracking.views import unsure_stretches
from search.models.judgements import Authored

DETECTION = np.dtype([("frame", "<i4"), ("box", "<f4", 4), ("score", "<f4")])
_SAME_BOX = 0.5  # their overlap


class TrackPart(NamedTuple):
    """A stretch of a track: the tracker's own, or one that a member added."""

    addition: "Addition | None"
    whole: np.ndarray
    kept: np.ndarray
    before: str
    after: str

    @property
    def extent(self) -> dict[str, float]:
        """Of what is kept or, if nothing is, of all of it."""
        return extent_of(self.kept if len(self.kept) else self.whole)

    @property
    def endings(self) -> tuple[Ending, Ending]:
        whole, kept = self.whole["frame"], self.kept["frame"]
        before = Ending.CUT if kept[0] > whole[0] else Ending(self.before)
        return before, Ending.CUT if kept[-1] < whole[-1] else Ending(self.after)


def extent_of(steps: np.ndarray) -> dict[str, float]:
    (first, start), (last, end) = steps[["frame", "time"]][[0, -1]].tolist()
    return {"first_frame": first, "last_frame": last, "start": start, "end": end}


def _present_steps(row: "Track | Addition") -> np.ndarray:
    steps, to = np.frombuffer(row.steps, STEP), row.conversion
    if to.revisions:
        steps = steps.copy()
        steps["time"] = to.frame_times(steps["frame"], steps["time"])
        steps["box"] = (steps["box"] * to.scales).round(2)
    return steps


def _in_order(steps: Sequence[np.ndarray]) -> np.ndarray:
    """Of several on one frame, the first given counts."""
    every = np.concatenate([np.empty(0, STEP), *steps])
    return every[np.unique(every["frame"], return_index=True)[1]]


class Track(Job, Measured):
    """One person, followed both ways from a box on a frame. A cut hides steps, and loses none."""

    queue = "tracking"
    task = "search.tracks.tasks.run_job"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    video = models.ForeignKey(Video, models.CASCADE, related_name="tracks")
    frame = models.PositiveIntegerField()
    stored_time = models.FloatField()
    stored_box = models.JSONField(help_text="x, y, width and height.")
    detections_name = models.CharField(max_length=1024, blank=True)
    detections_sha256 = models.CharField(max_length=64, blank=True)
    needs_detections = models.BooleanField(default=False, help_text="It failed for lack of them.")
    visit = models.ForeignKey(Visit, models.SET_NULL, null=True, related_name="+")
    is_from_visit = models.BooleanField(default=False, help_text="Its steps are a copy of one's.")
    kind = models.CharField(max_length=16, blank=True, help_text="Person or vehicle, if known.")

    before = models.CharField(max_length=16, blank=True)
    after = models.CharField(max_length=16, blank=True)
    # What all of its cuts leave, but for those at which it has been carried on.
    first_frame = models.PositiveIntegerField(null=True, help_text="If it was cut.")
    last_frame = models.PositiveIntegerField(null=True, help_text="If it was cut.")
    # Of what is kept, so that a list need not read the steps.
    stored_start = models.FloatField(null=True)
    stored_end = models.FloatField(null=True)
    confidence = models.FloatField(null=True, help_text="The tracker's, and so of no addition.")
    stored_unsure_seconds = models.FloatField(default=0)
    addition_count = models.PositiveIntegerField(default=0)
    steps = models.BinaryField()  # rows of STEP

    time = time_measurement("stored_time")
    start = time_measurement("stored_start")
    end = time_measurement("stored_end")
    box = box_measurement("stored_box")
    unsure_seconds = measurement(
        "stored_unsure_seconds", lambda row, seconds: round(seconds * row.conversion.slower, 3)
    )

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"track {self.pk}"

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        video = self.video
        source: dict[str, Any] = {"video": video.pk, "sha256": video.sha256}
        audit.record(user, action, video.case, f"{self} in {video}", **source, **details)

    def on_retry(self) -> None:
        Track.objects.filter(pk=self.pk).update(needs_detections=False)

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        super().refresh_from_db(*args, **kwargs)
        self.forget_parts()

    def forget_parts(self) -> None:
        """After a change to its steps, its cuts or its additions."""
        for name in ("parts", "kept"):
            vars(self).pop(name, None)

    @cached_property
    def parts(self) -> list[TrackPart]:
        """In the order in which they were added. None until it is done."""
        if not self.steps:
            return []
        cuts, parts = list(self.cuts.all()), []
        for addition in (None, *self.additions.all()):
            row = addition or self
            kept = whole = _present_steps(row)
            for cut in cuts:
                if addition is None or addition.pk <= cut.latest_addition:
                    kept = cut.leaves(kept)
            parts.append(TrackPart(addition, whole, kept, row.before, row.after))
        return parts

    @property
    def kept_parts(self) -> list[TrackPart]:
        """Those of which something is left, in order of time."""
        left = (part for part in self.parts if len(part.kept))
        return sorted(left, key=lambda part: int(part.kept["frame"][0]))

    @cached_property
    def kept(self) -> np.ndarray:
        return _in_order([part.kept for part in self.parts])

    @property
    def whole(self) -> np.ndarray:
        """What is kept, and on other frames what was cut off."""
        return _in_order([self.kept, *(part.whole for part in self.parts)])

    def keeps(self, frame: int, box: Sequence[float] | None = None) -> bool:
        """With a `box`, whether it still has that person on that frame."""
        boxes = self.kept["box"][self.kept["frame"] == frame]
        return any(box is None or iou(box, own) > _SAME_BOX for own in boxes)

    @property
    def endings(self) -> tuple[Ending, Ending] | tuple[None, None]:
        """Of the start and the end of what is kept. None until it is done."""
        if not (parts := self.kept_parts):
            return None, None
        last = max(parts, key=lambda part: int(part.kept["frame"][-1]))
        return parts[0].endings[0], last.endings[1]

    @property
    def unsure(self) -> list[tuple[float, float]]:
        """The tracker's doubts. It has no view of what lies between two parts."""
        steps = (part.kept for part in self.kept_parts)
        return [span for s in steps for span in unsure_stretches(s["time"], s["confidence"])]

    def summary(self) -> dict[str, float | None]:
        """The fields that must be saved whenever the steps, the cuts or the additions change."""
        self.forget_parts()
        ends, to = self.kept[[0, -1]], self.conversion
        start, end = to.earlier_times(ends["frame"], ends["time"]).tolist()
        tracked = self.kept[~np.isnan(self.kept["confidence"])]
        unsure = sum(last - first for first, last in self.unsure) / to.slower
        return {
            "stored_start": start,
            "stored_end": end,
            "confidence": track_confidence(tracked) if len(tracked) else None,
            "stored_unsure_seconds": round(unsure, 3),
            "addition_count": sum(part.addition is not None for part in self.kept_parts),
        }

    @property
    def cache_folder(self) -> Path:
        return self.video.cache_folder / f"track-{self.pk.hex}"

    @property
    def recorded(self) -> datetime | None:
        return self.video.clock_time(self.time)

    @property
    def recorder_time(self) -> datetime | None:
        return self.video.recorder_time(self.time)

    @property
    def recorded_start(self) -> datetime | None:
        return None if self.start is None else self.video.clock_time(self.start)

    @property
    def recorded_end(self) -> datetime | None:
        return None if self.end is None else self.video.clock_time(self.end)


class Cut(Authored):
    """The frames that one member would keep, of the parts that a track had at the time."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="cuts")
    first_frame = models.PositiveIntegerField(null=True)
    last_frame = models.PositiveIntegerField(null=True)
    latest_addition = models.PositiveBigIntegerField(default=0, help_text="The last that it cuts.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["track", "author", "latest_addition"], name="one_cut_a_member"
            )
        ]

    def __str__(self) -> str:
        return f"cut {self.pk}"

    def leaves(self, steps: np.ndarray) -> np.ndarray:
        last = np.inf if self.last_frame is None else self.last_frame
        return steps[(steps["frame"] >= (self.first_frame or 0)) & (steps["frame"] <= last)]


class Addition(Authored, Measured):
    """One member's word that some further steps are of a track's person."""

    class Kind(models.TextChoices):
        VISIT = "visit"
        TRACK = "track"
        BOX = "box"

    track = models.ForeignKey(Track, models.CASCADE, related_name="additions")
    kind = models.CharField(max_length=16, choices=Kind)
    before = models.CharField(max_length=16)
    after = models.CharField(max_length=16)
    steps = models.BinaryField()  # rows of STEP. One that was placed by hand has no confidence.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"addition {self.pk}"

    @property
    def video(self) -> Video:
        return self.track.video


class GivenDetections(Measured):
    """A detector's boxes for one track. Apart from it, since its row is written every second."""

    track = models.OneToOneField(Track, models.CASCADE, primary_key=True, related_name="+")
    rows = models.BinaryField()  # of DETECTION, in order of frame

    def __str__(self) -> str:
        return f"detections of track {self.pk}"

    @property
    def video(self) -> Video:
        return self.track.video

    @classmethod
    def of(cls, track: Track, by_frame: Mapping[int, np.ndarray]) -> Self:
        frames = sorted(by_frame)
        found = np.concatenate([by_frame[frame] for frame in frames])
        rows = np.empty(len(found), DETECTION)
        rows["frame"] = np.repeat(frames, [len(by_frame[frame]) for frame in frames])
        rows["box"], rows["score"] = found[:, :4], found[:, 4]
        return cls(track=track, revision=track.video.revision, rows=rows.tobytes())

    def by_frame(self) -> dict[int, np.ndarray]:
        """Rows of a box and a score."""
        rows = np.frombuffer(self.rows, DETECTION)
        frames, starts = np.unique(rows["frame"], return_index=True)
        found = np.c_[rows["box"] * self.conversion.scales, rows["score"]].astype(float)
        return dict(zip(frames.tolist(), np.split(found, starts[1:]), strict=True))
