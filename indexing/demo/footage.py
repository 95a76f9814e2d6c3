"""The demo's footage: a figure with a fox on their bag passes three cameras on three days.

Tests can film their own: `draw_video(path, small_scene("fox"))` returns the true boxes.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from indexing.demo import backdrops
from indexing.demo.figures import Box, Walker
from indexing.demo.scenes import Scene, TrueBox, draw_video

_SECONDS = 20
QUERY_FRAME = 40

_fox = partial(Walker, "fox", coat="#8c2f39", bag="#e2d3b1")
_compass = partial(Walker, "compass", coat="#3f6b52", bag="#8fa9b8", skin="#8a5a3c")
_anchor = partial(Walker, "anchor", coat="#c9962e", bag="#e8e4da", skin="#e0b08e")
_bolt = partial(Walker, "bolt", coat="#3d5a80", bag="#2f3136")
_peaks = partial(Walker, "peaks", coat="#6b6f76", bag="#b5763c", skin="#a9714b")


@dataclass(frozen=True)
class DemoSource:
    path: Path
    camera: str
    recorded: datetime  # naive: the clock that is burnt into the picture
    truth: tuple[TrueBox, ...]


@dataclass(frozen=True)
class DemoQuery:
    source: DemoSource
    frame: int
    box: Box
    person: Box


@dataclass(frozen=True)
class Demo:
    sources: tuple[DemoSource, ...]
    query: DemoQuery  # the fox and its wearer, for a first search


def draw_demo(folder: Path) -> Demo:
    """Draw the demo's videos into `folder`."""

    def film(scene: Scene) -> DemoSource:
        assert scene.caption is not None
        camera, recorded = scene.caption
        path = folder / f"{camera.lower().replace(' ', '-')}-{recorded:%Y-%m-%d}.mp4"
        return DemoSource(path, camera, recorded, tuple(draw_video(path, scene)))

    with ThreadPoolExecutor() as threads:
        sources = tuple(threads.map(film, demo_scenes()))
    fox = next(
        each for each in sources[0].truth if (each.emblem, each.frame) == ("fox", QUERY_FRAME)
    )
    return Demo(sources, DemoQuery(sources[0], fox.frame, fox.box, fox.wearer))


def small_scene(
    emblem: str = "fox", *, seconds: float = 4, in_view: tuple[float, float] = (1, 3)
) -> Scene:
    """A 320 x 240 scene with one figure, whose emblem is about 45 pixels wide."""
    walker = Walker(emblem, in_view, (90, 240, 220), (230, 250, 250))
    return Scene(backdrops.garage().reduce(2).crop((80, 30, 400, 270)), (walker,), seconds)


def street_scene() -> Scene:
    """For the paper's experiments, whose published figures rest on these pixels."""
    walkers = (
        _peaks((-3, 7), (1040, 392, 235), (-80, 400, 240)),
        _fox((-1, 9), (-100, 470, 310), (1080, 520, 360), hooded=True),
        _anchor((6, 15), (1080, 505, 340), (-100, 440, 285)),
        _compass((10, 20), (-80, 400, 245), (900, 420, 262)),
        _fox((14, 23), (1050, 450, 290), (-100, 490, 320), hooded=True),
    )
    return Scene(backdrops.courtyard(), walkers, _SECONDS)


def demo_scenes() -> list[Scene]:
    """The detector takes drawn figures for people if they are bareheaded and not too near."""
    return [
        Scene(
            backdrops.courtyard(),
            (
                _peaks((-4, 5), (1040, 400, 195), (-80, 405, 200)),
                _fox((-1, 9), (-90, 480, 235), (1050, 515, 260)),
                _anchor((6, 15), (1050, 440, 215), (-90, 420, 205)),
                _compass((10, 20), (-80, 400, 195), (900, 415, 205)),
                _fox((14, 23), (1050, 480, 235), (-90, 505, 250)),
            ),
            _SECONDS,
            caption=("Courtyard", datetime(2026, 3, 9, 14, 5, 20)),
        ),
        Scene(
            backdrops.forecourt(),
            (
                _bolt((-2, 7), (-90, 490, 215), (1050, 505, 225)),
                _fox((4, 13), (1050, 520, 235), (-90, 528, 240)),
                _compass((12, 21), (-90, 515, 230), (1050, 495, 215)),
            ),
            _SECONDS,
            caption=("Garage", datetime(2026, 3, 10, 8, 41, 5)),
        ),
        Scene(
            backdrops.launch_site(),
            (
                _anchor((-4, 8), (-70, 440, 165), (1030, 450, 172)),
                _fox((2, 13), (1040, 490, 200), (-90, 525, 225)),
                _bolt((9, 20), (-80, 445, 168), (1040, 460, 180)),
                _peaks((13, 23), (1050, 520, 220), (-90, 500, 205)),
            ),
            _SECONDS,
            light=0.8,
            caption=("Perimeter", datetime(2026, 3, 11, 19, 26, 40)),
        ),
    ]
