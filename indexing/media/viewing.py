"""Copies of a video that browsers play, made a short piece at a time."""

import hashlib
import os
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from weakref import WeakKeyDictionary

import av
import numpy as np

from indexing.atomic_write import atomic_write
from indexing.media.bitstream import Trait
from indexing.media.containers import open_video
from indexing.media.encoding import TICK, Mp4Writer, new_mp4
from indexing.media.errors import UnreadableMedia
from indexing.media.frames import decode_frames, key_frame_for
from indexing.media.packets import having, packets_from
from indexing.media.survey import Survey

_PIECE_SECONDS = 6  # someone waits while the first is made
_LONGEST_FRAME_SECONDS = 3600  # a recorder may pause for longer than an MP4 can hold a frame
_LEAD_IN_SECONDS = 4  # that a clip may gain, to start at a key frame
_MOST_REORDERED = 16  # frames, in H.264

# A day's video has thousands of pieces, and each is asked for on its own.
_known_runs: WeakKeyDictionary[Survey, list[range]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Encoding:
    longest_side: int
    preset: str
    crf: int


_PIECE_ENCODING = Encoding(1280, "ultrafast", 23)  # paused frames come from the original
_CLIP_ENCODING = Encoding(1920, "superfast", 20)


@dataclass(frozen=True)
class Piece:
    first_frame: int
    start: float  # seconds from the video's first frame
    end: float


def viewing_pieces(survey: Survey) -> list[Piece]:
    """Consecutive pieces that cover the video: just one if the original plays as it is."""
    return [Piece(frames.start, *survey.span(frames)) for frames in _runs(survey)]


def viewing_copy(path: Path, survey: Survey, piece: int, cache_folder: Path) -> Path:
    """An MP4 of the piece, whose time 0 is the piece's start. It may be the original itself."""
    if not (copy := viewing_path(path, survey, piece, cache_folder)).exists():
        write = _encode if needs_encoding(survey, piece) else _remux
        with atomic_write(copy) as partial:
            write(path, survey, _runs(survey)[piece], partial)
    return copy


def viewing_path(path: Path, survey: Survey, piece: int, cache_folder: Path) -> Path:
    """Where `viewing_copy` puts the piece. Raises IndexError if there is no such piece."""
    runs = _runs(survey)
    if not 0 <= piece < len(runs):
        raise IndexError(f"The video has pieces 0 to {len(runs) - 1}, not {piece}.")
    if survey.playback == "original":
        if not os.access(path, os.R_OK):
            raise UnreadableMedia("The original file is missing or cannot be opened.")
        return path
    frames = runs[piece]
    # A corrected rate or shape must not be served an older copy.
    recipe = repr((str(path), survey.part, frames, survey.span(frames), survey.display))
    return cache_folder / f"{hashlib.sha256(recipe.encode()).hexdigest()[:32]}.mp4"


def needs_encoding(survey: Survey, piece: int) -> bool:
    return not _stands_alone(survey, _runs(survey)[piece])


def widened_for_copying(survey: Survey, frames: range) -> range:
    """`frames`, with a few more at each end if that spares `write_clip` a new encoding."""
    first = key_frame_for(survey, frames.start)
    if survey.times[frames.start] - survey.times[first] > _LEAD_IN_SECONDS:
        return frames
    stops = range(frames.stop, min(frames.stop + _MOST_REORDERED, survey.frame_count) + 1)
    wider = (range(first, stop) for stop in stops)
    return next((each for each in wider if is_copied(survey, each)), frames)


def write_clip(path: Path, survey: Survey, frames: range, target: Path) -> None:
    """An MP4 of just these frames: the original's own packets if they would play."""
    if is_copied(survey, frames):
        _remux(path, survey, frames, target)
    else:
        _encode(path, survey, frames, target, _CLIP_ENCODING)


def clip_size(survey: Survey, encoding: Encoding = _CLIP_ENCODING) -> tuple[int, int]:
    """A width and height that every player shows."""
    shrink = min(1, encoding.longest_side / max(survey.width, survey.height))
    width, height = (max(2, round(side * shrink / 2) * 2) for side in (survey.width, survey.height))
    return width, height


def frame_lengths(survey: Survey, frames: range) -> list[float]:
    """The seconds for which a copy shows each of these frames."""
    return (np.diff(_ticks(survey, frames)) / TICK.denominator).tolist()


def is_copied(survey: Survey, clip: range) -> bool:
    fits = max(survey.width, survey.height) <= _CLIP_ENCODING.longest_side
    # Not every player that an exhibit meets obeys a note to turn the picture.
    return fits and not survey.display.is_turned and _stands_alone(survey, clip)


def _runs(survey: Survey) -> list[range]:
    """Cut at key frames wherever one is near."""
    if survey in _known_runs:
        return _known_runs[survey]
    starts = [0]
    while survey.playback != "original":
        due = survey.times[starts[-1]] + _PIECE_SECONDS
        frame = int(np.searchsorted(survey.times, due))
        if frame >= survey.frame_count - 1:
            break
        later_keys = survey.key_frames[np.searchsorted(survey.key_frames, frame) :]
        if len(later_keys) and survey.times[later_keys[0]] <= due + _PIECE_SECONDS:
            frame = int(later_keys[0])
        starts.append(frame)
    _known_runs[survey] = [range(a, b) for a, b in pairwise([*starts, survey.frame_count])]
    return _known_runs[survey]


def _stands_alone(survey: Survey, frames: range) -> bool:
    """Whether the piece's packets, copied as they are, would play."""
    numbers = survey.packet_of_frame[frames.start : frames.stop]
    packets = survey.packets[numbers]
    start, end = survey.span(frames)
    return bool(
        survey.playback != "encode"
        and having(packets, Trait.CLEAN_START)[0]
        and np.array_equal(np.sort(numbers), numbers[0] + np.arange(len(numbers)))
        and not having(packets, Trait.TROUBLED).any()
        and not any(start < to and since < end for since, to in survey.missing)
    )


def _ticks(survey: Survey, frames: range) -> np.ndarray:
    """When each frame of the piece starts, and then when the last one ends."""
    lengths = np.diff(survey.times[frames.start : frames.stop], append=survey.span(frames)[1])
    seconds = np.append(0, np.cumsum(lengths.clip(max=_LONGEST_FRAME_SECONDS)))
    ticks = np.rint(seconds * TICK.denominator).astype(np.int64)
    steps = np.arange(len(ticks))
    return np.maximum.accumulate(ticks - steps) + steps  # an MP4 needs them all different


def _remux(path: Path, survey: Survey, frames: range, target: Path) -> None:
    ticks = _ticks(survey, frames)
    first = int(survey.packet_of_frame[frames.start])
    places = survey.frame_of_packet[first : first + len(frames)] - frames.start
    delay = int((ticks[:-1] - ticks[places]).max())  # a packet is decoded before it is shown
    with new_mp4(target) as output, open_video(path, survey.part) as container:
        stream = output.add_stream_from_template(container.streams[survey.stream_index])
        stream.time_base = TICK
        packets = packets_from(
            path, survey.part, container, survey.stream_index, survey.packets, first
        )
        for number, packet in islice(packets, len(frames)):
            place = places[number - first]
            packet.stream, packet.time_base = stream, TICK
            packet.pts, packet.dts = int(ticks[place]), int(ticks[number - first]) - delay
            packet.duration = int(ticks[place + 1] - ticks[place])
            output.mux(packet)


def _encode(
    path: Path,
    survey: Survey,
    frames: range,
    target: Path,
    encoding: Encoding = _PIECE_ENCODING,
) -> None:
    width, height = clip_size(survey, encoding)
    lengths = frame_lengths(survey, frames)
    with (
        Mp4Writer(target, width, height, encoding.preset, encoding.crf) as writer,
        closing(decode_frames(path, survey, frames)) as run,
    ):
        for decoded in run:
            writer.add(_upright(survey, decoded.picture), lengths[decoded.frame - frames.start])


def _upright(survey: Survey, picture: av.VideoFrame | None) -> av.VideoFrame:
    if picture is None:  # black, so that another frame is not taken for the lost one
        return av.VideoFrame.from_ndarray(np.zeros((2, 2, 3), np.uint8), format="rgb24")
    if survey.display.is_turned or picture.interlaced_frame:
        return av.VideoFrame.from_ndarray(survey.display.pixels(picture), format="rgb24")
    return picture
