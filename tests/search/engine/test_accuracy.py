"""Fails when the engine gets worse: small, turned, dim and compressed badges among their like."""

from dataclasses import replace

import cv2
import numpy as np

from indexing.engine.profiles import DEFAULT
from search.engine.query import prepare_query
from search.evaluation.metrics import evaluate
from tests.planting import badge, index, photograph, plant, sightings

PATTERNS, SOUGHT, APPEARANCES = 60, 24, 4
DYES = [
    ((30, 30, 35), (220, 220, 220)),
    ((200, 200, 195), (40, 40, 40)),
    ((160, 40, 40), (230,) * 3),
]
PLACES = [(x, y) for x in (60, 160, 260) for y in (60, 180)]


def worn(rng, frame, pattern, centre, side):
    art = (badge(pattern, *DYES[pattern % 3]) * rng.uniform(0.4, 1, 1)).astype(np.uint8)
    pose = {"degrees": rng.uniform(-15, 15), "squeeze": rng.uniform(0.55, 1)}
    return plant(frame, art, centre + rng.uniform(-8, 8, 2), side, **pose)


def filmed(frame):
    _, jpeg = cv2.imencode(
        ".jpg", cv2.GaussianBlur(frame, (0, 0), 0.8), [cv2.IMWRITE_JPEG_QUALITY, 25]
    )
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def test_mean_average_precision(tmp_path):
    rng = np.random.default_rng(0)
    frames, planted = [], []
    for cast in rng.permutation(PATTERNS * APPEARANCES).reshape(-1, len(PLACES)) % PATTERNS:
        frame = photograph("coffee")
        for pattern, place in zip(cast.tolist(), PLACES, strict=True):
            frame, box = worn(rng, frame, pattern, place, 15 * 3 ** rng.random())
            planted.append({"pattern": pattern, "source": "", "boxes": {str(len(frames)): box}})
        frames += [filmed(frame)] + [photograph("coffee")] * 7
    pictures = [worn(rng, photograph("chelsea"), n, (160, 120), 44) for n in range(SOUGHT)]
    queries = [prepare_query(filmed(picture), box, DEFAULT) for picture, box in pictures]
    truth = {"queries": [{"pattern": n} for n in range(SOUGHT)], "sightings": planted}

    def figures(seed):
        target = index(tmp_path, frames, key=seed, profile=replace(DEFAULT, seed=seed))
        rankings = [sightings(query, target) for query in queries]
        return evaluate(truth, [[{**vars(h), "source": ""} for h in hits] for hits in rankings])

    # One tree's luck moves the figure by 0.03, so several are grown.
    results = [figures(seed) for seed in range(4)]
    assert np.mean([each["mAP"] for each in results]) > 0.8, results
    assert max(each["repeats"] for each in results) < 0.05
