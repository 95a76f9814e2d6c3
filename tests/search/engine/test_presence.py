"""A thing that stands still for ten seconds, is not seen for a while, and stands there again."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from search.engine.searching import Target
from tests.planting import badge, index, likely, photograph, plant, query_for

BADGE = badge(1)
ROOM, WALL = photograph(), np.full((240, 320, 3), 150, np.uint8)
STAYS = 20  # samples


@pytest.fixture(scope="module")
def query():
    return query_for(BADGE)


def with_badge(room, side=36):
    return plant(room, BADGE, (160, 120), side)[0]


def with_person(frame, x):
    """Someone twice as wide as the badge, in a patterned coat."""
    outline = np.zeros(frame.shape[:2], np.uint8)
    cv2.ellipse(outline, (x, 150), (40, 120), 0, 0, 360, 1, -1)
    return np.where(outline[..., None], np.roll(photograph("astronaut"), x, axis=1), frame)


def film(there, meanwhile):
    return [there] * STAYS + meanwhile + [there] * STAYS


def spans(query, target):
    return sorted((each.start, each.end) for each in likely(query, target))


def ends_and_returns(frames):
    return [(0, (STAYS - 1) / 2), ((len(frames) - STAYS) / 2, (len(frames) - 1) / 2)]


@pytest.mark.parametrize("room", [ROOM, WALL], ids=["room", "wall"])
@pytest.mark.parametrize(("side", "absence"), [(24, 5), (36, 16), (64, 8)])
def test_an_absence_of_over_two_seconds_ends_a_sighting(tmp_path, query, room, side, absence):
    frames = film(with_badge(room, side), [room] * absence)
    assert spans(query, index(tmp_path, frames)) == ends_and_returns(frames)


def test_a_shorter_absence_does_not(tmp_path, query):
    assert spans(query, index(tmp_path, film(with_badge(ROOM), [ROOM] * 3))) == [(0, 21)]


@pytest.mark.parametrize(
    "places", [[220, 224] * 5, range(30, 300, 30)], ids=["stands beside", "walks past"]
)
def test_it_is_gone_though_someone_is_near_the_empty_place(tmp_path, query, places):
    frames = film(with_badge(ROOM), [with_person(ROOM, x) for x in places])
    assert spans(query, index(tmp_path, frames)) == ends_and_returns(frames)


def test_a_label_goes_with_the_bottle_that_it_is_on(tmp_path, query):
    bottle = WALL.copy()
    bottle[10:230, 130:190] = photograph("astronaut", (60, 220))
    frames = film(with_badge(bottle), [WALL] * 10)
    assert spans(query, index(tmp_path, frames)) == ends_and_returns(frames)


@pytest.mark.parametrize("room", [ROOM, WALL], ids=["room", "wall"])
@pytest.mark.parametrize(
    "places", [range(100, 230, 8), [160] * 14], ids=["walks slowly past", "stands in front"]
)
def test_someone_in_front_does_not_end_a_sighting(tmp_path, query, room, places):
    there = with_badge(room)
    frames = film(there, [with_person(there, x) for x in places])
    assert spans(query, index(tmp_path, frames)) == [(0, (len(frames) - 1) / 2)]


@pytest.mark.parametrize("is_hidden", [True, False])
def test_a_gap_across_the_end_of_a_segment(tmp_path, query, is_hidden):
    there = with_badge(ROOM)
    frames = film(there, [with_person(there, 160) if is_hidden else ROOM] * 12)
    parts = index(tmp_path, frames[:26]), index(tmp_path, frames[26:], first=26)
    found = spans(query, Target(0, [path for part in parts for path in part.segments]))
    assert found == ([(0, 25.5)] if is_hidden else ends_and_returns(frames))


def test_a_sighting_does_not_span_time_that_was_excluded(tmp_path, query):
    there = with_badge(ROOM)
    frames = film(there, [with_person(there, 160)] * 12)
    target = replace(index(tmp_path, frames), keep=lambda frames, _: abs(frames - 26) > 3)
    assert spans(query, target) == ends_and_returns(frames)
