"""Searches, what they covered and found, the links that share them, and tracks."""

import secrets
import uuid
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np
from django.conf import settings
from django.db import models
from django.utils import timezone

from indexing.jobs import Job
from indexing.models import CAMERA_LENGTH, DEFAULT_PROFILE, Case, Still, Video
from search.filters import Scope
from search.ranges import DateFilter

DEFAULT_LIMIT = 100
HIGHEST_LIMIT = 10_000
NOTE_LENGTH = 2000
CLIENT_LENGTH = 64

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
# Why a track goes no farther.
ENDINGS = {
    "video": "The video goes no farther",
    "edge": "The person is at the edge of the picture",
    "lost": "The tracker cannot place the person beyond this",
    "camera": "The camera moves",
    "limit": "The tracker follows no farther from where it was started",
    "cut": "A member of the case cut the track here",
}
ENDING_NAMES = list(ENDINGS)


class SearchJob(Job):
    """A query with its filters and, once done, its results. Searching again makes a new one."""

    queue = "search"
    task = "search.running.run_job"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="searches"
    )
    refines = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    subject = models.UUIDField(
        default=uuid.uuid4,
        db_index=True,
        help_text="Searches for the same thing have the same one, and so share their judgements.",
    )

    # The query is drawn either on an uploaded picture or on a frame of a video.
    image_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")
    frame = models.PositiveIntegerField(null=True)
    query_case = models.ForeignKey(
        Case, models.PROTECT, null=True, related_name="+", help_text="That video's."
    )
    box = models.JSONField(help_text="x, y, width and height.")
    any_orientation = models.BooleanField(default=False)
    examples = models.JSONField(default=list, help_text="The judged sightings that refine it.")
    # A search for a tracked person has further views of them among its examples.
    track = models.ForeignKey("Track", models.SET_NULL, null=True, related_name="+")
    own_frames = models.JSONField(
        null=True, help_text="The first and last frame of the track, which are not searched."
    )
    views_cut_off = models.BooleanField(
        default=False, help_text="Its track was cut, and then deleted, so no views can be trusted."
    )

    cases = models.ManyToManyField(Case, related_name="searches")
    cameras = models.JSONField(default=list, help_text="Empty for all.")
    in_videos = models.JSONField(default=list, help_text="Their ids. Empty for all.")
    profile = models.CharField(max_length=50, default=DEFAULT_PROFILE)
    limit = models.PositiveIntegerField(default=DEFAULT_LIMIT)
    time_zone = models.CharField(max_length=64, blank=True, help_text="For cases that differ.")
    from_time = models.DateTimeField(null=True)
    to_time = models.DateTimeField(null=True)
    excluded = models.JSONField(default=list, help_text="Pairs of ISO 8601 times.")
    day_from = models.TimeField(null=True)
    day_to = models.TimeField(null=True)

    coverage = models.JSONField(
        null=True, help_text="The totals, as they stood when the search ran."
    )
    found = models.PositiveIntegerField(default=0, help_text="Hits, before any were deleted.")
    more = models.BooleanField(default=False, help_text="The limit cut the list of hits.")
    elapsed = models.FloatField(null=True)

    class Meta:
        ordering = ["-created"]
        verbose_name = "search"
        verbose_name_plural = "searches"

    def __str__(self) -> str:
        return f"search {self.pk}"

    @property
    def dates(self) -> DateFilter:
        excluded = [
            (datetime.fromisoformat(a), datetime.fromisoformat(b)) for a, b in self.excluded
        ]
        return DateFilter(self.from_time, self.to_time, tuple(excluded), self.day_from, self.day_to)

    @dates.setter
    def dates(self, dates: DateFilter) -> None:
        self.from_time, self.to_time = dates.start, dates.end
        self.excluded = [[start.isoformat(), end.isoformat()] for start, end in dates.excluded]
        self.day_from, self.day_to = dates.day_from, dates.day_to

    @property
    def depth(self) -> int:
        """How many sightings to ask for. One over the limit shows that there are more."""
        return self.limit + 1

    @property
    def scope(self) -> Scope:
        return Scope(list(self.cases.all()), self.cameras, self.in_videos)

    @property
    def zone(self) -> ZoneInfo:
        """In which its own times are shown: its cases' or, if theirs differ, the one given."""
        return self.scope.zone or ZoneInfo(self.time_zone or "UTC")

    @property
    def image_path(self) -> Path:
        return settings.DATA_DIR / "queries" / self.image_sha256

    @property
    def has_picture(self) -> bool:
        """False once the video that the box was drawn on has been deleted."""
        return bool(self.image_sha256 or self.video_id)

    @property
    def verdicts(self) -> list[str]:
        """Of the examples that people judged, as against the views that a track gave."""
        return [example["verdict"] for example in self.examples if not example.get("is_view")]

    @property
    def views(self) -> list[dict[str, Any]]:
        """For a tracked person, the frame and box of each, the query's own first."""
        others = [example for example in self.examples if example.get("is_view")]
        return [{"frame": self.frame, "box": self.box}, *others] if self.own_frames else []


