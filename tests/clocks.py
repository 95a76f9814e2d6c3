"""Small footage with a clock burnt in."""

from datetime import datetime, timedelta

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.indexing.media.footage import write_video

START = datetime(2024, 3, 15, 14, 30, 5)
ISO = "%Y-%m-%d %H:%M:%S"
SIZE = 320, 160
RATE = 5


def with_text(text, top=4):
    picture = Image.new("RGB", SIZE, "#506070")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((40, 50, 70, 110), "#c04020")
    draw.text((90, top), text, "white", ImageFont.load_default(17), stroke_width=1, stroke_fill=0)
    return np.array(picture)


def write_clock(path, elapsed=lambda t: t, start=START, layout=ISO, seconds=4, **options):
    """`elapsed` gives how long the clock has run at each second of the recording."""

    def draw(frame, *_):
        return with_text(f"{start + timedelta(seconds=elapsed(frame / RATE)):{layout}}")

    options = {"numbers": range(seconds * RATE), "rate": RATE, "size": SIZE, **options}
    return write_video(path, draw=draw, **options)
