"""Files that hold more than a first look shows, as cameras and recorders write them."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from indexing.media import pictures  # noqa: F401 (it gives Pillow more formats)
from tests.indexing.media.footage import HEIGHT, WIDTH, numbered, write_video


def encoded(pixels, format="JPEG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def pages(numbers, format, **options):
    others = [Image.fromarray(numbered(number)) for number in numbers[1:]]
    return encoded(numbered(numbers[0]), format, save_all=True, append_images=others, **options)


def box(name, body):
    return (8 + len(body)).to_bytes(4) + name + body


def from_number(first):
    return lambda number: numbered(first + number)


def remuxed(path, sources, container="mp4", options=None, shifts=None):
    """One file with every stream of the sources, each moved by its seconds in `shifts`."""
    with av.open(path, "w", container, options=options or {}) as output:
        opened = [av.open(each) for each in sources]
        streams = [output.add_stream_from_template(each.streams[0]) for each in opened]
        packets = []
        for source, stream, shift in zip(opened, streams, shifts or [0] * len(opened), strict=True):
            for packet in filter(lambda each: each.size, source.demux(source.streams[0])):
                ticks = round(shift / packet.time_base)
                packet.pts, packet.dts, packet.stream = (
                    packet.pts + ticks,
                    packet.dts + ticks,
                    stream,
                )
                packets.append(packet)
        output.mux(sorted(packets, key=lambda each: each.dts * Fraction(each.time_base)))
    return path


def write_fragments(path, flags="", **details):
    """A fragment for each 12 frames."""
    plain = write_video(path.with_name("plain"), **details)
    return remuxed(path, [plain], options={"movflags": f"frag_keyframe+empty_moov{flags}"})


def write_hx(path, codec="libx264"):
    """At 25 frames a second, with sound, and with the index that cameras end with."""
    raw, magic = ("h264", b"HXVS") if codec == "libx264" else ("hevc", b"HXVT")
    settings = {"bf": "0", "x265-params": "log-level=none:pools=1:keyint=12:bframes=0"}
    with av.open(write_video(path, raw, codec, settings=settings)) as stream:
        packets = [(bytes(each), each.is_keyframe) for each in stream.demux() if each.size]
    data = magic + struct.pack("<III", WIDTH, HEIGHT, 0)
    for number, (packet, is_key) in enumerate(packets):
        stamp = 500_000 + 40 * number
        for unit in packet.split(b"\0\0\1")[1:]:
            unit = b"\0\0\0\1" + unit.rstrip(b"\0")
            data += b"HXVF" + struct.pack("<III", len(unit), stamp, 2 - is_key) + unit
        data += b"HXAF" + struct.pack("<III", 324, stamp, 0) + b"\0\1\xa0\0" + b"\xd5" * 320
    path.write_bytes(data + b"HXFI" + struct.pack("<III", 200_000, 2000, 0) + bytes(200_000))
    return path


def write_multipart(path, head=b"", header=lambda number, size: f"Content-Length: {size}\r\n"):
    frames = (encoded(numbered(number)) for number in range(50))
    path.write_bytes(
        head
        + b"".join(
            f"--edge\r\nContent-Type: image/jpeg\r\n{header(number, len(frame))}\r\n".encode()
            + frame
            + b"\r\n"
            for number, frame in enumerate(frames)
        )
    )
    return path


def dng(pixels, orientation=1):
    """A thumbnail first, and the mosaic in a directory below it."""
    height, width, _ = pixels.shape
    rows, columns = np.indices((height, width))
    linear = (pixels[rows, columns, rows % 2 + columns % 2] / 255) ** 2.2
    mosaic, thumbnail = (linear * 65535).astype("<u2").tobytes(), pixels[::4, ::4].tobytes()
    below = 8 + len(thumbnail) + len(mosaic)

    def directory(tags):
        entries = (
            struct.pack("<HHI4s", tag, 1, 4, value)
            if isinstance(value, bytes)
            else struct.pack("<HHII", tag, 4 if value >> 16 or tag == 330 else 3, 1, value)
            for tag, value in sorted(tags.items())
        )
        return struct.pack("<H", len(tags)) + b"".join(entries) + bytes(4)

    shared = {259: 1, 274: orientation}
    raw = {254: 0, 256: width, 257: height, 258: 16, 262: 32803, 273: 8 + len(thumbnail), 277: 1}
    raw = directory(shared | raw | {279: len(mosaic), 33421: 2, 33422: b"\0\1\1\2"})
    raw = raw.replace(
        struct.pack("<HHII", 33421, 3, 1, 2), struct.pack("<HHIHH", 33421, 3, 2, 2, 2)
    )
    first = {254: 1, 256: width // 4, 257: height // 4, 258: 8, 262: 2, 273: 8, 277: 3}
    first = directory(shared | first | {279: len(thumbnail), 330: below, 50706: b"\1\4\0\0"})
    return b"II*\0" + struct.pack("<I", below + len(raw)) + thumbnail + mosaic + raw + first


def with_odd_tag(pixels, format="JPEG"):
    """Stored on its side, with a resolution that is text."""
    tags = struct.pack("<HHHII", 2, 0x112, 3, 1, 6) + struct.pack("<HHI4s", 0x11A, 2, 3, b"72")
    return encoded(np.rot90(pixels), format, exif=b"Exif\0\0II*\0\x08\0\0\0" + tags + bytes(4))
