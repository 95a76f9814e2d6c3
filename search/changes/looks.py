"""Compares stored patches, also those of different segments, whose numbers say nothing."""

import numpy as np
from scipy.spatial.distance import cdist

from indexing.engine.codes import WORDS
from indexing.engine.segment import DefaultSegment
from indexing.engine.traits import DARK, LIGHT, tone_of

# What a cell shows. A plain cell has no patch, and all its fields are 0.
LOOK = np.dtype(
    [("code", np.int16, WORDS), ("traits", np.int32), ("contrast", np.float32), ("is_patch", bool)]
)
PLAIN = -1  # as a patch's number

_ALIKE = 0.45  # the cosine of two codes
_BOLDER = 2.5  # times the contrast: more than light does to a patch
# Contrasts between a patch's tones, in which 60 is a factor of e. Fainter patches come and go with
# the light, and have codes that noise decides.
_AGAINST_PATCH, _AGAINST_PLAIN = 4, 10
_TEXTURED = 0.3  # the share of cells that have a patch
_USUAL = 0.25  # the share of the surrounding tones that a tone must be near, to be one of them
# The four components in each byte of a code.
_COMPONENTS = np.array([1, 3, -3, -1], np.float32)[np.arange(256)[:, None] >> [0, 2, 4, 6] & 3]
_tone_of = tone_of.py_func  # type: ignore[attr-defined]  # uncompiled, it takes arrays


def looks_of(segment: DefaultSegment, patches: np.ndarray) -> np.ndarray:
    looks = np.zeros(len(patches), LOOK)
    looks["is_patch"] = shown = patches != PLAIN
    looks["code"][shown] = segment.codes[patches[shown]]
    looks["traits"][shown] = segment.traits[patches[shown]]
    dark, light = _tones(looks["traits"])
    looks["contrast"] = np.linalg.norm(light - dark, axis=1)
    return looks


def standing_out(looks: np.ndarray, surroundings: np.ndarray) -> float:
    """How unlike their surroundings the looks' colours are. Plain ground has none to compare."""
    if surroundings["is_patch"].sum() < _TEXTURED * max(len(surroundings), 1):
        return float(looks["contrast"].sum())
    own, usual = (_tones(each["traits"][each["is_patch"]]) for each in (looks, surroundings))
    distances = cdist(np.concatenate(own), np.concatenate(usual))
    return float(np.quantile(distances, _USUAL, axis=1).reshape(2, -1).max(axis=0).sum())


def is_faint(segment: DefaultSegment, patches: np.ndarray) -> np.ndarray:
    """Whether each is plain, or no more than noise makes of a plain place."""
    faint = patches == PLAIN
    traits = segment.traits[patches[~faint]]
    light, dark = (_tone_of(traits, tone)[0] for tone in (LIGHT, DARK))
    faint[~faint] = light - dark <= _AGAINST_PATCH
    return faint


def is_distinct(looks: np.ndarray) -> np.ndarray:
    """Whether each would be missed, if its cell turned plain."""
    return looks["contrast"] >= _AGAINST_PLAIN


def differ(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of looks, whether more than light and noise lies between them."""
    both = first["is_patch"] & second["is_patch"]
    least = np.where(both, _AGAINST_PATCH, _AGAINST_PLAIN)
    fainter, bolder = np.sort([first["contrast"], second["contrast"]], axis=0)
    found = bolder >= least
    open_pairs = np.flatnonzero(found & both & (bolder < _BOLDER * fainter + _AGAINST_PLAIN))
    one, other = (_components(each["code"][open_pairs]) for each in (first, second))
    lengths = np.sqrt(np.vecdot(one, one) * np.vecdot(other, other))
    found[open_pairs] = np.vecdot(one, other) < _ALIKE * lengths
    return found


def _tones(traits: np.ndarray) -> list[np.ndarray]:
    """The dark tones and the light ones, as rows of lightness, redness and blueness."""
    return [np.column_stack(_tone_of(traits, tone)) for tone in (DARK, LIGHT)]


def _components(codes: np.ndarray) -> np.ndarray:
    packed = np.ascontiguousarray(codes).view(np.uint8)
    return _COMPONENTS.take(packed, axis=0).reshape(len(codes), packed.shape[1] * 4)
