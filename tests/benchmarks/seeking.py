"""Times the frame call on hour-long videos of several kinds.

    .venv/bin/python -m tests.benchmarks.seeking [KIND...]

Each video is one run of frames, from key frame to key frame, repeated. Requests go through all of
Django, in this process. "First" includes loading the frame table. Half of the other frames are
random and half are the last before a key frame, which cost most. "Step" and "Back" are the mean
of ten frames in a row. A video takes up to 4 GB of temporary space while it is timed.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from pathlib import Path

import av
import numpy as np
from django.core.management import call_command
from PIL import Image
from skimage import data

from houghsite.cli import set_up

RATE = 25
FULL_HD, HD = (1920, 1080), (1280, 720)
BITS_PER_PIXEL_SECOND = 2  # 4 Mbit/s at 1080p


@dataclass(frozen=True)
class Kind:
    container: str
    codec: str = "libx264"
    size: tuple[int, int] = (640, 480)
    key_gap: int = 50
    b_frames: int = 0  # recorders use none
    muxing: dict = field(default_factory=dict)


KINDS = {
    "mp4": Kind("mp4"),
    "mp4-gap250": Kind("mp4", key_gap=250),
    "mp4-fragmented": Kind("mp4", muxing={"movflags": "frag_keyframe+empty_moov"}),
    "mkv": Kind("matroska"),
    "mkv-unindexed": Kind("matroska", muxing={"live": "1"}),
    "avi": Kind("avi", "mpeg4"),
    "wmv": Kind("asf", "wmv2"),
    "flv": Kind("flv"),
    "mxf": Kind("mxf", "mpeg2video", key_gap=12),
    "ts": Kind("mpegts"),
    "ps": Kind("mpeg"),
    "raw-h264": Kind("h264"),
    "raw-hevc": Kind("hevc", "libx265"),
    "720p-gap250": Kind("mp4", size=HD, key_gap=250, b_frames=3),
    "1080p": Kind("mp4", size=FULL_HD),
    "1080p-ts": Kind("mpegts", size=FULL_HD),
    "1080p-raw-hevc": Kind("hevc", "libx265", FULL_HD),
    "1080p-gap250": Kind("mp4", size=FULL_HD, key_gap=250, b_frames=3),
}


def film(stream, kind):
    """The packets of a noisy, still scene that something crosses."""
    width, height = kind.size
    room = np.asarray(Image.fromarray(data.coffee()).resize(kind.size)) // 8 * 7
    walker = np.asarray(Image.fromarray(data.astronaut()).resize((width // 5, height // 2)))
    noise = np.random.default_rng(0).integers(0, 6, (2 * height, width, 1), np.uint8)
    for number in range(kind.key_gap):
        pixels = room + noise[number * 37 % height :][:height]
        left = number * width // 320
        pixels[height // 4 :, left:][: height // 2, : width // 5] = walker
        picture = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        picture.pts = number
        yield from stream.encode(picture)
    yield from stream.encode()


def write_long_video(path, kind, minutes):
    with av.open(f"file:{path}", "w", kind.container, container_options=kind.muxing) as output:
        options = {"g": str(kind.key_gap), "bf": str(kind.b_frames)}
        if kind.codec.startswith("libx"):
            options["preset"] = "veryfast"
        if kind.codec == "libx265":
            options["x265-params"] = f"log-level=none:bframes={kind.b_frames}"
        stream = output.add_stream(kind.codec, RATE, options)
        stream.width, stream.height = kind.size
        stream.bit_rate = BITS_PER_PIXEL_SECOND * stream.width * stream.height
        run = [(bytes(each), each.pts, each.dts, each.is_keyframe) for each in film(stream, kind)]
        for start in range(0, minutes * 60 * RATE, kind.key_gap):
            for content, pts, dts, is_key in run:
                packet = av.Packet(content)
                packet.stream, packet.time_base = stream, Fraction(1, RATE)
                packet.pts, packet.dts, packet.duration = start + pts, start + dts, 1
                packet.is_keyframe = is_key
                output.mux(packet)


def time_frames(client, path, kind, repeats, clock):
    """Milliseconds: the first call, the median, the worst, a step on and a step back."""
    from indexing.models import Video
    from indexing.pipeline.tasks import run_job

    with path.open("rb") as file:
        video = Video.objects.get(pk=client.post("/api/v1/videos/", {"file": file}).json()["id"])
    run_job(video.forest.jobs.get().pk)  # the survey, and no indexing
    video.refresh_from_db()

    def fetch(frame):
        start = clock()
        response = client.get(f"/api/v1/videos/{video.pk}/frames/{frame}/")
        assert response.status_code == 200, response.content
        return 1000 * (clock() - start)

    first = fetch(video.frame_count - 1)
    frames = random.Random(0).sample(range(video.frame_count), repeats)
    frames[::2] = [frame - frame % kind.key_gap + kind.key_gap - 1 for frame in frames[::2]]
    times = [fetch(frame) for frame in frames]
    middle = video.frame_count // 2
    fetch(middle)
    on, back = (
        statistics.mean(fetch(next(steps)) for _ in range(10))
        for steps in (count(middle + 1), count(middle - 1, -1))
    )
    client.delete(f"/api/v1/videos/{video.pk}/")
    return first, statistics.median(times[1::2]), max(times), on, back


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(KINDS):
        parser.error(f"no such kind: {', '.join(unknown)}")

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # whose data folder is temporary
    set_up()
    call_command("migrate", verbosity=0)
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_user("timer"))
    clock = time.process_time if options.cpu else time.perf_counter
    print(f"{'ms':<16}", *(f"{each:>7}" for each in ("First", "Median", "Worst", "Step", "Back")))
    for name in options.kinds or KINDS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            write_long_video(path, KINDS[name], options.minutes)
            figures = time_frames(client, path, KINDS[name], options.repeats, clock)
        print(f"{name:<16}", *(f"{each:>7.0f}" for each in figures), flush=True)


if __name__ == "__main__":
    main()
