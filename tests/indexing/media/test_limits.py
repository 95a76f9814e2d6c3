"""Past a limit the refusal is quick and clear, and a script posing as footage reaches nothing.

Each file is read by a process of its own, with caps on its memory and its processor time.
"""

import io
import json
import os
import socket
import struct
import subprocess
import sys
import zlib
from itertools import product

import av
import pillow_heif
import pytest
from PIL import Image

from tests.indexing.media.footage import HEIGHT, WIDTH, numbered, write_video
from tests.processes import MANAGE, PATIENCE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")

READER = """
import json, resource, sys
from pathlib import Path
from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_still
from indexing.media.pictures import read_picture
from indexing.media.survey import survey_video
from indexing.media.video import read_samples

def read(path):
    if is_still("", path):  # by its content alone
        return f"read {read_picture(path).shape}"
    survey, lost = survey_video(path), []
    samples = list(read_samples(path, survey, range(survey.frame_count), None, lost.extend))
    return f"read {len(samples)} frames, lost {len(lost)}. {' '.join(survey.warnings)}"

in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (600 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
outcomes = {}
for path in map(Path, sys.argv[1:]):
    try:
        outcomes[path.name] = read(path)
    except UnreadableMedia as error:
        outcomes[path.name] = str(error)
print(json.dumps(outcomes))
"""


