"""Small videos whose every frame shows its own number."""

import struct
from fractions import Fraction

import av
import numpy as np

from indexing.media.video import read_samples

WIDTH, HEIGHT = 176, 144
BITS = 8
_TEXTURE = (
    np.random.default_rng(0).integers(60, 200, (36, 44, 3), np.uint8).repeat(4, 0).repeat(4, 1)
)
_X265 = "log-level=none:pools=1:keyint=12:min-keyint=12:scenecut=0"
_X264 = {"threads": "1", "x264-params": "cpu-independent=1"}  # the same bytes on every run
_SETTINGS = {
    "libx264": {"g": "12", "bf": "2", "b_strategy": "0", "sc_threshold": "0", **_X264},
    "libx265": {"preset": "ultrafast", "x265-params": _X265},
    "libvpx-vp9": {"g": "12", "deadline": "realtime", "cpu-used": "8"},
}


def numbered(number):
    """The number in binary along the top, a sliding texture, and a red bottom left corner."""
    pixels = np.roll(_TEXTURE, 2 * number, axis=1)
    bits = (number >> np.arange(BITS)) & 1
    pixels[:32] = (bits * 255).repeat(WIDTH // BITS)[None, :, None]
    pixels[-32:, :32] = (255, 0, 0)
    return pixels


def number_in(pixels):
    """The number that an upright frame shows, whatever its size."""
    height, width, _ = pixels.shape
    red, green, _ = pixels[height * 9 // 10, width // 12]
    assert red > 200 and green < 60, "the frame is not upright"
    centres = ((np.arange(BITS) + 0.5) * width / BITS).astype(int)
    return int((pixels[height // 9, centres, 1] > 127) @ (1 << np.arange(BITS)))


def write_video(
    path,
    container="mp4",
    codec="libx264",
    *,
    numbers=range(50),
    rate=25,
    size=(WIDTH, HEIGHT),
    pixel_format="yuv420p",
    settings=None,
    sound=None,
    metadata=None,
    options=None,
    prepare=lambda stream: None,
    draw=numbered,
):
    """Frame `n` of `numbers` is stamped n / rate."""
    with av.open(
        f"file:{path}", "w", container, options={"strict": "-2", **(options or {})}
    ) as output:
        output.metadata.update(metadata or {})
        audio = sound and output.add_stream(sound, 8000, layout="mono")  # before the video
        stream = output.add_stream(
            codec, rate, _SETTINGS.get(codec, {"g": "12"}) | (settings or {})
        )
        stream.width, stream.height = size
        stream.pix_fmt, stream.bit_rate = pixel_format, 600_000
        prepare(stream)
        for number in numbers:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(draw(number)), format="rgb24")
            frame.pts, frame.time_base = number, Fraction(1, rate)
            output.mux(stream.encode(frame))
            if audio:
                silence = np.zeros((1, 8000 // rate), np.int16)
                chunk = av.AudioFrame.from_ndarray(silence, layout="mono")
                chunk.sample_rate, chunk.pts = 8000, number * 8000 // rate
                output.mux(audio.encode(chunk))
        output.mux(stream.encode())
        if audio:
            output.mux(audio.encode())
    return path


def write_dav(path, codec="libx264", *, numbers=range(50), late=0, head=b"", sound=False, first=0):
    """Dahua's format, which FFmpeg cannot write, from `late` ms after 14:05:20 on 9 March 2026.

    The frames before `first` are left out. The millisecond counter overflows after a second.
    """
    raw_format, codec_number = {"libx264": ("h264", 8), "libx265": ("hevc", 12)}[codec]
    settings = {"bf": "0", "x265-params": f"{_X265}:bframes=0"}
    write_video(path, raw_format, codec, numbers=numbers, settings=settings)
    with av.open(path) as raw:
        packets = [(bytes(each), each.is_keyframe) for each in raw.demux() if each.size]

    def chunk(kind, number, described, data):
        minute, second = divmod(320 + (late + 40 * number) // 1000, 60)
        clock = 26 << 26 | 3 << 22 | 9 << 17 | 14 << 12 | minute << 6 | second
        length = 24 + len(described) + len(data) + 8
        fields = (kind, number, length, clock, (64_500 + 40 * number) % 65_536, len(described))
        header = b"DHAV" + struct.pack("<BxxxIIIHBx", *fields) + bytes(described)
        return header + data + b"dhav" + struct.pack("<I", length)

    with path.open("wb") as file:
        file.write(head)
        for number, (data, is_key) in list(zip(numbers, packets, strict=True))[first:]:
            if sound:
                file.write(chunk(0xF0, number, [0x83, 1, 0x0E, 2], b"\xd5" * 320))
                file.write(chunk(0xF1, number, [], b"motion and overlay data"))
            described = [0x80, 0, WIDTH // 8, HEIGHT // 8, 0x81, 0, codec_number, 25]
            file.write(chunk(0xFD if is_key else 0xFC, number, described * is_key, data))
    return path


def overwrite(path, start, stop, *, noise=False):
    data = bytearray(path.read_bytes())
    data[start:stop] = (
        np.random.default_rng(1).bytes(stop - start) if noise else bytes(stop - start)
    )
    path.write_bytes(data)


def read(path, survey, per_second=None, slices=None):
    """({frame: pixels}, lost frames)"""
    lost = []
    samples = [
        sample
        for frames in slices or [range(survey.frame_count)]
        for sample in read_samples(path, survey, frames, per_second, lost.extend)
    ]
    assert [sample.time for sample in samples] == [survey.times[each.frame] for each in samples]
    assert len({sample.frame for sample in samples}) == len(samples)
    return {sample.frame: sample.pixels for sample in samples}, lost


def assert_same(first, second):
    assert list(first) == list(second)
    assert [frame for frame in first if not np.array_equal(first[frame], second[frame])] == []
