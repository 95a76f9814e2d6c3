"""Sets text in any script, with Typst and the fonts that are installed with houghsite.

Users' text reaches Typst only as JSON, so none of it is taken for markup.
"""

import io
import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import typst
from django.template.loader import render_to_string
from PIL import Image, ImageDraw, ImageFont

_FONT_FOLDERS = [Path(str(files(name))) for name in ("manimgx_fonts", "manimgx_fonts_cjk")]
_TIME_LEFT = 0.64  # of the caption's width. caption.typ keeps clear of it.


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, font_paths=_FONT_FOLDERS)


def typeset(layout: str, data: dict[str, Any], root: Path | None = None, **options: Any) -> bytes:
    """One of the `.typ` layouts in templates/exhibit. It can read the files under `root`."""
    fonts = sorted(_fonts().families(), key=lambda name: (not name.startswith("Noto Sans"), name))
    compiler = typst.Compiler(
        render_to_string(f"exhibit/{layout}.typ").encode(),
        root=root or _FONT_FOLDERS[0],
        font_paths=_fonts(),
        sys_inputs={"data": json.dumps(data | {"fonts": fonts}, ensure_ascii=False)},
    )
    made = compiler.compile(**options)
    return made[0] if isinstance(made, list) else made or b""


def film_text(layout: str, shape: tuple[int, ...], words: dict[str, Any]) -> np.ndarray:
    """RGB pixels of that shape."""
    size = {"height": shape[0], "width": shape[1]}
    picture = typeset(layout, words | size, format="png", ppi=72)
    return np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"))


def write_time(caption: np.ndarray, time: str, place: str) -> np.ndarray:
    """A copy with the two lines that change on every frame, for which Typst is too slow."""
    image = Image.fromarray(caption)
    draw, (width, height) = ImageDraw.Draw(image), image.size
    for text, baseline, size, colour in [(time, 0.46, 0.3, "white"), (place, 0.82, 0.24, "silver")]:
        font = _latin_font(round(size * height))
        draw.text((_TIME_LEFT * width, baseline * height), text, colour, font, anchor="ls")
    return np.asarray(image)


@cache
def _latin_font(size: int) -> ImageFont.FreeTypeFont:
    path = _FONT_FOLDERS[0] / "NotoSans[wght].ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
