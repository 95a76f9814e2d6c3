"""By motion alone, as when the models are missing."""

from dataclasses import replace

import numpy as np
import pytest

from indexing.boxes import iou
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.following import CannotFollow, follow, track_everyone
from indexing.tracking.parameters import DEFAULT_PARAMETERS
from indexing.tracking.steps import CONFIDENT, track_confidence
from indexing.tracking.views import clear_views, unsure_stretches
from tests.indexing.tracking.scenes import BLUE, PALE, RED, box_of, film, share_on, walk


def with_pillar(pixels, _frame):
    pixels[:, 200:280] = 90
    return pixels


CROSSING = [walk(RED, (1, 9), 0, 480), walk(BLUE, (2, 10), 460, 20, feet=225)]


@pytest.fixture(scope="module")
def crossing(tmp_path_factory):
    return film(tmp_path_factory.mktemp("tracks") / "crossing.mp4", CROSSING, 12)


def test_two_who_cross_keep_their_tracks_and_their_shadows_are_nobody(crossing):
    tracks, untracked = track_everyone(crossing)
    assert not untracked and len(tracks) == 2
    assert all(share_on(*pair) > 0.85 for pair in zip(tracks, CROSSING, strict=True))


def test_a_badge_is_followed_both_ways_and_each_end_is_explained(crossing):
    x, y, width, height = box_of(CROSSING[0], 35)
    shares = []
    track, *endings = follow(crossing, 35, (x + width / 3, y + height / 2, 12, 12), shares.append)
    assert share_on(track, CROSSING[0]) > 0.85 and endings == ["edge", "edge"]
    assert shares == sorted(shares) and 0 < shares[-1] < 1


def test_a_box_on_nobody_says_so(crossing):
    with pytest.raises(CannotFollow, match="Nobody"):
        follow(crossing, 35, (300, 10, 30, 60))


def test_two_who_walk_touching_are_two(tmp_path):
    others = [walk(PALE, (0, 4), 20, 460, feet=230)]  # shows how tall one person is
    pair = [walk(RED, (4, 10), 20, 420), walk(BLUE, (4, 10), 46, 446, feet=240)]
    tracks = track_everyone(film(tmp_path / "pair.mp4", others + pair, 10)).tracks
    assert all(max(share_on(track, walker) for track in tracks) > 0.8 for walker in pair)


@pytest.fixture(scope="module")
def turning(tmp_path_factory):
    """Two meet behind a pillar and each goes back, so that motion alone would swap them."""
    red = [walk(RED, (0, 4), 20, 240), walk(RED, (4, 8), 240, 20)]
    blue = [walk(BLUE, (0, 4), 460, 240), walk(BLUE, (4, 8), 240, 460)]
    return film(tmp_path_factory.mktemp("tracks") / "turn.mp4", red + blue, 8, with_pillar), red


@pytest.mark.parametrize("use_forest", [True, False])
def test_only_the_forest_knows_who_comes_out_from_behind_a_pillar(turning, use_forest):
    footage, red = turning
    parameters = replace(DEFAULT_PARAMETERS, use_forest=use_forest)
    track = follow(footage, 10, box_of(red[0], 10), parameters=parameters).track
    assert (share_on(track, red[1]) > 0.6) == use_forest


def test_an_occlusion_is_filled_marked_unsure_and_gives_no_view(tmp_path):
    walker = walk(RED, (0, 8), 20, 460)
    footage = film(tmp_path / "pillar.mp4", [walker], 8, with_pillar)
    track, *endings = follow(footage, 70, box_of(walker, 70))
    assert share_on(track, walker) > 0.85 and endings == ["video", "video"]
    ((start, end),) = unsure_stretches(track.times, track.confidences)
    assert 3 < start < 4 < end < 5 and track_confidence(track.as_steps()) < CONFIDENT
    views = track.times[clear_views(track.boxes, track.clarity, 6)]
    assert len(set(views)) == 6 and (abs(views - 4) > 0.5).all()


def test_a_stranger_is_not_taken_for_whoever_vanished_there(tmp_path):
    first, second = walk(RED, (0, 4), 20, 240), walk(PALE, (4, 8), 240, 460)
    footage = film(tmp_path / "relay.mp4", [first, second], 8, with_pillar)
    track, _, ending = follow(footage, 10, box_of(first, 10))
    assert track.times[-1] < 4 and ending == "lost"


def test_a_long_walk_is_followed_from_chunk_to_chunk_as_the_light_fades(tmp_path):
    laps = [walk(RED, (n * 10, n * 10 + 10), *[40, 440][:: (-1) ** n]) for n in range(4)]
    footage = film(
        tmp_path / "long.mp4", laps, 40, lambda pixels, n: (pixels * (1 - n / 1200)).astype("u1")
    )
    assert share_on(follow(footage, 380, box_of(laps[3], 380)).track, *laps) > 0.9


def test_a_moving_camera_needs_the_models_or_detections(tmp_path):
    def sweep(frame):
        return round(40 * np.sin(frame / 4))

    footage = film(
        tmp_path / "pan.mp4", CROSSING, 10, lambda pixels, n: np.roll(pixels, sweep(n), 1)
    )
    with pytest.raises(CannotFollow, match="camera moves"):
        track_everyone(footage)
    with pytest.raises(CannotFollow, match="camera moves"):
        follow(footage, 35, box_of(CROSSING[0], 35))

    detections = {
        n: np.array([[*box_of(each, n), 1] for each in CROSSING]) + np.array([sweep(n), 0, 0, 0, 0])
        for n in range(20, 90)
    }
    tracks = track_everyone(TrackerInput(footage.path, footage.survey, detections)).tracks
    assert [len(track.frames) for track in tracks] == [70, 70]
    for track in tracks:
        ends = [
            [iou(track.boxes[at], row[:4]) > 0.5 for row in detections[track.frames[at]]]
            for at in (0, -1)
        ]
        assert ends[0] == ends[1] and sum(ends[0]) == 1


def test_an_empty_scene_has_no_tracks(tmp_path):
    assert track_everyone(film(tmp_path / "empty.mp4", [], 1)) == ([], [])
