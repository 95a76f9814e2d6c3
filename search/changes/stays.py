"""Joins each cell's runs into stays, across whatever covered it for a short while."""

from typing import NamedTuple

import numpy as np

from search.changes.history import History
from search.changes.looks import differ
from search.changes.parameters import SHORTEST_STAY

_SLACK = 0.5  # seconds, since frames seldom fall evenly on them


class Stays(NamedTuple):
    """Stretches in which a cell showed one thing, by cell and then by time."""

    cells: np.ndarray
    firsts: np.ndarray  # samples
    lasts: np.ndarray
    seen: np.ndarray  # seconds
    first_runs: np.ndarray
    last_runs: np.ndarray


def find_stays(history: History, least_seconds: float) -> Stays:
    """Those seen for so long. The briefest go first, as what they hid may then be long enough."""
    runs = np.arange(len(history.cells))
    stays = Stays(history.cells, history.firsts, history.lasts, history.lengths, runs, runs)
    stays = _joined(stays, history.looks)
    doublings = max(int(np.ceil(np.log2(least_seconds / SHORTEST_STAY))), 0)
    for seconds in np.geomspace(min(SHORTEST_STAY, least_seconds), least_seconds, doublings + 1):
        kept = stays.seen >= seconds - _SLACK
        stays = _joined(Stays(*(column[kept] for column in stays)), history.looks)
    return stays


def _joined(stays: Stays, looks: np.ndarray) -> Stays:
    """Only neighbouring runs are compared, so the light may drift any distance within a stay."""
    if not len(stays.cells):
        return stays
    breaks = differ(looks[stays.last_runs[:-1]], looks[stays.first_runs[1:]])
    heads = np.flatnonzero(np.r_[True, breaks | (np.diff(stays.cells) != 0)])
    tails = np.r_[heads[1:], len(stays.cells)] - 1
    return Stays(
        stays.cells[heads],
        stays.firsts[heads],
        stays.lasts[tails],
        np.add.reduceat(stays.seen, heads),
        stays.first_runs[heads],
        stays.last_runs[tails],
    )
