"""Makes a box on a picture ready to pass through forests of one profile."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from indexing.boxes import Box
from indexing.engine.profiles import PaperProfile, Profile
from search.engine.paper import PaperQuery, prepare_paper_query
from search.engine.parameters import DEFAULT_PARAMETERS, SearchParameters
from search.engine.query_check import QueryError, check_query
from search.engine.refining import RefinedQuery
from search.engine.views import Query, draw_views

AnyQuery = Query | RefinedQuery | PaperQuery
Example = tuple[np.ndarray, Box]  # RGB pixels, and a box on them
MAX_EXAMPLES = 6  # of each verdict; every one costs as much as a search


def prepare_query(
    pixels: np.ndarray,
    box: Box | None,
    profile: Profile,
    *,
    any_orientation: bool = False,
    confirmed: Sequence[Example] = (),
    rejected: Sequence[Example] = (),
    parameters: SearchParameters = DEFAULT_PARAMETERS,
) -> AnyQuery:
    """`pixels` is RGB. `any_orientation` adds all rotations and the mirror image.

    `confirmed` sightings are further views of the pattern, and `rejected` ones count against their
    like. One that is too small or plain to search for is left out.
    """
    box = check_query(pixels, box)
    if isinstance(profile, PaperProfile):
        if confirmed or rejected:
            raise QueryError("The paper profile cannot refine a search.")
        return prepare_paper_query(pixels, box, any_orientation)
    query = draw_views(pixels, box, profile, any_orientation, parameters)
    if not confirmed and not rejected:
        return query

    def prepared(examples: Sequence[Example]) -> Iterator[Query]:
        for picture, place in examples[:MAX_EXAMPLES]:
            with suppress(QueryError):
                yield draw_views(
                    picture, check_query(picture, place), profile, any_orientation, parameters
                )

    return RefinedQuery((query, *prepared(confirmed)), tuple(prepared(rejected)))
