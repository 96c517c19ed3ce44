from dataclasses import replace

import msgspec
import numpy as np
import pytest

from compiler.evaluation.matching import match
from compiler.native.loading import detector_for, load_detector
from compiler.rendering.room import Frame, render_wall
from compiler.thesis.recipe import THESIS_PRIOR
from compiler.thesis.training import with_screen
from edge.engine.search import search_texture
from edge.model.file import Model
from edge.vision.judge import Area, Seeds
from edge.vision.prior import height_weights
from edge.vision.thesis.features import FeaturePool
from edge.vision.thesis.response import response_maps
from protocol.errors import WallscanError
from protocol.wall import Wall


@pytest.fixture(scope="module")
def wall():
    """A frame lies across the border between two blocks."""
    return render_wall(1, 1400, 300, [Frame(690, 140, ["socket", "switch", "socket"])], mm_per_px=1.3)


@pytest.fixture(scope="module")
def detector(model, tmp_path_factory):
    model.save(path := tmp_path_factory.mktemp("thesis") / "thesis.model")
    return load_detector(path)


def test_finds_each_gang_with_and_without_the_screen(detector, wall):
    found = search_texture(detector, wall.wall, wall.pixels).devices
    assert sorted(hit.mark for hit in match(found, wall.marks, 1.3)) == [0, 1, 2]
    screened = detector_for(with_screen(detector.model, Model.load()))
    behind_screen = search_texture(screened, wall.wall, wall.pixels).devices
    assert sorted(hit.mark for hit in match(behind_screen, wall.marks, 1.3)) == [0, 1, 2]
    assert with_screen(screened.model, None).manifest == detector.model.manifest


def test_climbs_from_every_promising_seed_to_a_summit_and_from_near_ones_to_the_highest(detector, wall):
    centre_mm, area = wall.centres_mm[1], Area(664, 104, 720, 176)
    peak, climbs = detector.judge(wall.view, area, None).scores.max(), 0
    for offset_mm in np.mgrid[-16:17:8, -16:17:8].T.reshape(-1, 2):
        seeds = Seeds(centre_mm[None] + offset_mm, None, None)
        climbed = detector.judge.responses(wall.view, area, seeds)
        if len(climbed.points_mm) == 1:
            assert climbed.scores.max() < 1 / 6
            continue
        climbs += 1
        summit_mm = climbed.points_mm[climbed.scores.max(axis=1).argmax()]
        assert (np.abs(climbed.points_mm - summit_mm).max(axis=1) <= 8).sum() == 9
        if np.abs(offset_mm).max() <= 8:
            assert climbed.scores.max() == pytest.approx(peak, abs=0.051)
        assert len(climbed.points_mm) < 40  # of the area's 63 windows
        assert np.abs(climbed.points_mm - seeds.points_mm).max() <= detector.drift_mm + 4
    assert climbs >= 9


@pytest.mark.parametrize("thesis", [True, False])
def test_response_maps_hold_each_detection_s_score(detector, wall, thesis):
    detector = detector if thesis else load_detector()
    maps = response_maps(detector, wall.wall, wall.pixels)
    found = search_texture(detector, wall.wall, wall.pixels).devices
    assert len(found) and all(picture.shape == wall.pixels.shape[:2] for picture in maps.values())
    for label, score, x_px, y_px, _ in found:
        assert maps[label][int(y_px), int(x_px)] == pytest.approx(255 * score, abs=1)
    assert max(picture[:, :200].max() for picture in maps.values()) < 50


def test_the_prior_runs_from_a_half_to_one_and_only_sockets_are_expected_at_the_ceiling():
    heights_mm = np.array([200, 1000, 2000, 2800])
    points_mm = np.column_stack([np.zeros(4), 3000 - heights_mm])
    weights = height_weights(THESIS_PRIOR, ["socket", "switch"], Wall("w", 10, 3000, 1, 0), points_mm)
    np.testing.assert_allclose(weights.T, [[1, 1, 0.5, 1], [1, 1, 0.5, 0.5]], atol=0.003)


def test_a_model_of_another_feature_version_is_refused_by_name(model):
    plan = model.manifest.judge
    plan = msgspec.structs.replace(plan, settings=plan.settings | {"versions": [2] * len(model.arrays)})
    with pytest.raises(WallscanError, match="version 2 of the HoG"):
        FeaturePool.of(replace(model, manifest=msgspec.structs.replace(model.manifest, judge=plan)))


@pytest.mark.parametrize(
    "damage", [lambda t: t | 128, lambda t: t[:, :-1], lambda t: t.astype(int), np.ravel]
)
def test_features_that_would_read_outside_the_window_are_refused(model, damage):
    for name, table in model.arrays.items():
        with pytest.raises(WallscanError, match="damaged"):
            FeaturePool.of(replace(model, arrays=model.arrays | {name: damage(table)}))
