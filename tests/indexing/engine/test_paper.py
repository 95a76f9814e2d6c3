from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from indexing.engine.inspection import shape_of
from indexing.engine.paper import builder
from indexing.engine.paper.channels import SUPPORT_RADIUS, channels
from indexing.engine.paper.patches import (
    draw_patches,
    draw_tests,
    evaluate_tests,
    normalised_contrast,
)
from indexing.engine.paper.trees import leaf_histograms
from indexing.engine.profiles import PAPER, make_profile
from indexing.engine.segment import open_segment
from tests.planting import index, photograph

ROOM = photograph("rocket")


def forest(folder, frames=(ROOM,) * 3, **settings):
    target = index(folder, frames, profile=replace(PAPER, **settings), key=len([*folder.iterdir()]))
    return target.segments


def test_patches_are_labelled_by_scikit_images_contrast():
    luma = cv2.cvtColor(ROOM, cv2.COLOR_RGB2GRAY)

    def contrast(x, y):
        patch = luma[y : y + 16, x : x + 16] // 32
        matrix = graycomatrix(patch, [1], [0, np.pi / 2], levels=8, normed=True)
        return graycoprops(matrix, "contrast").mean()

    kept, rejected = draw_patches(ROOM, 200, 0.015, np.random.default_rng(0))
    assert len(kept) == 200 and len(rejected) > 20
    expected = [contrast(*corner) for corner in kept]
    np.testing.assert_allclose(normalised_contrast(luma, kept), expected, rtol=1e-5)
    assert min(expected) > 0.015 >= max(contrast(*corner) for corner in rejected)


@pytest.mark.parametrize("frame", [np.full((50, 50, 3), 99, np.uint8), ROOM[:15]])
def test_a_blank_or_tiny_frame_has_no_positives(tmp_path, frame):
    assert open_segment(forest(tmp_path, [frame])[0]).patch_count == 0


def test_there_are_sixteen_channels_at_their_least_and_their_most():
    pixels = np.zeros((40, 40, 3), np.uint8)
    pixels[:, 20:] = 255
    least, most = channels(pixels).reshape(2, 16, 40, 40)[:, :, 20]
    assert (least <= most).all()
    assert least[0, 21] == 0 and most[0, 18] == 255  # lightness, two pixels each way
    assert most[3, 20] == 255 and not most[4].any()  # the edge has a slope in x alone
    assert most[7, 20] > 0 and not most[8:].any()  # and so falls in the first HOG bin


def test_a_patchs_answers_are_those_of_the_whole_frames_channels():
    rng = np.random.default_rng(0)
    corners, tests = rng.integers(SUPPORT_RADIUS, 200, (30, 2)), draw_tests(300, rng)
    planes, (channel, x1, y1, x2, y2) = channels(ROOM).astype(int), tests.T[..., None]
    x, y = corners.T
    expected = planes[channel, y + y1, x + x1] - planes[channel, y + y2, x + x2]
    np.testing.assert_array_equal(evaluate_tests(ROOM, corners, tests), expected)


def test_a_stored_patch_reaches_its_own_leaves(tmp_path):
    segment = open_segment(forest(tmp_path)[0])
    framed = cv2.copyMakeBorder(
        ROOM, SUPPORT_RADIUS, SUPPORT_RADIUS, SUPPORT_RADIUS, SUPPORT_RADIUS, cv2.BORDER_REPLICATE
    )
    for (_, x, y), leaves in zip(segment.places[::20], segment.leaves.T[::20], strict=True):
        planes = channels(framed[y : y + 16 + 2 * SUPPORT_RADIUS, x : x + 16 + 2 * SUPPORT_RADIUS])
        arrivals = leaf_histograms(planes, segment.tests, segment.nodes)
        assert arrivals.argmax(axis=1).tolist() == leaves.tolist()


def test_the_published_shape_unless_told(tmp_path):
    usual = open_segment(forest(tmp_path)[0])
    other = open_segment(forest(tmp_path, trees=2, depth=3, patches=90, threshold=0.2)[0])
    assert shape_of(usual)[:2] == (5, 5) and usual.patch_count == 3 * 200
    assert shape_of(other)[:2] == (2, 3) and other.patch_count == 3 * 90


def test_the_same_seed_gives_the_same_forest(tmp_path):
    first, again, other = (forest(tmp_path, seed=seed)[0].read_bytes() for seed in (7, 7, 8))
    assert first == again != other


def test_a_long_video_is_cut_into_segments(tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "MAX_PATCHES", 1000)
    segments = list(map(open_segment, forest(tmp_path, [ROOM] * 12)))
    assert len(segments) > 2
    assert [frame for each in segments for frame in each.frames] == list(range(12))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("default", {"trees": 3}, "no setting for trees"),
        ("paper", {"depth": 16}, "from 1 to 15"),
        ("paper", {"threshold": float("nan")}, "threshold"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(name, settings, message):
    with pytest.raises(ValueError, match=message):
        make_profile(name, settings)
