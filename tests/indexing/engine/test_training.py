import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.engine import builder
from indexing.engine.run_table import (
    NO_ANCHOR,
    choose_anchors,
    patch_bits,
    patch_shown,
    tabulate_runs,
)
from indexing.engine.segment import open_segment
from tests.planting import badge, index, photograph, plant

ROOM = photograph("rocket")


def size_of(target):
    return sum(path.stat().st_size for path in target.segments)


def noisy(rng, pixels, sigma):
    return cv2.add(pixels, rng.normal(0, sigma, (*pixels.shape[:2], 1)).repeat(3, 2), dtype=0)


def clock(sample):
    text = f"12:{sample // 120:02}:{sample // 2 % 60:02}"
    return cv2.putText(ROOM.copy(), text, (8, 20), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))


@pytest.mark.parametrize(
    ("frame", "growth"),
    [
        pytest.param(lambda rng, n: ROOM, 1.5, id="nothing"),
        pytest.param(lambda rng, n: noisy(rng, ROOM, 2), 3, id="noise"),
        pytest.param(lambda rng, n: noisy(rng, ROOM, 7), 6, id="night-noise"),
        pytest.param(lambda rng, n: clock(n), 3, id="clock"),
        pytest.param(lambda rng, n: (ROOM * (1 - n / 1200)).astype(np.uint8), 3, id="dusk"),
    ],
)
def test_five_quiet_minutes_cost_little_more_than_one_frame(tmp_path, frame, growth):
    rng = np.random.default_rng(0)
    one = index(tmp_path, [frame(rng, 0)] * 2, key=1)
    many = index(tmp_path, (frame(rng, n) for n in range(600)))
    assert size_of(many) < growth * size_of(one)


def test_what_is_uncovered_again_is_not_stored_again(tmp_path):
    covered = plant(ROOM, badge(1), (160, 120), 80)[0]
    once = index(tmp_path, [ROOM, ROOM, covered, covered], key=1)
    often = index(tmp_path, [ROOM, ROOM, covered, covered] * 20)
    counts = [open_segment(each.segments[0]).patch_count for each in (once, often)]
    assert counts[0] == counts[1] > 0


def test_plain_and_tiny_frames_make_segments_with_no_patches(tmp_path):
    frames = [np.full((60, 80, 3), 90, np.uint8), ROOM[:1, :1], ROOM[:11]]
    for key, stills in enumerate((True, False)):
        target = index(tmp_path, frames, stills=stills, key=key)
        segments = list(map(open_segment, target.segments))
        assert [frame for each in segments for frame in each.frames] == [0, 1, 2]
        assert not any(each.patch_count for each in segments)


def test_busy_footage_is_cut_into_segments_of_bounded_size(tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "MAX_PATCHES", 5000)
    frames = [np.roll(photograph(), 9 * n, axis=1) for n in range(20)]
    segments = list(map(open_segment, index(tmp_path, frames).segments))
    assert len(segments) > 3
    assert [frame for each in segments for frame in each.frames] == list(range(20))
    assert all(each.patch_count < 5000 + each.levels[-1, 2] for each in segments)


def test_the_same_frames_give_the_same_bytes(tmp_path):
    frames = [np.roll(photograph(), 5 * n, axis=0) for n in range(6)]
    first, second = (index(tmp_path, frames, key=key).segments[0] for key in (0, 1))
    assert first.read_bytes() == second.read_bytes()


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(1, 20)), max_size=12), st.randoms())
def test_runs_read_back_and_anchors_are_wanted_samples_that_show_the_patch(stretches, random):
    shown, runs = [], []
    for patch, length in stretches:
        runs += [(patch, len(shown), len(shown) + length - 1)] * (patch >= 0)
        shown += [patch] * length
    levels = np.array([[1, 1, 0], [0, 0, 1]], np.int32)
    table = np.array(runs, np.int32).reshape(-1, 3)
    bits = patch_bits(len(shown))
    stored, starts = tabulate_runs(table, bits, np.zeros(4, np.uint32), levels)
    assert [patch_shown(stored, bits, *starts, n) for n in range(len(shown))] == shown

    wanted = np.array([random.random() < 0.6 for _ in shown], bool)
    for patch, anchor in enumerate(choose_anchors(stored, starts, 4, wanted)):
        choices = [n for n, each in enumerate(shown) if each == patch and wanted[n]]
        assert anchor == max(choices, key=lambda n: n & -n or NO_ANCHOR, default=NO_ANCHOR)


def test_a_moving_camera_leaves_out_plain_edges_and_a_fixed_one_nothing(tmp_path):
    def patches(frames, key, **options):
        return open_segment(index(tmp_path, frames, key=key, **options).segments[0]).patch_count

    panned = [np.roll(photograph(), 23 * n, axis=1) for n in range(8)]
    assert patches(panned, 0, per_second=1) < 0.85 * patches(panned, 1, stills=True)
    assert patches(panned[:1] * 8, 2) == patches(panned[:1], 3, stills=True)
