"""Each family against a slow, literal reading of the thesis, and against its stored values."""

import math
from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import correlate

from compiler.thesis.patches import Patches
from compiler.thesis.recipe import Recipe
from compiler.thesis.tables import choose_features, draw_pairs, learn_templates
from edge.vision.thesis.hog import Hog
from edge.vision.thesis.pairs import Alignment, Gof, Luv
from edge.vision.thesis.picture import WHOLE_PATCH, Picture
from edge.vision.thesis.templates import Pca

SOBEL_X = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
SEEDS = st.integers(0, 2**32)
CORNER = np.array([(16, 8)])
WINDOW = np.s_[10:138, 18:146]
few = settings(max_examples=3)


def pixels_for(seed):
    """Soft blotches, with a flat part and a faint part that fall under the thresholds."""
    rng = np.random.default_rng(seed)
    pixels = cv2.resize(
        rng.integers(0, 256, (19, 20, 3), np.uint8), (156, 148), interpolation=cv2.INTER_CUBIC
    )
    pixels[90:] //= 8
    pixels[:60, :70] = 200
    return pixels


def sobel(plane):
    return correlate(plane.astype(float), SOBEL_X)[WINDOW], correlate(plane.astype(float), SOBEL_X.T)[WINDOW]


def strongest_gradient(pixels):
    """Equation 3.1, as magnitudes and directions."""
    gradients = [sobel(plane) for plane in cv2.split(cv2.GaussianBlur(pixels, (3, 3), 0))]
    gradients = np.array([dx + 1j * dy for dx, dy in gradients])
    squares = gradients.real**2 + gradients.imag**2
    chosen = np.take_along_axis(gradients, squares.argmax(axis=0)[None], axis=0)[0]
    return np.sqrt(squares.max(axis=0)), np.angle(chosen)


def means(channels, rectangle):
    left, top, right, bottom = rectangle
    return channels[top:bottom, left:right].mean(axis=(0, 1))


@pytest.mark.parametrize(("cell", "stride", "width"), [(8, 8, 8100), (16, 16, 1764), (16, 8, 6084)])
@given(seed=SEEDS)
@few
def test_hog(cell, stride, width, seed):
    pixels = pixels_for(seed)
    magnitude, radians = strongest_gradient(pixels)
    degrees_off = (np.degrees(radians)[..., None] - np.arange(10, 180, 20) + 90) % 180 - 90
    votes = magnitude[..., None] * (1 - np.abs(degrees_off) / 20).clip(min=0)
    shares = [(1 - np.abs((np.arange(2 * cell) + 0.5) / cell - centre)).clip(min=0) for centre in (0.5, 1.5)]
    expected = []
    for top, left in product(range(0, 128 - 2 * cell + 1, stride), repeat=2):
        inside = votes[top : top + 2 * cell, left : left + 2 * cell]
        block = np.ravel([np.einsum("y,x,yxb->b", *pair, inside) for pair in product(shares, repeat=2)])
        block = np.minimum(block / (np.linalg.norm(block) + 1), 0.2)
        expected += list(block / (np.linalg.norm(block) + 1e-3))
    hog = Hog(cell_px=cell, block_stride_px=stride)
    assert len(expected) == width
    np.testing.assert_allclose(hog.values(hog.whole_table(), Picture(pixels), CORNER)[0], expected, atol=2e-3)


@given(SEEDS)
@few
def test_gradient_orientation_features(seed):
    pixels, gof = pixels_for(seed), Gof(pairs=200, symmetric=0.5)
    magnitude, radians = strongest_gradient(pixels)
    unit = np.dstack([np.cos(radians), np.sin(radians)]) * (magnitude >= 10)[..., None]
    references = [(math.cos(k * math.pi / 4), math.sin(k * math.pi / 4)) for k in range(4)]
    similarities = np.dstack([np.abs(unit @ reference) for reference in references])

    def normalised(rectangle):
        average = means(similarities, rectangle)
        return average / (average.sum() or 1)

    table = draw_pairs(gof, np.random.default_rng(seed))
    expected = np.ravel([normalised(row[:4]) - normalised(row[4:8]) for row in table])
    np.testing.assert_allclose(gof.values(table, Picture(pixels), CORNER)[0], expected, atol=3e-3)


def luv_channels(pixels):
    luv = cv2.cvtColor(pixels[WINDOW].astype(np.float32) / 255, cv2.COLOR_BGR2Luv)
    return (luv + np.array([0, 134, 140])) * 255 / (100, 354, 262)


def alignment_channels(pixels):
    responses = np.abs(
        np.dstack(sobel(cv2.cvtColor(cv2.GaussianBlur(pixels, (3, 3), 0), cv2.COLOR_BGR2GRAY)))
    )
    return np.where(responses > 30, responses / 4, 0)


