"""Adds up what a search did with each source."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from search.coverage.source_plan import State, whole_rate

PARTS = ("searched", "excluded", "unavailable")
AMOUNTS = [f"{unit}_{part}" for unit in ("seconds", "stills") for part in PARTS]


def completed(account: Mapping[str, Any]) -> dict[str, Any]:
    """What `describe` gave, with the fields that earlier versions did not store."""
    rate = account.get("samples_per_second")
    flags = ("undated", "damaged", "needs_indexing", "waiting", "by_visits")
    defaults = dict.fromkeys(AMOUNTS, 0) | dict.fromkeys(flags, False) | {"pattern_only": ""}
    return {**defaults, "whole_samples_per_second": rate and whole_rate(rate), **account}


def summarise(accounts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The totals of what `describe` gave, as they stand before anything changes."""
    rows = [completed(account) for account in accounts]
    states = [row["state"] for row in rows]
    opened = [row for row in rows if row["state"] in (State.SEARCHED, State.PARTIAL)]
    missed = [row for row in rows if row["state"] == State.UNAVAILABLE]
    return {
        "total": len(rows),
        "searched": states.count(State.SEARCHED),
        "excluded": states.count(State.EXCLUDED),
        "unavailable": states.count(State.UNAVAILABLE) + states.count(State.PARTIAL),
        "partial": states.count(State.PARTIAL),
        **{flag: sum(row[flag] for row in opened) for flag in ("undated", "damaged")},
        "by_visits": sum(row["by_visits"] for row in opened if row["seconds_searched"]),
        "waiting": sum(row["waiting"] for row in rows),
        "pattern_only": dict(Counter(row["pattern_only"] for row in rows if row["pattern_only"])),
        "unmeasured": sum(
            not row["seconds_unavailable"] and not row["stills_unavailable"] for row in missed
        ),
        **{
            rate: sorted({row[rate] for row in rows if row["seconds_searched"]})
            for rate in ("samples_per_second", "whole_samples_per_second")
        },
        **{amount: round(sum(row[amount] for row in rows), 3) for amount in AMOUNTS},
        "earlier_version": any("whole_samples_per_second" not in each for each in accounts),
        **dict.fromkeys(("added", "now_searchable", "deleted", "retimed", "reshaped"), 0),
    }
