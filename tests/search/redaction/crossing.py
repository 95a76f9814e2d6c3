"""A subject in red passes someone who stands still. A third person walks the other way."""

import av
import numpy as np

from search.redaction.obscuring import GREY
from tests.indexing.tracking.scenes import BLUE, PALE, RED, box_of, film, walk

SUBJECT = walk(RED, (0, 3), 60, 220)
STANDER = walk(BLUE, (0, 3), 300, 300, feet=260)
PASSER = walk(PALE, (0, 3), 440, 370, feet=225)
FRAME, FRAMES = 15, 30


def film_crossing(path):
    return film(path, [SUBJECT, STANDER, PASSER], 3).path


def frames_of(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def painted(pixels, box):
    """The share of the box that is flat grey."""
    x, y, width, height = np.rint(box).astype(int)
    return (abs(pixels[y : y + height, x : x + width] - float(GREY)) < 6).all(axis=2).mean()


def shows_only_the_subject(pixels, frame):
    shares = [painted(pixels, box_of(each, frame)) for each in (SUBJECT, STANDER, PASSER)]
    return shares[0] < 0.2 and min(shares[1:]) > 0.95