@pytest.mark.parametrize(
    ("family", "channels_of"), [(Luv(pairs=200), luv_channels), (Alignment(pairs=200), alignment_channels)]
)
@given(seed=SEEDS)
@few
def test_haar_like_pairs_to_within_a_grey_level(family, channels_of, seed):
    pixels, table = pixels_for(seed), draw_pairs(family, np.random.default_rng(seed))
    channels = channels_of(pixels)
    expected = [(means(channels, row[:4]) - means(channels, row[4:8]))[row[8]] for row in table]
    np.testing.assert_allclose(family.values(table, Picture(pixels), CORNER)[0], expected, atol=1)
    assert set(table[:, 8]) == set(range(channels.shape[2]))


def test_templates_project_onto_each_class_s_own_eigenspace():
    examples = np.array([pixels_for(seed)[:132, :132] for seed in range(13)])
    labels, pca, query = np.array([0] + [1, 2] * 6), Pca(components=3), pixels_for(99)
    greys = np.array([cv2.cvtColor(p[2:-2, 2:-2], cv2.COLOR_BGR2GRAY).ravel() for p in examples], float)
    expected = []
    for images in (greys[labels == 1], greys[labels == 2]):
        vectors = np.linalg.svd(images - images.mean(axis=0), full_matrices=False).Vh[:3]
        expected += list(vectors @ (cv2.cvtColor(query[WINDOW], cv2.COLOR_BGR2GRAY).ravel() - images.mean(0)))
    values = pca.values(learn_templates(pca, Patches(examples, labels, "ab"), 0), Picture(query), CORNER)[0]
    np.testing.assert_allclose(np.abs(values), np.abs(expected), atol=0.5)  # an eigenvector has no sign


def test_the_final_pool_has_the_thesis_s_size_and_rectangles():
    pool = choose_features(Recipe().features, None, 0)
    assert (pool.widths, sum(pool.widths)) == ([6084, 6000, 1500, 1500], 15_084)
    sides = [table[:, [2, 3, 6, 7]] - table[:, [0, 1, 4, 5]] for table in pool.tables[1:]]
    assert [(side.min(), side.max()) for side in sides] == [(4, 51), (4, 128), (4, 128)]


def test_symmetric_pairs_come_equally_in_three_kinds():
    table = draw_pairs(Gof(pairs=300, symmetric=0.3), np.random.default_rng(0)).astype(int)
    first, second = table[:, :4], table[:, 4:8]
    for flips in ((1, 0, 1, 0), (0, 1, 0, 1), (1, 1, 1, 1)):
        assert (np.where(flips, 128 - first[:, [2, 3, 0, 1]], first) == second).all(axis=1).sum() == 30


@given(SEEDS, st.integers(0, 3), st.integers(0, 2))
@settings(max_examples=8)
def test_a_window_of_a_shared_picture_equals_the_same_patch_alone(seed, column, row):
    pixels, pool, x, y = pixels_for(seed), choose_features(Recipe().features, None, 0), 8 * column, 8 * row
    alone = pool(Picture(pixels[y : y + 132, x : x + 132]), WHOLE_PATCH)
    np.testing.assert_allclose(pool(Picture(pixels), np.array([(0, 0), (x, y)]))[1:], alone, atol=1e-5)


PAIRS = np.array([(3, 9, 60, 41, 70, 66, 128, 120, 0), (20, 80, 29, 128, 0, 0, 100, 7, 0)], np.uint8)
IN_CHANNELS = np.column_stack([PAIRS[:, :8], (0, 1)]).astype(np.uint8)
GOLDEN = [
    (Hog(), 1, Hog().whole_table()[2000:2009], [0.1271, 0.0672, 0, 0, 0, 0, 0.2744, 0.2744, 0.2233]),
    (Gof(), 1, PAIRS, [-0.0163, -0.0114, 0.0004, 0.0273, 0.0418, 0.0128, -0.0229, -0.0317]),
    (Luv(), 1, IN_CHANNELS, [-10.7148, -31.9025]),
    (Alignment(), 1, IN_CHANNELS, [-18.9658, 0.6263]),
    (
        Pca(),
        1,
        (np.cos(np.arange(128**2 + 1) * np.array([[0.05], [0.001]])) / 128).astype(np.float32),
        [454.7349, -714.2911],
    ),
]


@pytest.mark.parametrize(("family", "version", "table", "expected"), GOLDEN)
def test_values_change_only_with_the_version(family, version, table, expected):
    y, x = np.mgrid[:132, :132]
    pixels = (np.dstack([x * y // 9, (x * x + 3 * y) // 5, (x + 2 * y) * 3]) % 256).astype(np.uint8)
    assert version == family.VERSION
    values = family.values(table, Picture(pixels), WHOLE_PATCH)[0]
    np.testing.assert_allclose(values, expected, rtol=1e-3, atol=2e-4)