def read_under_caps(paths):
    reader = subprocess.run(
        [sys.executable, "-c", READER, *map(str, paths)],
        cwd=MANAGE.parent,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert reader.returncode == 0, reader.stderr
    return json.loads(reader.stdout)


def small(format, **options):
    encoded = io.BytesIO()
    pillow_heif.register_heif_opener()
    Image.fromarray(numbered(0)).save(encoded, format, **options)
    return encoded.getvalue()


def restated(data, layout, width, height, after=b""):
    """The same file, with a header that claims another size."""
    start = data.index(after)
    old, new = struct.pack(layout, WIDTH, HEIGHT), struct.pack(layout, width, height)
    assert old in data[start:]
    return data[:start] + data[start:].replace(old, new, 1)


def png(width, height):
    data = restated(small("PNG"), ">II", width, height)
    return data[:29] + zlib.crc32(data[12:29]).to_bytes(4) + data[33:]


def tiff(side):
    data = small("TIFF", compression="tiff_deflate")
    for tag, old in ((256, WIDTH), (257, HEIGHT)):
        data = data.replace(*(struct.pack("<HHII", tag, 3, 1, each) for each in (old, side)))
    return data


def webp(side):
    data = small("WEBP", lossless=True)
    return data[:21] + (side - 1 | side - 1 << 14).to_bytes(4, "little") + data[25:]


def test_a_picture_past_a_limit_is_refused_before_it_is_decoded(tmp_path):
    bombs = {
        "png": png(30_000, 30_000),
        "png just over": png(16_000, 16_000),
        "png long": png(2_000_000, 8),
        "tiff": tiff(30_000),
        "webp": webp(16_383),
        "webp, lossy": restated(small("WEBP"), "<HH", 16_383, 16_383),
        "webp, extended": small("WEBP", exif=b"Exif\0\0II").replace(
            b"\xaf\0\0\x8f\0\0", b"\0\x70\0" * 2
        ),
        "heic": restated(small("HEIF"), ">II", 30_000, 30_000, b"ispe"),
        "avif": restated(small("AVIF"), ">II", 16_000, 16_000, b"ispe"),
        "avif far over": restated(small("AVIF"), ">II", 30_000, 30_000, b"ispe"),
        "bmp": restated(small("BMP"), "<II", 30_000, 30_000),
        "gif": restated(small("GIF"), "<HH", 60_000, 60_000),
        "jpeg": small("JPEG").replace(struct.pack(">HH", HEIGHT, WIDTH), b"\xea\x60" * 2),
        "long file": small("WEBP"),
        "too large for this memory": png(14_000, 14_000),
        "ordinary": png(WIDTH, HEIGHT),
    }
    for name, data in bombs.items():
        (tmp_path / name).write_bytes(data)
    os.truncate(tmp_path / "long file", 3 << 30)
    outcomes = read_under_caps(tmp_path.iterdir())
    assert outcomes.pop("ordinary") == f"read {HEIGHT, WIDTH, 3}"
    assert "at most 2 GB" in outcomes.pop("long file")
    assert "not enough memory" in outcomes.pop("too large for this memory")
    assert {name: told for name, told in outcomes.items() if "210 megapixels" not in told} == {}


def resized_mpeg4(data, side):
    """An MPEG-4 stream whose headers claim another size."""
    start = data.index(b"\0\0\1\x20")
    bits = f"{int.from_bytes(data[start : start + 24]):0192b}"
    bits = bits.replace(f"1{WIDTH:013b}1{HEIGHT:013b}1", f"1{side:013b}1{side:013b}1")
    return data.replace(data[start : start + 24], int(bits, 2).to_bytes(24))


def test_a_video_past_a_limit_is_refused_or_loses_only_the_frames_that_are(tmp_path):
    folder = tmp_path / "videos"
    folder.mkdir()
    huge = {"size": (8192, 4608), "numbers": range(1), "settings": {"preset": "ultrafast"}}
    raw = write_video(folder / "h264", "h264", **huge)
    for container in ("mp4", "mpegts", "matroska"):
        with av.open(raw) as source, av.open(folder / container, "w", container) as output:
            packet = next(source.demux())
            packet.stream = output.add_stream_from_template(packet.stream)
            packet.pts = packet.dts = 0
            output.mux(packet)
    for container in ("avi", "m4v"):
        data = write_video(folder / container, container, "mpeg4").read_bytes()
        data = data.replace(struct.pack("<II", WIDTH, HEIGHT), struct.pack("<II", 8000, 8000))
        (folder / container).write_bytes(resized_mpeg4(data, 8000))
    jpegs = small("JPEG").replace(struct.pack(">HH", HEIGHT, WIDTH), b"\x3a\x98" * 2)
    (folder / "mjpeg").write_bytes(jpegs * 10)
    ordinary = write_video(tmp_path / "ordinary", "h264").read_bytes()
    (folder / "jump").write_bytes(ordinary + raw.read_bytes() + ordinary)
    write_video(
        folder / "centuries",
        "matroska",
        numbers=[0, 2**40, 2**41],
        settings={"bf": "0"},
        draw=lambda _: numbered(0),
    )

    outcomes = read_under_caps(folder.iterdir())
    assert outcomes.pop("jump").startswith("read 100 frames, lost 1.")
    assert "limit of 10 years" in outcomes.pop("centuries")
    assert {name: told for name, told in outcomes.items() if "36 megapixels" not in told} == {}


SCRIPTS = {
    "concat": "ffconcat version 1.0\nfile '{}'\n",
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n",
    "hls-master": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000\n{}\n",
    "dash": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period><AdaptationSet '
    'mimeType="video/mp4"><Representation><BaseURL>{}</BaseURL></Representation></AdaptationSet>'
    "</Period></MPD>",
    "asx": '<ASX version="3.0"><ENTRY><REF HREF="{}"/></ENTRY></ASX>',
    "svg": '<svg xmlns="http://www.w3.org/2000/svg"><image href="{}"/></svg>',
    "eps": "%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n({}) run\n",
    "filter": "movie={}",
}


def test_a_script_reads_no_other_file_and_opens_no_connection(tmp_path):
    os.mkfifo(tmp_path / "other.ts")  # whoever opened it would wait for ever
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/other.ts"
        targets = ["other.ts", tmp_path / "other.ts", address]
        suffixes = ["", ".mp4", ".m3u8", ".ffconcat", ".jpg"]
        paths = []
        for name, script in SCRIPTS.items():
            for number, (target, suffix) in enumerate(product(targets, suffixes)):
                paths.append(tmp_path / f"{name}-{number}{suffix}")
                paths[-1].write_text(script.format(target))
        outcomes = read_under_caps(paths)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert set(outcomes.values()) == {
        "The file is not a video or picture in a known format, or its start is damaged."
    }
