"""Small footage with known answers: a badge that crosses a plain-ish room twice."""

import av
import cv2
import numpy as np
from PIL import ExifTags, Image

from indexing.boxes import iou

RATE = 10
SECONDS = 12
APPEARANCES = [(2, 4), (8, 10)]  # seconds
SIDE = 48
QUERY_BOX = "40,30,48,48"


def _blobs(seed, height, width, grain):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // grain, width // grain, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def scene(seed=0, badge_at=None):
    pixels = _blobs(seed, 192, 256, 16) // 2 + 64
    if badge_at:
        x, y = badge_at
        pixels[y : y + SIDE, x : x + SIDE] = np.where(_blobs(99, SIDE, SIDE, 6) > 128, 240, 15)
    return pixels


def badge_box(frame):
    """Where the badge is in a frame of `write_video`, if it is in view."""
    for start, end in APPEARANCES:
        if start * RATE <= frame < end * RATE:
            return [60 + 2 * (frame - start * RATE), 12 * start, SIDE, SIDE]
    return None


def write_frames(path, frames):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "crf": "18"})
        stream.thread_count = 2  # fixed, or the pixels depend on the machine's cores
        for number, pixels in enumerate(frames):
            if not number:
                stream.height, stream.width = pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return path


def write_video(path, seed=0, seconds=SECONDS):
    boxes = map(badge_box, range(seconds * RATE))
    return write_frames(path, (scene(seed, box and box[:2]) for box in boxes))


def write_picture(path, pixels, taken=None):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, exif=exif, quality=95)
    return path


def write_query(path):
    return write_picture(path, scene(seed=50, badge_at=(40, 30)))


def write_stills(folder):
    """Three stills, a day apart. The badge is in the second and third."""
    for day, badge_at in enumerate([None, (100, 60), (30, 110)], start=1):
        write_picture(folder / f"{day}.jpg", scene(day, badge_at), f"2024:05:0{day} 12:00:00")
    return folder


def appearances(hits):
    """The start of each appearance that a hit lands on, in order."""
    right = [hit for hit in hits if iou(hit["box"], badge_box(hit["frame"]) or [0] * 4) >= 0.5]
    return sorted(
        start for hit in right for start, end in APPEARANCES if start <= hit["time"] < end
    )
