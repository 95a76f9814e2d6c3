"""Searches forests, each on its own, and ranks what they found together."""

import math
import tempfile
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate, chain, islice, repeat
from pathlib import Path

import numpy as np

from indexing.engine import training
from indexing.engine.profiles import DEFAULT, Profile
from indexing.engine.segment import DamagedSegment, open_segment, save_segment
from indexing.engine.threads import as_they_come
from search.engine import expansion
from search.engine.hits import SAMPLE
from search.engine.marks import CENTRE_X, STRENGTH
from search.engine.parameters import DEFAULT_PARAMETERS, SearchParameters
from search.engine.query import AnyQuery, prepare_query
from search.engine.rendering import ReadStill
from search.engine.reranking import rerank
from search.engine.segment_search import SegmentResult, search_segment
from search.engine.sightings import RankedSighting, join_marks
from search.engine.views import Query

_REPORT_PAUSES = 0.05, 0.4, 0.8  # seconds. They grow, since each report is stored and fetched.
_SCORE_SPREAD = 3.0  # evidence that takes a score from 0.5 to 0.73


@dataclass(frozen=True)
class Target:
    """One video's forest."""

    key: int
    segments: Sequence[Path]  # in order of time
    # From a segment's frames and times, which of its samples to search. None searches all.
    keep: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
    sizes: Mapping[Path, int] = field(default_factory=dict)  # of the files, as they were written
    notes: Path | None = None  # of which files were found sound
    read_still: ReadStill | None = None  # with it, matches are expanded
    read_preview: ReadStill | None = None  # perhaps reduced. With it, they are also re-ranked.


@dataclass(frozen=True)
class Progress:
    answered: int
    total: int
    sightings: list[RankedSighting]  # best first
    failed: dict[int, str]  # why a target could not be wholly searched
    is_cut: bool = False  # there may be more, however few sightings it has

    def has_more(self, limit: int) -> bool:
        return self.is_cut or len(self.sightings) > limit


@dataclass
class _Candidate:
    """A sighting that has yet to earn its place."""

    evidence: float
    key: int
    answer: SegmentResult
    row: int
    path: np.ndarray
    parameters: SearchParameters

    @cached_property
    def sighting(self) -> RankedSighting:
        segment, hit = self.answer.segment, self.answer.hits[self.row]
        x, y, width, height = self.answer.marks[self.row, CENTRE_X:STRENGTH].tolist()
        when = float(segment.times[int(hit[SAMPLE])])
        path = self.path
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
            back_project=partial(self.answer.support, hit),
        )


def search(
    query: AnyQuery,
    targets: Sequence[Target],
    limit: int = 100,
    parameters: SearchParameters = DEFAULT_PARAMETERS,
) -> Iterator[Progress]:
    """The ranking so far, every so often. The last is final.

    A target's sightings do not depend on the other targets or their order, and a lower limit only
    cuts the ranking shorter.
    """
    tasks = [(target, path) for target in targets for path in target.segments]
    answers = as_they_come(lambda task: _search_file(*task, query, parameters), tasks)
    best: list[_Candidate] = []
    failed: dict[int, str] = {}
    pauses = chain(_REPORT_PAUSES, repeat(_REPORT_PAUSES[-1]))
    due = time.monotonic() + next(pauses)
    for answered, target in enumerate(targets, 1):
        own = list(islice(answers, len(target.segments)))
        if reasons := [answer for answer in own if isinstance(answer, str)]:
            failed[target.key] = reasons[0]
        least = best[-1].evidence if len(best) == limit else -math.inf
        found = _with_hits(own)
        if found and target.read_still and isinstance(query, Query):
            again = partial(_search_target, target)
            found = rerank(found, query, target.read_preview, parameters, final=False)
            found = expansion.expand(found, target.read_still, again, parameters)
            found = rerank(found, query, target.read_preview, parameters, final=True)
            least = max(least, parameters.possible)
        if candidates := _candidates(target.key, found, least, limit, parameters):
            best = sorted(best + candidates, key=lambda each: (-each.evidence, each.key))[:limit]
        if answered < len(targets) and time.monotonic() > due:
            yield Progress(answered, len(targets), [each.sighting for each in best], dict(failed))
            due = time.monotonic() + next(pauses)
    yield Progress(len(targets), len(targets), [each.sighting for each in best], failed)


def merge(rankings: Iterable[Sequence[RankedSighting]], limit: int) -> list[RankedSighting]:
    """What one search of all their targets would give."""
    return sorted(chain(*rankings), key=lambda each: (-each.score, each.key))[:limit]


def _with_hits(answers: Iterable[SegmentResult | str]) -> list[SegmentResult]:
    return [answer for answer in answers if isinstance(answer, SegmentResult) and len(answer.hits)]


def _search_target(
    target: Target, query: Query, parameters: SearchParameters
) -> list[SegmentResult]:
    return _with_hits(
        as_they_come(lambda path: _search_file(target, path, query, parameters), target.segments)
    )


def _search_file(
    target: Target, path: Path, query: AnyQuery, parameters: SearchParameters
) -> SegmentResult | str:
    try:
        segment = open_segment(path, target.sizes.get(path), target.notes)
    except DamagedSegment as error:
        return str(error)
    wanted = target.keep(segment.frames, segment.times) if target.keep else None
    return search_segment(segment, query, wanted, parameters)


def _candidates(
    key: int, answers: list[SegmentResult], least: float, limit: int, parameters: SearchParameters
) -> list[_Candidate]:
    """One video's best sightings, of those with at least `least` evidence."""
    if not answers:
        return []
    marks = np.concatenate([answer.marks for answer in answers])
    starts = [0, *accumulate(len(answer.marks) for answer in answers)]
    candidates = []
    for seed, path in join_marks(marks, answers[0].segment.stills, least, limit, parameters):
        part = bisect_right(starts, seed) - 1
        evidence, row = float(marks[seed, STRENGTH]), seed - starts[part]
        candidates.append(_Candidate(evidence, key, answers[part], row, path, parameters))
    return candidates


def warm_up(profile: Profile = DEFAULT) -> None:
    """Compile the kernels, or load them from the cache, by searching a little noise."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "noise.segment"
        save_segment(training.warm_up(profile), path)
        example = training.noise(), (24, 24, 48, 48)
        query = prepare_query(*example, profile, rejected=[example] * (profile == DEFAULT))
        list(search(query, [Target(0, [path], lambda frames, _: frames > 0)]))
    expansion.warm_up()
