"""Which stripes or cells of a visit made it like the query, as patches for a heat map."""

from collections.abc import Sequence

import numpy as np

from indexing.networks.appearance import LAYOUTS
from search.recognition.gallery import Gallery

_DOWN, _ACROSS = 12, 6  # places in a box, which every part's cells divide evenly
_SIDE = 3.0  # of a patch, in places, so that neighbours blend


def agreement(gallery: Gallery, query: np.ndarray, rows: Sequence[int], group: str) -> np.ndarray:
    """(rows, down, across): each place's share of the similarity. Whole-box parts have no place."""
    terms = (gallery.vectors[list(rows)] @ gallery.inverse) * (gallery.projection @ query)
    layout, shares, start = LAYOUTS[group], np.zeros((len(rows), _DOWN, _ACROSS)), 0
    for part in layout.parts:
        count = part.rows * part.columns
        cells = terms[:, start : start + part.size].reshape(len(rows), part.rows, part.columns, -1)
        start += part.size
        if count > 1:
            spread = cells.sum(axis=3).repeat(_DOWN // part.rows, 1)
            shares += (
                spread.repeat(_ACROSS // part.columns, 2) * count * _across(part.columns, group)
            )
    return shares.clip(0)


def _across(columns: int, group: str) -> np.ndarray:
    """A stripe was read mostly in its middle."""
    apart = ((np.arange(_ACROSS) + 0.5) / _ACROSS - 0.5) / LAYOUTS[group].middle
    return np.exp(-0.5 * apart**2) if columns == 1 else np.ones(_ACROSS)


def patches(shares: np.ndarray, box: Sequence[float]) -> np.ndarray:
    """Rows of a centre's x and y, a side and a weight."""
    x, y, width, height = box
    down, across = np.nonzero(shares)
    side = np.full(len(down), _SIDE * max(width / _ACROSS, height / _DOWN))
    centres = x + (across + 0.5) * width / _ACROSS, y + (down + 0.5) * height / _DOWN
    return np.column_stack([*centres, side, shares[down, across]]).astype(np.float32)
