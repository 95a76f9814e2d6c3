import numpy as np
import pytest

from indexing.tracking.doubts import parted_at_edges, share_doubts
from indexing.tracking.figures import Perspective, find_figures
from indexing.tracking.parameters import DEFAULT_PARAMETERS
from indexing.tracking.tracklets import PERSON, Tracklet, observations
from indexing.tracking.trajectories import finish
from indexing.tracking.views import unsure_stretches

TIMES = np.arange(80) / 10


def along(lefts, top=100):
    """A tracklet of 40 by 100 pixels, in a picture whose only edge is on the left."""
    steps = observations(np.array([(left, top, 40, 100) for left in lefts]), 1, PERSON)
    steps["frame"], steps["time"], steps["waited"] = range(len(lefts)), TIMES[: len(lefts)], 0.1
    steps["at_edge"] = steps["box"][:, 0] < 20
    return Tracklet(steps, np.arange(20.0)[:, None], np.zeros((1, 1)))


@pytest.mark.parametrize(("nearest", "parts"), [(0, 2), (100, 1)])
def test_a_track_that_turns_back_at_the_edge_is_two(nearest, parts):
    track = along(nearest + 8 * (abs(np.arange(80) - 40) - 3).clip(0))
    found = list(parted_at_edges(track, DEFAULT_PARAMETERS))
    assert len(found) == parts and sum(len(each.steps) for each in found) == 80
    assert all(len(each.steps) > 35 and len(each.looks) >= 10 for each in found)


@pytest.mark.parametrize(("confidence", "stretches"), [(0.8, [1, 0]), (0.99, [0, 0])])
def test_doubt_about_who_came_out_is_doubt_about_who_stayed_in_front(confidence, stretches):
    front, aside, behind = along([320] * 80), along([320] * 80, 300), along(range(0, 640, 8))
    behind = behind._replace(steps=np.delete(behind.steps, range(35, 45)))
    behind.steps["confidence"][35] = confidence
    share_doubts([front, aside, behind], DEFAULT_PARAMETERS)
    tracks = [finish(each, TIMES, DEFAULT_PARAMETERS) for each in (front, aside)]
    assert [len(unsure_stretches(each.times, each.confidences)) for each in tracks] == stretches


def test_a_solid_bulk_is_one_thing_and_whoever_touches_it_another():
    foreground = np.zeros((200, 300), np.uint8)
    foreground[60:150, 50:170] = foreground[130:135, 170:200] = foreground[100:150, 200:214] = 255
    bulk, person = find_figures(foreground, Perspective(0.0, 50.0))
    assert abs(bulk[:4] - (50, 60, 120, 90)).max() < 10
    assert abs(person[0] + person[2] / 2 - 207) < 4
