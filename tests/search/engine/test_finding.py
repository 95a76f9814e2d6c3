"""What a search finds, on frames with planted answers."""

import cv2
import numpy as np
import pytest

from indexing.boxes import iou
from indexing.engine.profiles import DEFAULT
from search.engine.heat_maps import render_heat_map
from search.engine.query import prepare_query
from search.engine.query_check import QueryError
from tests.planting import badge, index, likely, photograph, plant, query_for, sightings

ROOM = photograph()
BADGE = badge(1)


def scene_with(art, side=40, **pose):
    """A frame that also holds another badge, and the box of `art`."""
    return plant(
        plant(ROOM, badge(2, ink=(230, 230, 230), cloth=(30, 30, 30)), (60, 60), 44)[0],
        art,
        (203, 141),
        side,
        **pose,
    )


def assert_only_likely_sighting(folder, query, frame, box):
    (found,) = likely(query, index(folder, [ROOM, ROOM, frame, ROOM]))
    assert (found.frame, found.time) == (2, 1.0)
    assert iou(found.box, box) > 0.65


@pytest.mark.parametrize("side", [22, 28, 45, 90, 130])
def test_any_size(tmp_path, side):
    assert_only_likely_sighting(tmp_path, query_for(BADGE), *scene_with(BADGE, side))


@pytest.mark.parametrize("pose", [{"degrees": 18}, {"degrees": -18}, {"squeeze": 0.65}])
def test_leaning_or_turned_away(tmp_path, pose):
    assert_only_likely_sighting(tmp_path, query_for(BADGE), *scene_with(BADGE, **pose))


def test_dark_on_light_by_light_on_dark(tmp_path):
    swapped = badge(1, cloth=(230, 230, 230), ink=(20, 20, 20))
    assert_only_likely_sighting(tmp_path, query_for(BADGE), *scene_with(swapped))


def test_grey_night_footage_by_a_query_in_colour(tmp_path):
    frame, box = scene_with(BADGE)
    rng = np.random.default_rng(0)
    grey = 8 + 0.15 * cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    night = [(grey + rng.normal(0, 1.5, grey.shape)).astype(np.uint8) for _ in range(4)]
    (found,) = likely(query_for(BADGE), index(tmp_path, [np.dstack([each] * 3) for each in night]))
    assert iou(found.box, box) > 0.65


def test_a_faint_pattern_while_the_camera_sweeps_over_gravel(tmp_path):
    gravel = np.dstack([photograph("gravel", (400, 400))] * 3)
    frames = [gravel[40 * n : 40 * n + 240, :320].copy() for n in range(4)]
    frames[2], box = plant(frames[2], badge(1, (90, 90, 90), (130, 130, 130)), (200, 140), 40)
    (found,) = likely(query_for(BADGE), index(tmp_path, frames))
    assert found.frame == 2 and iou(found.box, box) > 0.65


@pytest.fixture(scope="module")
def any_way_round():
    return query_for(BADGE, any_orientation=True)


@pytest.mark.parametrize(("degrees", "squeeze"), [(0, 1), (57, 1), (90, 1), (191, 1), (-100, -1)])
def test_any_orientation(tmp_path, any_way_round, degrees, squeeze):
    frame, box = scene_with(BADGE, degrees=degrees, squeeze=squeeze)
    assert_only_likely_sighting(tmp_path, any_way_round, frame, box)


def test_on_its_side_is_a_poor_match_unless_asked_for(tmp_path, any_way_round):
    target = index(tmp_path, [scene_with(BADGE, degrees=90)[0]])
    upright, turned = (sightings(each, target)[0] for each in (query_for(BADGE), any_way_round))
    assert upright.score < 0.7 and turned.score > 0.85


def test_a_badge_of_twenty_pixels_as_the_query(tmp_path):
    assert_only_likely_sighting(tmp_path, query_for(BADGE, 20), *scene_with(BADGE, 26))


@pytest.mark.parametrize("upright", [False, True])
def test_a_long_thin_word(tmp_path, upright):
    word = np.full((60, 900, 3), 30, np.uint8)
    cv2.putText(word, "NORTHGATE REMOVALS LTD", (150, 47), 0, 1.55, (240, 240, 240), 5)
    pictures = [
        plant(photograph("chelsea"), word, (160, 120), 200),
        plant(ROOM, word, (150, 90), 170),
    ]
    if upright:
        pictures = [(p.swapaxes(0, 1).copy(), (y, x, h, w)) for p, (x, y, w, h) in pictures]
    found = likely(prepare_query(*pictures[0], DEFAULT), index(tmp_path, [pictures[1][0]]))
    assert len(found) == 1 and iou(found[0].box, pictures[1][1]) > 0.75


def test_a_whole_photograph(tmp_path):
    frame = ROOM.copy()
    frame[50:170, 100:220] = photograph("astronaut", (120, 120))
    query = prepare_query(photograph("astronaut", (2000, 2000)), None, DEFAULT)
    assert_only_likely_sighting(tmp_path, query, frame, (100, 50, 120, 120))


def test_what_is_absent_is_not_likely(tmp_path):
    dyes = np.random.default_rng(0).integers(256, size=(10, 2, 3))
    frames = [plant(ROOM, badge(n, *dye), (200, 140), 40)[0] for n, dye in enumerate(dyes, 2)]
    assert not likely(query_for(BADGE), index(tmp_path, frames, stills=True))


def test_look_alikes_in_the_same_colours_score_far_lower(tmp_path):
    frames = [plant(ROOM, badge(seed), (200, 140), 40)[0] for seed in range(1, 12)]
    best, second, *_ = sightings(query_for(BADGE), index(tmp_path, frames, stills=True))
    assert best.frame == 0 and best.score > 0.9 and second.score < 0.65


def test_heat_lies_on_the_pattern(tmp_path):
    frame, (x, y, width, height) = scene_with(BADGE)
    best = sightings(query_for(BADGE), index(tmp_path, [frame]))[0]
    grey = np.full_like(frame, 100)
    heat = render_heat_map(grey, best.support).astype(int)
    redness = heat[..., 0] - heat[..., 2]
    hottest_y, hottest_x = np.unravel_index(redness.argmax(), redness.shape)
    assert x < hottest_x < x + width and y < hottest_y < y + height
    assert redness.max() > 100 and redness.min() < -60  # red, with blue round it
    assert (heat[:90] == 45).all()


@pytest.mark.parametrize(
    ("box", "message"),
    [
        ((10, 10, 8, 8), "too small"),
        ((10, 10, 200, 4), "too small"),
        ((316, 10, 50, 50), "too small"),
        ((400, 10, 50, 50), "outside"),
        ((10, 10, 0, 50), "above zero"),
        ((10, 10, float("nan"), 50), "above zero"),
        ((0, 200, 100, 40), "nothing in the box"),
    ],
)
def test_a_box_that_cannot_be_searched_says_why(box, message):
    pixels = ROOM.copy()
    slope = np.linspace(60, 140, 320)[:, None] + np.random.default_rng(0).normal(0, 2, (40, 320, 1))
    pixels[200:] = slope
    with pytest.raises(QueryError, match=message):
        prepare_query(pixels, box, DEFAULT)
