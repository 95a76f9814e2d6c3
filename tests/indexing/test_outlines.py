import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import points_in_poly

from indexing.outlines import SIDES, Paths, box_outline, find_passes, is_flat, paths_inside

LINE = [(100, 0), (100, 200)]
SQUARE = [(100, 100), (200, 100), (200, 200), (100, 200)]


def walks(*routes):
    """Of people who are 100 pixels tall."""
    owners = np.repeat(range(len(routes)), [len(route) for route in routes])
    return Paths(owners, np.concatenate(routes).astype(float), np.full(len(owners), 100.0))


def along(*places):
    return [(x, 150) for x in places]


def passes(outline, *routes):
    names = [*SIDES, "inside"]
    found = find_passes(np.array(outline, float), walks(*routes)).tolist()
    return [(round(a, 2), round(b, 2), names[came], names[went]) for _, a, b, came, went in found]


@pytest.mark.parametrize("line", [LINE, LINE[::-1]])
def test_a_line_is_crossed_each_way(line):
    assert passes(line, along(60, 140, 140, 20)) == [
        *((0.5, 0.5, "left", "right"), (2.33, 2.33, "right", "left"))
    ]
    assert passes(line, along(60, 100, 140)) == [(1, 1, "left", "right")]  # a step on the line
    assert passes(line, [(60, 250), (140, 250)]) == []  # round its end
    assert passes(line, along(20, 60), along(140, 180)) == []  # two people


def test_jitter_on_a_line_is_one_crossing_or_none():
    jitter = [96, 104] * 20
    assert [each[2:] for each in passes(LINE, along(50, *jitter, 150))] == [("left", "right")]
    assert passes(LINE, along(50, *jitter, 50)) == []
    assert passes(LINE, along(*jitter), along(150, 160)) == []


def test_someone_who_vanishes_just_past_a_line_has_crossed_it():
    assert len(passes(LINE, along(50, 102), along(102, 50))) == 2


def test_a_stay_has_its_sides_and_its_length():
    turning = [(50, 150), (150, 150), (150, 150), (150, 250)]
    assert passes(SQUARE, turning) == [(0.5, 2.5, "left", "bottom")]
    assert passes(SQUARE, along(150, 150, 250, 150)) == [
        *((0, 1.5, "inside", "right"), (2.5, 3, "right", "inside"))
    ]
    assert passes(SQUARE, along(150)) == [(0, 0, "inside", "inside")]


def test_jitter_at_an_edge_is_one_stay():
    assert passes(SQUARE, along(50, *[104, 96] * 20, 50)) == [(0.93, 39.5, "left", "left")]


def test_a_thin_area_is_not_stepped_over():
    thin, runner = box_outline((100, 0, 2, 200)), along(60, 140)
    assert passes(thin, runner) == [(0.5, 0.53, "left", "right")]
    assert paths_inside(thin, walks(along(0, 60), runner)).tolist() == [1]


def test_a_box_holds_its_own_edges():
    corners = walks(*([corner] for corner in SQUARE), [(200.05, 200)])
    assert paths_inside(box_outline((100, 100, 100, 100)), corners).tolist() == [0, 1, 2, 3]


def test_flat_outlines():
    shapes = [LINE, SQUARE, [(5, 5), (5, 5)], [(0, 0), (5, 5), (9, 9)]]
    assert [is_flat(np.array(each, float)) for each in shapes] == [False, False, True, True]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(3, 9))
def test_any_polygon_agrees_with_paths_that_are_sampled_finely(seed, corners):
    chance = np.random.default_rng(seed)
    area, routes = chance.uniform(0, 100, (corners, 2)), chance.uniform(-50, 150, (30, 2, 2))
    sampled = [points_in_poly(np.linspace(*route, 2000), area) for route in routes]
    found = {row["path"]: row for row in find_passes(area, walks(*routes))}
    assert paths_inside(area, walks(*routes)).tolist() == list(found)
    for number, inside in enumerate(sampled):
        if inside.any():
            first, last = 2 * number + np.flatnonzero(inside)[[0, -1]] / 1999
            assert found[number]["start"] <= first + 1e-4 and last - 1e-4 <= found[number]["end"]
    assert len(found) - sum(map(any, sampled)) <= 1  # a corner may be cut between two samples
