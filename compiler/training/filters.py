"""Learns the filters of the glance and of the close look, in rounds of mining."""

import numpy as np

from compiler.datasets.labelled import LabelledWall
from compiler.rendering.plates import FITTING, SOCKET, SWITCH
from compiler.training.corpus import Corpus
from compiler.training.descent import Descent
from compiler.training.mining import Finder, Miner, glance_finder
from compiler.training.recipe import NetworkRecipe
from compiler.training.towers import Arrays, CloseNetwork, GlanceNetwork
from compiler.training.workers import Workshop
from edge.arrays import Points
from edge.vision.learned import CloseLook, Glance
from edge.vision.patches import CLOSE, CONTEXT, GLANCE
from edge.vision.screen import Screen

LABELS = {FITTING: 1, SOCKET: 2, SWITCH: 3}
_SUSPICIOUS_LOGIT = -3.0


def fit_glance(corpus: Corpus, screen: Screen, recipe: NetworkRecipe, workshop: Workshop) -> Arrays:
    def seeds(picture: LabelledWall) -> Points:
        return screen(picture.view, picture.area).points_mm

    miner = Miner("Glance", corpus, [GLANCE], dict.fromkeys(LABELS, 1), 36, workshop)
    descent = Descent("Glance: filters", GlanceNetwork, recipe.steps, 20, workshop)
    descent.add(
        miner.from_scenes(seeds, per_scene=2) + miner.real_devices() + miner.from_photos(_anywhere, 1, 5, 0)
    )
    for done in range(recipe.rounds):
        find = glance_finder(screen, Glance(descent.arrays, _SUSPICIOUS_LOGIT)) if done else seeds
        descent.add(miner.from_photos(find, recipe.photo_passes, 150, done + 1))
        descent.run_until((done + 1) / recipe.rounds)
    return descent.arrays


def fit_close_look(corpus: Corpus, proposals: Finder, recipe: NetworkRecipe, workshop: Workshop) -> Arrays:
    miner = close_miner("Close look", corpus, workshop)
    descent = Descent("Close look: filters", CloseNetwork, recipe.steps, 12, workshop)
    descent.add(
        miner.from_scenes(proposals, per_scene=1)
        + miner.real_devices()
        + miner.from_photos(_anywhere, 1, 5, 0)
    )
    for done in range(recipe.rounds):
        find = _still_suspicious(proposals, CloseLook(descent.arrays)) if done else proposals
        descent.add(miner.from_photos(find, recipe.photo_passes, 25, done + 1))
        descent.run_until((done + 1) / recipe.rounds)
    return descent.arrays


def close_miner(title: str, corpus: Corpus, workshop: Workshop) -> Miner:
    return Miner(title, corpus, [CLOSE, CONTEXT], LABELS, 30, workshop)


def _anywhere(picture: LabelledWall) -> Points:
    """Mining alone would never show the filters a blank wall."""
    across, down = np.meshgrid(*(np.linspace(0.1, 0.9, 5) * side_mm for side_mm in picture.area[2:]))
    return np.column_stack([across.ravel(), down.ravel()])


def _still_suspicious(proposals: Finder, close_look: CloseLook) -> Finder:
    def find(picture: LabelledWall) -> Points:
        points_mm = proposals(picture)
        if not len(points_mm):
            return points_mm
        return points_mm[-close_look(picture.view, points_mm).rows[:, 0] > _SUSPICIOUS_LOGIT]

    return find
