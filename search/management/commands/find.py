"""`find`: search from the shell, in this process."""

import json
import time
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from indexing.boxes import Box, parse_box
from indexing.cases.services import case_named
from indexing.management.arguments import add_profile_and_json, argument
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import read_picture
from indexing.models import Case, Still
from indexing.times.parsing import local_text
from search.coverage.source_plan import State
from search.coverage.totals import summarise
from search.coverage.wording import word_reason, word_totals
from search.engine.query_check import check_query
from search.engine.sightings import RankedSighting
from search.filters.scope import FilterError, Scope, read_dates
from search.judgements.examples import Pictured
from search.models import DEFAULT_LIMIT, HIGHEST_LIMIT, Sought
from search.searches.batch import parse_entry, read_batch
from search.searches.finder import Finder, hit_fields
from search.searches.inquiry import Inquiry
from search.searches.refusal import refusal
from search.searches.visit_cards import RankedVisit
from search.wording import score, span


def parse_limit(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= HIGHEST_LIMIT:
        raise ValueError(f"Give a whole number from 1 to {HIGHEST_LIMIT}.")
    return int(text)


class Command(BaseCommand):
    help = "Find the sightings of what is in a picture, or in a box on it."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("image", nargs="?", type=Path, metavar="IMAGE")
        what.add_argument("--batch", type=Path, metavar="FILE", help="a JSON file of queries")
        parser.add_argument("--box", type=argument(parse_box), metavar="X,Y,W,H")
        for name in ("--case", "--camera", "--video"):
            parser.add_argument(
                name, action="append", default=[], metavar="NAME", help="only this; repeatable"
            )
        parser.add_argument("--from", metavar="TIME")
        parser.add_argument("--to", metavar="TIME")
        parser.add_argument("--exclude", action="append", metavar="TIME/TIME")
        parser.add_argument("--day-from", metavar="HH:MM", help="on each day, from this time")
        parser.add_argument("--day-to", metavar="HH:MM", help="until this, even past midnight")
        parser.add_argument(
            "--as",
            choices=Sought.values,
            default=Sought.AUTO,
            help="what to seek it as; auto tells a whole person or vehicle from a pattern",
        )
        parser.add_argument("--limit", type=argument(parse_limit), default=DEFAULT_LIMIT)
        parser.add_argument(
            "--any-orientation",
            action="store_true",
            help="also every rotation and the mirror image",
        )
        add_profile_and_json(parser)

    def handle(self, *args: Any, batch: Path | None, **options: Any) -> None:
        if batch and options["box"]:
            raise CommandError("--box goes with IMAGE. In a batch, each query has its own.")
        if refused := refusal(options["as"], options["profile"]):
            raise CommandError(refused)
        try:
            scope = _scope(options["case"], options["camera"], options["video"])
            dates = read_dates(options, scope.zone)
            entries = read_batch(batch)["queries"] if batch else []
        except FilterError as error:
            raise CommandError(f"--{error.field.replace('_', '-')}: {error}") from error
        except ValueError as error:
            raise CommandError(str(error)) from error
        self.options = options
        self.finder = Finder(scope, dates, options["profile"])
        if batch:
            bar = tqdm(entries, "Searching", unit="query", disable=None, leave=False)
            results = [self._answer_entry(entry, batch.parent) for entry in bar]
        else:
            try:
                results = [self._answer(options["image"], options["box"], show_progress=True)]
            except ValueError as error:
                raise CommandError(str(error)) from error
        if options["json"]:
            self.stdout.write(json.dumps(results))
        else:
            for number, result in enumerate(results, start=1):
                heading = [f"\nQuery {number}"] if batch else []
                self.stdout.write("\n".join(heading + _lines(result)))

    def _answer_entry(self, entry: object, folder: Path) -> dict[str, Any]:
        try:
            return self._answer(*parse_entry(entry, folder))
        except ValueError as error:
            nothing = {"elapsed": 0.0, "coverage": self._coverage([]), "more": False, "hits": []}
            return {"error": str(error), **nothing}

    def _answer(self, image: Path, box: Box | None, show_progress: bool = False) -> dict[str, Any]:
        try:
            pixels = read_picture(image)
        except (OSError, UnreadableMedia) as error:
            raise ValueError(f"{image}: {getattr(error, 'strerror', error)}") from error
        began, limit = time.perf_counter(), self.options["limit"]
        depth = limit + 1  # the one over shows that there are more
        asked = self.options["as"], self.options["any_orientation"], depth
        inquiry = Inquiry(self.finder, [Pictured(pixels, check_query(pixels, box))], *asked)
        rankings = inquiry.rankings(lambda pattern: self.finder.rank(pattern, depth))
        hidden = None if show_progress else True
        with tqdm(desc="Searching", disable=hidden, leave=False, delay=0.5) as bar:
            for ranking in rankings:
                bar.total = ranking.total
                bar.update(ranking.answered - bar.n)
        elapsed = time.perf_counter() - began
        keys, frames = (
            {getattr(each, name) for each in ranking.sightings} for name in ("key", "frame")
        )
        rows = Still.objects.filter(video__in=keys, frame__in=frames)
        stills = {(row.video_id, row.frame): (row.name, row.recorded_in_file) for row in rows}
        return {
            "elapsed": round(elapsed, 5),
            "as": inquiry.sought,
            "coverage": self._coverage(inquiry.describe_sources(ranking)),
            "more": ranking.has_more(limit),
            "hits": [self._describe(sighting, stills) for sighting in ranking.sightings[:limit]],
        }

    def _coverage(self, sources: list[dict[str, Any]]) -> dict[str, Any]:
        return word_totals(summarise(sources), self.options["profile"]) | {"sources": sources}

    def _describe(
        self, sighting: RankedSighting, stills: dict[tuple[int, int], Any]
    ) -> dict[str, Any]:
        video = self.finder.videos[sighting.key]
        still, taken = stills.get((sighting.key, sighting.frame), (None, None))
        recorded = video.clock_time(float(sighting.time), taken)
        return {
            "source": video.name,
            **hit_fields(sighting),
            "video": video.pk,
            "visit": sighting.visit if isinstance(sighting, RankedVisit) else None,
            "case": video.case.name,
            "camera": video.camera,
            "still": still,
            "recorded": local_text(recorded, video.case.zone),
        }


def _scope(case_names: list[str], cameras: list[str], video_names: list[str]) -> Scope:
    """Whoever has the shell has the data, so no case means every case."""
    cases = []
    for name in case_names:
        if not (case := case_named(name)):
            raise FilterError("case", f"There is no case called “{name}”.")
        cases.append(case)
    whole = Scope(cases or list(Case.objects.filter(closed=None)))
    whole.require("camera", "camera", cameras)
    whole.require("video", "name", video_names)
    ids = whole.videos.filter(name__in=video_names).values_list("pk", flat=True)
    return Scope(whole.cases, cameras, set(ids))


def _lines(result: dict[str, Any]) -> list[str]:
    if "error" in result:
        return [f"Not searched: {result['error']}"]
    lines = []
    for rank, hit in enumerate(result["hits"], start=1):
        place = hit["still"] or span([hit["start"], hit["end"]])
        box = ",".join(f"{value:.0f}" for value in hit["box"])
        lines.append(
            f"{rank:3}. {score(hit['score'])} {hit['strength']:8} {hit['source']}  {place}  "
            f"frame {hit['frame']}  box {box}  {hit['recorded'] or ''}".rstrip()
        )
    if result["more"]:
        lines.append("There are more. Raise --limit to list them.")
    coverage = result["coverage"]
    if not lines:
        opened = coverage["searched"] or coverage["partial"]
        lines.append(
            "Nothing was found in what was searched." if opened else "Nothing was searched."
        )
    if result["as"] != Sought.PATTERN:
        lines.append(f"Sought as a {result['as']}. For the pattern alone, add --as pattern.")
    lines += [fact["text"] for fact in coverage["facts"]]
    if coverage["caveat"]:
        lines.append(coverage["caveat"])
    return lines + [
        f"  {source['name']}: {word_reason(source)}"
        for source in coverage["sources"]
        if word_reason(source) and source["state"] != State.EXCLUDED
    ]
