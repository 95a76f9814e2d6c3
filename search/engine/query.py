"""Makes a box on a picture ready to pass through forests of one profile."""

import numpy as np

from indexing.engine.profiles import PaperProfile, Profile
from search.engine.boxes import Box, check_query
from search.engine.paper import PaperQuery, prepare_paper_query
from search.engine.tuning import TUNING, Tuning
from search.engine.views import Query, draw_views

AnyQuery = Query | PaperQuery


def prepare_query(
    pixels: np.ndarray,
    box: Box | None,
    profile: Profile,
    *,
    any_orientation: bool = False,
    tuning: Tuning = TUNING,
) -> AnyQuery:
    """`pixels` is RGB. `any_orientation` adds all rotations and the mirror image."""
    box = check_query(pixels, box)
    if isinstance(profile, PaperProfile):
        return prepare_paper_query(pixels, box, any_orientation)
    return draw_views(pixels, box, profile, any_orientation, tuning)
