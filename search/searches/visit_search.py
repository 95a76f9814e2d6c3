"""Searches for a person or a vehicle: among the visits, and then in the forests for any missed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from indexing.boxes import iou
from indexing.networks import appearance
from indexing.tracking.vector_file import DamagedVisits
from search.coverage.source_plan import Cause, SourcePlan
from search.coverage.visits import VisitPlan
from search.engine.searching import Progress, merge
from search.engine.sightings import RankedSighting
from search.judgements.examples import Pictured
from search.models import Sighting, Verdict
from search.recognition.agreement import agreement
from search.recognition.gallery import views_of
from search.recognition.parameters import PARAMETERS
from search.recognition.ranking import Example, Ranking, Recogniser, doubted
from search.recognition.whole_things import Thing, thing_in
from search.searches.galleries import gallery_of
from search.searches.overlaps import overlaps, visit_round
from search.searches.visit_cards import RankedVisit, card_of, is_surely_shown, visits_numbered

LIKELY, POSSIBLE = Sighting.Strength.values
_SCORE_SPREAD = 2.0  # evidence that takes a score from 0.5 to 0.73
_SECONDED = 0.3  # intersection over union of a forest's hit with a visit in the same still
_SECONDING = 3.0  # evidence for each unit of that hit's score
_SAME_THING = 0.5  # the share of the smaller box that a forest's hit has in common with its visit
_CARDS_AT_ONCE = 128


class VisitSearch:
    """One query's ranked visits. Raises ModelsUnavailable."""

    def __init__(
        self,
        sources: Sequence[SourcePlan],
        group: str,
        pictures: Sequence[Pictured],
        thing: Thing | None,
        depth: int,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        """`pictures` are the query's own, and then any further views and judged sightings.

        `thing` is what the detector found in the query's box, if it has been asked.
        """
        self._thing = thing
        self._group, self._depth = group, depth
        self._sources = {source.video.pk: source for source in sources if source.segments}
        self.plan = VisitPlan(sources)
        self._gallery, self._indexes, self._cameras = gallery_of(
            self.plan.usable, group, on_progress
        )
        self.plan.note(self.plan.usable.keys() - self._indexes.keys(), Cause.DAMAGED)
        self.own_visit: int | None = None
        self._is_on_visit: dict[tuple[Any, ...], bool] = {}
        self._cards = self._best_cards(self._rank(pictures))

    def joined(self, found: Progress) -> Progress:
        """The visits, with what a ranking of the forests adds to them."""
        best = merge(
            [list(self._seconded(found.sightings)), list(self._beyond_visits(found.sightings))],
            self._depth,
        )
        # Hits that gave way to visits may have crowded out some from where there are no visits.
        is_full = len(found.sightings) == self._depth
        is_cut = is_full and not self.plan.causes.keys().isdisjoint(self._sources)
        return replace(found, sightings=best, is_cut=is_cut)

    def _rank(self, pictures: Sequence[Pictured]) -> Ranking:
        is_track = any(source.tracked for source in self._sources.values()) or any(
            each.is_view for each in pictures
        )
        examples: dict[bool, list[Example]] = {True: [], False: []}
        for picture in pictures:
            # A track may have been cut from its visit, so only its own views are known to be of it.
            may_borrow = not is_track or (bool(picture.verdict) and not picture.is_view)
            examples[picture.verdict != Verdict.REJECTED].append(self._example(picture, may_borrow))
        recogniser = Recogniser(self._gallery, self._group, PARAMETERS[self._group], self._views_of)
        return recogniser.rank(examples[True], examples[False], may_adopt=not is_track)

    def _views_of(self, row: int) -> np.ndarray:
        key, number = self._gallery.entries[row][["key", "number"]].tolist()
        try:
            return views_of(self._indexes[key].vectors(), number)
        except DamagedVisits:  # since the gallery was cached
            self.plan.note([key], Cause.DAMAGED)
            return np.zeros((1, appearance.DIMENSIONS), appearance.DTYPE)

    def _example(self, picture: Pictured, may_borrow: bool) -> Example:
        video, boxes, row = picture.video, [picture.box], None
        index = self._indexes.get(video.pk) if video else None
        visit = index and may_borrow and visit_round(index.video, picture.frame, picture.place)
        if index and visit and visit.index_id == index.pk and visit.group == self._group:
            if not picture.verdict:
                self.own_visit = visit.pk
            if is_surely_shown(visit, picture.frame):
                row = self._gallery.row_of(visit.video_id, visit.number)
        elif may_borrow and not picture.verdict:  # drawn by hand, and looser than a visit's box
            thing = self._thing or thing_in(picture.pixels, picture.box, [self._group])
            boxes += [thing.box] if thing else []
        views = appearance.describe(picture.pixels, boxes, self._group)
        return Example(views, self._cameras[index.video_id] if index else None, row)

    def _best_cards(self, ranking: Ranking) -> list[RankedVisit]:
        entries, evidence = self._gallery.entries, ranking.evidence
        is_listed = np.zeros(len(entries), bool)
        for key, source in self._sources.items():
            own = slice(*self._gallery.rows_of(key))
            is_listed[own] = source.may_want(entries[own]) & (evidence[own] >= ranking.least)
            if source.tracked:  # it is someone else, or a part that was cut off the track
                during = (entries["start"][own] < source.tracked[1]) & (
                    entries["end"][own] >= source.tracked[0]
                )
                evidence[own][during] = doubted(evidence[own][during])
        rows = np.flatnonzero(is_listed)
        rows = rows[np.argsort(-evidence[rows], kind="stable")]
        cards: list[RankedVisit] = []
        while len(rows) and (lacking := min(self._depth - len(cards), _CARDS_AT_ONCE)):
            cards += self._cards_of(rows[:lacking].tolist(), ranking)
            rows = rows[lacking:]
        return cards

    def _cards_of(self, rows: list[int], ranking: Ranking) -> Iterator[RankedVisit]:
        places = self._gallery.entries[rows][["key", "number"]].tolist()
        visits = visits_numbered((self._indexes[key], number) for key, number in places)
        shares = agreement(self._gallery, ranking.query, rows, self._group)
        for place, evidence, own in zip(places, ranking.evidence[rows], shares, strict=True):
            score, strength = expit(evidence / _SCORE_SPREAD), LIKELY if evidence >= 0 else POSSIBLE
            if not (visit := visits.get(place)):  # its index has just been replaced
                self.plan.note([place[0]], Cause.WAITING)
            elif card := card_of(visit, self._sources[place[0]], score, strength, own):
                yield card

    def _seconded(self, hits: Sequence[RankedSighting]) -> Iterator[RankedVisit]:
        """The cards. A still has only one view, so a forest's hit on it adds its word.

        That never makes a visit likely. The box lies midway between the detector's and the hit's,
        which is framed as the query was.
        """
        by_still = defaultdict(list)
        for hit in hits:
            if self._sources[hit.key].video.is_stills:
                by_still[hit.key, hit.frame].append(hit)
        for card in self._cards:
            others = by_still.get((card.key, card.frame), [])
            if not (on := [hit for hit in others if iou(hit.box, card.box) >= _SECONDED]):
                yield card
                continue
            others.remove(hit := on[0])
            own, more = _SCORE_SPREAD * logit(card.score), _SECONDING * hit.score
            score = expit((own + more if own >= 0 else own / (1 + more)) / _SCORE_SPREAD)
            box = np.add(card.box, hit.box) / 2
            shown: dict[str, Any] = {
                "box": tuple(box),
                "path": np.r_[card.time, box][None],
                "back_project": hit.back_project,
            }
            yield replace(card, score=score, **shown)

    def _beyond_visits(self, hits: Sequence[RankedSighting]) -> Iterator[RankedSighting]:
        """The hits where visits were not searched, and strong ones where no visit was found."""
        causes = self.plan.causes
        hits = [hit for hit in hits if hit.key in causes or hit.strength == LIKELY]
        places = [(hit.key, hit.frame, tuple(hit.box)) for hit in hits]
        searched = {key for key in self._indexes if causes.get(key, Cause.GAPS) == Cause.GAPS}
        new = [each for each in places if each[0] in searched and each not in self._is_on_visit]
        for place, found in zip(new, overlaps(new), strict=True):
            self._is_on_visit[place] = any(
                each.visit.group == self._group and max(each.of_box, each.of_visit) >= _SAME_THING
                for each in found
            )
        for hit, place in zip(hits, places, strict=True):
            if not self._is_on_visit.get(place):
                # By themselves, the forests take many a stranger for the one sought.
                yield (
                    hit
                    if hit.key in causes
                    else replace(hit, score=hit.score / 2, strength=POSSIBLE)
                )
