import numpy as np
import pytest

from indexing.media.pauses import find_pacing


def pacing(steps, missing=()):
    edges = np.cumsum([0, *steps])
    pauses, slowest = find_pacing(edges[:-1], edges[-1], missing)
    return np.round(pauses, 6).tolist(), slowest


@pytest.mark.parametrize(
    ("steps", "slowest"),
    [
        ([0.04], 0.04),
        ([0.04] * 50, 0.04),
        ([0.04] * 5 + [0.9] + [0.04] * 5, 0.04),
        ([5] * 2, 5),
        ([5, 5.2, 4.9, 10, 5, 5, 5], 5.2),  # it dropped a frame
        ([0.04] * 20 + [3] + [5] * 4 + [0.04] * 20, 5),  # quick only while something moves
        ([60] * 10, 60),
    ],
)
def test_a_slow_rate_is_not_a_pause(steps, slowest):
    assert pacing(steps) == ([], slowest)


@pytest.mark.parametrize(
    ("steps", "pauses"),
    [
        ([0.5] * 4 + [3600] + [0.5] * 4, [[2.5, 3602]]),
        ([5] * 4 + [3600] + [5] * 4, [[25, 3620]]),
        ([0.5] * 4 + [30, 30] + [0.5] * 4, [[2.5, 32], [32.5, 62]]),  # round a lone frame
        ([3600] * 3, [[1, 3600], [3601, 7200], [7201, 10800]]),
        ([20, 700, 90], [[1, 20], [21, 720], [721, 810]]),
    ],
)
def test_a_frame_before_a_pause_lasts_no_longer_than_its_fellows(steps, pauses):
    assert pacing(steps)[0] == pauses


def test_what_damage_took_is_not_a_pause():
    steps = [0.5] * 4 + [10] + [0.5] * 4 + [10] + [0.5] * 4
    assert pacing(steps, missing=[(2.5, 12)])[0] == [[14.5, 24]]


def test_motion_triggered_recording_lasts_as_long_as_its_frames():
    rng = np.random.default_rng(0)
    for _ in range(100):
        interval = rng.choice([1 / 30, 1 / 6, 1, 5])
        bursts = [np.full(rng.integers(4, 40), interval) for _ in range(rng.integers(1, 20))]
        for burst in bursts[:-1]:
            burst[-1] += max(1, 2 * interval) * 10 ** rng.uniform(0, 4)
        steps = np.concatenate(bursts)
        pauses, _ = pacing(steps)
        assert len(pauses) == len(bursts) - 1
        recorded = steps.sum() - np.diff(pauses).sum()
        assert recorded == pytest.approx(len(steps) * interval, abs=1e-3)
