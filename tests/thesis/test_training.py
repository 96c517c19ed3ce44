import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest

import compiler
from compiler.native.loading import detector_for
from compiler.rendering.room import Frame, render_wall
from compiler.thesis.patches import augment
from compiler.thesis.recipe import Recipe, thesis_recipe
from compiler.thesis.training import STRICTER_LOGITS, train
from edge.model.file import Model
from edge.progress import silent
from edge.vision.judge import Area
from edge.vision.thesis.features import FeaturePool
from protocol.errors import WallscanError


def test_every_shipped_recipe_is_valid_and_another_experiment():
    paths = Path(compiler.__file__).with_name("recipes").glob("thesis*.toml")
    recipes = {path.stem: thesis_recipe(tomllib.loads(path.read_text("utf-8"))) for path in paths}
    assert recipes["thesis"] == Recipe()
    assert len({*map(repr, recipes.values())}) == len(recipes) > 30


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"forest": {"tres": 5}}, "tres"),
        ({"features": []}, "features"),
        ({"features": [{"kind": "sift"}]}, "sift"),
        ({"features": [{"kind": "hog", "cell_px": 12}]}, "cell_px"),
        ({"features": [{"kind": "gof", "min_side": 0.5}]}, "min_side"),
        ({"patches": {"negatives": 200_000}}, "limit"),
    ],
)
def test_a_wrong_recipe_is_refused_with_its_cause(written, cause):
    with pytest.raises(WallscanError, match=cause):
        thesis_recipe(written)


def test_augmentation_scales_by_a_tenth_and_flips_about_half():
    surround = np.zeros((164, 164, 3), np.uint8)
    surround[52:112, 42:82] = 255
    original, *variants = augment(surround, 60, np.random.default_rng(0))
    assert (original == surround[16:-16, 16:-16]).all()
    scales = np.sqrt([variant.sum() / original.sum() for variant in variants])
    assert 0.85 < scales.min() < 0.94 and 1.06 < scales.max() < 1.18
    assert 20 < sum(variant[:, 66:].sum() > variant[:, :66].sum() for variant in variants) < 40


def test_training_is_seeded_and_repeated_templates_are_stored_once(tmp_path):
    cv2.imwrite(tmp_path / "photo.jpg", render_wall(0, 900, 700).pixels)
    recipe = {
        "features": [{"kind": "pca", "components": 4}, {"kind": "luv", "pairs": 20}],
        "patches": {"devices": 14, "variants": 1, "negatives": 40},
        "forest": {"trees": 10, "max_rounds": 2},
    }
    model, again, other = (train(recipe, tmp_path, seed, silent) for seed in (1, 1, 2))
    assert model.forests == again.forests != other.forests
    stages = zip(model.manifest.screen.stages, Model.load().manifest.screen.stages, strict=True)
    assert [own.threshold - default.threshold for own, default in stages] == pytest.approx(
        [0, STRICTER_LOGITS]
    )
    assert 0 < FeaturePool.of(model).widths[0] <= 8
    wall = render_wall(0, 300, 300, [Frame(150, 150, ["socket"])])
    assert detector_for(model).judge(wall.view, Area(128, 128, 160, 160), None).scores.max() > 0