class SearchPart(Job):
    """Some videos of a search that is split among hosts. It lasts only while that is running."""

    queue = "search"
    task = "search.running.run_parts"

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="parts")
    search_token = models.UUIDField(null=True, help_text="Of the attempt that wants it.")
    meant_for = models.CharField(max_length=300, help_text="A cluster. Any other may take it.")
    videos = models.JSONField(help_text="Their ids.")
    plan = models.CharField(max_length=64, help_text="A hash of what is to be searched.")
    found = models.BinaryField()

    def __str__(self) -> str:
        return f"part {self.pk} of search {self.search_id}"


class CoveredSource(models.Model):
    """What a finished search did with one video. It outlives the video."""

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="sources")
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="+")
    camera = models.CharField(max_length=CAMERA_LENGTH, blank=True)
    state = models.CharField(max_length=16)
    start = models.FloatField(null=True, help_text="In seconds since 1970, like the end.")
    end = models.FloatField(null=True)
    # The video's clock when the dates were applied to it, so that a later change shows.
    recorded = models.DateTimeField(null=True)
    correction = models.FloatField()
    time_zone = models.CharField(max_length=64)
    # Whether the video's timing or shape has been corrected since.
    rate_corrected = models.BooleanField(default=False)
    shape_corrected = models.BooleanField(default=False)
    account = models.JSONField(help_text="Its name and amounts, and the reason for its state.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.account["name"]


class Verdict(models.TextChoices):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


class Appearance(models.Model):
    """Where and when something is in view, shown by its best frame."""

    class Strength(models.TextChoices):
        LIKELY = "likely"
        POSSIBLE = "possible"

    video = models.ForeignKey(Video, models.CASCADE, related_name="%(class)ss")
    still = models.ForeignKey(Still, models.CASCADE, null=True, related_name="+")
    frame = models.PositiveIntegerField()
    time = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    box = models.JSONField(help_text="x, y, width and height.")
    path = models.JSONField(default=list, help_text="Rows of a time and a box.")
    score = models.FloatField()
    strength = models.CharField(max_length=16, choices=Strength)
    # Little-endian float32: the centre's x and y, the side and the weight of each voting patch.
    support = models.BinaryField()

    class Meta:
        abstract = True

    def appearance(self) -> dict[str, Any]:
        """The fields with which another row would show the same."""
        return {field.attname: getattr(self, field.attname) for field in Appearance._meta.fields}

    @property
    def voting_patches(self) -> np.ndarray:
        return np.frombuffer(self.support, "<f4").reshape(-1, 4)

    @property
    def recorded(self) -> datetime | None:
        """When it really was, by the video's present correction."""
        return self.video.clock_time(self.time, self.still.recorded_in_file if self.still else None)

    @property
    def recorder_time(self) -> datetime | None:
        taken = self.still.recorded_in_file if self.still else None
        return self.video.recorder_time(self.time, taken)


class Sighting(Appearance):
    """One hit of one search. It outlives its forest."""

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="sightings")
    rank = models.PositiveIntegerField()
    recalled = models.BooleanField(
        default=False, help_text="It is listed because it was judged in an earlier search."
    )

    class Meta:
        ordering = ["rank"]
        # The list of searches counts hits from this alone, without reading their long rows.
        indexes = [models.Index(fields=["search", "strength"], name="hits_by_strength")]

    def __str__(self) -> str:
        return f"sighting {self.pk}"


