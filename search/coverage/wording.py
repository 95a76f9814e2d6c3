"""All that is said about coverage. The pages, shared links, exhibits and `find` only show it."""

from collections.abc import Mapping, Sequence
from typing import Any

from indexing.models import DEFAULT_PROFILE
from indexing.tracking.steps import FRAMES_PER_SECOND
from search.coverage.source_plan import Cause, State
from search.coverage.totals import PARTS
from search.wording import count, duration

Totals = Mapping[str, Any]

_STATES = {
    State.SEARCHED: ("Searched", "good"),
    State.PARTIAL: ("Partly searched", "warning"),
    State.EXCLUDED: ("Excluded", ""),
}
# Counts of what has happened since a search, for which it is worth running again.
_CHANGES = {
    "added": "Added since, and not searched: {}",
    "now_searchable": "Became searchable since: {}",
    "retimed": "Clock or frame rate changed since on {}: any dates were applied to the old times",
    "reshaped": "Shape corrected since on {}: the search saw the old shape",
}
# Why a source's people and vehicles were not searched, and how to mend that.
_PATTERN_ONLY = {
    Cause.WAITING: "People and vehicles were still being indexed. Search again when that is done.",
    Cause.STOPPED: "Indexing of people and vehicles failed or was cancelled. Retry it.",
    Cause.DAMAGED: "The index of people and vehicles is damaged. Index the footage again.",
    Cause.GAPS: "People and vehicles could not be indexed in a part. Index the footage again.",
    Cause.MODELS: "The models that recognise people and vehicles were missing or damaged. "
    "An administrator can install them with “houghsite fetch_models”.",
}
_EARLIER_VERSION = (
    "Run by an earlier version, which could miss sightings and counted pauses as footage"
)


def word_totals(totals: Totals, profile: str) -> dict[str, Any]:
    """The totals of a finished search, with what is to be said of them."""
    has_changed = any(totals[name] for name in _CHANGES)
    stale = has_changed or totals["earlier_version"]
    has_gaps = totals["unavailable"] or totals["damaged"] or word_amount(totals, "unavailable")
    caveat = ""
    if has_gaps or totals["added"]:
        caveat = "Some wanted footage was not searched, so nothing can be ruled out in it."
    elif totals["pattern_only"]:
        caveat = (
            "Some footage was searched as a pattern only, which misses whoever is seen from "
            "another side, so nobody can be ruled out in it."
        )
    elif stale:
        caveat = "Searching again may find more."
    facts = [*_extent_facts(totals, stale), *_pattern_only_facts(totals), *_later_facts(totals)]
    facts += _method_facts(totals, profile)
    return {**totals, "stale": stale, "caveat": caveat, "facts": _listed(facts)}


def word_unfinished(totals: Totals, has_stopped: bool) -> dict[str, Any]:
    stopped = "Nothing counts as searched", "warning"
    fact = stopped if has_stopped else ("Coverage is given when the search ends", "busy")
    return {**totals, "stale": False, "caveat": "", "facts": _listed([fact])}


def word_source(source: Mapping[str, Any]) -> dict[str, str]:
    """The cells of one source's row in a table."""
    state, tone = _STATES.get(source["state"], ("Not searched", "warning"))
    amounts = {part: word_amount(source, part) for part in PARTS}
    if source["state"] == State.SEARCHED and amounts["unavailable"]:
        state, tone = "Searched, with gaps", "warning"
    elif source["state"] == State.SEARCHED and source["pattern_only"]:
        state, tone = "Searched as a pattern only", "warning"
    elif source["state"] == State.UNAVAILABLE:
        amounts["unavailable"] = amounts["unavailable"] or "all"
    sampling = ""
    if source["stills_searched"]:
        sampling = "every still"
    elif source["by_visits"]:
        sampling = f"up to {_rate(FRAMES_PER_SECOND)}"
    elif source["seconds_searched"]:
        sampling = _sampling([source["whole_samples_per_second"]], [source["samples_per_second"]])
    remarks = [
        word_reason(source),
        source["undated"] and "Footage with no time is not subject to time filters.",
        source["deleted"] and "Deleted since.",
    ]
    remark = " ".join(filter(None, remarks))
    return {"state": state, "tone": tone, "remark": remark, "sampling": sampling, **amounts}


