"""The eleven basic colours, and what else people call them. It needs only NumPy."""

import numpy as np

COLOURS = (
    *("black", "grey", "white", "red", "orange", "yellow"),
    *("green", "blue", "purple", "pink", "brown"),
)
_OTHER_NAMES = {
    "grey": "gray silver charcoal",
    "white": "cream ivory",
    "red": "maroon burgundy crimson scarlet",
    "yellow": "gold mustard",
    "green": "olive lime",
    "blue": "navy denim turquoise cyan teal",
    "purple": "violet lilac mauve",
    "pink": "magenta",
    "brown": "beige tan khaki",
}
NAMES = {
    name: colour for colour in COLOURS for name in (colour, *_OTHER_NAMES.get(colour, "").split())
}


def parse_colour(text: str) -> str:
    """Raises ValueError with a message for the user."""
    *shade, name = text.lower().replace("-", " ").split() or [""]
    if name not in NAMES or shade not in ([], ["dark"], ["light"], ["pale"], ["bright"], ["navy"]):
        raise ValueError(f"“{text}” is not a known colour. Use one of: {', '.join(COLOURS)}.")
    return NAMES[name]


def name_pixels(hue: np.ndarray, chroma: np.ndarray, lightness: np.ndarray) -> np.ndarray:
    """How far each of COLOURS fits each pixel, on a new last axis that sums to 1.

    Hue is HSV's, in degrees. Chroma and lightness are CIELAB's.
    """

    def above(values: np.ndarray, edge: np.ndarray | float, blur: float) -> np.ndarray:
        return ((values - edge) / (2 * blur) + 0.5).clip(0, 1)

    def between(low: float, high: float) -> np.ndarray:
        apart = abs(hue - (low + high) / 2)
        return above((high - low) / 2 - np.minimum(apart, 360 - apart), 0, 6)

    # The least chroma that counts. Black cloth takes a reddish tint from a camera, and white
    # takes on the sky, whereas jeans are called blue however dull they are.
    blues = between(178, 258)
    usual = np.interp(lightness, (5, 25, 80), (13, 9, 13))
    coloured = above(chroma / (usual + blues * np.interp(lightness, (40, 80), (-3, 2))), 1, 0.3)
    not_black, white = above(lightness, 27, 7), above(lightness, 68, 9)
    light = above(lightness, 38, 8)
    wines = between(330, 343) * (1 - light)
    reds, pinks = between(343, 373) + wines, between(312, 343) - wines
    oranges, yellows = between(13, 43), between(43, 70)
    purity = chroma / (lightness + 16)  # which shade does not change
    vivid = np.maximum(above(chroma + 0.4 * lightness, 59, 5) * light, above(purity, 0.82, 0.08))
    dull_reds = reds * (1 - above(chroma, 17, 4))
    pale_reds = (reds - dull_reds) * above(lightness - 0.3 * chroma, 40, 7)
    bright_yellows = yellows * above(lightness, 52, 8) * above(chroma, 26, 6)
    hues = {
        "red": reds - dull_reds - pale_reds,
        "orange": oranges * vivid,
        "yellow": bright_yellows,
        "green": between(70, 178) + (yellows - bright_yellows) / 2,
        "blue": blues,
        "purple": between(258, 312) + pinks * (1 - light),
        "pink": pinks * light + pale_reds + dull_reds * white,
        "brown": oranges * (1 - vivid) + (yellows - bright_yellows) / 2 + dull_reds * (1 - white),
    }
    greys = {"black": 1 - not_black, "grey": not_black - white, "white": white}
    fits = {name: coloured * fit for name, fit in hues.items()}
    fits |= {name: (1 - coloured) * fit for name, fit in greys.items()}
    return np.stack([fits[name] for name in COLOURS], axis=-1)
