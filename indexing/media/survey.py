"""One quick pass over a video: its shape, its frames and their times, and what is wrong with it."""

import dataclasses
import json
import math
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from av.container import InputContainer

from indexing.media import animations, containers, joins
from indexing.media.bitstream import Trait
from indexing.media.display import Display
from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_animation
from indexing.media.growth import picture_for_display
from indexing.media.leftovers import find_leftovers
from indexing.media.limits import MAX_VIDEO_PIXELS, check_size
from indexing.media.ordering import find_order
from indexing.media.packets import PACKET, Scan, having, scan_packets
from indexing.media.parts import FIRST, Part, mapped
from indexing.media.pauses import Pacing, find_pacing
from indexing.media.playback import Playback, choose_playback
from indexing.media.tables import load_table, save_table
from indexing.media.timeline import UNCERTAIN_TIMES, read_timeline, uncertain_times

FORMAT_VERSION = 1
_SLICE_SECONDS = 300
_SLICE_PIXELS = 1920 * 1080  # larger frames make shorter slices
# Sizes that recorders and tape formats use for pictures of quite another shape.
SQUEEZED_SIZES = {
    *((width, height) for width in (640, 704, 720, 960) for height in (240, 288)),
    *((352, 480), (352, 576), (640, 720), (944, 1080), (960, 1080), (960, 1088), (1440, 1080)),
    *((1280, 1440), (1296, 1944), (1344, 1520), (1920, 2160)),
}
_ARRAYS = ("times", "packet_of_frame", "packets")


@dataclass(frozen=True, eq=False)
class Survey:
    """All that is known of a video before its frames are read."""

    display: Display
    times: np.ndarray  # seconds from the first frame, for each frame; strictly rising
    duration: float
    recorded: datetime | None  # by the wall clock, if the frames are stamped with it
    warnings: tuple[str, ...]  # sentences for the user
    missing: tuple[tuple[float, float], ...]  # (start, end) of footage that has no frames at all
    assumed_frame_rate: float | None  # set if neither the file nor the user gave one
    assumed_square_pixels: bool  # likewise
    playback: Playback
    stream_index: int
    packet_of_frame: np.ndarray
    packets: np.ndarray  # of packets.PACKET
    times_are_counted: bool = False  # not read from timestamps, so a hole moves all later ones
    part: Part = FIRST
    is_animation: bool = False  # read by Pillow, so its packets are only placeholders
    picture_delay: float = 0  # seconds from the start of the file's sound to the first frame
    unread_seconds: float = 0  # an estimate of footage in the file that is in no source
    further_parts: tuple[Part, ...] = ()

    @property
    def width(self) -> int:
        return self.display.width

    @property
    def height(self) -> int:
        return self.display.height

    @property
    def frame_count(self) -> int:
        return len(self.times)

    @property
    def has_doubtful_shape(self) -> bool:
        """Whether square pixels were assumed at a size that is usually squeezed."""
        return self.assumed_square_pixels and self.display.size_before_turning in SQUEEZED_SIZES

    @cached_property
    def frame_of_packet(self) -> np.ndarray:
        """Each packet's frame number, or -1 if it is not shown."""
        frames = np.full(len(self.packets), -1, np.int32)
        frames[self.packet_of_frame] = np.arange(self.frame_count, dtype=np.int32)
        return frames

    @cached_property
    def has_second_field(self) -> np.ndarray:
        """A mask of the frames that go on in the packet after their own."""
        carries_on = (self.frame_of_packet < 0) & ~having(self.packets, Trait.HIDDEN)
        carries_on[-1] &= not having(self.packets, Trait.TROUBLED)[-1]  # the stump of a cut file
        return np.append(carries_on[1:], False)[self.packet_of_frame]

    @cached_property
    def key_frames(self) -> np.ndarray:
        """The frames at which decoding can start. Frame 0 is always one."""
        return np.union1d(
            [0], np.flatnonzero(having(self.packets, Trait.KEY)[self.packet_of_frame])
        )

    @cached_property
    def pacing(self) -> Pacing:
        return find_pacing(self.times, self.duration, self.missing)

    def span(self, frames: range) -> tuple[float, float]:
        """The seconds at which a run of frames starts and ends."""
        end = self.times[frames.stop] if frames.stop < self.frame_count else self.duration
        return float(self.times[frames.start]), float(end)

    def recorded_spans(self, frames: range) -> list[tuple[float, float]]:
        """The same, without the recorder's pauses."""
        start, end = self.span(frames)
        inner = [edge for pause in self.pacing.pauses if start < pause[0] < end for edge in pause]
        edges = [start, *inner, end]
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]

    def doubts_after_loss(self, seconds: float) -> list[str]:
        """What the user must be told of the times that follow frames which did not decode."""
        doubt = uncertain_times(seconds)
        is_told = any(each.startswith(UNCERTAIN_TIMES) for each in self.warnings)
        return [doubt] if self.times_are_counted and not is_told else []

    def slices(self) -> list[range]:
        """Consecutive runs of frames that cover the video, each a short job to index."""
        seconds = max(10, _SLICE_SECONDS * min(1, _SLICE_PIXELS / (self.width * self.height)))
        # Pauses cost nothing to index, so they do not count.
        elapsed = np.cumsum(np.diff(self.times, prepend=0).clip(max=1))
        count = max(1, round(elapsed[-1] / seconds))
        starts = np.unique(np.searchsorted(elapsed, np.arange(count) * elapsed[-1] / count))
        return [range(a, b) for a, b in pairwise([*starts.tolist(), self.frame_count])]

    def save(self, path: Path) -> None:
        facts = {
            field.name: getattr(self, field.name)
            for field in dataclasses.fields(self)
            if field.name not in _ARRAYS
        }
        facts["recorded"] = self.recorded and self.recorded.isoformat()
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        heading = {
            "version": np.array(FORMAT_VERSION),
            "facts": np.array(json.dumps(facts, default=vars)),
        }
        save_table(path, heading | arrays)

    @classmethod
    def load(cls, path: Path) -> "Survey":
        try:
            stored = load_table(path)
            if stored["version"] != FORMAT_VERSION:
                raise ValueError("another version")
            facts = json.loads(stored["facts"].item()) | {name: stored[name] for name in _ARRAYS}
        except Exception as error:  # zip, zlib and NumPy each have several of their own
            raise UnreadableMedia(
                "The video's frame table is missing, damaged or out of date. Index it again."
            ) from error
        facts["display"] = Display(**facts["display"])
        facts["recorded"] = facts["recorded"] and datetime.fromisoformat(facts["recorded"])
        facts["warnings"] = tuple(facts["warnings"])
        facts["missing"] = tuple(map(tuple, facts["missing"]))
        facts["part"] = Part.of(facts.get("part", {}))
        facts["further_parts"] = tuple(map(Part.of, facts.get("further_parts", ())))
        return cls(**facts)