def word_reason(source: Mapping[str, Any]) -> str:
    """What is amiss with one source, or blank."""
    return f"{source['reason']} {_PATTERN_ONLY.get(source['pattern_only'], '')}".strip()


def _extent_facts(totals: Totals, stale: bool) -> list[tuple[str, str]]:
    searched, missed = word_amount(totals, "searched"), word_amount(totals, "unavailable")
    in_part = totals["partial"]
    sources = f"{totals['searched'] + in_part:,} of {_sources(totals['total'] + totals['added'])}"
    left_out = _extent(word_amount(totals, "excluded"), totals["excluded"])
    if missed and totals["unmeasured"]:  # footage that has not been read is of unknown length
        missed = f"at least {missed}"
    gaps = _extent(missed, totals["unavailable"] - in_part, in_part)
    waiting, damaged = totals["waiting"], totals["damaged"]
    waits = "Was waiting" if totals["now_searchable"] else "Waiting"
    rebuild = "for the index to be rebuilt after an upgrade"
    return [
        (
            f"Searched {searched} in {sources}" if searched else f"Searched {sources}",
            "good" if searched and not (stale or totals["pattern_only"]) else "",
        ),
        (f"Excluded: {left_out}" if left_out else "Nothing excluded", ""),
        (gaps and f"Not searched: {gaps}", "warning"),
        (waiting and f"{waits} {rebuild}: {_sources(waiting)}", "warning"),
        (damaged and f"{_sources(damaged)} with unreadable frames", "warning"),
    ]


def _pattern_only_facts(totals: Totals) -> list[tuple[str, str]]:
    return [
        (f"Searched as a pattern only: {_sources(number)}. {why.removesuffix('.')}", "warning")
        for cause, why in _PATTERN_ONLY.items()
        if (number := totals["pattern_only"].get(cause))
    ]


def _later_facts(totals: Totals) -> list[tuple[str, str]]:
    lines = _CHANGES | {"deleted": "Deleted since, with any sightings: {}"}
    texts = [line.format(_sources(totals[name])) for name, line in lines.items() if totals[name]]
    return [(text, "warning") for text in [*texts, totals["earlier_version"] and _EARLIER_VERSION]]


def _method_facts(totals: Totals, profile: str) -> list[tuple[str, str]]:
    undated, whole = totals["undated"], totals["whole_samples_per_second"]
    if totals["by_visits"] and not totals["pattern_only"]:
        whole = []  # the forests only add to the visits
    unusual = f"Used the “{profile}” profile, not the default"
    return [
        (undated and f"{count(undated, 'undated source')} searched whatever the dates", ""),
        (whole and f"Sampled at {_sampling(whole, totals['samples_per_second'])}", ""),
        (totals["by_visits"] and f"Tracked at up to {_rate(FRAMES_PER_SECOND)}", ""),
        (unusual if profile != DEFAULT_PROFILE else "", "warning"),
    ]


def _listed(facts: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"text": text, "tone": tone} for text, tone in facts if text]


def _sampling(whole_rates: Sequence[float], rates: Sequence[float]) -> str:
    """The rate of whole frames leads, since only they hold everything that was in view."""
    slowest, *others = sorted(whole_rates, key=lambda rate: rate or float("inf"))
    if others:
        return f"between {_rate(slowest)} and {_rate(others[-1])}"
    return _rate(slowest) + (", and fine detail between" if min(rates) > slowest else "")


def _rate(per_second: float) -> str:
    if not per_second:
        return "every frame"
    if per_second < 1:
        return f"1 frame in {round(1 / per_second, 1):g} s"
    return f"{count(round(per_second, 1), 'frame')} a second"


def _extent(amount: str, whole: int, in_part: int = 0) -> str:
    """An amount, which is empty if it is not known, and the sources in which it lies."""
    places = [whole and count(whole, "whole source"), in_part and f"part of {_sources(in_part)}"]
    where = " and ".join(str(place) for place in places if place)
    return ", including ".join(filter(None, [amount, where]))


def word_amount(row: Mapping[str, Any], part: str) -> str:
    """Such as "2 h 5 min and 40 stills", or "" for none."""
    seconds, stills = row[f"seconds_{part}"], row[f"stills_{part}"]
    amounts = [seconds and duration(seconds), stills and count(stills, "still")]
    return " and ".join(filter(None, amounts))


def _sources(number: int) -> str:
    return count(number, "source")
