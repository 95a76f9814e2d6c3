"""The graphs compute what the published networks do, and the detector's rows can be relied on."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skimage.data

from indexing.boxes import iou
from indexing.networks import backbone, detector, runtime, sessions, store
from indexing.networks.graphs.calibration import measure_ranges
from indexing.networks.graphs.writing import RANGES, write_graph
from indexing.networks.kinds import Kind

MOTORBIKE = np.ascontiguousarray(skimage.data.stereo_motorcycle()[0][::2, ::2])
CAMERAMAN = np.dstack([skimage.data.camera()[::2, ::2]] * 3)

# What transformers 5.27 and timm give for MOTORBIKE, under PyTorch.
QUERIES = {  # the likeliest class, its chance, and the box
    71: (4, 0.9987, [0.5253, 0.4589, 0.8038, 0.9070]),
    11: (4, 0.5841, [0.0312, 0.3601, 0.0624, 0.2083]),
    81: (62, 0.4487, [0.3246, 0.3098, 0.1406, 0.1328]),
}
CHANNEL_MEANS = (
    [1.5640, 0.6021, 0.7831, 0.8107, 2.4891, 0.5288, 1.2907, 0.9366],
    [0.5391, 1.4449, 2.0054, 1.4965, 0.2579, 2.4343, 1.6861, 0.8545],
)


def kind_of(row):
    return list(Kind)[int(row[5])]


def test_the_detectors_graph_is_the_published_network(models):
    session = runtime.open_session(write_graph(store.DETECTOR, exact=True))
    (chances,), (boxes,) = session.run(None, {"pixels": MOTORBIKE[None]})
    for query, (label, chance, box) in QUERIES.items():
        assert [chances[query, label], *boxes[query]] == pytest.approx([chance, *box], abs=5e-4)


def test_the_backbone_is_the_published_network(models):
    stages = backbone.feature_maps([MOTORBIKE])
    assert [maps.shape for maps in stages] == [(1, 128, 32, 47), (1, 256, 16, 24)]
    for maps, means in zip(stages, CHANNEL_MEANS, strict=True):
        assert maps[0, :8].mean(axis=(1, 2)) == pytest.approx(means, abs=5e-4)


def test_the_stored_ranges_are_those_that_calibration_measures(models):
    stored, measured = json.loads(RANGES.read_text()), measure_ranges()
    assert list(stored) == list(measured)
    assert np.allclose(list(stored.values()), list(measured.values()), rtol=0.02)


def test_a_motorbike_and_a_man_are_found_where_they_are(models):
    bike, man = detector.detect(MOTORBIKE)[0], detector.detect(CAMERAMAN)[0]
    assert (kind_of(bike), kind_of(man)) == (Kind.TWO_WHEELER, Kind.PERSON)
    assert min(bike[4], man[4]) > 0.95
    assert iou(bike, (46, 1, 298, 227)) > 0.95
    assert iou(man, (0, 31, 165, 222)) > 0.8


def test_a_picture_that_is_too_large_gives_boxes_in_its_own_pixels(models, monkeypatch):
    monkeypatch.setattr(detector, "MOST_PIXELS", MOTORBIKE[..., 0].size)
    large = MOTORBIKE.repeat(3, axis=0).repeat(3, axis=1)
    assert iou(detector.detect(large)[0, :4] / 3, detector.detect(MOTORBIKE)[0]) > 0.95


def test_any_picture_gives_distinct_boxes_inside_it_whichever_thread_asks(models):
    random = np.random.default_rng(0)
    collage = np.tile(np.hstack([MOTORBIKE, CAMERAMAN[:250]])[::3, ::3], (4, 2, 1))
    sizes = [(0, 9), (1, 1), (1, 300), (300, 2), *random.integers(33, 330, (8, 2))]
    pictures = [collage[:height, :width] for height, width in sizes]
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(detector.detect, pictures))
    assert sum(map(len, results)) > 20
    for picture, rows in zip(pictures, results, strict=True):
        assert np.array_equal(rows, detector.detect(picture))
        assert (rows[:, :2] >= 0).all() and (rows[:, 2:4] >= 1).all()
        assert (rows[:, :2] + rows[:, 2:4] <= np.add(picture.shape[1::-1], 0.01)).all()
        assert (np.diff(rows[:, 4]) <= 0).all()
        for n, row in enumerate(rows):
            rivals = [each for each in rows[:n] if kind_of(each).group == kind_of(row).group]
            assert all(iou(row, each) < detector.DUPLICATE_OVERLAP for each in rivals)


def test_a_crops_maps_do_not_depend_on_its_batch(models):
    crops = [MOTORBIKE[:196, x : x + 84] for x in range(0, 280, 14)]
    together = backbone.feature_maps(crops)
    for n in (0, 19):
        for maps, alone in zip(together, backbone.feature_maps([crops[n]]), strict=True):
            assert np.allclose(maps[n], alone[0], atol=1e-4)
    assert [len(maps) for maps in backbone.feature_maps([])] == [0, 0]


def test_a_gpu_runtime_without_a_gpu_falls_back_and_says_so(models, monkeypatch, caplog):
    if runtime.has_gpu_runtime():
        pytest.skip("This machine may have a GPU.")
    expected = detector.detect(MOTORBIKE)
    monkeypatch.setattr(sessions, "_sessions", {})
    monkeypatch.setattr(runtime, "has_gpu_runtime", lambda: True)
    with pytest.warns(UserWarning, match="CUDA"):
        assert np.array_equal(detector.detect(MOTORBIKE), expected)
    assert "The GPU cannot be used" in caplog.text
