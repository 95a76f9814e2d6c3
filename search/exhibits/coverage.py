"""What an exhibit says of the footage that its search covered."""

from collections.abc import Mapping, Sequence
from typing import Any

from search.accounts import coverage_of
from search.exhibits.archive import Archive
from search.exhibits.report import duration
from search.models import SearchJob

SOURCES_LISTED = 100  # coverage.csv has them all
COVERAGE_COLUMNS = [
    *("name", "camera", "kind", "state", "reason", "start", "end", "samples_per_second", "hits"),
    *("seconds_searched", "seconds_excluded", "seconds_unavailable"),
    *("stills_searched", "stills_excluded", "stills_unavailable"),
    *("undated", "damaged", "retimed", "deleted"),
]


def add_coverage(
    archive: Archive, search: SearchJob, sources: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Gives what the report is to say of it."""
    archive.add_table("coverage.csv", COVERAGE_COLUMNS, sources)
    coverage = coverage_of(search)
    return {
        "coverage": coverage,
        "amounts": _amounts(coverage),
        "sources": [{**row, "amounts": _amounts(row)} for row in sources[:SOURCES_LISTED]],
        "unlisted": len(sources[SOURCES_LISTED:]),
    }


def _amounts(row: Mapping[str, Any]) -> dict[str, str]:
    def amount(seconds: float, stills: int) -> str:
        pictures = f"{stills} still{'s' * (stills != 1)}"
        return " and ".join([duration(seconds)] * bool(seconds) + [pictures] * bool(stills))

    parts = ("searched", "excluded", "unavailable")
    return {part: amount(row[f"seconds_{part}"], row[f"stills_{part}"]) for part in parts}
