"""In a folder of stills, the best matches are sought in their turn."""

from dataclasses import replace

import numpy as np
import pytest

from indexing.boxes import iou
from tests.planting import badge, index, photograph, plant, query_for, sightings

BRIDGE, FAR_SIDE = 2, 5


def halves(left, right):
    return np.hstack([badge(left)[:, :96], badge(right)[:, 96:]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The query shares one half with the bridge, and that shares its other with the far side."""
    arts = [badge(20 + n) for n in range(8)]
    arts[BRIDGE], arts[FAR_SIDE] = halves(1, 2), halves(3, 2)
    stills, boxes = zip(*(plant(photograph(), art, (150, 120), 90) for art in arts), strict=True)
    return index(tmp_path_factory.mktemp("stills"), stills, stills=True), stills, boxes


def on_the_badges(target, boxes):
    found = sightings(query_for(badge(1), 90), target)
    return {hit.frame: hit for hit in found if iou(hit.box, boxes[hit.frame]) > 0.5}


def test_a_still_is_reached_through_another_but_not_called_likely(folder):
    target, stills, boxes = folder
    alone = on_the_badges(target, boxes)
    expanded = on_the_badges(replace(target, read_still=stills.__getitem__), boxes)

    assert list(expanded)[:2] == [BRIDGE, FAR_SIDE]
    assert FAR_SIDE not in alone or alone[FAR_SIDE].score < expanded[FAR_SIDE].score - 0.05
    assert len(expanded[FAR_SIDE].support)
    likely = [
        {frame: hit.score for frame, hit in each.items() if hit.strength == "likely"}
        for each in (alone, expanded)
    ]
    assert likely[0] == likely[1] and FAR_SIDE not in likely[1]


def test_a_still_that_cannot_be_read_costs_only_the_expansion(folder):
    target, _, boxes = folder
    scores = [
        {frame: hit.score for frame, hit in on_the_badges(each, boxes).items()}
        for each in (target, replace(target, read_still=lambda _: None))
    ]
    assert scores[0] == scores[1] != {}
