"""The exhibit's report: one HTML file that holds its own styles and pictures, and no script."""

import base64
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

from django.template.loader import render_to_string

from indexing.models import TimeSource, Video
from search.exhibits.archive import MANIFEST
from search.exhibits.facts import Facts
from search.judgements.reviews import count_verdicts
from search.models import Export, SearchJob
from search.wording import clock, clock_error, count, position, score, span

REPORT_PICTURE_SIDE = 1280


@dataclass(frozen=True)
class Entry:
    """A sighting as the report shows it."""

    facts: Facts
    judgements: list[dict[str, Any]]
    note_cases: set[int]  # a reader of its notes must be a member of these
    picture: str
    crop: str

    @property
    def recorder_time(self) -> str:
        return clock(self.facts.recorder_time, fine=True)

    @property
    def corrected_time(self) -> str:
        return clock(self.facts.corrected_time, fine=True)

    @property
    def corrected_second(self) -> str:
        return clock(self.facts.corrected_time)

    @property
    def position(self) -> str:
        return position(self.facts.seconds, 2)

    @property
    def span(self) -> str:
        return span([self.facts.start_seconds, self.facts.end_seconds])

    @property
    def score(self) -> str:
        return score(self.facts.score)

    @property
    def opinions(self) -> list[dict[str, Any]]:
        return [
            row | {"judged": clock(row["judged"]), "noted": clock(row["noted"])}
            for row in self.judgements
        ]

    @property
    def time_source(self) -> str:
        return dict(TimeSource.choices).get(self.facts.time_source, "")

    @property
    def correction(self) -> str:
        return correction(self.facts.correction_seconds)


def correction(seconds: float) -> str:
    if not seconds:
        return "None was made"
    return f"The recorder was {clock_error(seconds)} {'slow' if seconds > 0 else 'fast'}"


def embedded(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def render_report(
    export: Export, told: dict[str, Any], cases: Iterable[str], made: datetime
) -> str:
    """`told` holds the sightings, tracks and scenes, and what is to be said of any search."""
    heading = {
        "export": export,
        "subject": export.subject,
        "cases": ", ".join(sorted(cases)),
        "made": clock(made),
        "version": version("houghsite"),
        "manifest": MANIFEST,
    }
    return render_to_string("exhibit/report.html", told | heading)


def describe_search(search: SearchJob, shown: Sequence[Video]) -> dict[str, Any]:
    verdicts = count_verdicts([search])[search.pk]
    return {
        "search": search,
        "settings": _settings(search, shown),
        "judged": Counter(verdict for verdict, _strength in verdicts.elements()),
        "ran": clock(search.created, search.zone),
    }


def _naming(chosen: Iterable[Any], names: Mapping[Any, str], noun: str) -> str:
    """Those that the exhibit does not show are only counted."""
    named = [names.get(each) for each in chosen]
    others = named.count(None)
    return "\n".join(filter(None, [*named, count(others, f"other {noun}") if others else ""]))


def _settings(search: SearchJob, shown: Sequence[Video]) -> list[tuple[str, str]]:
    """Labels and values. A filter that was not set is left out."""
    dates, zone = search.dates, search.zone
    names = {video.pk: video.name for video in shown}
    cameras = {video.camera.casefold(): video.camera for video in shown}
    verdicts = search.verdicts
    if search.image_sha256:
        origin = f"A picture with the SHA-256 {search.image_sha256}"
    elif search.video:
        origin = f"Frame {search.frame} of {search.video}, SHA-256 {search.video.sha256}"
    else:
        origin = "A video that has since been deleted"
    filters = {
        "From": dates.start and clock(dates.start, zone),
        "Up to": dates.end and clock(dates.end, zone),
        "Excluded times": "\n".join(
            f"{clock(start, zone)} to {clock(end, zone)}" for start, end in dates.excluded
        ),
        "Each day from": dates.day_from and f"{dates.day_from:%H:%M}",
        "Each day up to": dates.day_to and f"{dates.day_to:%H:%M}",
        "Only the cameras": _naming(map(str.casefold, search.cameras), cameras, "camera"),
        "Only the sources": _naming(search.in_videos, names, "source"),
    }
    rows = {
        "Query drawn on": origin,
        "Box": "x {:g}, y {:g}, {:g} by {:g} pixels".format(*search.box),
        "Searched for": f"A {search.sought}",
        "Views of a track": ", ".join(f"frame {view['frame']}" for view in search.views),
        "Left out": search.own_frames
        and "The track's own stretch, frames {} to {}".format(*search.own_frames),
        "Orientation": "Any" if search.any_orientation else "As drawn",
        "Refined with": verdicts
        and f"{verdicts.count('confirmed')} confirmed and {verdicts.count('rejected')} rejected "
        "sightings of earlier searches",
        **(filters if any(filters.values()) else {"Filters": "None"}),
        "Profile": search.profile,
        "Most sightings": search.limit,
    }
    return [(label, str(value)) for label, value in rows.items() if value]
