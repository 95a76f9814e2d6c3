import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import graycomatrix, graycoprops

from indexing.engine import codes, descriptor, grid, runs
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
        numbers += [grid.cell_of(levels, level, *cell) for cell in cells]
    assert len(set(numbers)) == len(numbers)
    assert all(0 <= number < levels[-1, 2] for number in numbers)


@numba.njit
def _measures(packed, probes, tones):
    return codes.products(packed, 1, probes, 2), codes.tone_distance(tones, 0, tones, 3)


@given(st.integers(0, 2**32))
def test_vector_code_agrees_with_numpy(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(0, 4, (2, 64)).astype(np.float32)
    probes = rng.integers(-60, 61, (3, 64), np.int16)
    tones = rng.integers(-127, 128, (4, 6), np.int8)
    (even, odd), apart = _measures(codes.pack_all(numbers), probes, tones)
    terms = np.rint(numbers[1]).clip(-7, 7) * probes[2]
    assert (even, odd) == (terms[:48].sum(), terms[48:].sum())
    assert apart == (abs(tones[0].astype(int) - tones[3]) // [2, 1, 1, 2, 1, 1]).sum()


@pytest.mark.boundscheck(True)
def test_the_checked_build_checks_cached_kernels_and_vector_code():
    with pytest.raises(IndexError):
        grid.cell_of(grid.layout(20, 20), 5, 0, 0)
    one_code, probes = np.zeros((1, 16), np.int16), np.zeros((3, 64), np.int16)
    with pytest.raises(IndexError):
        _measures(one_code, probes, np.zeros((4, 6), np.int8))


def test_the_numba_network_agrees_with_the_trained_one():
    reference = np.load(descriptor.WEIGHTS_FILE.with_suffix(".reference.npz"))
    patches = reference["pairs"].reshape(-1, 16, 16)
    level = grid.make_level(np.hstack(patches)[..., None].repeat(3, axis=2))[0]
    which = np.arange(300) % len(patches)  # more than one batch
    found = descriptor.describe(level, np.c_[16 * which, 0 * which].astype(np.int32))
    unit = np.c_[reference["even"] * np.sqrt(48), reference["odd"] * np.sqrt(16)]
    np.testing.assert_allclose(found.descriptors, codes.CODE_STEPS * unit[which], atol=0.01)
    np.testing.assert_allclose(found.commonness, reference["commonness"][which], atol=0.01)

    first, second = slice(0, len(patches), 2), slice(1, len(patches), 2)
    terms = found.descriptors[first] * found.descriptors[second] * codes.PROBE_FINENESS
    log_ratios = terms @ np.repeat(descriptor.gains(), [48, 16]) - descriptor.polarity_cost()
    log_ratios -= found.commonness[first] + found.commonness[second]
    np.testing.assert_allclose(log_ratios, reference["log_ratios"], atol=0.06)


def test_a_negative_keeps_the_even_components_and_flips_the_odd():
    corners = np.random.default_rng(0).integers(200, size=(300, 2), dtype=np.int32)
    level = grid.make_level(photograph())[0]
    plain = descriptor.describe(level, corners)
    negative = descriptor.describe(level._replace(luma=255 - level.luma), corners)
    np.testing.assert_allclose(
        negative.descriptors, plain.descriptors * np.repeat([1, -1], [48, 16]), atol=0.05
    )


def test_tones_are_the_dark_colour_and_then_the_light():
    pixels = np.empty((16, 16, 3), np.uint8)
    pixels[:, :8], pixels[:, 8:] = (20, 20, 160), (255, 160, 120)
    level = grid.make_level(pixels)[0]
    dark, light = descriptor.describe(level, np.zeros((1, 2), np.int32)).tones.reshape(2, 3)
    assert dark[0] < 0 < light[0]
    assert dark[2] > 50 and light[1] > 20 and light[2] < 0


@pytest.mark.boundscheck(False)  # checked loops do not vectorise
@pytest.mark.parametrize(
    ("loop", "arguments"),
    [
        (grid._add_squares, "i4[::1], u1[::1], u1[::1], i4[::1]"),
        (runs._compare, "u1[:, ::1], i8, u1[:, ::1]"),
        (descriptor._cut_and_normalise, "u1[:, ::1], i4[:, ::1], f4[:, ::1]"),
        (descriptor._softsign, "f4[::1], f4[::1]"),
        (descriptor._bias_and_relu, "f4[:, ::1], f4[::1]"),
    ],
)
def test_inner_loops_vectorise(loop, arguments):
    # Code from the cache cannot be inspected, so it is compiled again with the same options.
    again = numba.jit(f"({arguments})", **loop.targetoptions)(loop.py_func)
    code = again.inspect_llvm(again.signatures[0])
    assert any(f"load <{lanes} x " in code for lanes in (4, 8, 16, 32))
