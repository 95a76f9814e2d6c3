"""Measures `ingest` on one long video and one large folder of stills, each beside a short one.

    .venv/bin/python -m tests.benchmarks.bulk FOLDER [--hours 10] [--stills 50000]

FOLDER is scratch space, and keeps the footage and the data folders. The video repeats two seconds
of a quiet scene, and the stills are distinct. Memory is private: mapped files are not counted.
"""

import argparse
import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

from tests.benchmarks.seeking import Kind, write_long_video
from tests.processes import Site

SHORT_MINUTES, FEW_STILLS = 10, 500
STILL_SIZE = (96, 72)


def write_stills(folder, count):
    """Crops of a photograph, each with a mark of its own, named as a camera would name them."""
    folder.mkdir()
    photograph, rng = data.coffee(), np.random.default_rng(0)
    width, height = STILL_SIZE
    for number in range(count):
        top, left = rng.integers(np.subtract(photograph.shape[:2], (height, width)))
        pixels = photograph[top : top + height, left : left + width].copy()
        pixels[24:48, 36:60] = rng.integers(256, size=(6, 6, 3)).repeat(4, 0).repeat(4, 1)
        name = time.strftime("IMG_%Y%m%d_%H%M%S.jpg", time.gmtime(1.7e9 + number))
        Image.fromarray(pixels).save(folder / name, quality=90)


def note_peaks(pid, peaks):
    """Raise the peak of the process, and those of its children, to what they hold now."""
    with suppress(OSError):  # it may just have ended
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        held = sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon"))
        peaks[pid] = max(peaks.get(pid, 0), held / 1000)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            note_peaks(int(child), peaks)


def measure(name, site, *command):
    began, before, peaks = time.monotonic(), os.times(), {}
    process = site.start(*command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        note_peaks(process.pid, peaks)
        time.sleep(0.02)
    assert process.returncode == 0
    seconds, cpu = time.monotonic() - began, sum(np.subtract(os.times(), before)[2:4])
    own, workers = peaks.pop(process.pid), " ".join(f"{each:.0f}" for each in peaks.values())
    print(f"{name:<24} {seconds:>7.1f} {cpu:>7.1f} {own:>11.0f}  {workers}", flush=True)


def ingest(name, footage, data_dir):
    shutil.rmtree(data_dir, ignore_errors=True)
    site = Site(data_dir)
    site.manage("verify")  # makes the database, which is no part of the measure
    measure(name, site, "ingest", footage)
    measure("  ingest again", site, "ingest", footage)
    measure("  verify", site, "verify")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hours", type=float, default=10, help="0 leaves the videos out")
    parser.add_argument("--stills", type=int, default=50_000, help="0 leaves the stills out")
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(f"{'':<24} {'Seconds':>7} {'CPU':>7} {'Command, MB':>11}  Each worker, MB")
    if options.hours:
        for name, minutes in (("short", SHORT_MINUTES), ("long", round(60 * options.hours))):
            if not (path := folder / f"{minutes}-minutes.mp4").exists():
                write_long_video(path, Kind("mp4", size=(320, 240)), minutes)
            ingest(f"{minutes} minutes", path, folder / name)
    if options.stills:
        for name, count in (("few", FEW_STILLS), ("stills", options.stills)):
            if not (path := folder / f"{count}-stills").exists():
                write_stills(path, count)
            ingest(f"{count} stills", path, folder / name)


if __name__ == "__main__":
    main()
