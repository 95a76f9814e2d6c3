"""Reads and writes MOTChallenge text, whose frames and pixels count from 1."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

MOST_BYTES = 200_000_000
MOST_IN_A_FRAME = 500
_COLUMNS = "frame, id, left, top, width, height, score"
_HEADER = re.compile(
    r"\W*frame\w*\W+\w*id\W+\w*(left|x)\W+\w*(top|y)\W+\w*(width|w)\W+\w*(height|h)\b", re.I
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_FARTHEST = 1e6  # pixels
_LONGEST_LINE = 100_000  # characters; some detectors append a vector of features


class BadDetections(ValueError):
    """The message is for the user."""


def read_detections(content: bytes, frame_count: int) -> dict[int, np.ndarray]:
    """By frame, counted from 0: rows of a box in display pixels and a score from 0 to 1."""
    if len(content) > MOST_BYTES:
        raise BadDetections(f"A file of detections has at most {MOST_BYTES // 10**6} MB.")
    by_frame = defaultdict(list)
    for number, line in enumerate(content.decode("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip(' \t,;"\x1a') or _HEADER.match(line) or line.lstrip().startswith("#"):
            continue
        if number == 1 and line.startswith("sep="):  # Excel's hint
            continue
        try:
            frame, *row = _parse(line, frame_count)
            by_frame[int(frame) - 1].append(row)
            if len(by_frame[int(frame) - 1]) > MOST_IN_A_FRAME:
                raise ValueError(f"a frame has at most {MOST_IN_A_FRAME} detections")
        except ValueError as error:
            raise BadDetections(f"Line {number} of the detections: {error}.") from None
    if not by_frame:
        raise BadDetections(f"The file holds no detections. Each line is: {_COLUMNS}.")
    detections = {frame: np.array(sorted(rows)) for frame, rows in by_frame.items()}
    scores = np.sort(np.concatenate([rows[:, 4] for rows in detections.values()]))
    for rows in detections.values():
        rows[:, 4] = _comparable(rows[:, 4], scores)
    return detections


def _parse(line: str, frame_count: int) -> list[float]:
    if "\0" in line:
        raise ValueError("it is not UTF-8 text. Save the file as UTF-8")
    fields = _fields(line.strip().rstrip(",;"))
    if len(fields) < 6:
        raise ValueError(f"it has {len(fields)} column(s), and needs these: {_COLUMNS}")
    if fields[0][:1].isalpha():
        raise ValueError(f"it starts with {fields[0][:40]!r}. The columns must be: {_COLUMNS}")
    frame, left, top, width, height, *score = map(_number, [fields[0], *fields[2:7]])
    if frame != int(frame) or not 1 <= frame <= frame_count:
        raise ValueError(f"the video has frames 1 to {frame_count}, and no frame {fields[0]}")
    if min(width, height) < 1 or max(abs(left), abs(top), width, height) > _FARTHEST:
        raise ValueError(f"{', '.join(fields[2:6])} is not a left, top, width and height in pixels")
    return [frame, left - 1, top - 1, width, height, *(score or [1])]


def _fields(line: str) -> list[str]:
    if len(line) > _LONGEST_LINE:
        raise ValueError(f"it is longer than {_LONGEST_LINE} characters")
    # Spreadsheets that write decimal commas part their columns with semicolons or tabs.
    if (separator := next((mark for mark in ";\t," if mark in line), None)) is None:
        return [field.strip('"') for field in line.split()]
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    fields = [field.strip() for field in row]
    if separator == "," or "." in line:  # then a comma need not be a decimal one
        for field in filter(_THOUSANDS.fullmatch, fields[:7]):
            raise ValueError(
                f"{field!r} could be thousands or a fraction. Write 1234.5, not 1,234.5"
            )
    return fields


def _number(field: str) -> float:
    try:
        if math.isfinite(value := float(field.replace(",", "."))):
            return value
    except ValueError:
        pass
    raise ValueError(f"{field[:40]!r} is not a number")


def _comparable(own: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Detectors score on scales of their own. Those that are no probabilities go by rank."""
    high = scores[len(scores) * 9 // 10]
    if scores[0] >= 0 and scores[-1] <= 1 and high > 0:
        return (own / high).clip(max=1)
    return 0.55 + 0.45 * np.searchsorted(scores, own, "right") / len(scores)


def track_lines(tracks: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Iterator[str]:
    """Lines in order of frame, from each track's frames, boxes and confidences."""
    rows = [
        (frame + 1, number, *box, confidence)
        for number, columns in enumerate(tracks, 1)
        for frame, box, confidence in zip(*(each.tolist() for each in columns), strict=True)
    ]
    for frame, number, x, y, width, height, confidence in sorted(rows):
        box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"
        yield f"{frame},{number},{box},{confidence:.3f},-1,-1,-1\n"
