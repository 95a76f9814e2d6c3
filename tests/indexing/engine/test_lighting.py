"""What is bright in one part of a picture hides nothing in a dim part."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.boxes import iou
from indexing.engine import grid
from indexing.engine.profiles import DEFAULT
from indexing.engine.segment import open_segment
from search.engine.query import prepare_query
from tests.planting import badge, index, likely, photograph, plant, query_for

WHITE = (255, 255, 255)
ROOM = photograph("coffee", (640, 480))
ART = badge(3, cloth=(70, 80, 120), ink=(170, 160, 110))
SCENE, BOX = plant(ROOM, ART, (200, 300), 56)
NIGHT, INFRARED = SCENE // 5, SCENE // 5 + 90


def lamps(frame, number=0):
    for centre in [(60, 60), (300, 200), (110, 330), (270, 390), (560, 100)]:
        cv2.circle(frame, centre, 18, WHITE, -1)


def clock(frame, number=0):
    frame[:36, :330] = 0
    cv2.putText(frame, f"2024-03-01 22:10:{number:02}", (4, 28), 0, 0.9, WHITE, 3)


def half_lit(frame, number=0):
    frame[:, 300:] = ROOM[:, 300:]


def windows(frame, number=0):
    frame[:, :110] = frame[:, 290:] = 250


def headlights(frame, number=0):
    if number % 4 < 2:
        cv2.circle(frame, (420, 300), 120, WHITE, -1)


@pytest.mark.parametrize("stills", [False, True], ids=["video", "stills"])
@pytest.mark.parametrize(
    ("dim", "brighten"),
    [
        *(pytest.param(NIGHT, each, id=each.__name__) for each in (lamps, clock, half_lit)),
        *(pytest.param(NIGHT, each, id=each.__name__) for each in (windows, headlights)),
        *(pytest.param(INFRARED, each, id=f"grey-{each.__name__}") for each in (clock, half_lit)),
    ],
)
def test_a_dim_badge_scores_as_well_beside_something_bright(tmp_path, dim, brighten, stills):
    def best(frames, key):
        first, *_ = likely(query, index(tmp_path, frames, key=key, stills=stills))
        assert iou(first.box, BOX) > 0.5
        return first.score

    query, frames = query_for(ART), [dim.copy() for _ in range(4)]
    plain = best(frames, 0)
    for number, frame in enumerate(frames):
        brighten(frame, number)
    assert best(frames, 1) > 0.9 * plain


def test_noise_in_a_shadow_is_not_stored_again_and_again(tmp_path):
    def frame():
        noise = cv2.GaussianBlur(rng.normal(0, 12, (480, 200)), (0, 0), 1.2)
        pixels = ROOM.copy()
        pixels[:, :200] = (ROOM[:, :200] / 5 + 10 + noise[..., None]).clip(0, 255)
        return pixels

    rng = np.random.default_rng(0)
    targets = (index(tmp_path, (frame() for _ in range(n)), key=n) for n in (2, 100))
    two, many = (open_segment(each.segments[0]).patch_count for each in targets)
    assert many < 1.5 * two


def test_a_well_lit_picture_keeps_a_high_threshold():
    assert np.median(grid.lighting(grid.pyramid(photograph("astronaut")))) > 0.9


@given(st.integers(1, 300), st.integers(1, 300))
def test_a_picture_of_any_size_has_a_map(height, width):
    lighting = grid.lighting(grid.pyramid(ROOM[:height, :width]))
    assert lighting.dtype == np.float32 and np.float32(0.1) <= lighting.min() <= lighting.max() <= 1


def test_a_lamp_in_a_dim_querys_box_leaves_its_faint_patches_their_votes():
    lit = cv2.circle(NIGHT.copy(), (228, 272), 5, WHITE, -1)
    plain, beside_lamp = (len(prepare_query(each, BOX, DEFAULT).voters) for each in (NIGHT, lit))
    assert beside_lamp > 0.9 * plain
