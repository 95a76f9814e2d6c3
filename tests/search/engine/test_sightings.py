"""How hits become sightings, and which footage takes part."""

from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexing.boxes import iou
from indexing.engine.profiles import DEFAULT
from search.engine.parameters import DEFAULT_PARAMETERS
from search.engine.query import prepare_query
from search.engine.query_check import QueryError
from search.engine.searching import Target, merge, search
from tests.planting import badge, index, likely, photograph, plant, query_for, sightings

ROOM = photograph("rocket")
BADGE = badge(1)


@pytest.fixture(scope="module")
def query():
    return query_for(BADGE)


def crossing(steps, y=120, side=36):
    return [plant(ROOM, BADGE, (x, y), side)[0] for x in np.linspace(40, 280, steps)]


def spans(found):
    return sorted((each.start, each.end) for each in found)


def test_each_crossing_is_one_sighting(tmp_path, query):
    frames = [ROOM] * 4 + crossing(9) + [ROOM] * 11 + crossing(5, y=60) + [ROOM] * 2
    assert spans(likely(query, index(tmp_path, frames))) == [(2, 6), (12, 14)]


def test_the_path_follows_the_pattern(tmp_path, query):
    (found,) = likely(query, index(tmp_path, crossing(9)))
    times, x, y, width, height = found.path.T
    np.testing.assert_allclose(x + width / 2, 40 + 60 * times, atol=2)
    np.testing.assert_allclose(y + height / 2, 120, atol=2)
    assert len(times) >= 5 and set(times) <= set(np.arange(9) / 2)  # those of the samples


def test_a_small_badge_that_moves_fast_is_one_sighting(tmp_path, query):
    assert spans(likely(query, index(tmp_path, crossing(5, side=18)))) == [(0, 2)]


@pytest.mark.parametrize(("pace", "x", "y"), [(8, 240, 60), (20, 110, 110), (36, 30, 190)])
def test_another_wearer_a_second_later_is_another_sighting(tmp_path, query, pace, x, y):
    leaving = [plant(ROOM, BADGE, (30 + pace * n, 190), 36)[0] for n in range(6, -1, -1)]
    coming = [plant(ROOM, BADGE, (x + 10 * n, y), 32)[0] for n in range(5)]
    assert spans(likely(query, index(tmp_path, [*leaving, ROOM, *coming]))) == [(0, 3), (4, 6)]


def test_two_at_once_are_two_sightings(tmp_path, query):
    frames = [
        plant(each, BADGE, (280 - 20 * n, 200), 30)[0] for n, each in enumerate(crossing(9, 50))
    ]
    assert spans(likely(query, index(tmp_path, frames))) == [(0, 4), (0, 4)]


def test_coming_back_to_the_very_same_place_is_another_sighting(tmp_path, query):
    there = plant(ROOM, BADGE, (100, 100), 40)[0]
    frames = ([ROOM] * 12 + [there] * 3) * 3
    assert spans(likely(query, index(tmp_path, frames))) == [(6, 7), (13.5, 14.5), (21, 22)]


def test_a_long_sighting_hides_no_brief_one(tmp_path, query):
    turns = np.arange(200) / 5
    pacing = [plant(ROOM, BADGE, (120 + 40 * np.cos(a), 120 + a), 40)[0] for a in turns]
    brief = plant(ROOM, BADGE, (250, 60), 26, degrees=14, squeeze=0.8)[0]
    found = likely(query, index(tmp_path, pacing + [ROOM] * 20 + [brief] * 2))
    assert len(found) == 2 and found[1].start == 110


def test_work_grows_until_every_appearance_is_found(tmp_path):
    rng, frames = np.random.default_rng(0), []
    for _ in range(40):
        frame = ROOM
        for place in product(range(40, 320, 80), range(40, 240, 80)):
            frame, _ = plant(frame, BADGE, place + rng.uniform(-12, 12, 2), rng.uniform(22, 34))
        frames += [frame] + [ROOM] * 5
    target, query = index(tmp_path, frames), query_for(BADGE)

    def count(**changes):
        *_, final = search(
            query, [target], 1000, DEFAULT_PARAMETERS._replace(patches_per_voter=600.0, **changes)
        )
        return sum(each.strength == "likely" for each in final.sightings)

    assert count(voters_per_hit=0.0) < 400  # the first budget is too small for them
    assert 475 <= count() <= 480


@pytest.mark.parametrize("first", [4, 5])
def test_one_second_in_view_is_enough(tmp_path, query, first):
    frames = [ROOM] * first + crossing(8, side=100)[3:5] + [ROOM] * 3
    assert len(likely(query, index(tmp_path, frames))) == 1


def test_a_raised_rate_finds_what_one_frame_shows(tmp_path, query):
    frames = [ROOM] * 7 + [plant(ROOM, BADGE, (160, 120), 110)[0]] + [ROOM] * 5
    assert [each.frame for each in likely(query, index(tmp_path, frames, per_second=25))] == [7]


