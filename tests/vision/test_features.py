import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from edge.model.manifest import HeightBand, HeightPrior
from edge.vision.channels import CHANNEL_COUNT, integral_channels
from edge.vision.judge import Area
from edge.vision.network import Network
from edge.vision.patches import describe_colour, describe_grey, describe_photograph
from edge.vision.peaks import local_maxima
from edge.vision.prior import height_weights
from edge.vision.screen import Windows
from edge.vision.view import View
from protocol.errors import WallscanError
from protocol.wall import Wall

seeds = st.integers(0, 2**32 - 1)


def view_of(pixels, mm_per_px):
    return View(Wall("w", pixels.shape[1], pixels.shape[0], mm_per_px), pixels)


# The literal readings below pin version 1 of the features: stored models depend on every constant in them.
def literal_channels(grey):
    light = np.log(grey + 12.0)
    centre, left, right, up, down = (
        light[1:-1, 1:-1],
        light[1:-1, :-2],
        light[1:-1, 2:],
        light[:-2, 1:-1],
        light[2:, 1:-1],
    )
    dx, dy, spot = right - left, down - up, abs(left + right + up + down - 4 * centre)
    strength = abs(dx) + abs(dy)
    edges = [value / (strength + 0.03) for value in (abs(dx), abs(dy), abs(dx + dy) - abs(dx - dy), dx, dy)]
    return np.trunc(
        256 * np.dstack([centre, *edges[:3], np.sqrt(strength), spot / (spot + 0.03), *edges[3:]])
    )


