"""One query, through the indexes that suit it. `find` and the search workers both come here."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from indexing.networks.store import ModelsUnavailable
from search.coverage.visits import VisitPlan
from search.engine.query import AnyQuery
from search.engine.query_check import QueryError
from search.engine.searching import Progress
from search.judgements.examples import Pictured
from search.models import Sought
from search.searches.finder import Finder
from search.searches.other_looks import own_sighting, with_other_looks
from search.searches.sought import decide


class Inquiry:
    """Raises QueryError, with a message for the user."""

    def __init__(
        self,
        finder: Finder,
        pictures: Sequence[Pictured],
        asked_as: str,
        any_orientation: bool,
        depth: int,
        recognised: str = "",
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        """`pictures` are the query's own, and then any further views and judged sightings."""
        self.finder, self._query, self._depth = finder, pictures[0], depth
        self._pattern = cache(partial(finder.prepare, pictures, any_orientation))
        self.sought, thing, lacks_models = decide(
            pictures[0], asked_as, finder, any_orientation, self._pattern, recognised
        )
        self.visits = None
        self._plan = VisitPlan(finder.sources, lacks_models=True) if lacks_models else None
        if self.sought != Sought.PATTERN:
            from search.searches.visit_search import VisitSearch  # SciPy is slow to load

            try:
                self.visits = VisitSearch(
                    finder.sources, self.sought, pictures, thing, depth, on_progress
                )
            except ModelsUnavailable as error:
                raise QueryError(str(error)) from error
            self._plan = self.visits.plan

    def rankings(
        self, of_forests: Callable[[AnyQuery], Iterable[Progress]]
    ) -> Generator[Progress, None, None]:
        """Rankings so far, the last being final. Visits come first, before any forest is opened."""
        if self.visits and self.finder.targets:
            yield self.visits.joined(Progress(0, len(self.finder.targets), [], {}))
        for ranking in of_forests(self._pattern()):
            if self.visits:
                yield self.visits.joined(ranking)
            elif ranking.answered == ranking.total and (
                own := own_sighting(self.finder, self._query, ranking)
            ):
                yield replace(ranking, answered=ranking.total - 1)  # tracing takes a moment
                yield with_other_looks(self.finder, self._query, ranking, own, self._depth)
            else:
                yield ranking

    def describe_sources(self, final: Progress) -> list[dict[str, Any]]:
        accounts = self.finder.describe_sources(final)
        return self._plan.added_to(accounts) if self._plan else accounts
