"""Learns the filters of the glance, the close look and the expert, in rounds of mining."""

from collections.abc import Callable
from functools import partial

import numpy as np

from compiler.datasets.labelled import LabelledWall
from compiler.rendering.plates import FITTING, SOCKET, SWITCH
from compiler.training.corpus import Corpus
from compiler.training.descent import Course, Descent
from compiler.training.mining import Finder, Miner, glance_finder
from compiler.training.pretrained import ExpertNetwork, Weights
from compiler.training.recipe import NetworkRecipe
from compiler.training.specimens import Specimen
from compiler.training.towers import Arrays, CloseNetwork, GlanceNetwork
from compiler.training.workers import Workshop
from edge.arrays import Points
from edge.vision.learned import CloseLook, Description, Expert, Glance
from edge.vision.patches import CLOSE, CONTEXT, EXPERT, GLANCE
from edge.vision.screen import Screen
from edge.vision.view import View

LABELS = {FITTING: 1, SOCKET: 2, SWITCH: 3}
_SUSPICIOUS_LOGIT = -3.0
_GLANCE = Course("Glance: filters", [GLANCE], 20)
_CLOSE = Course("Close look: filters", [CLOSE, CONTEXT], 12)
_EXPERT = Course("Expert: filters", [EXPERT], 7, batch=(23, 1, 24), peak_rate=1.2e-3)


def fit_glance(corpus: Corpus, screen: Screen, recipe: NetworkRecipe, workshop: Workshop) -> Arrays:
    def seeds(picture: LabelledWall) -> Points:
        return screen(picture.view, picture.area).points_mm

    miner = Miner("Glance", corpus, [GLANCE], dict.fromkeys(LABELS, 1), 36, workshop)
    descent = Descent(_GLANCE, GlanceNetwork, recipe.steps, workshop)
    descent.add(_first_specimens(miner, seeds, per_scene=2))
    descent.add(miner.from_photos(seeds, recipe.photo_passes, 150))
    _run_rounds(
        descent, miner, recipe, 150, lambda now: glance_finder(screen, Glance(now, _SUSPICIOUS_LOGIT))
    )
    return descent.arrays


def fit_close_look(corpus: Corpus, proposals: Finder, recipe: NetworkRecipe, workshop: Workshop) -> Descent:
    miner = close_miner("Close look", corpus, workshop)
    descent = Descent(_CLOSE, CloseNetwork, recipe.steps, workshop)
    descent.add(_first_specimens(miner, proposals, per_scene=1))
    descent.add(miner.from_photos(proposals, recipe.photo_passes, 25))
    _run_rounds(descent, miner, recipe, 25, lambda now: _still_suspicious(proposals, CloseLook(now)))
    return descent


def fit_expert(
    corpus: Corpus,
    proposals: Finder,
    close: Descent,
    weights: Weights,
    recipe: NetworkRecipe,
    workshop: Workshop,
) -> Arrays:
    """It begins with the close look's specimens, and then meets its own mistakes."""
    miner, close_look = Miner("Expert", corpus, [EXPERT], LABELS, 30, workshop), CloseLook(close.arrays)

    def mistakes(now: Arrays) -> Finder:
        return _still_suspicious(proposals, partial(Expert(now).after, close_look))

    descent = Descent(_EXPERT, partial(ExpertNetwork, weights), recipe.steps, workshop)
    descent.take_over(close)
    _run_rounds(descent, miner, recipe, 25, mistakes)
    return descent.arrays


def close_miner(title: str, corpus: Corpus, workshop: Workshop) -> Miner:
    return Miner(title, corpus, [CLOSE, CONTEXT, EXPERT], LABELS, 30, workshop)


def _run_rounds(
    descent: Descent,
    miner: Miner,
    recipe: NetworkRecipe,
    per_photo: int,
    mistakes: Callable[[Arrays], Finder],
) -> None:
    """Each round after the first adds what the filters, as they then are, get wrong in the photographs."""
    descent.run_until(1 / recipe.rounds)
    for number in range(2, recipe.rounds + 1):
        descent.add(miner.from_photos(mistakes(descent.arrays), recipe.photo_passes, per_photo, number))
        descent.run_until(number / recipe.rounds)


def _first_specimens(miner: Miner, find: Finder, per_scene: int) -> list[Specimen]:
    return miner.from_scenes(find, per_scene) + miner.real_devices() + miner.from_photos(_anywhere, 1, 5, 0)


def _anywhere(picture: LabelledWall) -> Points:
    """Mining alone would never show the filters a blank wall."""
    across, down = np.meshgrid(*(np.linspace(0.1, 0.9, 5) * side_mm for side_mm in picture.area[2:]))
    return np.column_stack([across.ravel(), down.ravel()])


def _still_suspicious(proposals: Finder, look: Callable[[View, Points], Description]) -> Finder:
    def find(picture: LabelledWall) -> Points:
        points_mm = proposals(picture)
        if not len(points_mm):
            return points_mm
        return points_mm[-look(picture.view, points_mm).rows[:, 0] > _SUSPICIOUS_LOGIT]

    return find
