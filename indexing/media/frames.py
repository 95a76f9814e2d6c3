"""Decoding a run of frames, from anywhere in a video, with every one accounted for."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from indexing.media.animations import animation_frames
from indexing.media.bitstream import Trait
from indexing.media.containers import open_video
from indexing.media.decoding import Manner, decode_packets
from indexing.media.packets import having, packets_from
from indexing.media.survey import Survey


@dataclass(frozen=True)
class Decoded:
    frame: int
    picture: av.VideoFrame | None  # None if nothing of it could be decoded
    is_whole: bool  # False if it is absent, was patched, or was predicted from a lost key frame


def decode_frames(
    path: Path, survey: Survey, frames: range, wanted: np.ndarray | None = None
) -> Generator[Decoded, None, None]:
    """The frames in order. One may be left out only if the mask `wanted` is False for it.

    Decoding is fast until it meets damage. It then starts again, carefully, from the key frame
    before the last, so what comes out does not depend on threads or on where reading began.
    """
    if survey.is_animation:
        pictures = animation_frames(path, frames.start)
        for frame in frames:
            picture, _ = next(pictures, (None, 0))
            yield Decoded(frame, picture, picture is not None)
        return
    skipped = np.zeros(survey.frame_count, bool)
    if wanted is not None:
        skipped = ~wanted & having(survey.packets, Trait.UNREFERENCED)[survey.packet_of_frame]
        skipped &= ~survey.has_second_field
    resume = frames.start
    with closing(_decode_from(path, survey, key_frame_for(survey, resume), skipped, "fast")) as run:
        for decoded in run:
            if not decoded.is_whole:
                break
            if decoded.frame >= frames.stop:
                return
            if decoded.frame >= frames.start:
                yield decoded
                resume = decoded.frame + 1
                if resume == frames.stop:
                    return
        else:
            return
    start = key_frame_for(survey, max(0, key_frame_for(survey, resume) - 1))
    with closing(_decode_from(path, survey, start, np.zeros_like(skipped), "careful")) as run:
        for decoded in run:
            if decoded.frame >= resume:
                yield decoded
            if decoded.frame + 1 == frames.stop:
                return


def key_frame_for(survey: Survey, frame: int) -> int:
    """The last key frame at or before `frame`."""
    return int(survey.key_frames[np.searchsorted(survey.key_frames, frame, side="right") - 1])


def _end_of_group(survey: Survey, frame: int) -> int:
    """If a key frame was due at `frame`, the next one that is known, and otherwise 0.

    Damage can take the mark of a key frame with it, so this goes by their usual spacing.
    """
    starts = np.append(survey.key_frames, survey.frame_count)
    spacing = int(np.median(np.diff(starts)))
    is_due = (frame - key_frame_for(survey, frame)) % spacing == 0
    return int(starts[starts > frame][0]) if is_due else 0


def _decode_from(
    path: Path, survey: Survey, key_frame: int, skipped: np.ndarray, manner: Manner
) -> Generator[Decoded, None, None]:
    """Every frame from `key_frame` to the end, but for those that the mask skips."""
    frame_of_packet = survey.frame_of_packet
    first_packet = int(survey.packet_of_frame[key_frame]) if key_frame else 0
    flawed = having(survey.packets, Trait.FLAWED)
    expected = key_frame
    # Decoders build on whatever they hold in place of a lost key frame, and report no error.
    doubtful_until = 0

    def absent_before(frame: int) -> Iterator[Decoded]:
        return (Decoded(n, None, False) for n in range(expected, frame) if not skipped[n])

    is_plain = survey.playback == "original" and manner == "fast"
    with open_video(path, survey.part, probe=not is_plain) as container:
        stream = container.streams[survey.stream_index]
        assert isinstance(stream, av.VideoStream)
        packets = (
            (number, packet)
            for number, packet in packets_from(
                path, survey.part, container, stream.index, survey.packets, first_packet
            )
            if frame_of_packet[number] < 0 or not skipped[frame_of_packet[number]]
        )
        for number, picture in decode_packets(stream, packets, manner):
            if picture is None:
                flawed[number] = True
                if manner == "fast":  # threads report errors late, so any frame may be at fault
                    break
            elif (frame := int(frame_of_packet[number])) >= expected:
                for absent in absent_before(frame):
                    doubtful_until = max(doubtful_until, _end_of_group(survey, absent.frame))
                    yield absent
                is_flawed = flawed[number] or frame < doubtful_until
                is_flawed |= survey.has_second_field[frame] and flawed[number + 1]
                yield Decoded(frame, picture, not (picture.is_corrupt or is_flawed))
                expected = frame + 1
    yield from absent_before(survey.frame_count)