def survey_video(
    path: Path,
    part: Part = FIRST,
    *,
    frame_rate: float | None = None,
    aspect: float | None = None,
    mend: bool = True,
) -> Survey:
    """Survey a video, or raise UnreadableMedia.

    `frame_rate` replaces the file's own timing. `aspect`, the upright picture's width over its
    height, replaces its shape. Neither changes which frame has which number.
    Without `mend`, the file is given to FFmpeg as it is, whatever damage or joins it has.
    """
    for name, value in (("frame rate", frame_rate), ("aspect ratio", aspect)):
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"The {name} must be a positive number.")
    with ExitStack() as stack:
        try:
            data = stack.enter_context(mapped(path))
        except OSError as error:
            raise UnreadableMedia(f"The file cannot be opened: {error.strerror}.") from error
        if part == FIRST and is_animation(lambda length: data[:length]):
            return _survey_animation(path, frame_rate, aspect)
        part = joins.with_layout(data, part) if mend else part
        container = stack.enter_context(containers.open_video(path, part))
        streams = containers.video_streams(container)
        stream = next((each for each in streams if each.index == part.stream), streams[0])
        if stream.codec_context is None:
            raise UnreadableMedia("The video is compressed in a way that cannot be decoded.")
        check_size(stream.width, stream.height, MAX_VIDEO_PIXELS)
        scan = scan_packets(path, part, container, stream)
        order = find_order(path, stream, scan)
        timeline = read_timeline(path, data, container, stream, scan, order, frame_rate)
        leftovers = find_leftovers(data, part, stream, scan, timeline)
        picture, growth = picture_for_display(path, stream, scan, order.first_picture)
        display = Display.of(picture, stream.sample_aspect_ratio or Fraction(1), aspect)
        is_assumed_square = aspect is None and not stream.sample_aspect_ratio

        warnings = [*timeline.warnings, *leftovers.warnings, *growth]
        if is_assumed_square and (picture.width, picture.height) in SQUEEZED_SIZES:
            warnings.append(
                f"The file does not give its shape, so {display.width} x {display.height} square "
                "pixels were assumed. If the picture looks squeezed, correct its aspect ratio."
            )
        return Survey(
            display=display,
            times=timeline.times,
            duration=timeline.duration,
            recorded=_recording_time(container, scan),
            warnings=tuple(warnings),
            missing=timeline.missing,
            assumed_frame_rate=timeline.assumed_frame_rate,
            assumed_square_pixels=is_assumed_square,
            playback=choose_playback(stream, scan, picture, display, timeline, aspect),
            stream_index=stream.index,
            packet_of_frame=timeline.packet_of_frame.astype(np.int32),
            packets=scan.packets,
            times_are_counted=scan.is_untimed,
            part=part,
            picture_delay=round(timeline.picture_delay, 6),
            unread_seconds=leftovers.seconds,
            further_parts=leftovers.parts,
        )


def _survey_animation(path: Path, frame_rate: float | None, aspect: float | None) -> Survey:
    lengths = []
    for picture, seconds in animations.animation_frames(path):
        display = Display.of(picture, Fraction(1), aspect)
        lengths.append(1 / frame_rate if frame_rate else seconds)
    ends = np.cumsum([0, *lengths]).round(9)
    lost = animations.stated_frame_count(path) - len(lengths)
    warning = f"The file is damaged: its last {lost} frame(s) cannot be decoded."
    return Survey(
        display=display,
        times=ends[:-1],
        duration=float(ends[-1]),
        recorded=None,
        warnings=(warning,) if lost else (),
        missing=(),
        assumed_frame_rate=None,
        assumed_square_pixels=False,
        playback="encode",
        stream_index=0,
        packet_of_frame=np.arange(len(lengths), dtype=np.int32),
        packets=np.zeros(len(lengths), PACKET),
        is_animation=True,
        unread_seconds=lost * float(np.mean(lengths)),
    )


def _recording_time(container: InputContainer, scan: Scan) -> datetime | None:
    """Dahua's recorders stamp each frame with their wall clock."""
    with suppress(ValueError, OverflowError):
        if containers.format_of(container) == "dhav":
            return datetime(1970, 1, 1) + timedelta(seconds=float(scan.packets["stamp"][0]))
    return None
