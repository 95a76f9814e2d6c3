"""Searches forests, each on its own, and ranks what they found together."""

import math
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np

from indexing.engine import training
from indexing.engine.profiles import DEFAULT, Profile
from indexing.engine.segment import DamagedSegment, open_segment, save_segment
from indexing.engine.threads import as_they_come
from search.engine.hits import SAMPLE
from search.engine.parameters import DEFAULT_PARAMETERS, SearchParameters
from search.engine.query import AnyQuery, prepare_query
from search.engine.segment_search import Answer, search_segment
from search.engine.sightings import CENTRE_X, STRENGTH, RankedSighting, join_marks, path_of

_FIRST_REPORT, _REPORT_EVERY = 0.1, 0.35  # seconds
_SCORE_SPREAD = 3.0  # evidence that takes a score from 0.5 to 0.73
# A search of little footage can afford to look harder.
_LEAST_EFFORT, _MOST_EFFORT = 0.7, 3.0
_HASTE_BELOW = 1.0
_SPARE_EFFORT = 95e6  # shared among the bytes of index that are searched


@dataclass(frozen=True)
class Target:
    """One video's forest."""

    key: int
    segments: Sequence[Path]  # in order of time
    # From a segment's frames and times, which of its samples to search. None searches all.
    keep: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    sizes: Mapping[Path, int] = field(default_factory=dict)  # of the files, as they were written
    notes: Path | None = None  # of which files were found sound


@dataclass(frozen=True)
class Progress:
    answered: int
    total: int
    sightings: list[RankedSighting]  # best first
    failed: dict[int, str]  # why a target could not be wholly searched


@dataclass
class _Finding:
    """A sighting that has yet to earn its place, and so its back-projection."""

    evidence: float
    key: int
    answer: Answer
    row: int
    marks: np.ndarray  # of the whole video
    owners: np.ndarray  # for each of them, the leading mark's rank in the video
    rank: int
    parameters: SearchParameters

    @cached_property
    def sighting(self) -> RankedSighting:
        segment, hit = self.answer.segment, self.answer.hits[self.row]
        x, y, width, height = self.answer.marks[self.row, CENTRE_X:STRENGTH].tolist()
        when = float(segment.times[int(hit[SAMPLE])])
        path = path_of(self.marks, self.owners, self.rank)
        if segment.stills:
            path[:, 0] = when
        return RankedSighting(
            key=self.key,
            frame=int(segment.frames[int(hit[SAMPLE])]),
            time=when,
            box=(x - width / 2, y - height / 2, width, height),
            start=float(path[0, 0]),
            end=float(path[-1, 0]),
            path=path,
            score=1 / (1 + math.exp((self.parameters.likely - self.evidence) / _SCORE_SPREAD)),
            strength="likely" if self.evidence >= self.parameters.likely else "possible",
            support=self.answer.support(hit),
        )


def search(
    query: AnyQuery,
    targets: Sequence[Target],
    limit: int = 100,
    parameters: SearchParameters = DEFAULT_PARAMETERS,
    effort: float | None = None,
) -> Iterator[Progress]:
    """The ranking so far, every so often. The last is final, whatever the order of `targets`.

    `effort` is for targets that are part of a larger search.
    """
    tasks = [(target, path) for target in targets for path in target.segments]
    effort = effort or effort_for(sum(_size(*task) for task in tasks))
    # Among many hours, faint hits could not reach the ranking, so less time goes on them.
    haste = max(_HASTE_BELOW - effort, 0)
    parameters = parameters._replace(promising=parameters.promising + haste * parameters.haste)
    answers = as_they_come(lambda task: _ask(*task, query, effort, parameters), tasks)
    best: list[_Finding] = []
    failed: dict[int, str] = {}
    due = time.monotonic() + _FIRST_REPORT
    for answered, target in enumerate(targets, 1):
        own = list(islice(answers, len(target.segments)))
        if reasons := [answer for answer in own if isinstance(answer, str)]:
            failed[target.key] = reasons[0]
        least = best[-1].evidence if len(best) == limit else -math.inf
        found = [answer for answer in own if isinstance(answer, Answer) and len(answer.hits)]
        if findings := _findings(target.key, found, least, limit, parameters):
            best = sorted(best + findings, key=lambda each: (-each.evidence, each.key))[:limit]
        if answered < len(targets) and time.monotonic() > due:
            yield Progress(answered, len(targets), [each.sighting for each in best], dict(failed))
            due = time.monotonic() + _REPORT_EVERY
    yield Progress(len(targets), len(targets), [each.sighting for each in best], failed)


def merge(rankings: Iterable[Sequence[RankedSighting]], limit: int) -> list[RankedSighting]:
    """What one search of all their targets would give, from searches made with its effort."""
    return sorted(chain(*rankings), key=lambda each: (-each.score, each.key))[:limit]


def effort_for(index_bytes: int) -> float:
    return min(_LEAST_EFFORT + _SPARE_EFFORT / max(index_bytes, 1), _MOST_EFFORT)


def _size(target: Target, path: Path) -> int:
    return target.sizes.get(path) or (path.stat().st_size if path.exists() else 0)


def _ask(
    target: Target, path: Path, query: AnyQuery, effort: float, parameters: SearchParameters
) -> Answer | str:
    try:
        segment = open_segment(path, target.sizes.get(path), target.notes)
    except DamagedSegment as error:
        return str(error)
    wanted = target.keep(segment.frames, segment.times) if target.keep else None
    return search_segment(segment, query, wanted, effort, parameters)


def _findings(
    key: int, answers: list[Answer], least: float, limit: int, parameters: SearchParameters
) -> list[_Finding]:
    """One video's best sightings, of those with at least `least` evidence."""
    if not answers:
        return []
    marks = np.concatenate([answer.marks for answer in answers])
    leaders, owners = join_marks(marks, answers[0].segment.stills, least, parameters.likely, limit)
    starts = np.cumsum([0] + [len(answer.marks) for answer in answers])
    parts = np.searchsorted(starts, leaders, "right") - 1
    columns = marks[leaders, STRENGTH].tolist(), parts, (leaders - starts[parts]).tolist()
    return [
        _Finding(evidence, key, answers[part], row, marks, owners, rank, parameters)
        for rank, (evidence, part, row) in enumerate(zip(*columns, strict=True))
    ]


def warm_up(profile: Profile = DEFAULT) -> None:
    """Compile the kernels, or load them from the cache, by searching a little noise."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "noise.segment"
        save_segment(training.warm_up(profile), path)
        example = training.noise(), (24, 24, 48, 48)
        query = prepare_query(*example, profile, rejected=[example] * (profile == DEFAULT))
        list(search(query, [Target(0, [path], lambda frames, _: frames > 0)]))
