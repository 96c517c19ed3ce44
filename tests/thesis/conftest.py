import numpy as np
import pytest

from compiler.rendering.room import Frame, render_wall
from compiler.thesis.patches import CLASSES, Patches, augment
from compiler.thesis.recipe import ForestRecipe, Recipe
from compiler.thesis.training import train_on
from edge.progress import silent


@pytest.fixture(scope="package")
def patches():
    rng, examples = np.random.default_rng(0), []
    frames = [Frame(150, 150, ["socket"]), Frame(400, 150, ["switch"]), Frame(300, 350, CLASSES * 2)]
    wall = render_wall(0, 600, 500, frames, 1.3)
    for mark, centre_mm in zip(wall.marks, wall.centres_mm, strict=True):
        variants = augment(wall.view.around(centre_mm, 164, 1), 15, rng)
        examples += [(patch, 1 + CLASSES.index(mark.label)) for patch in variants]
    for point_mm in rng.uniform(0, (600, 500), (500, 2)):
        if np.linalg.norm(wall.centres_mm - point_mm, axis=1).min() > 24:
            examples.append((wall.view.around(point_mm, 132, 1), 0))
    return Patches(*map(np.array, zip(*examples, strict=True)), CLASSES)


@pytest.fixture(scope="package")
def model(patches):
    return train_on(patches, Recipe(screen=False, forest=ForestRecipe(trees=20, max_rounds=4)), 0, silent)
