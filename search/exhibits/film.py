"""The film: a title card, and then every stretch in order of corrected time."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from indexing.footage.frames import load_survey
from indexing.media.encoding import Mp4Writer
from search.exhibits.exhibit import ENCODED, MARKED, Exhibit
from search.exhibits.marking import marked
from search.exhibits.stretches import Stretch, word_redaction
from search.exhibits.typesetting import film_text, write_time
from search.wording import clock, count, position

FILM_FILE = "film.mp4"
SIZES = [(1280, 720), (1920, 1080)]  # of the picture, above its caption
CAPTION_SHARE = 1 / 9  # of that height
TITLE_SECONDS = 4
STILL_SECONDS = 3
LONGEST_FRAME_SECONDS = 2  # the caption's clock shows any pause in the recording
HELD_FRAME_SECONDS = 0.2  # a long frame is repeated, since many players cannot seek within one


def add_film(exhibit: Exhibit, stretches: Sequence[Stretch]) -> list[dict[str, Any]]:
    """Gives the report's row for each stretch."""
    stretches = sorted(stretches, key=lambda each: each.order)
    tallest = max(each.origin.height or 0 for each in stretches)
    width, height = SIZES[tallest > SIZES[0][1]]
    canvas = np.zeros((height + round(height * CAPTION_SHARE), width, 3), np.uint8)
    path, scenes = exhibit.scratch / exhibit.export.film_path.name, []
    with Mp4Writer(path, width, len(canvas)) as film:
        _hold(
            film,
            film_text("title", canvas.shape, _title(exhibit.export.reference, stretches)),
            TITLE_SECONDS,
        )
        start = float(TITLE_SECONDS)
        for stretch in stretches:
            scene = {
                "start": position(start),
                "what": str(stretch.item).capitalize(),
                "camera": stretch.video.camera or stretch.origin.name,
                "time": clock(stretch.moment(stretch.item.first_frame)),
            }
            scenes.append(scene)
            words = {"camera": scene["camera"], "what": scene["what"]}
            canvas[:height] = 0
            caption = film_text("caption", canvas[height:].shape, words)
            steps = (
                f"Scaled to fit {width} by {height} pixels",
                MARKED,
                "Captioned below with the camera and the corrected time",
                f"Played at its own speed, with pauses cut to {LONGEST_FRAME_SECONDS} s",
                *[f"Frame {stretch.shot.frame} held for {STILL_SECONDS} s"] * _is_instant(stretch),
                ENCODED,
            )
            exhibit.record(FILM_FILE, stretch, stretch.item.frames, *steps, start=round(start, 3))
            for frame, pixels in stretch.renderer.frames():
                _place(pixels, stretch.box_at(frame), canvas[:height])
                canvas[height:] = write_time(caption, *_time_lines(stretch, frame))
                start += _hold(film, canvas, _length(stretch, frame))
                exhibit.progress.advance()
    with path.open("rb") as file:
        exhibit.archive.add_file(FILM_FILE, file)
    return scenes


def _title(reference: str, stretches: Sequence[Stretch]) -> dict[str, Any]:
    kinds = [kind for kind, _ in {(each.item.kind, each.item.number) for each in stretches}]
    held = " and ".join(count(kinds.count(kind), kind) for kind in sorted(set(kinds)))
    ends = [
        each.moment(frame)
        for each in stretches
        for frame in (each.item.first_frame, each.item.last_frame)
    ]
    dated = sorted(filter(None, ends), key=lambda moment: moment.timestamp())
    lines = [
        f"{held}, in order of corrected time." if dated else f"{held}, with no known time.",
        dated and f"From {clock(dated[0])} to {clock(dated[-1])}.",
        dated and not all(ends) and "Footage whose time is not known comes last.",
        "A yellow box marks the subject.",
        word_redaction(stretches),
    ]
    return {"reference": reference, "lines": [line for line in lines if line]}


def _time_lines(stretch: Stretch, frame: int) -> tuple[str, str]:
    moment = stretch.moment(frame)
    place = "Photograph" if stretch.still else f"{position(stretch.seconds(frame), 1)} in source"
    place += f", frame {frame}{', tracker unsure' * stretch.is_unsure(frame)}"
    return clock(moment, fine=True) if moment else "Time not known", place


def _is_instant(stretch: Stretch) -> bool:
    """A still, or a sighting on one frame, whose mark would otherwise only flash."""
    return bool(stretch.still) or stretch.shown.start == stretch.shown.end


def _length(stretch: Stretch, frame: int) -> float:
    if frame == stretch.shot.frame and _is_instant(stretch):
        return STILL_SECONDS
    start, end = load_survey(stretch.video).span(range(frame, frame + 1))
    return min(end - start, LONGEST_FRAME_SECONDS)


def _hold(film: Mp4Writer, pixels: np.ndarray, seconds: float) -> float:
    repeats = max(round(seconds / HELD_FRAME_SECONDS), 1)
    for _ in range(repeats):
        film.add(pixels, seconds / repeats)
    return seconds


def _place(pixels: np.ndarray, box: Sequence[float] | None, area: np.ndarray) -> None:
    """In the middle, as large as fits. The mark is drawn afterwards, so that it is sharp."""
    scale = min(area.shape[0] / pixels.shape[0], area.shape[1] / pixels.shape[1])
    height, width = (max(round(side * scale), 1) for side in pixels.shape[:2])
    manner = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    fitted = cv2.resize(pixels, (width, height), interpolation=manner)
    if box is not None:
        fitted = marked(fitted, [side * scale for side in box])
    top, left = (area.shape[0] - height) // 2, (area.shape[1] - width) // 2
    area[top : top + height, left : left + width] = fitted
