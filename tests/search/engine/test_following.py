"""Which marks are joined. Boxes are 40 pixels wide, and marks are a second apart."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.engine.parameters import DEFAULT_PARAMETERS
from search.engine.sightings import join_marks


def mark(start, x, y=50, strength=17.0, end=None, side=40):
    end = start if end is None else end
    return start, end, x, y, side, side, strength, start, end


def paths(*marks, limit=100):
    return [
        path
        for _, path in join_marks(np.array(marks, float), False, 0.0, limit, DEFAULT_PARAMETERS)
    ]


def spans(*marks):
    return sorted((path[0, 0], path[-1, 0]) for path in paths(*marks))


def test_a_weak_hit_on_the_way_is_part_of_the_sighting():
    on_course = [mark(n / 2, 100 + 40 * n, strength=9 if n % 2 else 18 - n) for n in range(5)]
    assert spans(*on_course, mark(0.5, 140, 300, 9)) == [(0, 2), (0.5, 0.5)]


def test_a_passer_by_does_not_join_two_appearances():
    marks = [mark(n, 100 + 40 * n, strength=11.5 if 3 <= n < 9 else 17) for n in range(12)]
    assert spans(*marks) == [(0, 5), (6, 11)]


@pytest.mark.parametrize("best", range(8))
@pytest.mark.parametrize(("x", "y"), [(100, 50), (20, 50), (60, 130), (240, 50)])
def test_a_thing_that_leaves_is_not_carried_on_by_another(best, x, y):
    places = [(170 - 50 * n, 50) for n in range(4)] + [(x, y + 45 * n) for n in range(4)]
    marks = [mark(n, *place, 18 if n == best else 17) for n, place in enumerate(places)]
    assert spans(*marks) == [(0, 3), (4, 7)]


def test_a_course_ends_where_two_could_carry_it_on():
    course = [mark(n, 100 + 40 * n, strength=18) for n in range(3)]
    assert spans(*course, mark(3, 220, 36)) == [(0, 3)]
    assert (0, 2) in spans(*course, mark(3, 220, 36), mark(3, 220, 64))


def test_two_that_move_side_by_side_keep_to_their_own_courses():
    found = paths(*(mark(n, 100 + 50 * n, y) for n in range(5) for y in (50, 100)))
    assert [path[:, 2].tolist() for path in found] == [[30] * 5, [80] * 5]


def test_a_leap_takes_three_in_an_even_line():
    two = mark(0, 100), mark(1, 400)
    assert len(spans(*two)) == 2 and len(spans(*two, mark(2, 400, 350))) == 3
    assert spans(*two, mark(2, 710)) == [(0, 2)]


def test_a_poor_fit_does_not_lead_a_still_thing_astray():
    standing = mark(0, 100, strength=22, end=60), mark(61.5, 100, strength=22, end=99)
    assert spans(*standing, mark(60.5, 112, strength=11.5, side=32)) == [(0, 99)]


MARKS = st.builds(
    lambda start, length, x, strength: mark(start / 2, x, 50, strength, (start + length) / 2),
    st.integers(0, 12),
    st.sampled_from([0, 0, 0, 1, 8]),
    st.integers(0, 200),
    st.integers(8, 20),
)


@given(st.lists(MARKS, min_size=1, max_size=30), st.integers(1, 5))
def test_paths_run_forwards_and_a_limit_only_cuts_the_list(marks, limit):
    found = paths(*marks)
    assert all((np.diff(path[:, 0]) > 0).all() for path in found)
    assert [p.tolist() for p in paths(*marks, limit=limit)] == [p.tolist() for p in found[:limit]]
