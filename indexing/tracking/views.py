"""What a stored track says: where it is in doubt, and where the person is best seen."""

import numpy as np

from indexing.tracking.steps import UNSURE

_MERGED = 0.5  # seconds between two doubts that count as one
_GAP = 2.0  # seconds between steps, at which the person was surely not placed


def unsure_stretches(times: np.ndarray, confidences: np.ndarray) -> list[tuple[float, float]]:
    """The start and end, in seconds, of each doubtful stretch, the gaps in the track included."""
    steps = np.diff(times, prepend=times[:1])
    is_gap = steps > max(_GAP, 2 * np.median(steps))
    stretches: list[tuple[float, float]] = []
    for at in np.flatnonzero((confidences < UNSURE) | is_gap).tolist():
        start, end = float(times[max(at - 1, 0)]), float(times[at])
        if stretches and start - stretches[-1][1] < _MERGED:
            start = stretches.pop()[0]
        stretches.append((start, end))
    return stretches


def clear_views(boxes: np.ndarray, clarity: np.ndarray, count: int) -> list[int]:
    """The steps with the best view in each of `count` parts of the track, the best first."""
    worth = clarity**2 * np.sqrt(boxes[:, 3])
    seen = np.flatnonzero(clarity >= 0.6 * clarity.max())
    parts = np.array_split(seen, min(count, len(seen)))
    return sorted((int(part[worth[part].argmax()]) for part in parts), key=lambda at: -worth[at])
