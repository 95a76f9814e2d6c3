"""An export's items as they now stand, each with the renderer through which its pixels leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from indexing.footage.frames import load_survey
from indexing.jobs.leases import JobFailed
from indexing.models import Still, Video
from search.exhibits.choosing import fingerprint, sighting_order, time_order
from search.exhibits.exports import reviews_for
from search.exhibits.marking import marked
from search.judgements.reviews import Review, Reviews
from search.models import Appearance, Export, ExportItem, Track, Verdict
from search.redaction.plans import Plan, boxes_on
from search.rendering.renderer import Renderer
from search.rendering.shots import Shot, shot_of


@dataclass
class Stretch:
    item: ExportItem
    shown: Appearance | Track
    review: Review

    @property
    def video(self) -> Video:
        return self.shown.video

    @property
    def still(self) -> Still | None:
        return None if isinstance(self.shown, Track) else self.shown.still

    @property
    def origin(self) -> Video | Still:
        return self.still or self.video

    @cached_property
    def shot(self) -> Shot:
        return shot_of(self.shown, self.item.frames)

    @cached_property
    def plan(self) -> Plan | None:
        """With the review's edits. None if nobody is to be hidden."""
        if not self.item.export.redact:
            return None
        return Plan.from_json(self.item.plan).edited(self.item.edits)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.shot, self.item.export.redact, self.plan)

    @property
    def order(self) -> tuple[float, int, int]:
        """By when the subject comes into view."""
        if isinstance(self.shown, Track):
            return time_order(self.video, self.moment(self.item.first_frame), self.item.first_frame)
        return sighting_order(self.shown)

    def seconds(self, frame: int) -> float:
        return 0.0 if self.still else float(load_survey(self.video).times[frame])

    def moment(self, frame: int) -> datetime | None:
        """By the corrected clock, in its case's zone."""
        taken = self.still.recorded_in_file if self.still else None
        moment = self.video.clock_time(self.seconds(frame), taken)
        return moment and moment.astimezone(self.video.case.zone)

    @cached_property
    def _doubts(self) -> list[tuple[float, float]]:
        return self.shown.unsure if isinstance(self.shown, Track) else []

    def is_unsure(self, frame: int) -> bool:
        seconds = round(self.seconds(frame), 6)  # as a track stores it
        return any(start <= seconds <= end for start, end in self._doubts)

    def box_at(self, frame: int) -> list[float] | None:
        """The subject's. A plan follows them through the margins too."""
        planned = boxes_on(self.plan.subject, frame).tolist() if self.plan else []
        return planned[0] if planned else self.shot.box_at(frame)

    def mark(self, frame: int, pixels: np.ndarray) -> np.ndarray:
        box = self.box_at(frame)
        return pixels if box is None else marked(pixels, box)


def word_redaction(stretches: Sequence[Stretch]) -> str:
    if not (plans := [each.plan for each in stretches if each.plan]):
        return "Nobody is obscured."
    words = "Other people are obscured"
    if any(plan.summary()["revealed"] for plan in plans):
        words += ", except those whom a member chose to show"
    if any(plan.is_undecided for plan in plans):
        words += ". So is the subject, where they could not be told from someone else"
    return f"{words}."


def stretches_of(export: Export) -> list[Stretch]:
    """Raises JobFailed unless each is still what was chosen, and was perhaps reviewed."""
    reviews = reviews_for(export)
    items = export.items.defer("plan", "edits").prefetch_related(
        *(f"{origin}__video__case" for origin in ("hit", "judgement", "track"))
    )
    return [_stretch(item, reviews) for item in items]


def _stretch(item: ExportItem, reviews: Reviews) -> Stretch:
    def refuse(what: str) -> JobFailed:
        return JobFailed(f"{str(item).capitalize()} {what} since it was chosen. Export afresh.")

    review = Review([])
    if not (shown := item.hit or item.judgement or item.track):
        raise refuse("has been deleted")
    if not isinstance(shown, Track):
        review = reviews.on(shown)
        review.show_on(shown)
    if review.verdict not in (item.verdict, Verdict.CONFIRMED):
        raise refuse("has been given another verdict")
    if fingerprint(shown) != item.fingerprint:
        raise refuse("has been cut, added to or corrected")
    return Stretch(item, shown, review)
