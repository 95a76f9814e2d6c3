"""Adds to a finished ranking the sightings that only another look of the boxed thing finds."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from indexing.engine.threads import in_parallel
from indexing.footage.frames import load_survey
from indexing.media.errors import UnreadableMedia
from indexing.models import DEFAULT_PROFILE, Video
from indexing.networks import store
from search.engine import tracing
from search.engine.comparing import one_blas_thread
from search.engine.query_check import QueryError
from search.engine.searching import Progress, merge
from search.engine.sightings import RankedSighting
from search.engine.tracing import View, are_rivals, covers, moments_at
from search.judgements.examples import Pictured
from search.models import Sighting
from search.searches.finder import Finder

LIKELY, POSSIBLE = Sighting.Strength.values
_SCORE = 0.4  # a trace may slip to something else, so what it finds is shown, but never likely
_AT_AN_END = 1.0  # seconds from a video's start or end


def own_sighting(finder: Finder, query: Pictured, ranking: Progress) -> RankedSighting | None:
    """The best of those that are where the box was drawn, in footage of its picture's size."""
    if finder.profile != DEFAULT_PROFILE or store.missing():
        return None
    for sighting in ranking.sightings:
        video = finder.videos[sighting.key]
        is_alike = not video.is_stills and query.pixels.shape[:2] == (video.height, video.width)
        if is_alike and sighting.strength == LIKELY and len(moments_at(sighting, query.box)):
            return sighting
    return None


def with_other_looks(
    finder: Finder, query: Pictured, ranking: Progress, own: RankedSighting, limit: int
) -> Progress:
    """Each look searches the own sighting's video."""
    sightings = ranking.sightings
    for look in _looks(finder.videos[own.key], View(query.pixels, query.box), own):
        try:
            pattern = finder.prepare([Pictured(*look)], False)
        except QueryError:
            continue
        *_, final = finder.rank(pattern, limit, [own.key])
        found = [each for each in final.sightings if each.strength == LIKELY]
        if any(are_rivals(own, each) for each in found):  # the trace has slipped
            continue
        for each in found:
            if not any(other.score >= _SCORE and covers(other, each) for other in sightings):
                kept = (old for old in sightings if old.score > _SCORE or not covers(each, old))
                sightings = [*kept, replace(each, score=_SCORE, strength=POSSIBLE)]
    is_cut = ranking.is_cut or len(ranking.sightings) == limit
    return replace(ranking, sightings=merge([sightings], limit), is_cut=is_cut)


def _looks(video: Video, query: View, own: RankedSighting) -> list[View]:
    from indexing.media.video import read_samples

    def beyond(backwards: bool) -> list[View]:
        when, *box = moments_at(own, query.box)[0 if backwards else -1].tolist()
        far = when + (-tracing.SECONDS if backwards else tracing.SECONDS)
        if abs(np.clip(far, 0, survey.times[-1]) - when) < _AT_AN_END:
            return []
        frames = range(*np.searchsorted(survey.times, sorted((when, far))).tolist())
        rate = tracing.FRAMES_PER_SECOND
        with closing(read_samples(original, survey, frames, rate, lambda _: None)) as samples:
            return tracing.trace(query, tuple(box), samples, backwards)

    try:
        survey, original = load_survey(video), video.original
        with one_blas_thread():
            return [view for views in in_parallel(beyond, (True, False)) for view in views]
    except (UnreadableMedia, store.ModelsUnavailable):  # what the index found still stands
        return []