def literal_contrasts(light):
    side = len(light)
    step = light - light[side * 5 // 16 : side * 11 // 16, side * 5 // 16 : side * 11 // 16].mean()
    return [step / (np.sqrt((step**2).mean()) + 0.02), 2 * step / (abs(step) + 0.08)]


@given(seeds)
def test_box_features_are_sums_of_channel_means(seed):
    rng = np.random.default_rng(seed)
    windows = Windows(view_of(rng.integers(0, 256, (70, 80, 3), np.uint8), 4), Area(96, 96, 160, 144))
    corners = np.sort(rng.choice(21, (2, 2), replace=False), axis=0).ravel()
    channels = rng.integers(0, CHANNEL_COUNT, 2)
    boxes = np.array([[[channels[0], *corners, 1], [channels[1], 3, 4, 9, 8, -1]]], np.int16)
    planes = literal_channels(windows.picture)
    for window in (0, 6, 11):
        y, x = window // 4 * 4, window % 4 * 4
        means = [
            4 * s * planes[y + 2 * t : y + 2 * b, x + 2 * a : x + 2 * r, c].mean()
            for c, a, t, r, b, s in boxes[0]
        ]
        assert windows.features(np.array([window]), boxes)[0, 0] == pytest.approx(sum(means), abs=1)


def test_box_sums_stay_exact_where_the_integral_wraps():
    integral = integral_channels(np.full((1802, 1802), 255, np.uint8))[..., 0]
    per_cell = int(integral[1, 1])
    assert per_cell * 900 * 900 > 2**32
    assert np.diff(np.diff(integral[-2:, -2:], axis=0), axis=1).item() == per_cell


@given(seeds)
def test_patches_are_described_as_stored_models_expect(seed):
    patch = np.random.default_rng(seed).integers(0, 256, (16, 16, 3), np.uint8)
    blue, green, red = np.log(patch + 12.0).transpose(2, 0, 1)
    colour = [*literal_contrasts((blue + 2 * green + red) / 4), 2 * (red - green), 2 * (blue - green)]
    np.testing.assert_allclose(describe_colour(patch[None])[0], np.dstack(colour), atol=1e-3)
    np.testing.assert_allclose(
        describe_grey(patch[None, ..., 1].copy())[0], np.dstack(literal_contrasts(green)), atol=1e-3
    )


@given(seeds)
def test_photographs_are_described_as_stored_models_expect(seed):
    patch = np.random.default_rng(seed).integers(0, 256, (17, 17, 3), np.uint8)
    middle = patch[4:13, 4:13]
    expected = 3 * np.tanh((patch - middle.mean()) / (middle.std() + 6) * 0.8 / 3)
    np.testing.assert_allclose(describe_photograph(patch[None])[0], expected, atol=1e-4)


def one_layer(weights, biases, stride=1, rectified=True, shortcut=0):
    layers = np.array([[stride, rectified, shortcut]])
    return Network("n", {"n.layers": layers, "n.0.weights": weights, "n.0.biases": biases})


@given(seeds, st.integers(0, 3), st.integers(1, 4), st.integers(1, 2), st.booleans())
def test_convolution_matches_its_definition(seed, count, side, stride, rectify):
    rng = np.random.default_rng(seed)
    images = rng.normal(size=(count, 7, 9, 3)).astype(np.float32)
    weights, biases = rng.normal(size=(side, side, 3, 32)), rng.normal(size=32)
    windows = sliding_window_view(images, (side, side), (1, 2))[:, ::stride, ::stride]
    expected = np.einsum("nyxcij,ijco->nyxo", windows, weights) + biases
    found = one_layer(weights, biases, stride, rectify)(images)
    np.testing.assert_allclose(found.ravel(), (expected.clip(0) if rectify else expected).ravel(), atol=0.02)


@given(seeds)
def test_an_answer_does_not_depend_on_the_rest_of_its_batch(seed):
    rng = np.random.default_rng(seed)
    images = (rng.normal(size=(3, 5, 5, 3)) * np.array([1e3, 1, 0])[:, None, None, None]).astype(np.float32)
    network = one_layer(rng.normal(size=(3, 3, 3, 16)), rng.normal(size=16))
    assert np.array_equal(network(images), np.vstack([network(image[None]) for image in images]))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_sums_do_not_overflow(sign):
    network = one_layer(np.full((4, 4, 96, 16), sign * 0.37), np.zeros(16), rectified=False)
    np.testing.assert_allclose(
        network(np.full((1, 4, 4, 96), 5, np.float32)), sign * 0.37 * 5 * 1536, rtol=0.002
    )


@given(seeds, st.integers(1, 6), st.sampled_from([1, 3, 5]), st.sampled_from([(1, 0), (1, 1), (2, 0)]))
def test_filters_of_single_channels_match_their_definition(seed, rows, side, stride_and_shortcut):
    rng, (stride, shortcut), margin = np.random.default_rng(seed), stride_and_shortcut, (side // 2,)
    images = rng.normal(size=(2, rows, 7, 32)).astype(np.float32)
    weights, biases = rng.normal(size=(side, side, 32)), rng.normal(size=32)
    padded = np.pad(images, [(0,), margin, margin, (0,)])
    windows = sliding_window_view(padded, (side, side), (1, 2))[:, ::stride, ::stride]
    expected = (np.einsum("nyxcij,ijc->nyxc", windows, weights) + biases).clip(0) + (
        images if shortcut else 0
    )
    found = one_layer(weights, biases, stride, shortcut=shortcut)(images)
    np.testing.assert_allclose(found.ravel(), expected.ravel(), atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "shortcut"),
    [
        ((3, 3, 4, 16), 0),
        ((7, 7, 32, 16), 0),
        ((3, 3, 16), 0),
        ((2, 2, 32), 0),
        ((3, 3, 32, 32), 1),
        ((1, 1, 32), 2),
        ((16,), 0),
    ],
)
def test_filters_that_do_not_fit_are_refused_before_memory_is_read(shape, shortcut):
    with pytest.raises(WallscanError, match=r"do not fit|damaged"):
        one_layer(np.ones(shape), np.ones(shape[-1]), shortcut=shortcut)(np.ones((1, 5, 5, 32), np.float32))


@given(st.floats(0.3, 6), st.sampled_from([2.5, 4, 8]), st.floats(100, 140), st.floats(100, 140))
def test_samples_keep_a_spot_where_it_is_at_every_scale(source_mm, mm_per_px, x_mm, y_mm):
    along_mm = (np.arange(round(240 / source_mm)) + 0.5) * source_mm
    blob = 255 * np.exp(-((along_mm - x_mm) ** 2 + (along_mm[:, None] - y_mm) ** 2) / 400)
    view = view_of(np.dstack([blob] * 3).round().astype(np.uint8), source_mm)
    side = int(160 / mm_per_px)
    sample = view.around(np.array([120.0, 120.0]), side, mm_per_px, grey=True)
    at_mm = 40 + (np.arange(side) + 0.5) * mm_per_px
    found = [np.average(at_mm, weights=sample.sum(axis=axis)) for axis in (0, 1)]
    assert found == pytest.approx([x_mm, y_mm], abs=0.3)


def test_transparent_and_outside_points_are_unseen():
    pixels = np.full((10, 10, 4), 255, np.uint8)
    pixels[:, 5:, 3] = 0
    seen = view_of(pixels, 2).sees(np.array([[3.0, 3], [15, 3], [-1, 3], [3, 20]]))
    assert seen.tolist() == [True, False, False, False]


@given(seeds)
def test_peaks_are_apart_and_do_not_depend_on_order(seed):
    rng = np.random.default_rng(seed)
    points = np.unique(rng.integers(0, 12, (30, 2)), axis=0) * 10.0
    scores, order = rng.integers(0, 3, len(points)) / 2, rng.permutation(len(points))
    peaks = local_maxima(points, scores, 25.0)
    assert (local_maxima(points[order], scores[order], 25.0) == peaks[order]).all()
    near = np.linalg.norm(points[:, None] - points, axis=2) < 25
    assert near[peaks][:, peaks].sum() == peaks.sum()
    assert (scores[peaks] == (near * scores).max(axis=1)[peaks]).all()
    assert scores[peaks].max() == scores.max()


def test_the_prior_needs_a_floor_and_never_falls_below_its_lowest():
    prior = HeightPrior(bands={"switch": [HeightBand(centre_mm=1000, sigma_mm=100)]}, lowest=0.2)
    points_mm, classes = np.array([[0.0, 1500], [0, 0]]), ["socket", "switch"]
    weights = height_weights(prior, classes, Wall("w", 10, 1250, 2, bottom_mm=0), points_mm)
    np.testing.assert_allclose(weights, [[1, 1], [1, 0.2]])
    assert (height_weights(prior, classes, Wall("w", 10, 1250, 2), points_mm) == 1).all()
