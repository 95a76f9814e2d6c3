import numpy as np
import pytest

from indexing.boxes import iou
from indexing.engine.profiles import PAPER
from search.engine.query import prepare_query
from search.engine.query_check import QueryError
from tests.planting import badge, index, likely, photograph, plant, query_for, sightings

ROOM = photograph()
BADGE = badge(1)


def test_a_confirmed_sighting_is_a_further_view(tmp_path):
    leaning = [plant(ROOM, BADGE, (100, 90), 44, degrees=by) for by in (30, 58)]
    target = index(tmp_path, [frame for frame, _ in leaning], stills=True)
    first, second, *_ = sightings(query_for(BADGE), target)

    found = likely(query_for(BADGE, confirmed=[(leaning[0][0], first.box)]), target)

    assert [each.frame for each in found] == [0, 1]
    assert found[1].score > second.score + 0.15
    assert iou(found[1].box, leaning[1][1]) > 0.5 and len(found[1].support) > 20


def test_a_rejected_sighting_sinks_its_like_and_not_the_pattern(tmp_path):
    variant = BADGE.copy()
    variant[110:] = badge(7)[110:]
    frames = [
        plant(ROOM, variant, (100, 90), 50),
        plant(ROOM, variant, (220, 150), 44, degrees=5),
        plant(ROOM, BADGE, (150, 100), 22, degrees=20, squeeze=0.7),
    ]
    target = index(tmp_path, [frame for frame, _ in frames], stills=True)

    def order(**verdicts):
        return [each.frame for each in sightings(query_for(BADGE, **verdicts), target)[:3]]

    assert order()[2] == 2
    refined = order(rejected=frames[:1])
    assert refined[0] == 2 and set(refined) == {0, 1, 2}


def test_an_example_with_nothing_in_it_is_left_out(tmp_path):
    target = index(tmp_path, [plant(ROOM, BADGE, (100, 90), 44)[0]])
    blank = np.zeros((50, 50, 3), np.uint8), (0, 0, 50, 50)
    assert len(likely(query_for(BADGE, confirmed=[blank], rejected=[blank]), target)) == 1


def test_footage_with_no_patches_is_searched_too(tmp_path):
    query = query_for(BADGE, confirmed=[plant(ROOM, BADGE, (100, 90), 44)])
    assert sightings(query, index(tmp_path, [np.zeros_like(ROOM)])) == []


def test_the_paper_profile_says_that_it_cannot():
    with pytest.raises(QueryError, match="cannot refine"):
        prepare_query(ROOM, None, PAPER, confirmed=[(ROOM, (0, 0, 50, 50))])
