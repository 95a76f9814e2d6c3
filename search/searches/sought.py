"""Decides whether a box is sought as a pattern, a person or a vehicle."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from indexing.engine.profiles import PROFILES, PaperProfile
from indexing.networks import store
from search.judgements.examples import Pictured
from search.models import Sought
from search.recognition.whole_things import Thing, groups_by_shape, thing_in
from search.searches.finder import Finder
from search.searches.overlaps import visit_round, visit_wearing


class Decision(NamedTuple):
    sought: str
    thing: Thing | None = None  # what the detector found in the box, if it was asked
    lacks_models: bool = False  # it may be a person, but there is no telling


def decide(
    query: Pictured,
    asked_as: str,
    finder: Finder,
    any_orientation: bool,
    meanwhile: Callable[[], object],
    recognised: str = "",
) -> Decision:
    """Visits answer first, then the box's shape, and last the detector, while `meanwhile` runs.

    `recognised` is what the box is already known to be round.
    """
    if asked_as != Sought.AUTO:
        return Decision(asked_as)
    if any_orientation or isinstance(PROFILES[finder.profile], PaperProfile):
        return Decision(Sought.PATTERN)
    visit = query.video and visit_round(query.video, query.frame, query.place)
    possible = groups_by_shape(query.box)
    # A visit found by motion alone may be a moving logo, so the box must have its kind's shape.
    group = recognised or (visit.group if visit and visit.group in possible else "")
    unable = Decision(Sought.PATTERN, lacks_models=bool(group) or Sought.PERSON in possible)
    if store.missing():
        return unable
    if group:
        return Decision(group)
    if not finder.has_visits:  # most patterns have a vehicle's shape, and there is none to find
        possible.discard(Sought.VEHICLE)
    if not possible or (query.video and visit_wearing(query.video, query.frame, query.place)):
        return Decision(Sought.PATTERN)
    with ThreadPoolExecutor(1) as pool:
        detected = pool.submit(thing_in, query.pixels, query.box, possible)
        meanwhile()
    try:
        thing = detected.result()
    except store.ModelsUnavailable:
        return unable
    return Decision(thing.group if thing else Sought.PATTERN, thing)
