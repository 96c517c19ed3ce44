from pathlib import Path

import cv2
import numpy as np
import pytest
import treelite

from compiler.datasets.photos import load_photos
from compiler.native.loading import load_detector
from compiler.rendering.lookalikes import random_lookalike
from compiler.rendering.room import Frame, render_wall
from compiler.rendering.scenes import render_scene
from compiler.training.boosting import boost
from compiler.training.export import checkpoint
from compiler.training.workers import Workshop
from edge.progress import silent
from edge.vision.network import Network
from wallscan.cli import main

SMALL_RECIPE = Path(__file__).with_name("small.toml")


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for seed in range(6):
        scene = render_scene(np.random.default_rng(seed), [], 2, random_lookalike)
        cv2.imwrite(str(folder / f"{seed}.jpg"), scene.pixels)
    return folder


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """Untrained, under timm's names, where the small recipe looks for them."""
    torch = pytest.importorskip("torch")
    from safetensors.torch import save_file

    from compiler.training.pretrained import backbone
    from compiler.training.towers import Tower

    torch.manual_seed(0)
    tower = Tower(3, [layer for *_, layer in backbone()])
    tensors = {
        f"{name}.{key}": tensor
        for (*names, _), stage in zip(backbone(), tower.stages, strict=True)
        for name, module in zip(names, stage, strict=True)
        for key, tensor in module.state_dict().items()
    }
    monkeypatch.chdir(tmp_path)
    save_file(tensors, "expert.safetensors")
    return tensors


def train_small(photos, out):
    options = ["--recipe", str(SMALL_RECIPE), "--workers", "1", "--seed", "3"]
    return main(["train", "--photos", str(photos), "--out", str(out), *options])


def test_a_small_recipe_trains_a_cascade_that_runs(photos, weights, tmp_path, capsys):
    out = tmp_path / "small.model"
    assert train_small(photos, out) == 0
    assert "Expert: filters" in capsys.readouterr().err
    detector, wall = load_detector(out), render_wall(0, 800, 800, [Frame(400, 400, ["socket"])])
    assert detector.model.manifest.recipe["seed"] == 3
    verdicts = detector.judge(wall.view, wall.area, detector.screen(wall.view, wall.area))
    assert len(verdicts.points_mm) < 20
    assert np.linalg.norm(verdicts.points_mm - 400, axis=1).min() < 30


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot read"), (b"<html>", "cannot read"), (b"\2\0\0\0\0\0\0\0{}", "does not hold")],
)
def test_wrong_weights_are_refused_before_training_begins(photos, weights, tmp_path, capsys, content, cause):
    (path := Path("expert.safetensors")).unlink()
    if content:
        path.write_bytes(content)
    assert train_small(photos, tmp_path / "small.model") == 1
    said = capsys.readouterr().err
    assert cause in said and "Rendering" not in said


@pytest.mark.parametrize(("name", "shape"), [("glance", (5, 2, 40, 40)), ("expert", (5, 3, 103, 103))])
def test_exported_filters_answer_as_pytorch_does(weights, name, shape):
    import torch

    from compiler.training.pretrained import ExpertNetwork
    from compiler.training.towers import GlanceNetwork, export_arrays

    network = GlanceNetwork() if name == "glance" else ExpertNetwork(weights)
    images = torch.randn(shape) * 2 + 1
    for module in network.modules():
        module.momentum = 1
    # The normalisations take these images' statistics, or 47 untrained layers would leave no signal.
    getattr(network, name).train()(images)
    ours = Network(name, export_arrays(network))(images.permute(0, 2, 3, 1).contiguous().numpy())
    expected = getattr(network, name)(images).flatten(1).detach().numpy()
    assert np.abs(ours - expected).mean() < 0.1 * expected.std(axis=0).mean()  # rounded to 16 bits


@pytest.mark.parametrize("classes", [2, 4])
def test_checkpoints_answer_as_lightgbm_does(classes):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 5)).astype(np.float32)
    task = {"objective": "multiclass", "num_class": classes} if classes > 2 else {}
    booster = boost(rows, rows[:, :classes].argmax(axis=1), 10, Workshop(0, 1, silent), **task)
    ours = treelite.gtil.predict(treelite.Model.deserialize_bytes(checkpoint(booster)), rows)
    np.testing.assert_allclose(ours.squeeze(), booster.predict(rows, raw_score=classes == 2), atol=1e-5)


def test_results_do_not_depend_on_the_number_of_threads():
    draws = [
        list(Workshop(7, threads, silent).each("job", 600, lambda _, rng: rng.random())) for threads in (1, 3)
    ]
    assert draws[0] == draws[1]
    assert len(set(draws[0])) == 600


def test_devices_in_unknown_photographs_are_kept_out_of_the_negatives(tmp_path):
    cv2.imwrite(str(tmp_path / "kitchen.JPG"), render_wall(0, 900, 600, [Frame(300, 200, ["socket"])]).pixels)
    (photo,) = load_photos(tmp_path)
    assert {mark.label for mark in photo.marks} == {"ignore"}
    assert all(abs(mark.x_px - 150) < 10 and abs(mark.y_px - 100) < 10 for mark in photo.marks)


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (SMALL_RECIPE.read_text().replace("scenes = 240", "scens = 240", 1), "scens"),
        (SMALL_RECIPE.read_text().replace("threshold = 0.5", "threshold = 5"), "threshold"),
        ("judge = ", "not a TOML file"),
    ],
)
def test_a_wrong_recipe_is_refused_by_its_cause(recipe, cause, tmp_path, capsys):
    (path := tmp_path / "recipe.toml").write_text(recipe)
    assert (
        main(["train", "--photos", str(tmp_path), "--recipe", str(path), "--out", str(tmp_path / "m")]) == 1
    )
    assert cause in capsys.readouterr().err
