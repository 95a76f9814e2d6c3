"""Weighs a hit's matches into one number, which means the same in every video and query."""

import numpy as np

from indexing.engine.kernels import lean_kernel
from indexing.engine.segment import DefaultSegment
from indexing.engine.traits import DARK, LIGHT, contrast_of, tone_of
from search.engine.hits import POLARITY, POSE, WEIGHT
from search.engine.parameters import SearchParameters
from search.engine.views import Query

# Sums over a hit's matches, each by its weight.
PATCHES, SHAPE, HUE, VIVIDNESS, LIGHTNESS, COLOUR_LAYOUT, CONTRAST = range(7)
SUMS = 7

_WORST_PATCH = -2.0  # a hidden part counts only so much against the rest
_CENTRAL = 0.75  # the weight of a match in the middle of the box
_HUE_TOLERANCE = 6.0  # in units of a tone, for greys; vivid colours vary more
_LIGHT_TOLERANCE = 15.0  # in units of a tone
_COLOUR_NOISE = 20.0  # variance, of red and blue together
_VIVID_TOLERANCE = 0.08  # what a colour's squared chroma adds to the squared tolerance of hue
_FLAT = 4.0  # added to squared contrasts, so that two flat patches have a ratio
_SHARPNESS = 2  # of the softplus that turns a close match into a bonus
_EPSILON = 1e-6  # keeps a hit with no matches from dividing by zero


@lean_kernel
def mean_shape(matches: np.ndarray) -> float:
    total, weights = 0.0, _EPSILON
    for match in matches:
        total += match.weight * max(match.evidence, _WORST_PATCH)
        weights += match.weight
    return total / weights


@lean_kernel
def add_sums(
    segment: DefaultSegment, query: Query, matches: np.ndarray, share: float, sums: np.ndarray
) -> None:
    """Add `share` of one level's matches to `sums`."""
    patches = hue = vividness = lightness = 0.0
    tones = _EPSILON
    red = blue = own_red = own_blue = squares = own_squares = covariance = 0.0
    contrast = own_contrast = 0.0
    for match in matches:
        weight = match.weight
        patches += weight
        if match.patch < 0:
            continue
        seen, own = segment.traits[match.patch], query.traits[match.probe]
        contrast += weight * (contrast_of(seen) ** 2 + _FLAT)
        own_contrast += weight * (contrast_of(own) ** 2 + _FLAT)
        for tone in (DARK, LIGHT):
            (light, r, b), (own_light, own_r, own_b) = tone_of(seen, tone), tone_of(own, tone)
            vivid = min(r * r + b * b, own_r * own_r + own_b * own_b)
            distance = (r - own_r) ** 2 + (b - own_b) ** 2
            similarity = weight / (1 + distance / (_HUE_TOLERANCE**2 + _VIVID_TOLERANCE * vivid))
            hue += similarity
            # Two greys agree by chance far more often than two reds.
            vividness += similarity * np.log(np.float32(1 + vivid / _HUE_TOLERANCE**2))
            lightness += weight / (1 + ((light - own_light) / _LIGHT_TOLERANCE) ** 2)
            tones += weight
            red, blue = red + weight * r, blue + weight * b
            own_red, own_blue = own_red + weight * own_r, own_blue + weight * own_b
            squares += weight * (r * r + b * b + _COLOUR_NOISE / 2)
            own_squares += weight * (own_r * own_r + own_b * own_b + _COLOUR_NOISE / 2)
            covariance += weight * (r * own_r + b * own_b)
    # The correlation of the colours across the box, which a cast in the light leaves alone.
    variance = squares - (red * red + blue * blue) / tones
    own_variance = own_squares - (own_red * own_red + own_blue * own_blue) / tones
    covariance -= (red * own_red + blue * own_blue) / tones
    sums[PATCHES] += share * patches
    sums[SHAPE] += share * patches * mean_shape(matches)
    sums[HUE] += share * (hue - patches)
    sums[VIVIDNESS] += share * vividness
    sums[LIGHTNESS] += share * (lightness - patches)
    sums[COLOUR_LAYOUT] += (
        share * patches * covariance / np.sqrt(variance * own_variance + _EPSILON)
    )
    sums[CONTRAST] -= (
        share * patches * abs(np.log((contrast + _EPSILON) / (own_contrast + _EPSILON))) / 2
    )


@lean_kernel
def exactness(
    matches: np.ndarray, query: Query, hit: np.ndarray, parameters: SearchParameters
) -> float:
    """What a hit gains for matching as closely as only a rigid pattern does.

    A face or a coat never does, and loses nothing. But among hours of other emblems, it is what
    sets a small true one above the look-alikes.
    """
    odd = central = 0.0
    weights = centrals = _EPSILON
    for match in matches:
        odd, weights = odd + match.weight * match.odd, weights + match.weight
        if match.weight > _CENTRAL:
            central, centrals = central + match.evidence, centrals + 1
    odd *= query.gain * (1 if hit[POLARITY] >= 0 else -1) / weights
    excess = (
        parameters.exact_odd * odd
        + parameters.exact_centre * central / centrals
        - parameters.exact_from
    )
    return parameters.max_exact * np.tanh(
        np.log(1 + np.exp(_SHARPNESS * excess)) / _SHARPNESS / parameters.max_exact
    )


@lean_kernel
def combine_evidence(
    sums: np.ndarray, hit: np.ndarray, upright: bool, parameters: SearchParameters
) -> float:
    count = sums[PATCHES] + parameters.prior_patches
    evidence = sums[SHAPE] / count + parameters.extent * np.log(1 + sums[PATCHES])
    evidence += parameters.votes * np.log(1 + min(hit[WEIGHT], parameters.max_votes))
    if hit[POLARITY] > 0:
        colour = (
            parameters.hue * sums[HUE]
            + parameters.vividness * sums[VIVIDNESS]
            + parameters.lightness * sums[LIGHTNESS]
            + parameters.colour_layout * sums[COLOUR_LAYOUT]
            + parameters.contrast * sums[CONTRAST]
        )
        bonus = np.log(1 + np.exp(parameters.colour + colour / count))
        evidence += parameters.max_colour * np.tanh(bonus / parameters.max_colour)
    a, b, c, d = hit[POSE], hit[POSE + 1], hit[POSE + 2], hit[POSE + 3]
    area = abs(a * d - b * c)
    # The squared norm over the determinant is 2 for a similarity, and more with shear or stretch.
    evidence -= parameters.distortion * ((a * a + b * b + c * c + d * d) / area - 2)
    return evidence - (parameters.turn * (b - c) ** 2 / area if upright else 0)
