"""A person followed through a video, and the cuts made to that track."""

import uuid
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models

from indexing.cases import audit
from indexing.jobs.models import Job
from indexing.models import Measured, Video, box_measurement, time_measurement
from indexing.tracking.endings import Ending
from search.models.judgements import Authored

STEP = np.dtype(
    [
        ("frame", "<i4"),
        ("time", "<f8"),
        ("box", "<f8", 4),
        ("confidence", "<f8"),
        ("clarity", "<f4"),
    ]
)
DETECTION = np.dtype([("frame", "<i4"), ("box", "<f4", 4), ("score", "<f4")])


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

    before = models.CharField(max_length=16, blank=True)
    after = models.CharField(max_length=16, blank=True)
    # What all of its cuts leave.
    first_frame = models.PositiveIntegerField(null=True, help_text="If it was cut.")
    last_frame = models.PositiveIntegerField(null=True, help_text="If it was cut.")
    # Of what is kept, so that a list need not read the steps.
    stored_start = models.FloatField(null=True)
    stored_end = models.FloatField(null=True)
    confidence = models.FloatField(null=True)
    steps = models.BinaryField()  # rows of STEP

    time = time_measurement("stored_time")
    start = time_measurement("stored_start")
    end = time_measurement("stored_end")
    box = box_measurement("stored_box")

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"track {self.pk}"

    def log(self, user: User | AnonymousUser | None, action: str, **details: Any) -> None:
        video = self.video
        source = {"video": video.pk, "sha256": video.sha256}
        audit.record(user, action, video.case, f"{self} in {video}", **source, **details)

    def on_retry(self) -> None:
        Track.objects.filter(pk=self.pk).update(needs_detections=False)

    @property
    def whole(self) -> np.ndarray:
        steps, to = np.frombuffer(self.steps, STEP), self.conversion
        if to.revisions:
            steps = steps.copy()
            steps["time"] = to.frame_times(steps["frame"], steps["time"])
            steps["box"] = (steps["box"] * to.scales).round(2)
        return steps

    @property
    def kept(self) -> np.ndarray:
        return self._after_cuts(self.whole)

    def _after_cuts(self, steps: np.ndarray) -> np.ndarray:
        last = np.inf if self.last_frame is None else self.last_frame
        return steps[(steps["frame"] >= (self.first_frame or 0)) & (steps["frame"] <= last)]

    def keeps(self, frame: int) -> bool:
        first, last = self.kept["frame"][[0, -1]]
        return bool(first <= frame <= last)

    @property
    def endings(self) -> tuple[Ending, Ending] | tuple[None, None]:
        """Of the start and the end of what is kept. None until it is done."""
        whole, kept = self.whole["frame"], self.kept["frame"]
        if not len(kept):
            return None, None
        before = Ending.CUT if kept[0] > whole[0] else Ending(self.before)
        return before, Ending.CUT if kept[-1] < whole[-1] else Ending(self.after)

    def summary(self) -> dict[str, float]:
        """The fields that must be saved whenever the steps or the cut change."""
        steps = self._after_cuts(np.frombuffer(self.steps, STEP))
        start, end = steps["time"][[0, -1]].tolist()
        confidence = round(float(steps["confidence"].mean()), 3)
        return {"stored_start": start, "stored_end": end, "confidence": confidence}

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
    """The frames of a track that one member would keep."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="cuts")
    first_frame = models.PositiveIntegerField(null=True)
    last_frame = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["track", "author"], name="one_cut_a_member")]

    def __str__(self) -> str:
        return f"cut {self.pk}"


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
