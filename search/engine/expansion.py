"""Query expansion: the best matches in a folder of stills search that folder in their turn.

They show the thing from other sides and in other light, and so reach stills that the query cannot.
Nobody has confirmed them, so only the query's own evidence makes a sighting likely.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from indexing.engine.kernels import kernel
from indexing.engine.profiles import DEFAULT
from search.engine.marks import CENTRE_X, MARK_COLUMNS, START, STRENGTH, area, coincide
from search.engine.parameters import DEFAULT_PARAMETERS, SearchParameters
from search.engine.query_check import QueryError, check_query
from search.engine.rendering import ReadStill
from search.engine.segment_search import SegmentResult, with_marks
from search.engine.views import Query, draw_views

_MAX_AREA_RATIO = 3  # of two boxes that agree
_KNEE, _HEADROOM = 2.0, 0.15  # evidence is compressed from so far below likely, to stay below it


def expand(
    answers: Sequence[SegmentResult],
    read_still: ReadStill,
    search_again: Callable[[Query, SearchParameters], list[SegmentResult]],
    parameters: SearchParameters,
) -> list[SegmentResult]:
    """The answers and those of the expansions, with the strengths that they earn together."""
    lighter = parameters._replace(
        sizes=parameters.expansion_sizes, stills_effort=parameters.expansion_effort
    )
    everything, origins = list(answers), [0] * len(answers)
    for origin, (seed, query) in enumerate(_expansions(answers, read_still, lighter), 1):
        for answer in search_again(query, lighter):
            elsewhere = answer.marks[:, START] != seed[START]
            marks = answer.marks[elsewhere]
            # A chain is as strong as its weaker link.
            marks[:, STRENGTH] = (
                marks[:, STRENGTH].clip(max=seed[STRENGTH]) - parameters.expansion_cost
            )
            everything.append(answer._replace(hits=answer.hits[elsewhere], marks=marks))
            origins.append(origin)
    if len(everything) == len(answers):
        return everything
    counts = [len(answer.marks) for answer in everything]
    marks, origins_of_marks = (
        np.concatenate([a.marks for a in everything]),
        np.repeat(origins, counts),
    )
    order = np.argsort(marks[:, START], kind="stable")
    marks[order, STRENGTH] = _pooled(marks[order], origins_of_marks[order], parameters)
    return with_marks(everything, marks)


def warm_up() -> None:
    _pooled(np.ones((1, MARK_COLUMNS)), np.zeros(1, np.int64), DEFAULT_PARAMETERS)


def _expansions(
    answers: Sequence[SegmentResult], read_still: ReadStill, parameters: SearchParameters
) -> Iterator[tuple[np.ndarray, Query]]:
    """The best marks on different stills, each with its query. A copy would add nothing."""
    marks = np.concatenate([answer.marks for answer in answers])
    marks = marks[np.argsort(-marks[:, STRENGTH], kind="stable")]
    marks = marks[np.sort(np.unique(marks[:, START], return_index=True)[1])]
    is_useful = (marks[:, STRENGTH] >= parameters.expand_from) & (
        marks[:, STRENGTH] < parameters.copy
    )
    for mark in marks[is_useful][: parameters.expansions]:
        x, y, width, height = mark[CENTRE_X:STRENGTH].tolist()
        if (pixels := read_still(int(mark[START]))) is not None:
            with suppress(QueryError):
                width, height = width / parameters.stills_margin, height / parameters.stills_margin
                box = check_query(pixels, (x - width / 2, y - height / 2, width, height))
                yield mark, draw_views(pixels, box, DEFAULT, False, parameters)


@kernel
def _pooled(marks: np.ndarray, origins: np.ndarray, parameters: SearchParameters) -> np.ndarray:
    """Each mark's strength, with a share of the other queries' there. They are sorted by still."""
    strengths, best = np.empty(len(marks)), np.empty(origins.max() + 1)
    knee, first = parameters.likely - _HEADROOM - _KNEE, 0
    for number, mark in enumerate(marks):
        first = first if marks[first, START] == mark[START] else number
        best[:] = parameters.pooled_from
        for at in range(first, len(marks)):
            other = marks[at]
            if other[START] != mark[START]:
                break
            is_alike = 1 / _MAX_AREA_RATIO < area(other) / area(mark) < _MAX_AREA_RATIO
            if origins[at] != origins[number] and is_alike and coincide(mark, other):
                best[origins[at]] = max(best[origins[at]], other[STRENGTH])
        pooled = mark[STRENGTH] + parameters.pooling * (best - parameters.pooled_from).sum()
        beyond = max(pooled - knee, 0)
        is_likely = origins[number] == 0 and mark[STRENGTH] >= parameters.likely
        compressed = pooled - beyond + _KNEE * beyond / (beyond + _KNEE)
        strengths[number] = mark[STRENGTH] if is_likely else compressed
    return strengths
