"""Finding the stretches of a recording that are not in its file at all."""

import av
import numpy as np
from av.container import InputContainer

from indexing.media import containers
from indexing.media.bitstream import Trait
from indexing.media.packets import Scan, having

_NEARBY_PACKETS = 8  # reordering puts a gap in time a little away from the damage
_UNREAD_BYTES = 1024  # more than a container spends on its own structure between two frames
_ROUNDING_SECONDS = 0.5


def holes(
    kind: str, scan: Scan, packet_of_frame: np.ndarray, times: np.ndarray, interval: float
) -> list[tuple[float, float]]:
    """Gaps in time that lie beside damage. Other gaps are the recorder's own pauses."""
    damaged = having(scan.packets, Trait.TROUBLED)
    if kind == "mov":  # its frames are listed, so only a lost fragment leaves a gap
        after_blanks = scan.packets["position"].searchsorted([end for _, end in scan.part.blanked])
        damaged = np.isin(np.arange(len(damaged)), after_blanks)
    elif kind != "mpegts":  # it is padded freely, and counts its own packets
        # Where packets are laid in blocks, a position is only known to within one.
        block = 2048 if kind == "mpeg" else np.gcd.reduce(np.diff(scan.packets["position"]))
        damaged[1:] |= scan.unread_before[1:] > _UNREAD_BYTES + 2 * block
    found: list[tuple[float, float]] = []
    for frame in np.flatnonzero(np.diff(times) > 1.75 * interval):
        packet = packet_of_frame[frame + 1]
        if damaged[max(0, packet - _NEARBY_PACKETS) : packet + _NEARBY_PACKETS].any():
            found.append((float(times[frame] + interval), float(times[frame + 1])))
    return found


def seconds_cut_off(
    container: InputContainer, stream: av.VideoStream, scan: Scan, interval: float, swallowed: int
) -> float:
    """How much longer the header says that the recording is, but for frames that holes took."""
    kind = containers.format_of(container)
    if kind == "mov":
        return max(0, len(stream.index_entries) - len(scan.packets)) * interval
    if kind == "avi":
        promised = float(stream.frames * (stream.time_base or 0))
    elif kind in ("matroska", "flv", "mxf"):
        promised = (container.duration or 0) / av.time_base
    else:
        return 0
    shortfall = promised - scan.last_moment - swallowed * interval
    return shortfall if shortfall > max(_ROUNDING_SECONDS, 2 * interval) else 0
