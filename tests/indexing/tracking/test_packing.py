import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indexing.tracking.packing import (
    BLOCK_STEPS,
    PackedSteps,
    pack_steps,
    split_blocks,
    unpack_blocks,
)
from indexing.tracking.steps import STEP, UNSURE


def walk(count, seed, longest_skip=1):
    chance, steps = np.random.default_rng(seed), np.empty(count, STEP)
    steps["frame"] = 800_000 + chance.integers(1, longest_skip + 1, count).cumsum()
    steps["time"] = (steps["frame"] / 29.97).round(6)
    steps["box"] = chance.normal(0, 1.5, (count, 4)).cumsum(axis=0) + np.array([-5, 900, 60, 150])
    steps["confidence"], steps["clarity"] = chance.uniform(0.4, 1, (2, count))
    return steps


@settings(max_examples=30)
@given(st.sampled_from([1, 2, BLOCK_STEPS, BLOCK_STEPS + 1, 3000]), st.integers(0, 99), st.data())
def test_steps_come_back_whole_or_round_any_frame(count, seed, data):
    steps = walk(count, seed, longest_skip=4)
    packed = PackedSteps(pack_steps(steps))
    read = packed.all()
    assert read[["frame", "time"]].tolist() == steps[["frame", "time"]].tolist()
    assert abs(read["box"] - steps["box"]).max() <= 0.05001
    assert abs(read["confidence"] - steps["confidence"]).max() <= 0.01
    assert (read["confidence"][steps["confidence"] < UNSURE - 1e-5] < UNSURE).all()
    assert packed.spread(2)[[0, -1]].tobytes() == read[[0, -1]].tobytes()
    at = data.draw(st.sampled_from([0, min(BLOCK_STEPS, count) - 1, count - 1]))
    near = packed.around(steps["frame"][at])["frame"]
    assert set(steps["frame"][at : at + 2]) <= set(near)


def test_a_step_takes_a_few_bytes():
    assert len(pack_steps(walk(250, 0))) < 250 * 8


def test_many_visits_are_read_together():
    packed = [pack_steps(walk(count, count)) for count in (3, 1, BLOCK_STEPS + 5)]
    steps, counts = unpack_blocks([block for each in packed for block in split_blocks(each)])
    assert counts.tolist() == [3, 1, BLOCK_STEPS, 5]
    assert steps.tobytes() == b"".join(PackedSteps(each).all().tobytes() for each in packed)
