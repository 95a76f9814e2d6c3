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

_fox = partial(Walker, "fox", coat="#8c2f39", bag="#e2d3b1", hooded=True)
_compass = partial(Walker, "compass", coat="#3f6b52", bag="#8fa9b8", skin="#8a5a3c")
_anchor = partial(Walker, "anchor", coat="#c9962e", bag="#e8e4da", skin="#e0b08e")
_bolt = partial(Walker, "bolt", coat="#3d5a80", bag="#2f3136", hooded=True)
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


@dataclass(frozen=True)
class Demo:
    sources: tuple[DemoSource, ...]
    query: DemoQuery  # the fox, for a first search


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
    return Demo(sources, DemoQuery(sources[0], fox.frame, fox.box))


def small_scene(
    emblem: str = "fox", *, seconds: float = 4, in_view: tuple[float, float] = (1, 3)
) -> Scene:
    """A 320 x 240 scene with one figure, whose emblem is about 45 pixels wide."""
    walker = Walker(emblem, in_view, (90, 240, 220), (230, 250, 250))
    return Scene(backdrops.garage().reduce(2).crop((80, 30, 400, 270)), (walker,), seconds)


def demo_scenes() -> list[Scene]:
    return [
        Scene(
            backdrops.courtyard(),
            (
                _peaks((-3, 7), (1040, 392, 235), (-80, 400, 240)),
                _fox((-1, 9), (-100, 470, 310), (1080, 520, 360)),
                _anchor((6, 15), (1080, 505, 340), (-100, 440, 285)),
                _compass((10, 20), (-80, 400, 245), (900, 420, 262)),
                _fox((14, 23), (1050, 450, 290), (-100, 490, 320)),
            ),
            _SECONDS,
            caption=("Courtyard", datetime(2026, 3, 9, 14, 5, 20)),
        ),
        Scene(
            backdrops.garage(),
            (
                _bolt((-2, 5), (-140, 590, 470), (1100, 610, 490)),
                _fox((5, 12), (1110, 580, 450), (-150, 640, 510)),
                _compass((12, 20), (-140, 620, 490), (1100, 575, 450)),
            ),
            _SECONDS,
            caption=("Garage", datetime(2026, 3, 10, 8, 41, 5)),
        ),
        Scene(
            backdrops.launch_site(),
            (
                _anchor((-4, 8), (-70, 450, 200), (1030, 465, 215)),
                _fox((2, 13), (1040, 455, 200), (-90, 525, 280)),
                _bolt((9, 20), (-80, 445, 195), (1040, 470, 220)),
                _peaks((13, 23), (1050, 520, 275), (-90, 500, 255)),
            ),
            _SECONDS,
            light=0.8,
            caption=("Perimeter", datetime(2026, 3, 11, 19, 26, 40)),
        ),
    ]
