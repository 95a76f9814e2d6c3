"""The exhibit's report: one HTML file that holds its own styles and pictures, and no script."""

import base64
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

from django.contrib.auth.models import User
from django.template.loader import render_to_string

from indexing.models import Case, TimeSource
from search.exhibits.archive import MANIFEST
from search.exhibits.facts import Facts
from search.judgements.reviews import count_verdicts
from search.models import SearchJob
from search.wording import clock, clock_error, position, score, span

REPORT_PICTURE_SIDE = 1280


@dataclass(frozen=True)
class Entry:
    """A sighting as the report shows it."""

    facts: Facts
    judgements: list[dict[str, Any]]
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


def render_report(told: dict[str, Any], cases: Iterable[Case], user: User, made: datetime) -> str:
    """`told` holds the tracks, and what `describe_search` gave if there is a search."""
    heading = {
        "cases": ", ".join(case.name for case in cases),
        "user": user.get_username(),
        "made": clock(made),
        "version": version("houghsite"),
        "manifest": MANIFEST,
    }
    return render_to_string("exhibit/report.html", told | heading)


def describe_search(
    search: SearchJob, query: str, entries: Sequence[Entry], sources: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    verdicts = count_verdicts([search])[search.pk]
    return {
        "search": search,
        "query": query,
        "entries": entries,
        "settings": _settings(search, sources),
        "judged": Counter(verdict for verdict, _strength in verdicts.elements()),
        "ran": clock(search.created, search.zone),
    }


def _settings(search: SearchJob, sources: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """Labels and values. A filter that was not set is left out."""
    dates, zone = search.dates, search.zone
    names = {row["video"]: row["name"] for row in sources}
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
        "Only the cameras": "\n".join(search.cameras),
        "Only the sources": "\n".join(names.get(pk, f"Source {pk}") for pk in search.in_videos),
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
