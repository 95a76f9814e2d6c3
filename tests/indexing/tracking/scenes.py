"""Drawn figures, whose places are known, walk across a drawn courtyard."""

import numpy as np

from indexing.boxes import iou
from indexing.demo.backdrops import courtyard
from indexing.demo.emblems import EMBLEMS
from indexing.demo.figures import Walker
from indexing.demo.scenes import Scene, draw_frame
from indexing.media.survey import survey_video
from indexing.tracking.chunks import TrackerInput
from tests.footage import write_frames

RATE = 10
RED, BLUE, PALE = "#a02828", "#2848a0", "#d8d8c8"


def walk(coat, seconds, start, end, feet=245):
    height = 0.4 * feet
    return Walker(next(iter(EMBLEMS)), seconds, (start, feet, height), (end, feet, height), coat)


def box_of(walker, frame):
    x, feet, height = walker.place(frame / RATE)
    return [x - 0.185 * height, feet - height, 0.37 * height, height]


def film(path, walkers, seconds, alter=lambda pixels, frame: pixels):
    scene = Scene(courtyard().resize((480, 270)), tuple(walkers), seconds, RATE)
    write_frames(path, (alter(draw_frame(scene, n)[0].copy(), n) for n in range(seconds * RATE)))
    return TrackerInput(path, survey_video(path))


def share_on(track, *walkers):
    """The share of the walkers' frames in which the track is on them."""
    boxes = dict(zip(track.frames.tolist(), track.boxes, strict=True))
    return np.mean(
        [
            frame in boxes and iou(boxes[frame], box_of(walker, frame)) > 0.5
            for walker in walkers
            for frame in range(int(walker.seconds[0] * RATE), int(walker.seconds[1] * RATE))
        ]
    )
