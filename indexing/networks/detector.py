"""Finds people and vehicles in a picture, with DETR (Carion and others, 2020)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from indexing.boxes import iou, shared_areas
from indexing.networks import sessions, store
from indexing.networks.kinds import Kind

LOWEST_SCORE = 0.3
DUPLICATE_OVERLAP = 0.7
MOST_PIXELS = 1920 * 1080  # bounds the memory; DETR learnt from pictures of half this area

# COCO's numbers for bicycle, car, motorcycle, bus and truck.
_VEHICLES = {2: Kind.TWO_WHEELER, 3: Kind.CAR, 4: Kind.TWO_WHEELER, 6: Kind.BUS, 8: Kind.VAN}
_CLASSES = {1: Kind.PERSON, **_VEHICLES}
_KIND_OF_CLASS = np.array([[_CLASSES.get(n) is kind for kind in Kind] for n in range(92)], "f4")
_BAGS = [27, 31, 33]  # backpack, handbag and suitcase
_SAME_GROUP = np.array([[a.group == b.group for a in Kind] for b in Kind], "f4")


def detect(pixels: NDArray) -> NDArray[np.float32]:
    """Rows of x, y, width, height, score, index into `list(Kind)` and the chance of a carried bag.

    The highest score is first.
    The picture, RGB in bytes, is used at its own size, up to MOST_PIXELS. Time follows its area.
    It should be 240 pixels or more each way, with people 55 or more tall. Boxes lie within it.
    A vehicle's score is the chance that it is a vehicle of any kind. Threads may share this.
    """
    if not pixels.size:
        return np.empty((0, 7), np.float32)
    batch = np.ascontiguousarray(_limited(pixels)[None])
    chances, boxes = sessions.session(store.DETECTOR).run(None, {"pixels": batch})
    low = np.clip(boxes[0, :, :2] - boxes[0, :, 2:] / 2, 0, 1) * pixels.shape[1::-1]
    high = np.clip(boxes[0, :, :2] + boxes[0, :, 2:] / 2, 0, 1) * pixels.shape[1::-1]
    places = np.c_[low, high - low]
    rows = _without_duplicates(_rows(chances[0], places))
    return np.c_[rows, _carried(rows, places, chances[0][:, _BAGS].sum(axis=1))]


def _limited(pixels: NDArray) -> NDArray:
    height, width = pixels.shape[:2]
    if height * width <= MOST_PIXELS:
        return pixels
    scale = (MOST_PIXELS / (height * width)) ** 0.5
    size = max(int(width * scale), 1), max(int(height * scale), 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _rows(chances: NDArray, boxes: NDArray) -> NDArray[np.float32]:
    of_kind = chances @ _KIND_OF_CLASS
    of_group = of_kind @ _SAME_GROUP
    scores = of_group.max(axis=1)
    kinds = (of_kind * _SAME_GROUP[of_group.argmax(axis=1)]).argmax(axis=1)
    rows = np.column_stack([boxes, scores.clip(0, 1), kinds]).astype(np.float32)
    rows = rows[(scores >= LOWEST_SCORE) & (rows[:, 2:4] >= 1).all(axis=1)]
    return rows[np.argsort(-rows[:, 4], kind="stable")]


def _carried(rows: NDArray, boxes: NDArray, chances: NDArray) -> NDArray[np.float32]:
    """For each row, the chance of the likeliest bag that is on that person more than on others."""
    carried = np.zeros(len(rows), np.float32)
    people = np.flatnonzero((rows[:, 5] == list(Kind).index(Kind.PERSON)) & (rows[:, 4] > 0.5))
    if len(people):
        x, width = rows[people, 0], rows[people, 2]
        reach = rows[people, :4] + np.outer(width, (-0.2, 0, 0.4, 0))
        within = shared_areas(boxes, reach) / boxes[:, 2:].prod(axis=1, keepdims=True).clip(1)
        aside = abs(boxes[:, :1] + boxes[:, 2:3] / 2 - x - width / 2) / width
        owners = (within - 0.3 * aside).argmax(axis=1)
        np.maximum.at(carried, people[owners], chances * (within[range(len(boxes)), owners] > 0.5))
    return carried


def _without_duplicates(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    kept: list[list[float]] = []
    for row in rows.tolist():
        rivals = (other for other in kept if _SAME_GROUP[int(row[5]), int(other[5])])
        if all(iou(row, other) < DUPLICATE_OVERLAP for other in rivals):
            kept.append(row)
    return np.array(kept, np.float32).reshape(-1, 6)
