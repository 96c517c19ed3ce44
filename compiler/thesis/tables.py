"""Chooses each family's features: all of HoG's, random rectangles, or learned templates."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from compiler.thesis.patches import Patches
from edge.vision.thesis.family import Table
from edge.vision.thesis.features import AnyFamily, FeaturePool
from edge.vision.thesis.hog import Hog
from edge.vision.thesis.pairs import Pairs
from edge.vision.thesis.picture import WHOLE_PATCH, WINDOW_PX, Picture
from edge.vision.thesis.templates import Pca, grey_windows

_MIRRORS = np.array([(True, False), (False, True), (True, True)])
"""Figure 3.3: whether x and y are flipped."""


def choose_features(families: Sequence[AnyFamily], patches: Patches, seed: int) -> FeaturePool:
    def table(family: AnyFamily) -> Table:
        if isinstance(family, Hog):
            return family.whole_table()
        if isinstance(family, Pca):
            return learn_templates(family, patches, seed)
        # A stream for each family, so that two recipes which share one get the same rectangles.
        return draw_pairs(family, np.random.default_rng([seed, zlib.crc32(family.TITLE.encode())]))

    return FeaturePool(families, [table(family) for family in families])


def draw_pairs(family: Pairs, rng: np.random.Generator) -> NDArray[np.uint8]:
    least, most = (max(round(side * WINDOW_PX), 1) for side in (family.min_side, family.max_side))
    sizes = rng.integers(least, most, (family.pairs, 2, 2), endpoint=True)
    starts = rng.integers(WINDOW_PX - sizes, endpoint=True)
    symmetric = np.arange(round(family.symmetric * family.pairs))
    sizes[symmetric, 1], first = sizes[symmetric, 0], starts[symmetric, 0]
    mirrors = _MIRRORS[symmetric % len(_MIRRORS)]
    starts[symmetric, 1] = np.where(mirrors, WINDOW_PX - first - sizes[symmetric, 0], first)
    rectangles = np.concatenate([starts, starts + sizes], axis=2).reshape(-1, 8)
    return np.column_stack([rectangles, rng.integers(family.CHANNELS, size=family.pairs)]).astype(np.uint8)


def learn_templates(family: Pca, patches: Patches, seed: int) -> NDArray[np.float32]:
    tables = []
    for label in range(1, len(patches.classes) + 1):
        examples = patches.pixels[patches.labels == label]
        images = np.vstack([grey_windows(Picture(patch), WHOLE_PATCH) for patch in examples])
        space = PCA(min(family.components, len(images)), random_state=seed).fit(images)
        tables.append(np.column_stack([space.components_, space.components_ @ space.mean_]))
    return np.vstack(tables).astype(np.float32)
