"""What an exhibit says of the footage that its search covered."""

from collections.abc import Collection
from typing import Any

from search.coverage.record import coverage_of, describe_sources
from search.coverage.totals import AMOUNTS, PARTS
from search.coverage.wording import word_amount
from search.exhibits.archive import Archive
from search.models import SearchJob
from search.wording import count

COVERAGE_COLUMNS = [
    *("name", "camera", "kind", "state", "reason", "start", "end", "samples_per_second", "hits"),
    *("seconds_searched", "seconds_excluded", "seconds_unavailable"),
    *("stills_searched", "stills_excluded", "stills_unavailable"),
    *("undated", "damaged", "retimed", "deleted"),
    *("whole_samples_per_second", "waiting", "pattern_only", "by_visits"),
]


def add_coverage(archive: Archive, search: SearchJob, shown: Collection[int]) -> dict[str, Any]:
    """Gives what the report is to say of it. Only the `shown` videos are named."""
    rows = list(search.sources.all())
    sources: list[dict[str, Any]] = []
    others: list[dict[str, Any]] = []
    for row, source in zip(rows, describe_sources(search, rows), strict=True):
        (sources if row.video_id in shown else others).append(source)
    rest: dict[str, Any] = {"name": count(len(others), "other source")}
    rest |= {name: round(sum(each[name] for each in others), 3) for name in [*AMOUNTS, "hits"]}
    totals = [dict.fromkeys(COVERAGE_COLUMNS) | rest] if others else []
    archive.add_table("coverage.csv", COVERAGE_COLUMNS, sources + totals)
    words = {part: word_amount(rest, part) for part in PARTS}
    listed = sources + [{"name": rest["name"], "words": words}] * len(totals)
    return {"coverage": coverage_of(search), "sources": listed}
