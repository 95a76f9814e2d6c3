"""`find`: search from the shell, in this process."""

import json
import time
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone
from tqdm import tqdm

from indexing.management.arguments import add_profile_and_json, argument
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import read_picture
from indexing.models import Still
from indexing.times import parse_time
from search.batch import parse_entry, read_batch
from search.boxes import parse_box
from search.coverage import State, summarise
from search.engine.boxes import Box
from search.engine.sightings import Sighting
from search.finding import Finder, hit_fields
from search.models import DEFAULT_LIMIT, HIGHEST_LIMIT
from search.ranges import DateFilter, parse_range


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
        parser.add_argument("--from", type=argument(parse_time), metavar="TIME")
        parser.add_argument("--to", type=argument(parse_time, end=True), metavar="TIME")
        parser.add_argument(
            "--exclude", type=argument(parse_range), action="append", metavar="TIME/TIME"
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
        try:
            dates = DateFilter(options["from"], options["to"], tuple(options["exclude"] or ()))
            entries = read_batch(batch)["queries"] if batch else []
        except ValueError as error:
            raise CommandError(str(error)) from error
        self.options = options
        self.finder = Finder(dates, options["profile"])
        stills = Still.objects.values_list("video", "frame", "name", "recorded_in_file")
        self.stills = {(video, frame): (name, taken) for video, frame, name, taken in stills}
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
            return {"error": str(error), "elapsed": 0.0, "coverage": summarise([], {}), "hits": []}

    def _answer(self, image: Path, box: Box | None, show_progress: bool = False) -> dict[str, Any]:
        try:
            pixels = read_picture(image)
        except (OSError, UnreadableMedia) as error:
            raise ValueError(f"{image}: {getattr(error, 'strerror', error)}") from error
        began = time.perf_counter()
        rankings = self.finder.search(
            pixels,
            box,
            any_orientation=self.options["any_orientation"],
            limit=self.options["limit"],
        )
        hidden = None if show_progress else True
        with tqdm(desc="Searching", disable=hidden, leave=False, delay=0.5) as bar:
            for ranking in rankings:
                bar.total = ranking.total
                bar.update(ranking.answered - bar.n)
        return {
            "elapsed": round(time.perf_counter() - began, 5),
            "coverage": self.finder.coverage(ranking),
            "hits": [self._describe(sighting) for sighting in ranking.sightings],
        }

    def _describe(self, sighting: Sighting) -> dict[str, Any]:
        video = self.finder.videos[sighting.key]
        still, taken = self.stills.get((sighting.key, sighting.frame), (None, None))
        recorded = video.clock_time(float(sighting.time), taken)
        return {
            "source": video.name,
            **hit_fields(sighting),
            "video": video.pk,
            "camera": video.camera,
            "still": still,
            "recorded": recorded and timezone.localtime(recorded).isoformat(),
        }


def _lines(result: dict[str, Any]) -> list[str]:
    if "error" in result:
        return [f"Not searched: {result['error']}"]
    lines = []
    for rank, hit in enumerate(result["hits"], start=1):
        place = hit["still"] or f"{hit['start']:.1f}-{hit['end']:.1f} s"
        box = ",".join(f"{value:.0f}" for value in hit["box"])
        lines.append(
            f"{rank:3}. {hit['score']:.2f} {hit['strength']:8} {hit['source']}  {place}  "
            f"frame {hit['frame']}  box {box}  {hit['recorded'] or ''}".rstrip()
        )
    coverage = result["coverage"]
    if not lines:
        opened = coverage["searched"] or coverage["partial"]
        lines.append(
            "Nothing was found in what was searched." if opened else "Nothing was searched."
        )
    for part in ("searched", "excluded", "unavailable"):
        hours, stills = coverage[f"seconds_{part}"] / 3600, coverage[f"stills_{part}"]
        lines.append(
            f"{part.title()}: {coverage[part]} source(s), {hours:.3f} h, {stills} still(s)"
        )
    rates = {
        source["samples_per_second"] for source in coverage["sources"] if source["seconds_searched"]
    }
    if rates:
        words = (f"{rate:g} frames a second" if rate else "every frame" for rate in sorted(rates))
        lines.append(f"Sampled: {', '.join(words)}")
    if coverage["undated"]:
        lines.append(f"Undated, so searched whatever the dates: {coverage['undated']} source(s)")
    return lines + [
        f"  {source['name']}: {source['reason']}"
        for source in coverage["sources"]
        if source["reason"] and source["state"] != State.EXCLUDED
    ]
