"""Every zone's recent offsets from UTC, for browsers, whose own rules may be out of date."""

from bisect import bisect
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from indexing.times.parsing import zone_names

FIRST_YEAR = 2022  # any browser that can run the pages knows the years before
_STEP = 14 * 86400  # no offset lasts less long


def recent_offsets(last_year: int) -> dict[str, Any]:
    """Each rule has its zones, and pairs of a Unix time and the offset in seconds from then on."""
    start, end = (
        int(datetime(n, 1, 1, tzinfo=UTC).timestamp()) for n in (FIRST_YEAR, last_year + 1)
    )
    zones = defaultdict(list)
    for name in sorted(zone_names()):
        zones[_changes(ZoneInfo.no_cache(name), start, end)].append(name)
    rules = [{"zones": names, "changes": changes} for changes, names in zones.items()]
    return {"until": end, "rules": rules}


def _changes(zone: ZoneInfo, start: int, end: int) -> tuple[tuple[int, int], ...]:
    def offset(second: int) -> int:
        ahead = datetime.fromtimestamp(second, zone).utcoffset()
        return int(ahead.total_seconds()) if ahead else 0

    changes = [(start, offset(start))]
    for first in range(start, end, _STEP):
        if (new := offset(first + _STEP)) != changes[-1][1]:
            seconds = range(first, first + _STEP)
            changes.append((first + bisect(seconds, False, key=lambda s: offset(s) == new), new))
    return tuple(changes)
