"""A zone's list as a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from indexing.batches import ROWS_AT_ONCE
from search.wording import count
from search.zones.listing import PassList

COLUMNS = (
    *("zone", "camera", "recorded_start", "recorded_end", "seconds", "came_from", "went_to"),
    *("type", "visit", "seconds_in_view", "source", "frame", "start", "end", "note"),
)
_LOOKED_AT = {"none": "Not looked at. ", "part": "Not all looked at. ", "all": ""}


def table_rows(passes: PassList) -> Iterator[dict[str, Any]]:
    """First what was not looked at, since the file will be read away from its page."""
    zone = passes.zone
    blank = dict.fromkeys(COLUMNS) | {"zone": zone.name, "camera": zone.video.camera}
    if not passes.sources:
        yield blank | {"note": "There is no footage from these dates."}
    coverage = passes.coverage
    for note in coverage["notes"]:
        text = _LOOKED_AT[note["looked_at"]] + note["reason"]
        yield blank | {"source": note["source"], "note": text}
    if unnamed := coverage["without_camera"]:
        yield blank | {"note": f"Left out: {count(unnamed, 'other source')} with no camera name."}
    for first in range(0, len(passes.rows), ROWS_AT_ONCE):
        for row in passes.described(passes.rows[first : first + ROWS_AT_ONCE]):
            yield blank | row | {"source": row["video"].name}
