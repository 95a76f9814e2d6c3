"""Finds and reads level lines of text, with the two PP-OCR networks that RapidOCR's package holds.

RapidOCR's own code is not run: it may download files, and it hides each character's confidence.
"""

import os
import unicodedata
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from indexing.networks import runtime

Rectangle = tuple[int, int, int, int]  # x, y, width and height

_DETECTOR, _RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
_STRIDE = 32  # the detector takes multiples of this
_LINE_HEIGHT = 48  # of what the recogniser takes
_WIDEST_LINE = 2400
_IS_TEXT = 0.3
_SHRUNK = 1.6  # the detector marks only the core of a line
_WORD_GAP = 2.0  # heights. Words that are nearer are one line.
_SPACE = 1.7  # of the usual step from one character to the next
_RUNNER_UP, _CLEARLY = 0.02, 50  # a probability, and a ratio of two


class Text(NamedTuple):
    """A line, with an entry in each array for each character."""

    string: str
    confidences: np.ndarray
    places: np.ndarray  # x in the picture

    def spaced(self) -> "Text":
        """With a space at each wide gap. The network often leaves them out."""
        steps = np.diff(self.places)
        gaps = 1 + np.flatnonzero(steps > _SPACE * (np.median(steps) if len(steps) else 0))
        letters = np.insert(np.array(list(self.string), "U1"), gaps, " ")
        places = np.insert(self.places, gaps, self.places[gaps])
        return Text("".join(letters), np.insert(self.confidences, gaps, 1), places)


def find_lines(pixels: np.ndarray, scale: float) -> list[Rectangle]:
    """Where text is, as seen with the picture resized by `scale`."""
    size = np.array(pixels.shape[1::-1])
    seen = np.maximum(np.round(size * scale / _STRIDE), 1).astype(int) * _STRIDE
    scores = _run(_DETECTOR, pixels, *seen)[0]
    _, _, cores, _ = cv2.connectedComponentsWithStats((scores > _IS_TEXT).astype(np.uint8))
    words = []
    for x, y, width, height, area in cores[1:].tolist():
        if height >= 2 and width > height and area > width * height / 2:
            margin = _SHRUNK * width * height / (2 * (width + height)) + 1
            corners = np.array(
                [[x - margin, y - margin], [x + width + margin, y + height + margin]]
            )
            words.append((corners * size / seen).clip(0, size).round().astype(int).ravel().tolist())
    return [(left, top, right - left, bottom - top) for left, top, right, bottom in _joined(words)]


def _joined(words: list[list[int]]) -> list[list[int]]:
    lines: list[list[int]] = []
    for left, top, right, bottom in sorted(words):
        height = bottom - top
        for line in lines:
            shared = min(bottom, line[3]) - max(top, line[1])
            if (
                shared > 0.6 * max(height, line[3] - line[1])
                and left - line[2] < _WORD_GAP * height
            ):
                line[1:] = min(top, line[1]), max(right, line[2]), max(bottom, line[3])
                break
        else:
            lines.append([left, top, right, bottom])
    return lines


def read_line(pixels: np.ndarray, line: Rectangle, stretch: float = 1) -> Text:
    x, y, width, height = line
    strip = pixels[y : y + height, x : x + width]
    seen = int(np.clip(stretch * width * _LINE_HEIGHT / height, _LINE_HEIGHT, _WIDEST_LINE))
    scores = _run(_RECOGNISER, strip, seen, _LINE_HEIGHT)
    labels, best = scores.argmax(axis=1), scores.max(axis=1)
    # A character may last for several steps, and label 0 is the blank between two.
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    is_character = labels[starts] > 0
    confidences, steps = np.maximum.reduceat(best, starts)[is_character], starts[is_character]
    letters = np.array([_alphabet()[label - 1] for label in labels[steps]], dtype="U1")
    for at in np.flatnonzero(letters[1:] == "M"):
        letters[at] = _a_or_p(scores[steps[at]]) or letters[at]
    places = x + (steps + 0.5) * width / len(labels)
    return Text("".join(letters), confidences, places)


def _a_or_p(scores: np.ndarray) -> str:
    """Clutter behind it turns the P of PM into a B or an R, but leaves it far likelier than A."""
    a, p = (float(scores[_alphabet().index(letter) + 1]) for letter in "AP")
    is_clear = max(a, p) > max(_RUNNER_UP, _CLEARLY * min(a, p))
    return ("A" if a > p else "P") if is_clear else ""


def _run(model: str, pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    method = cv2.INTER_AREA if height < len(pixels) else cv2.INTER_CUBIC
    resized = cv2.resize(pixels, (width, height), interpolation=method)
    planes = resized[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
    session = _session(model)
    return session.run(None, {session.get_inputs()[0].name: planes})[0][0]


@cache
def _session(model: str) -> runtime.Session:
    path = distribution("rapidocr").locate_file(f"rapidocr/models/{model}")
    return runtime.open_session(Path(str(path)))


@cache
def _alphabet() -> list[str]:
    """Full-width digits and marks become plain ones."""
    listed = _session(_RECOGNISER).get_modelmeta().custom_metadata_map["character"].split("\n")
    return [unicodedata.normalize("NFKC", letter)[0] for letter in [*filter(None, listed), " "]]


os.register_at_fork(after_in_child=_session.cache_clear)
