"""The method alone, on a sample a second, cut into segments of 16."""

import numpy as np
import pytest

from indexing.batches import batches
from indexing.engine.profiles import DEFAULT
from indexing.engine.run_table import patches_shown
from indexing.engine.samples import Sample
from indexing.engine.training import train_segments
from search.changes.cells import choose_cells
from search.changes.history import SegmentReading, Sight, detail_of, patch_table, read_history
from search.changes.moments import find_moments
from tests.search.changes.room import ON_FLOOR, ON_WALL, room


def indexed(states):
    """From the arguments of `room` in each second."""
    samples = (Sample(n, n, room(**state, noise_seed=n)) for n, state in enumerate(states))
    return [next(train_segments(each, DEFAULT, stills=False)) for each in batches(samples, 16)]


def examine(segments, box, stay=5):
    cells = choose_cells(segments[0].levels, box)
    readings = [SegmentReading(each, np.flatnonzero(each.whole)) for each in segments]
    return find_moments(readings, cells, detail_of(segments[0], cells, 0), stay)


def moments(segments, box, **options):
    return [moment[:3] for moment in examine(segments, box, **options).moments]


@pytest.fixture(scope="module", params=[ON_FLOOR, ON_WALL], ids=["floor", "wall"])
def comings_and_goings(request):
    """The second visit is in two segments, for too short a time to count in either."""
    there = [*range(8, 16), *range(29, 35)]
    states = [{"bag": request.param if second in there else None} for second in range(48)]
    return request.param, indexed(states)


@pytest.mark.parametrize("margin", [0, 15, 200])
def test_a_plain_bag_is_seen_each_time_that_it_comes_and_goes(comings_and_goings, margin):
    (x, y, width, height), segments = comings_and_goings
    left, top = max(x - margin, 0), max(y - margin, 0)
    box = left, top, min(width + 2 * margin, 256), min(height + 2 * margin, 192)

    expected = [("appeared", 7, 8), ("went", 15, 16), ("appeared", 28, 29), ("went", 34, 35)]
    assert moments(segments, box) == expected
    assert moments(segments, box, stay=7) == expected[:2]


def test_what_comes_beside_the_box_is_not_in_it(comings_and_goings):
    (x, y, width, height), segments = comings_and_goings

    assert moments(segments, (x + width + 2, y, width, height)) == []


def test_the_table_of_patches_agrees_with_the_engine(comings_and_goings):
    _, (segment, *_) = comings_and_goings
    table = patch_table(segment, np.arange(len(segment.cell_runs) - 1))

    for sample, column in enumerate(table.T):
        shown = patches_shown(segment.runs, segment.patch_bits, segment.cell_runs, sample)
        assert column.tolist() == shown.tolist()


@pytest.mark.parametrize("bag", [ON_FLOOR, None])
def test_passers_by_and_light_change_nothing(bag):
    passing = {6: 60, 7: 95, 8: 130, 14: 90, 15: 90, 16: 90, 24: 85}
    light = [1] * 11 + [0.55] * 10 + [0.8] * 11
    segments = indexed(
        {"bag": bag, "passer_at": passing.get(second), "light": light[second]}
        for second in range(32)
    )

    for box in (ON_FLOOR, ON_WALL):
        record = examine(segments, box)
        assert record.moments == []
        assert (record.sights == Sight.CLEAR).all()


def test_a_change_behind_someone_is_shown_from_before_and_after_them():
    hidden = [{"passer_at": 90}, {"passer_at": 85, "bag": ON_FLOOR}]
    segments = indexed([{}] * 7 + hidden + [{"bag": ON_FLOOR}] * 7)

    assert moments(segments, ON_FLOOR) == [("appeared", 6, 9)]


@pytest.mark.parametrize("afterwards", [ON_FLOOR, None])
def test_the_place_is_compared_across_darkness(afterwards):
    segments = indexed([{"bag": ON_FLOOR}] * 8 + [{"light": 0.02}] * 12 + [{"bag": afterwards}] * 8)

    assert moments(segments, ON_FLOOR) == ([] if afterwards else [("went", 7, 20)])
    dark = np.flatnonzero(examine(segments, ON_FLOOR).sights == Sight.DARK)
    assert dark.tolist() == list(range(8, 20))


def test_a_knocked_camera_is_not_a_change_of_the_place():
    segments = indexed([{"bag": ON_FLOOR}] * 8 + [{"bag": ON_FLOOR, "shift": 21}] * 8)

    assert moments(segments, ON_FLOOR) == moments(segments, ON_WALL) == [("view", 7, 8)]
    assert moments(segments, (0, 0, 256, 192)) == [("view", 7, 8)]


@pytest.mark.parametrize("speed", [2, 13])
def test_a_moving_camera_shows_no_place(speed):
    record = examine(indexed({"bag": ON_FLOOR, "shift": speed * n} for n in range(16)), ON_FLOOR)

    assert record.moments == []
    assert np.bincount(record.sights).argmax() == Sight.MOVING
    assert Sight.CLEAR not in record.sights


def test_a_box_that_never_held_a_patch_says_so():
    (segment,) = indexed([{}] * 8)
    reading = [SegmentReading(segment, np.arange(8))]

    for box, has_detail in ((ON_FLOOR, False), (ON_WALL, True)):
        assert read_history(reading, choose_cells(segment.levels, box), 0).has_detail == has_detail