def test_a_thing_left_for_twenty_minutes_behind_passers_by_is_one_sighting(tmp_path, query):
    room = ROOM[60:180, 80:240].copy()
    with_bag, box = plant(room, BADGE, (80, 60), 40)
    rng = np.random.default_rng(0)

    def frame(n):
        pixels = (with_bag if 110 <= n <= 2510 else room) * (1 - n / 9000)
        step, coat = n % 37, (n // 37 * 67 % 200, 60, 90)
        if step < 12:  # someone crosses, and hides all of it for a moment
            cv2.ellipse(pixels, (16 * step - 8, 60), (34, 70), 0, 0, 360, coat, -1)
        return (pixels + rng.normal(0, 2, (120, 160, 1))).clip(0, 255).astype(np.uint8)

    parts = [index(tmp_path, map(frame, range(n, n + 660)), first=n) for n in range(0, 2640, 660)]
    (found,) = likely(query, Target(0, [path for part in parts for path in part.segments]))
    assert found.start == pytest.approx(55, abs=1) and found.end == pytest.approx(1255, abs=1)
    assert iou(found.box, box) > 0.8
    assert not 3 < found.frame % 37 < 8  # it is shown uncovered


def test_stills_are_never_joined(tmp_path, query):
    there = plant(ROOM, BADGE, (100, 100), 40)[0]
    found = likely(query, index(tmp_path, [there, there, ROOM[:99, :150], there], stills=True))
    assert sorted(each.frame for each in found) == [0, 1, 3]


@pytest.fixture(scope="module")
def standing(tmp_path_factory):
    there = plant(ROOM, BADGE, (100, 100), 40)[0]
    return index(tmp_path_factory.mktemp("standing"), [ROOM] * 10 + [there] * 40 + [ROOM] * 10)


@settings(max_examples=40)
@given(st.integers(0, 59), st.integers(0, 59))
def test_only_wanted_samples_are_searched_and_all_of_them(standing, query, first, last):
    target = replace(standing, keep=lambda frames, _: (frames >= first) & (frames <= last))
    assert all(first <= each.frame <= last for each in sightings(query, target))
    start, end = max(first, 10) / 2, min(last, 49) / 2
    assert spans(likely(query, target)) == [(start, end)] * (start <= end)


def test_exclusion_comes_before_ranking(tmp_path, query):
    clear = [plant(ROOM, BADGE, (60 + n, 100), 56)[0] for n in range(0, 200, 5)]
    target = index(tmp_path, [*clear, plant(ROOM, BADGE, (200, 60), 24)[0]], stills=True)
    (found,) = sightings(query, replace(target, keep=lambda frames, _: frames == 40), limit=1)
    assert found.frame == 40 and found.strength == "likely"


@pytest.fixture(scope="module")
def forests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forests")
    rng = np.random.default_rng(0)

    def busy_frame():
        frame = ROOM
        for place in rng.uniform(30, (290, 210), (4, 2)):
            frame, _ = plant(frame, badge(rng.integers(1, 4)), place, rng.uniform(16, 40))
        return frame

    films = [[busy_frame() for _ in range(12)] for _ in range(3)] + [crossing(9)] * 2
    return [index(folder, frames, key=key) for key, frames in enumerate(films)]


def facts(found):
    return [(each.key, each.frame, each.box, each.score, each.path.tolist()) for each in found]


@pytest.fixture(scope="module")
def each_alone(forests, query):
    return [sightings(query, target, limit=1000) for target in forests]


@given(st.lists(st.integers(0, 4), min_size=1, unique=True), st.integers(1, 20) | st.just(1000))
@settings(max_examples=25)
def test_a_videos_hits_depend_on_no_other_video_order_or_limit(
    forests, query, each_alone, keys, limit
):
    together = sightings(query, *(forests[key] for key in keys), limit=limit)
    assert facts(together) == facts(merge((each_alone[key] for key in keys), limit)) != []


def test_a_videos_hits_are_the_same_among_a_great_deal_of_footage(forests, query, each_alone):
    copies = [replace(forests[1], key=key) for key in range(1, 300)]
    found = sightings(query, forests[0], *copies, limit=10_000)
    assert facts(each for each in found if each.key == 0) == facts(each_alone[0])


def test_a_forest_that_cannot_be_read_is_named_and_the_rest_are_searched(tmp_path, query):
    targets = [index(tmp_path, crossing(9), key=key) for key in range(3)]
    assert len(likely(query, *targets)) == 3
    targets[0].segments[0].unlink()
    with targets[1].segments[0].open("r+b") as file:
        file.seek(5000)
        file.write(b"altered")
    *_, final = search(query, targets)
    assert "cannot be read" in final.failed[0] and "damaged" in final.failed[1]
    assert {each.key for each in final.sightings} == {2}


@settings(max_examples=60)
@given(st.tuples(st.floats(-50, 330), st.floats(-50, 250), st.floats(1, 400), st.floats(1, 300)))
def test_any_box_is_refused_or_gives_boxes_inside_the_frame(standing, box):
    try:
        query = prepare_query(photograph(), box, DEFAULT)
    except QueryError:
        return
    for each in sightings(query, standing):
        x, y, width, height = each.box
        assert 0 <= x < x + width <= 320.001 and 0 <= y < y + height <= 240.001
        assert each.start <= each.time <= each.end and 0 < each.score < 1
