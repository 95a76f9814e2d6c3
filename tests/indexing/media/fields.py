"""H.264 coded as separate fields (PAFF), as recorders and camcorders write it and x264 cannot.

Every macroblock is stored uncompressed, so all that this needs is the headers.
"""

import av
import numpy as np

from tests.indexing.media.footage import WIDTH, numbered

HEIGHT = 160  # each field is a whole number of macroblocks
KEY_GAP = 12


def _bits(value, count):
    return f"{value:0{count}b}"


def _golomb(*values):
    return "".join(_bits(value + 1, 2 * (value + 1).bit_length() - 1) for value in values)


def _packed(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def _unit(header, payload):
    escaped, zeros = bytearray(), 0
    for byte in payload:
        if zeros >= 2 and byte < 4:
            escaped.append(3)
            zeros = 0
        escaped.append(byte)
        zeros = 0 if byte else zeros + 1
    return b"\0\0\0\1" + bytes([header]) + escaped


def _parameter_sets():
    main_profile = _bits(77, 8) + _bits(0, 8) + _bits(30, 8)
    size = _golomb(WIDTH // 16 - 1, HEIGHT // 32 - 1)
    at_25_a_second = "00001" + _bits(1, 32) + _bits(50, 32) + "1" + "0000"
    sequence = main_profile + _golomb(0, 4, 0, 4, 2) + "0" + size + "00101" + at_25_a_second
    picture = _golomb(0, 0) + "00" + _golomb(0, 0, 0) + "000" + _golomb(0, 0, 0) + "000"
    return _unit(0x67, _packed(sequence + "1")) + _unit(0x68, _packed(picture + "1"))


def _field(planes, number, is_lower):
    place = number % KEY_GAP
    is_key, is_referenced = place == 0 and not is_lower, place % 2 == 0
    header = _golomb(0, 7, 0) + _bits((place + 1) // 2, 8) + "1" + _bits(is_lower, 1)
    header += _golomb(number // KEY_GAP) if is_key else ""
    header += _bits(2 * place + is_lower, 8)
    header += ("00" if is_key else "0" if is_referenced else "") + _golomb(0)
    payload = b""
    for row, column in np.ndindex(HEIGHT // 32, WIDTH // 16):
        payload += _packed(header + _golomb(25))
        header = ""
        for plane, side in zip(planes, (16, 8, 8), strict=True):
            payload += plane[is_lower::2][row * side :, column * side :][:side, :side].tobytes()
    return _unit(0x65 if is_key else 0x61 if is_referenced else 0x01, payload + b"\x80")


def write_fields(path, container="h264"):
    """Fifty numbered frames in a hundred packets. Odd frames are not referred to."""
    with path.open("wb") as file:
        for number in range(50):
            picture = av.VideoFrame.from_ndarray(numbered(number), format="rgb24")
            luma, chroma = np.split(
                picture.reformat(WIDTH, HEIGHT, "yuv420p").to_ndarray(), [HEIGHT]
            )
            planes = [luma, *chroma.reshape(2, HEIGHT // 2, WIDTH // 2)]
            file.write(b"" if number % KEY_GAP else _parameter_sets())
            file.write(_field(planes, number, 0) + _field(planes, number, 1))
    if container == "h264":
        return path
    wrapped = path.with_name(f"{path.name}-{container}")
    with av.open(path) as raw, av.open(wrapped, "w", container) as output:
        stream = output.add_stream_from_template(raw.streams.video[0])
        for number, packet in enumerate(each for each in raw.demux() if each.size):
            packet.duration = round(1 / (50 * packet.time_base))
            packet.pts = packet.dts = number * packet.duration
            packet.stream = stream
            output.mux(packet)
    return wrapped