class Authored(models.Model):
    """Something that a member said. It keeps their name if their account is deleted."""

    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    author_name = models.CharField(max_length=150, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Judgement(Appearance, Authored):
    """One member's verdict and note on what was on their screen. A change is a further row."""

    subject = models.UUIDField(db_index=True, help_text="As that of a search.")
    verdict = models.CharField(max_length=16, choices=Verdict, blank=True)
    note = models.TextField(blank=True, max_length=NOTE_LENGTH)
    note_cases = models.JSONField(
        default=list, help_text="The ids of the cases whose common members may read the note."
    )
    # A client numbers its changes, so that one that arrives late or twice is not applied.
    client = models.CharField(max_length=CLIENT_LENGTH, blank=True)
    sequence = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"judgement {self.pk}"


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Share(models.Model):
    """A link that shows one search's sightings to whoever has it."""

    search = models.ForeignKey(SearchJob, models.CASCADE, related_name="shares")
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()
    revoked = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"link {self.pk}"


class Track(Job):
    """One person, followed both ways from a box on a frame. A cut hides steps, and loses none."""

    queue = "tracking"
    task = "search.tracks.running.run_job"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    video = models.ForeignKey(Video, models.CASCADE, related_name="tracks")
    frame = models.PositiveIntegerField()
    time = models.FloatField()
    box = models.JSONField(help_text="x, y, width and height.")
    detections_name = models.CharField(max_length=1024, blank=True)
    detections_sha256 = models.CharField(max_length=64, blank=True)
    needs_detections = models.BooleanField(default=False, help_text="It failed for lack of them.")

    before = models.CharField(max_length=16, blank=True)
    after = models.CharField(max_length=16, blank=True)
    # What all of its cuts leave.
    first_frame = models.PositiveIntegerField(null=True, help_text="If it was cut.")
    last_frame = models.PositiveIntegerField(null=True, help_text="If it was cut.")
    # Of what is kept, so that a list need not read the steps.
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)
    confidence = models.FloatField(null=True)
    steps = models.BinaryField()  # rows of STEP

    class Meta:
        ordering = ["-created"]

    def __str__(self) -> str:
        return f"track {self.pk}"

    @property
    def whole(self) -> np.ndarray:
        return np.frombuffer(self.steps, STEP)

    @property
    def kept(self) -> np.ndarray:
        frames = self.whole["frame"]
        last = np.inf if self.last_frame is None else self.last_frame
        return self.whole[(frames >= (self.first_frame or 0)) & (frames <= last)]

    def keeps(self, frame: int) -> bool:
        first, last = self.kept["frame"][[0, -1]]
        return bool(first <= frame <= last)

    @property
    def endings(self) -> tuple[str, str]:
        """Keys of ENDINGS for the start and the end of what is kept. Blank until it is done."""
        whole, kept = self.whole["frame"], self.kept["frame"]
        if not len(kept):
            return "", ""
        before = "cut" if kept[0] > whole[0] else self.before
        return before, "cut" if kept[-1] < whole[-1] else self.after

    def summary(self) -> dict[str, float]:
        """The fields that must be saved whenever the steps or the cut change."""
        steps = self.kept
        start, end = steps["time"][[0, -1]].tolist()
        confidence = round(float(steps["confidence"].mean()), 3)
        return {"start": start, "end": end, "confidence": confidence}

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


class GivenDetections(models.Model):
    """A detector's boxes for one track. Apart from it, since its row is written every second."""

    track = models.OneToOneField(Track, models.CASCADE, primary_key=True, related_name="+")
    rows = models.BinaryField()  # of DETECTION, in order of frame

    def __str__(self) -> str:
        return f"detections of track {self.pk}"

    @classmethod
    def of(cls, track: Track, by_frame: Mapping[int, np.ndarray]) -> Self:
        frames = sorted(by_frame)
        found = np.concatenate([by_frame[frame] for frame in frames])
        rows = np.empty(len(found), DETECTION)
        rows["frame"] = np.repeat(frames, [len(by_frame[frame]) for frame in frames])
        rows["box"], rows["score"] = found[:, :4], found[:, 4]
        return cls(track=track, rows=rows.tobytes())

    def by_frame(self) -> dict[int, np.ndarray]:
        """Rows of a box and a score."""
        rows = np.frombuffer(self.rows, DETECTION)
        frames, starts = np.unique(rows["frame"], return_index=True)
        found = np.c_[rows["box"], rows["score"]].astype(float)
        return dict(zip(frames.tolist(), np.split(found, starts[1:]), strict=True))
