"""From a recipe to a model."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from compiler.thesis.export import export_forest
from compiler.thesis.forest import fit_forest
from compiler.thesis.patches import Patches, collect_patches
from compiler.thesis.recipe import Recipe, thesis_recipe
from compiler.thesis.tables import choose_features
from edge.arrays import Floats, Indices
from edge.model.file import Model
from edge.model.manifest import FORMAT_VERSION, Manifest
from edge.progress import Progress
from edge.vision.thesis.features import FOREST, FeaturePool
from edge.vision.thesis.picture import WHOLE_PATCH, Picture
from edge.vision.thesis.templates import Pca

STEPS_PER_DEVIATION = 16
STRICTER_LOGITS = 1.0
"""Added to the screen's last threshold: a seed costs this judge a hundred times what it costs the default."""


def train(recipe: dict[str, Any], photos: Path, seed: int, progress: Progress, workers: int = 1) -> Model:
    """Train on rendered devices and a folder of photos."""
    settings = thesis_recipe(recipe)
    patches = collect_patches(settings.patches, photos, seed, progress)
    return train_on(patches, settings, seed, progress, workers)


def train_on(patches: Patches, recipe: Recipe, seed: int, progress: Progress, workers: int = 1) -> Model:
    pool = choose_features(recipe.features, patches, seed)
    sources = _sources(pool)
    rows = np.empty((len(patches.labels), len(sources)), np.float32)
    for number, patch in enumerate(patches.pixels):
        rows[number] = pool(Picture(patch), WHOLE_PATCH)[0, sources]
        progress("Describing the patches", number + 1, len(rows))
    _coarsen(rows)
    forest, errors = fit_forest(
        rows, patches.labels, recipe.forest, np.random.default_rng(seed), progress, workers
    )
    checkpoint, pool = export_forest(forest, pool, sources)
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        classes=list(patches.classes),
        screen=None,
        judge=pool.plan,
        prior=recipe.prior,
        threshold=recipe.threshold,
        doubt_threshold=recipe.doubt_threshold,
        separation_mm=recipe.separation_mm,
        recipe=msgspec.to_builtins(recipe) | {"seed": seed, "errors_by_round": errors},
    )
    model = Model(manifest, {FOREST: checkpoint}, pool.arrays)
    return with_screen(model, Model.load()) if recipe.screen else model


def with_screen(model: Model, donor: Model | None) -> Model:
    """A thesis model behind the screen of `donor`, in place of any that it had, or behind none."""
    forests, arrays = {FOREST: model.forests[FOREST]}, dict(FeaturePool.of(model).arrays)
    screen = donor.manifest.screen if donor else None
    if donor and screen:
        *earlier, last = screen.stages
        screen = replace(screen, stages=[*earlier, replace(last, threshold=last.threshold + STRICTER_LOGITS)])
        forests |= {stage.name: donor.forests[stage.name] for stage in screen.stages}
        arrays |= {stage.name: donor.arrays[stage.name] for stage in screen.stages}
    return Model(replace(model.manifest, screen=screen), forests, arrays)


def _sources(pool: FeaturePool) -> Indices:
    """The feature that each column of the training rows holds."""
    copies = [family.copies if isinstance(family, Pca) else 1 for family in pool.families]
    return np.arange(sum(pool.widths)).repeat(np.repeat(copies, pool.widths))


def _coarsen(rows: Floats) -> None:
    """Round each feature to a fine step. Trees then weigh far fewer thresholds, and grow much sooner.

    Thresholds fall between steps, so at detection the features need no rounding.
    """
    sample = rows[:: 1 + len(rows) // 2000]  # the deviation of all would take a second copy of them
    steps = np.maximum(sample.std(axis=0) / STEPS_PER_DEVIATION, np.float32(1e-6))
    rows /= steps
    np.rint(rows, out=rows)
    rows *= steps
