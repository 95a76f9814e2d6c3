"""tests/js/format.test.js holds the pages to the same table."""

import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from search import wording

CASES = json.loads((Path(__file__).parents[1] / "wording.json").read_text())


def wall_clock(moment, zone):
    return wording.clock(datetime.fromisoformat(moment), ZoneInfo(zone)).partition(" UTC")[0]


@pytest.mark.parametrize("name", CASES)
def test_figures_are_written_as_the_table_has_them(name):
    write = wall_clock if name == "clock" else getattr(wording, name)
    assert [[*given, write(*given)] for *given, _ in CASES[name]] == CASES[name]
