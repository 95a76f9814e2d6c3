import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import graycomatrix, graycoprops

from indexing.engine import codes, descriptor, grid, traits, trees
from tests.planting import photograph


@pytest.mark.parametrize("step", [3, 4])
def test_contrast_is_scikit_images(step):
    luma = grid.make_level(photograph())[0].luma[40:90, 100:163].copy()
    contrast = grid.glcm_contrast(luma, step)
    assert contrast.shape == ((50 - 16) // step + 1, (63 - 16) // step + 1)
    for row, column in list(np.ndindex(contrast.shape))[::5]:
        patch = luma[row * step :, column * step :][:16, :16]
        expected = graycoprops(graycomatrix(patch, [1], [0, np.pi / 2]), "contrast").mean()
        assert contrast[row, column] == pytest.approx(expected, rel=1e-5)


@given(st.integers(1, 90), st.integers(1, 90))
def test_every_cell_of_the_layout_has_a_patch_and_a_number_of_its_own(height, width):
    levels = grid.layout(height, width)
    pyramid = grid.pyramid(np.zeros((height, width, 3), np.uint8))
    numbers = []
    for level, (picture, (rows, columns, _)) in enumerate(zip(pyramid, levels[:-1], strict=True)):
        assert grid.glcm_contrast(picture.luma, grid.STEP).shape == (rows, columns)
        assert picture.half.shape[1] >= 2 * (rows - 1) + 8
        assert picture.half.shape[2] >= 2 * (columns - 1) + 8
        cells = [cell for cell in np.ndindex(rows, columns) if sum(cell) % 2 == 0]
        own = [grid.cell_of(levels, level, *cell) for cell in cells]
        assert [grid.locate_cell(levels, n) for n in own] == [(level, *cell) for cell in cells]
        numbers += own
    assert len(set(numbers)) == len(numbers)
    assert all(0 <= number < levels[-1, 2] for number in numbers)


@numba.njit
def _product(packed, probes, row):
    return sum(codes.products(packed, row, probes, row))


def described(level, corners):
    return descriptor.describe(level, corners, descriptor.network())


@pytest.mark.boundscheck(True)
def test_the_checked_build_checks_cached_kernels_and_vector_code():
    with pytest.raises(IndexError):
        grid.cell_of(grid.layout(20, 20), 5, 0, 0)
    with pytest.raises(IndexError):
        _product(np.zeros((1, 8), np.int16), np.zeros((3, 64), np.int8), 1)


def test_the_numba_network_agrees_with_the_trained_one():
    reference = np.load(descriptor.WEIGHTS_FILE.with_suffix(".reference.npz"))
    patches, network = reference["pairs"].swapaxes(0, 1).reshape(-1, 16, 16), descriptor.network()
    level = grid.make_level(np.hstack(patches)[..., None].repeat(3, axis=2))[0]
    which, count = np.arange(len(patches)), len(patches) // 2  # more than one batch
    found = described(level, np.c_[16 * which, 0 * which].astype(np.int32))
    probes = codes.PROBE_STEPS * np.c_[reference["even"], network.odd_weight * reference["odd"]]
    keys = reference["key"] * trees.KEY_LENGTH / 4
    for got, exact in ((found.probes[:count], probes), (found.keys[:count], keys)):
        assert (got - exact).std() < 0.07 * exact.std()  # a code's rounding is five times this
    commonness = np.array([traits.commonness_of(each) for each in found.traits])
    np.testing.assert_allclose(commonness[:count], reference["commonness"], atol=0.2)

    sums = [_product(found.codes[count:], found.probes[:count], row) for row in range(count)]
    log_ratios = network.gain * np.array(sums) - network.chance
    errors = log_ratios - commonness[:count] - commonness[count:] - reference["log_ratios"]
    assert np.median(abs(errors)) < 0.25  # a component on a boundary may be rounded either way


def test_a_negative_keeps_the_key_and_even_components_and_flips_the_odd():
    corners = np.random.default_rng(0).integers(200, size=(300, 2), dtype=np.int32)
    level = grid.make_level(photograph())[0]
    plain = described(level, corners)
    negative = described(level._replace(luma=255 - level.luma), corners)
    np.testing.assert_allclose(negative.keys, plain.keys, atol=1)
    np.testing.assert_allclose(negative.probes, plain.probes * np.repeat([1, -1], [48, 16]), atol=1)


def traits_of(left, right):
    pixels = np.empty((16, 16, 3), np.uint8)
    pixels[:, :8], pixels[:, 8:] = left, right
    return described(grid.make_level(pixels)[0], np.zeros((1, 2), np.int32)).traits[0]


def test_tones_are_the_dark_colour_and_the_light():
    found = traits_of((20, 20, 160), (255, 160, 120))
    dark, light = (traits.tone_of(found, tone) for tone in (traits.DARK, traits.LIGHT))
    assert traits.contrast_of(found) == light[0] - dark[0] > 50
    assert dark[2] > 50 and light[1] > 20 and light[2] < 0
    dimmer, green = traits_of((16, 16, 135), (220, 138, 104)), traits_of((0, 70, 0), (90, 255, 90))
    assert 0 < 4 * traits.tone_distance(found, dimmer) < traits.tone_distance(found, green)


def test_black_and_white_fit_their_bits():
    found = traits_of((0, 0, 0), (255, 255, 255))
    assert [traits.tone_of(found, tone) for tone in (traits.DARK, traits.LIGHT)] == [
        (0, 0, 0),
        (120, 0, 0),
    ]


@pytest.mark.boundscheck(False)  # checked loops do not vectorise
@pytest.mark.parametrize(
    ("loop", "arguments"),
    [
        (grid._add_squares, "i4[::1], u1[::1], u1[::1], i4[::1]"),
        (descriptor._softsign, "f4[::1], u1[::1]"),
        (descriptor._relu, "f4[::1], i4[::1], i8, u1[::1]"),
    ],
)
def test_inner_loops_vectorise(loop, arguments):
    # Code from the cache cannot be inspected, so it is compiled again with the same options.
    again = numba.jit(f"({arguments})", **loop.targetoptions)(loop.py_func)
    code = again.inspect_llvm(again.signatures[0])
    assert any(f"load <{lanes} x " in code for lanes in (4, 8, 16, 32))
