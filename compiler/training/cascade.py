"""Trains the default cascade from its first stage to its last."""

from collections.abc import Sequence

import msgspec

from compiler.datasets.labelled import LabelledWall
from compiler.rendering.plates import SOCKET, SWITCH
from compiler.training.corpus import Corpus
from compiler.training.filters import close_miner, fit_close_look, fit_expert, fit_glance
from compiler.training.mining import Finder, glance_finder
from compiler.training.pretrained import read_weights
from compiler.training.recipe import Recipe
from compiler.training.screen import FittedScreen, fit_screen
from compiler.training.towers import Arrays
from compiler.training.verdict import Examples, describe, fit_verdict
from compiler.training.workers import Workshop
from edge.model.file import Model
from edge.model.manifest import FORMAT_VERSION, JudgePlan, Manifest
from edge.vision import learned
from edge.vision.learned import Glance

_CLASSES = [SOCKET, SWITCH]
_HELD_OUT_EVERY = 12


def train_cascade(recipe: Recipe, photos: Sequence[LabelledWall], workshop: Workshop) -> Model:
    weights = read_weights(recipe.expert.weights)
    # The filters flatter what they were trained on, so the last forest learns from pictures kept apart.
    corpus, held_out = Corpus.render(photos, recipe.scenes, workshop).split(_HELD_OUT_EVERY)
    fitted_screen = fit_screen(corpus, recipe.screen, workshop)
    screen = fitted_screen.compiled()
    filters = fit_glance(corpus, screen, recipe.glance, workshop)
    proposals = glance_finder(screen, Glance(filters, recipe.scoring.glance_threshold))
    close_look = fit_close_look(corpus, proposals, recipe.close, workshop)
    filters |= close_look.arrays | fit_expert(corpus, proposals, close_look, weights, recipe.expert, workshop)
    examples = verdict_examples(held_out, proposals, filters, workshop)
    return assemble(recipe, fitted_screen, filters, examples, workshop)


def verdict_examples(corpus: Corpus, proposals: Finder, filters: Arrays, workshop: Workshop) -> Examples:
    miner = close_miner("Verdict", corpus, workshop)
    specimens = miner.from_scenes(proposals, 1) + miner.real_devices() + miner.from_photos(proposals, 10, 25)
    return describe("Verdict: features", specimens, filters, workshop)


def assemble(
    recipe: Recipe, screen: FittedScreen, filters: Arrays, examples: Examples, workshop: Workshop
) -> Model:
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        classes=_CLASSES,
        screen=screen.plan,
        judge=JudgePlan(
            kind=learned.KIND, version=learned.VERSION, settings=msgspec.to_builtins(recipe.scoring)
        ),
        prior=recipe.prior,
        threshold=recipe.threshold,
        doubt_threshold=recipe.doubt_threshold,
        separation_mm=recipe.separation_mm,
        recipe=msgspec.to_builtins(recipe) | {"seed": workshop.seed},
    )
    verdict = fit_verdict(examples, learned.NOT_DEVICES + len(_CLASSES), workshop)
    return Model(
        manifest, screen.checkpoints | {learned.FOREST: verdict}, screen.arrays | filters | examples.arrays
    )
