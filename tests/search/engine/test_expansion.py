"""In a folder of stills, the best matches are sought in their turn."""

from dataclasses import replace

import pytest

from indexing.boxes import iou
from tests.planting import badge, index, photograph, plant, query_for, sightings

BRIDGE, FAR_SIDE = 1, 3
FACE = photograph("astronaut", (512, 512))[20:220, 120:320]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The far side is turned too far for the query, and the bridge half as far."""
    shown = [(badge(0), 0), (FACE, 33), (badge(1), 0), (FACE, 66), (badge(2), 0)]
    planted = [plant(photograph(), art, (150, 120), 90, degrees=by) for art, by in shown]
    stills, boxes = zip(*planted, strict=True)
    return index(tmp_path_factory.mktemp("stills"), stills, stills=True), stills, boxes


def in_the_middle(target, boxes):
    found = sightings(query_for(FACE, 90), target)
    return {hit.frame: hit for hit in found if iou(hit.box, boxes[hit.frame]) > 0.5}


def test_a_still_is_reached_through_another_but_not_called_likely(folder):
    target, stills, boxes = folder
    alone = in_the_middle(target, boxes)
    expanded = in_the_middle(replace(target, read_still=stills.__getitem__), boxes)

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
        {frame: hit.score for frame, hit in in_the_middle(each, boxes).items()}
        for each in (target, replace(target, read_still=lambda _: None))
    ]
    assert scores[0] == scores[1] != {}
