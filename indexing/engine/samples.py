"""The unit that readers hand to the engine."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Sample:
    """One decoded frame of a video, or one still."""

    frame: int  # counted from 0 in presentation order
    time: float  # seconds from the first frame
    pixels: np.ndarray  # uint8 RGB, (height, width, 3), in display pixels
