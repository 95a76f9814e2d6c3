"""A street that someone in a red coat crosses twice, and calls to the API about them."""

import numpy as np

from indexing.demo.backdrops import courtyard
from indexing.demo.figures import Walker
from indexing.demo.scenes import Scene, draw_frame
from tests.footage import write_frames

TRACKS = "/api/v1/tracks/"
RATE = 10
FIRST = Walker("fox", (1, 6), (-30, 245, 110), (510, 245, 110), coat="#a02828")
OTHER = Walker("anchor", (7, 12), (510, 255, 115), (-30, 255, 115), coat="#2848a0")
AGAIN = Walker("fox", (17, 22), (-30, 235, 105), (510, 235, 105), coat="#a02828")
FRAME = 35  # in the middle of the first crossing


def box_of(walker, frame):
    x, feet, height = walker.place(frame / RATE)
    return [x - 0.185 * height, feet - height, 0.37 * height, height]


def film(path, seconds=23, pans_from=np.inf):
    """From `pans_from` seconds on, the whole picture slides sideways."""
    scene = Scene(courtyard().resize((480, 270)), (FIRST, OTHER, AGAIN), seconds, RATE)
    frames = (
        np.roll(draw_frame(scene, frame)[0], int(pan(frame, pans_from)), axis=1)
        for frame in range(seconds * RATE)
    )
    return write_frames(path, frames)


def pan(frame, pans_from):
    return -5 * max(0, frame - pans_from * RATE)


def panned_box(frame):
    x, *rest = box_of(FIRST, frame)
    return [x + pan(frame, 0), *rest]


def detections():
    """For the film that pans from the start."""
    boxes = {frame: panned_box(frame) for frame in range(25, 55)}
    return "".join(
        f"{frame + 1},-1,{x + 1},{y + 1},{width},{height},0.9,-1,-1,-1\n"
        for frame, (x, y, width, height) in boxes.items()
    )


def address(track):
    return f"{TRACKS}{track['id']}/"


def start(client, video, /, **fields):
    place = {"video": video.pk, "frame": FRAME, "box": ",".join(map(str, box_of(FIRST, FRAME)))}
    return client.post(TRACKS, place | fields)


def cut(client, track, **limits):
    return client.patch(address(track), limits, "application/json")
