"""A track as it is stored. This module needs only NumPy, so the web server may import it."""

import numpy as np

VERSION = 3  # of the tracker: it goes up when stored visits should be rebuilt
FRAMES_PER_SECOND = 10.0  # that are looked at, without given detections
UNSURE = 0.5  # a step with less confidence is worth checking by eye
CONFIDENT = 0.7  # a track with as much has no unsure step
FARTHEST = 600  # seconds that a track reaches each way. A parked car's visit may last all day.

STEP = np.dtype(
    [
        ("frame", "<i4"),
        ("time", "<f8"),
        ("box", "<f8", 4),
        ("confidence", "<f8"),  # that the box is on the same person as the one before
        ("clarity", "<f4"),  # how well they are seen: 0 in frames without a detection
    ]
)


def track_confidence(steps: np.ndarray) -> float:
    """The one figure for a whole track. One bad step makes a bad track, so the worst caps it."""
    mean, worst = steps["confidence"].mean(), steps["confidence"].min()
    cap = np.interp(worst, [0, UNSURE, 1], [0.4, CONFIDENT - 0.01, 1])
    return round(float(min(mean, cap)), 3)
