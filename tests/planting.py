"""Frames with patterns planted in them, indexed and searched by the engine alone."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import skimage.data

from indexing.engine.profiles import DEFAULT
from indexing.engine.samples import Sample
from indexing.engine.segment import save_segment
from indexing.engine.training import train_segments
from search.engine.query import prepare_query
from search.engine.searching import Target, search


@cache
def photograph(name="coffee", size=(320, 240)):
    return cv2.resize(getattr(skimage.data, name)(), size, interpolation=cv2.INTER_AREA)


def badge(seed, cloth=(40, 50, 110), ink=(235, 220, 120)):
    """A symmetric blot on a square of cloth, 192 pixels wide with the blot in the middle 128."""
    noise = np.random.default_rng(seed).standard_normal((9, 9))
    noise = cv2.resize(noise + 0.6 * noise[:, ::-1], (192, 192), interpolation=cv2.INTER_CUBIC)
    reach = np.hypot(*np.mgrid[-96:96, -96:96]) / 64
    return np.where((noise + 0.3 > 3 * reach**12)[..., None], ink, cloth).astype(np.uint8)


def plant(frame, art, centre, side, *, degrees=0, squeeze=1.0):
    """A copy of the frame with `art` drawn in, and the box of the middle two thirds of it."""
    height, width = art.shape[:2]
    scale = 1.5 * side / width
    turn = cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] @ np.diag([squeeze, 1])
    warp = np.c_[turn, np.subtract(centre, 0.5) - turn @ ((width - 1) / 2, (height - 1) / 2)]
    soft = cv2.GaussianBlur(art, (0, 0), 0.6 / scale)
    size = frame.shape[1::-1]
    cover = cv2.warpAffine(np.ones((height, width), np.float32), warp, size)[..., None]
    drawn = cv2.warpAffine(soft, warp, size, borderMode=cv2.BORDER_REPLICATE)
    sides = side * np.array([abs(squeeze), height / width])
    return (frame * (1 - cover) + drawn * cover).astype(np.uint8), [*(centre - sides / 2), *sides]


def query_for(art, side=56, **options):
    pixels, box = plant(photograph("chelsea"), art, (160, 120), side)
    return prepare_query(pixels, box, DEFAULT, **options)


def index(folder, frames, *, key=0, stills=False, per_second=2, first=0, profile=DEFAULT):
    """A target made of `frames`, which are samples `per_second` apart."""
    samples = (Sample(n, n / per_second, pixels) for n, pixels in enumerate(frames, first))
    paths = []
    profile = replace(profile, samples_per_second=per_second)
    for segment in train_segments(samples, profile, stills=stills):
        paths.append(folder / f"{key}-{segment.frames[0]}.segment")
        save_segment(segment, paths[-1])
    return Target(key, paths)


def sightings(query, *targets, limit=100):
    *_, final = search(query, targets, limit)
    assert not final.failed
    return final.sightings


def likely(query, *targets):
    return [each for each in sightings(query, *targets) if each.strength == "likely"]
