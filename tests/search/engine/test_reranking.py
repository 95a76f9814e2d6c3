"""In a folder of stills, the backbone looks again at the best matches."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from indexing.boxes import iou
from indexing.engine.profiles import DEFAULT
from indexing.networks import store
from search.engine.parameters import DEFAULT_PARAMETERS
from search.engine.query import prepare_query
from search.engine.rendering import crop_size, crop_with_context
from search.engine.searching import search
from tests.planting import badge, index, photograph, plant

UNEXPANDED = DEFAULT_PARAMETERS._replace(expansions=0)
INK = np.hstack([badge(n, (200, 150, 120), (40, 40, 50))[32:160, 32:160] for n in (0, 1)])
SLEEVE = np.vstack([INK, INK[::-1, ::-1]])
TURNS = 0, -56, -48, -40, -32, 32, 40, 48, 56


def limb(turn, backdrop="coffee"):
    """A pattern that wraps round it moves when it turns, and its outline stays."""
    art = np.roll(SLEEVE, turn, axis=1)[:, :160]
    return plant(photograph(backdrop), art, (150, 120), 60)[0]


LIMB = 105, 48, 90, 144


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    stills = [*map(limb, TURNS), *(photograph(name) for name in ("astronaut", "rocket"))]
    target = index(tmp_path_factory.mktemp("stills"), stills, stills=True)
    return replace(target, read_still=stills.__getitem__, read_preview=stills.__getitem__)


def found(target, query=None, limit=100):
    query = query or prepare_query(limb(0, "chelsea"), LIMB, DEFAULT)
    *_, final = search(query, [target], limit, UNEXPANDED)
    return final.sightings


def summary(hits):
    return [(hit.frame, hit.box, hit.score) for hit in hits]


def test_a_limb_that_has_turned_is_boxed_better_but_not_called_likely(folder, models):
    before, after = found(replace(folder, read_still=None)), found(folder)

    def fit(hits):
        return np.mean([iou(hit.box, LIMB) for hit in hits[: len(TURNS)]])

    assert fit(after) > fit(before) + 0.1, (fit(before), fit(after))
    assert after[0].frame == 0 and iou(after[0].box, LIMB) > 0.8
    likely = [sorted(h.frame for h in hits if h.strength == "likely") for hits in (before, after)]
    assert likely[0] == likely[1] != []
    assert summary(found(folder, limit=5)) == summary(after[:5])


def test_with_a_damaged_model_or_unreadable_stills_the_forest_alone_answers(
    folder, models, monkeypatch, tmp_path
):
    alone = summary(found(replace(folder, read_still=None)))
    assert summary(found(replace(folder, read_preview=lambda _: None))) == alone
    for model in store.GRAPHS:
        (tmp_path / model.graph).write_bytes(b"damaged")
    monkeypatch.setenv("HOUGHSITE_MODELS_DIR", str(tmp_path))
    assert summary(found(folder)) == alone


def test_boxes_of_any_shape_and_place_give_hits_within_the_still(folder, models):
    rng, pixels = np.random.default_rng(0), folder.read_still(len(TURNS))
    for width, height in [(320, 240), (320, 16), (16, 240), (24, 24)]:
        corner = rng.integers(2, size=2) * (320 - width, 240 - height)
        hits = found(folder, prepare_query(pixels, (*corner, width, height), DEFAULT))
        sides = np.array([hit.box for hit in hits])
        assert (sides[:, :2] > -1e-6).all() and (sides[:, 2:] > 0).all()
        assert (sides[:, :2] + sides[:, 2:] < (320.01, 240.01)).all()


def test_a_crop_has_its_box_in_the_middle():
    rng = np.random.default_rng(0)
    for _ in range(30):
        width, height = (12 * 50 ** rng.random(2)).astype(int).tolist()
        x, y = rng.integers((800 - width, 700 - height)).tolist()
        pixels = np.zeros((700, 800, 3), np.uint8)
        pixels[y : y + height, x : x + width] = 255
        size = crop_size((x, y, width, height))
        is_white = crop_with_context(pixels, (x, y, width, height), size)[..., 0] > 190
        middle = size[0] / 4, size[1] / 4, size[0] / 2, size[1] / 2
        assert iou(cv2.boundingRect(is_white.astype(np.uint8)), middle) > 0.85
