"""A visit's attributes as they are stored, and how well they fit a description."""

from collections.abc import Sequence

import numpy as np

from indexing.attributes.colour_names import COLOURS

PARTS = ("upper", "lower")  # a vehicle's colour is both
CLEAR_BAG = 0.24
COLOUR_BYTES = len(PARTS) * len(COLOURS)

# The share at which a colour clearly matches. Shadows, skin and streets are in the duller ones.
_CLEAR = np.array(
    [0.42 if name in ("black", "grey", "white", "brown") else 0.36 for name in COLOURS]
)
# What cloth of each colour is taken for in poor light, or by a witness.
_MISTAKEN = {
    "black": "grey blue brown",
    "grey": "black white blue brown",
    "white": "grey yellow pink",
    "red": "pink orange brown purple",
    "orange": "red yellow brown",
    "yellow": "orange brown white green",
    "green": "blue grey yellow black",
    "blue": "purple green grey black",
    "purple": "blue pink red black",
    "pink": "red purple white brown",
    "brown": "orange red grey black",
}
_NEAR, _ANY = 0.08, 0.01  # what a share of one of those, or of any other, counts for
_UNKNOWN = 0.12  # the fit of what has no colour: below a likely match, and above a plain mismatch


def bag_score(chances: np.ndarray) -> float:
    """From the detector's chance at each look. It often suspects a bag, and is seldom sure."""
    return round(float(np.square(chances).sum() / (len(chances) + 1)), 3)


def pack_colours(views: Sequence[np.ndarray]) -> bytes:
    """Each view's shares, as a byte for each colour of each part. Zeros if most have no colour."""
    coloured = [shares for shares in views if shares.any()]
    if 2 * len(coloured) <= len(views):
        return bytes(COLOUR_BYTES)
    return (255 * np.mean(coloured, axis=0)).round().astype(np.uint8).tobytes()


def unpack_colours(packed: Sequence[bytes | memoryview | None]) -> np.ndarray:
    """Shares by visit, part and colour. They are zeros where no colour is known."""
    joined = b"".join([each or bytes(COLOUR_BYTES) for each in packed])
    return np.frombuffer(joined, np.uint8).reshape(-1, len(PARTS), len(COLOURS)) / np.float32(255)


def clear_colours(shares: np.ndarray) -> list[str]:
    """Of one part, the largest first."""
    return [COLOURS[at] for at in np.argsort(-shares) if shares[at] >= _CLEAR[at]]


def is_clearly(shares: np.ndarray, part: str, colour: str) -> np.ndarray:
    at = COLOURS.index(colour)
    return shares[:, PARTS.index(part), at] >= _CLEAR[at]


def colour_fit(shares: np.ndarray, part: str, colour: str) -> np.ndarray:
    """Above 0 for every visit, so that fits may be multiplied."""
    near = _MISTAKEN[colour].split()
    worth = [1 if name == colour else _NEAR if name in near else _ANY for name in COLOURS]
    fits = shares[:, PARTS.index(part)] @ np.array(worth, np.float32)
    return np.where(fits > 0, fits, _UNKNOWN)
