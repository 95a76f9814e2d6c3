"""Pairs of patches that show one point through two poor cameras."""

import av
import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from indexing.engine.learning.scenes import SIDE, TrainingImage, draw_scene, smooth_noise

VIEW = 144  # side of a filmed view, in which the scene is about half size
PATCH = 16
SCENES_PER_CLIP = 16
PAIRS_PER_SCENE = 110
MIN_CONTRAST = 6


def _pose(rng: np.random.Generator, severity: float) -> np.ndarray:
    """A linear map from view to scene."""
    angle, scale, aspect, shear = severity * rng.normal(0, [0.11, 0.06, 0.055, 0.05])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return 2.2 * np.exp(scale) * turn @ np.array([[np.exp(aspect), shear], [0, np.exp(-aspect)]])


def _render_view(
    rng: np.random.Generator, image: np.ndarray, pose: np.ndarray, ripple: float
) -> tuple[np.ndarray, np.ndarray]:
    """The view, and for each of its pixels the scene's (x, y)."""
    grid = np.stack(np.meshgrid(*[np.arange(VIEW) - VIEW / 2] * 2), axis=-1)
    folds = np.stack([smooth_noise(rng, 12, VIEW) for _ in "xy"], axis=-1)
    places = (grid @ pose.T + SIDE / 2 + ripple * folds).astype(np.float32)
    blur = 0.7 + 2.6 * rng.random() ** 2
    image = cv2.GaussianBlur(image, (0, 0), blur * rng.uniform(1, 1.3), sigmaY=blur)
    view = cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    view = 255 * (view.clip(0, 255) / 255) ** np.exp(rng.normal(0, 0.2))
    view *= rng.uniform(0.45, 1.15) * (1 + rng.uniform(0, 0.12) * smooth_noise(rng, 12, VIEW))
    if rng.random() < 0.25:  # a sheen, as on skin or metal
        view += rng.uniform(10, 70) * (smooth_noise(rng, 16, VIEW) - 0.7).clip(0) ** 2
    view += rng.normal(0, rng.uniform(0.5, 3), view.shape)
    return view.clip(0, 255).astype(np.uint8), places


def _compress(views: list[np.ndarray], quantiser: int) -> list[np.ndarray]:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = VIEW, VIEW, "gray"
    encoder.options = {"qp": str(quantiser), "g": "1", "preset": "veryfast", "threads": "1"}
    decoder = av.CodecContext.create("h264", "r")
    frames = [av.VideoFrame.from_ndarray(view, "gray") for view in views]
    packets = [packet for frame in [*frames, None] for packet in encoder.encode(frame)]
    decoded = [frame for packet in [*packets, None] for frame in decoder.decode(packet)]
    return [frame.to_ndarray(format="gray") for frame in decoded]


def _contrast(patches: np.ndarray) -> np.ndarray:
    pixels = patches.astype(np.float32)
    return np.mean([(np.diff(pixels, axis=axis) ** 2).mean(axis=(1, 2)) for axis in (1, 2)], 0)


def _cut_pairs(
    rng: np.random.Generator,
    scene: TrainingImage,
    views: tuple[np.ndarray, np.ndarray],
    places: np.ndarray,
    second_pose: np.ndarray,
) -> np.ndarray:
    half = PATCH // 2
    first = rng.integers(half, VIEW - half, (3 * PAIRS_PER_SCENE, 2))
    in_scene = places[first[:, 1], first[:, 0]]
    second = (in_scene - SIDE / 2) @ np.linalg.inv(second_pose).T + VIEW / 2
    # The index's grid and the query's never line up.
    second = np.rint(second + rng.normal(0, 0.6, second.shape)).astype(int)
    x, y = in_scene.astype(int).clip(0, SIDE - 1).T
    usable = scene.shared[y, x] & ((second >= half) & (second <= VIEW - half)).all(axis=1)
    cuts = [
        sliding_window_view(view, (PATCH, PATCH))[centres[:, 1] - half, centres[:, 0] - half]
        for view, centres in zip(views, (first[usable], second[usable]), strict=True)
    ]
    textured = np.minimum(*map(_contrast, cuts)) > MIN_CONTRAST
    return np.stack(cuts, axis=1)[textured][:PAIRS_PER_SCENE]


def _clip_of_pairs(rng: np.random.Generator) -> list[np.ndarray]:
    shots, firsts, seconds = [], [], []
    for _ in range(SCENES_PER_CLIP):
        scene, severity = draw_scene(rng), rng.uniform(0.5, 2.5)
        first, places = _render_view(rng, scene.first, _pose(rng, severity), 1.2 * severity)
        pose = _pose(rng, severity)
        firsts.append(first)
        seconds.append(_render_view(rng, scene.second, pose, 0)[0])
        shots.append((scene, places, pose))
    clips = [_compress(views, int(rng.integers(14, 41))) for views in (firsts, seconds)]
    return [
        _cut_pairs(rng, scene, (first, second), places, pose)
        for (scene, places, pose), first, second in zip(shots, *clips, strict=True)
    ]


def make_pairs(count: int, rng: np.random.Generator) -> np.ndarray:
    """uint8 (count, 2, PATCH, PATCH)."""
    batches: list[np.ndarray] = []
    while sum(map(len, batches)) < count:
        batches.append(np.concatenate(_clip_of_pairs(rng)))
    return np.concatenate(batches)[:count]
