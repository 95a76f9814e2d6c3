"""What an exhibit says of the footage that its search covered."""

from collections.abc import Mapping, Sequence
from typing import Any

from search.coverage.record import coverage_of
from search.exhibits.archive import Archive
from search.models import SearchJob

SOURCES_LISTED = 100  # coverage.csv has them all
COVERAGE_COLUMNS = [
    *("name", "camera", "kind", "state", "reason", "start", "end", "samples_per_second", "hits"),
    *("seconds_searched", "seconds_excluded", "seconds_unavailable"),
    *("stills_searched", "stills_excluded", "stills_unavailable"),
    *("undated", "damaged", "retimed", "deleted"),
    *("whole_samples_per_second", "outdated", "waiting", "pattern_only", "by_visits"),
]


def add_coverage(
    archive: Archive, search: SearchJob, sources: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Gives what the report is to say of it."""
    archive.add_table("coverage.csv", COVERAGE_COLUMNS, sources)
    return {
        "coverage": coverage_of(search),
        "sources": sources[:SOURCES_LISTED],
        "unlisted": len(sources[SOURCES_LISTED:]),
    }
