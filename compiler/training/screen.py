"""Fits the screen's forests, each to what the ones before it let through."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import numpy as np

from compiler.native import compile_forests
from compiler.rendering.dice import Dice
from compiler.training.boosting import boost
from compiler.training.corpus import Corpus
from compiler.training.export import checkpoint
from compiler.training.places import clear_of_marks, plate_centres_mm
from compiler.training.recipe import ScreenRecipe, StageRecipe
from compiler.training.workers import Workshop
from edge.arrays import Floats
from edge.model.manifest import ScreenPlan, ScreenStage
from edge.vision.channels import CHANNEL_COUNT
from edge.vision.judge import Area
from edge.vision.screen import STRIDE_MM, VERSION, WINDOW_CELLS, Boxes, Screen, Windows
from protocol.errors import WallscanError


class FittedScreen(NamedTuple):
    plan: ScreenPlan
    arrays: dict[str, Boxes]
    checkpoints: dict[str, bytes]

    def compiled(self) -> Screen:
        return Screen(self.plan, self.arrays, compile_forests(self.checkpoints) if self.checkpoints else {})


def fit_screen(corpus: Corpus, recipe: ScreenRecipe, workshop: Workshop) -> FittedScreen:
    fitted = FittedScreen(
        ScreenPlan(version=VERSION, min_edge_strength=recipe.min_edge_strength, stages=[]), {}, {}
    )
    for number, stage in enumerate(recipe.stages, 1):
        dice = Dice(workshop.rng("screen features", number))
        pool = np.array([_random_feature(dice) for _ in range(recipe.feature_pool)], np.int16)
        title = f"Screen {number}"
        scenes = min(recipe.scenes, len(corpus.packed_scenes))
        devices = np.vstack(list(workshop.each(f"{title}: devices", scenes, _device_rows(corpus, pool))))
        mine = _background_rows(corpus, fitted.compiled(), pool, recipe.negatives_per_photo)
        background = np.vstack(list(workshop.each(f"{title}: background", len(corpus.photos), mine)))
        if not len(background):
            raise WallscanError("the photographs are too plain to learn a background from")

        workshop.progress(f"{title}: trees", 0, 1)
        chosen, trees, threshold = _fit_stage(devices, background, stage, workshop)
        workshop.progress(f"{title}: trees", 1, 1)
        name = f"screen{number}"
        stages = [*fitted.plan.stages, ScreenStage(name=name, threshold=threshold)]
        plan = msgspec.structs.replace(fitted.plan, stages=stages)
        fitted = FittedScreen(plan, fitted.arrays | {name: pool[chosen]}, fitted.checkpoints | {name: trees})
    return fitted


def _random_feature(dice: Dice) -> list[list[int]]:
    """Two boxes, mostly near the window's middle, and often mirror images as a plate's two sides are."""

    def box() -> list[int]:
        width, height = (int(dice.spread(1, 15)) for _ in range(2))
        left, top = (
            int(
                np.clip(
                    round((WINDOW_CELLS - side) / 2 + dice.about(0, dice.pick(1, 4, 4))),
                    0,
                    WINDOW_CELLS - side,
                )
            )
            for side in (width, height)
        )
        return [left, top, left + width, top + height]

    channel, first = dice.whole(0, CHANNEL_COUNT - 1), box()
    left, top, right, bottom = first
    mirrored = [WINDOW_CELLS - right, top, WINDOW_CELLS - left, bottom]
    flipped = [left, WINDOW_CELLS - bottom, right, WINDOW_CELLS - top]
    ring = dice.whole(1, 4)
    surround = np.clip([left - ring, top - ring, right + ring, bottom + ring], 0, WINDOW_CELLS).tolist()
    second = dice.pick(mirrored, flipped, surround, box(), box())
    # A sum of brightnesses would depend on the exposure.
    sign = -1 if channel == 0 or second is surround else dice.pick(-1, 1)
    return [[channel, *first, 1], [channel, *second, sign]]


def _device_rows(corpus: Corpus, pool: Boxes) -> Callable[[int, np.random.Generator], Floats]:
    def rows(number: int, rng: np.random.Generator) -> Floats:
        scene, found = corpus.scene(number), [np.empty((0, len(pool)), np.float32)]
        for x_mm, y_mm in plate_centres_mm(scene):
            # The nearest window lies up to half a stride off.
            for _ in range(2):
                left_mm, top_mm = x_mm - rng.uniform(0, STRIDE_MM), y_mm - rng.uniform(0, STRIDE_MM)
                windows = Windows(scene.view, Area(left_mm, top_mm, left_mm + 1, top_mm + 1))
                found.append(windows.features(np.zeros(1, np.intp), pool))
        return np.vstack(found)

    return rows


def _background_rows(
    corpus: Corpus, screen: Screen, pool: Boxes, limit: int
) -> Callable[[int, np.random.Generator], Floats]:
    def rows(number: int, rng: np.random.Generator) -> Floats:
        photo = corpus.photo(number, rng)
        windows = Windows(photo.view, photo.area)
        alive = rng.permutation(screen.survivors(windows)[0])[:limit]
        return windows.features(alive[clear_of_marks(photo, windows.centres_mm(alive))], pool)

    return rows


def _fit_stage(
    devices: Floats, background: Floats, stage: StageRecipe, workshop: Workshop
) -> tuple[list[int], bytes, float]:
    """Which of the pool's features the stage reads, its trees, and its threshold."""
    rows, labels = np.vstack([devices, background]), np.repeat([1, 0], [len(devices), len(background)])
    shape = {"max_depth": stage.depth, "num_leaves": 2**stage.depth, "learning_rate": stage.learning_rate}
    shape |= {"lambda_l2": 10, "max_bin": 63}
    chosen = np.arange(rows.shape[1])
    # Narrow the pool in two steps, so that near twins do not take each other's places.
    for keep, share, every in ((3 * stage.features, 0.2, 2), (stage.features, 0.6, 1)):
        trial = boost(
            rows[::every, chosen],
            labels[::every],
            stage.trees,
            workshop,
            feature_fraction=share,
            **shape,
        )
        chosen = chosen[np.argsort(-trial.feature_importance("gain"), kind="stable")[:keep]]
    booster = boost(rows[:, chosen], labels, stage.trees, workshop, **shape)
    scores = np.asarray(booster.predict(background[:, chosen], raw_score=True))
    return chosen.tolist(), checkpoint(booster), float(np.quantile(scores, 1 - stage.pass_share))
