"""Scores ranked hits against a set's known sightings. docs/commands.md gives the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from indexing.boxes import iou

Record = Mapping[str, Any]

HITS_JUDGED = 100
LEAST_OVERLAP = 0.5


@dataclass(frozen=True)
class QueryScore:
    """How well one query was answered."""

    average_precision: float
    recall: float
    first: bool  # the best-ranked hit that counts is right
    repeats: float  # further hits on sightings already found, per sighting found
    wanted: int  # true sightings
    likely: int  # true sightings that were found and called likely


def _lands_on(hit: Record, sighting: Record) -> bool:
    true_box = sighting["boxes"].get(str(hit["frame"]))
    if true_box is None or hit["source"] != sighting["source"]:
        return False
    return iou(hit["box"], true_box) >= LEAST_OVERLAP


def judge(hits: Sequence[Record], sightings: Sequence[Record]) -> QueryScore:
    """Judge one ranking against the true sightings of its pattern.

    A sighting counts once. A further hit on it takes no rank, and nor does a hit on a sighting
    marked `ignore`.
    """
    hidden = [sighting for sighting in sightings if sighting.get("ignore")]
    unfound = [sighting for sighting in sightings if not sighting.get("ignore")]
    wanted = len(unfound)
    found: list[Record] = []
    right_ranks: list[int] = []
    wrong = repeats = likely = 0
    for hit in hits[:HITS_JUDGED]:
        if new := next((each for each in unfound if _lands_on(hit, each)), None):
            unfound.remove(new)
            found.append(new)
            right_ranks.append(len(found) + wrong)
            likely += hit.get("strength") == "likely"
        elif any(_lands_on(hit, each) for each in hidden):
            continue
        elif any(_lands_on(hit, each) for each in found):
            repeats += 1
        else:
            wrong += 1
    precisions = (count / rank for count, rank in enumerate(right_ranks, start=1))
    return QueryScore(
        average_precision=sum(precisions) / max(wanted, 1),
        recall=len(found) / max(wanted, 1),
        first=right_ranks[:1] == [1],
        repeats=repeats / max(len(found), 1),
        wanted=wanted,
        likely=likely,
    )


def evaluate(truth: Record, rankings: Sequence[Sequence[Record]]) -> dict[str, float]:
    """The figures of a whole set, given one ranked list of hits for each of its queries."""
    judgements = [
        judge(hits, [each for each in truth["sightings"] if each["pattern"] == query["pattern"]])
        for query, hits in zip(truth["queries"], rankings, strict=True)
    ]
    answerable = [each for each in judgements if each.wanted]
    if not answerable:
        raise ValueError("no query has a true sighting")
    return {
        "mAP": fmean(each.average_precision for each in answerable),
        "recall": fmean(each.recall for each in answerable),
        "first": fmean(each.first for each in answerable),
        "repeats": fmean(each.repeats for each in answerable),
        "likely": sum(each.likely for each in answerable) / sum(each.wanted for each in answerable),
    }
