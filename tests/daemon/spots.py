"""A detector of black dots, for tests of the plumbing round a detector."""

import zlib

import numpy as np

from edge.engine.detector import JUDGES, Detector
from edge.model.file import Model
from edge.model.manifest import FORMAT_VERSION, HeightPrior, JudgePlan, Manifest
from edge.vision.judge import Verdicts
from protocol.wall import Wall

JUDGES["spots"] = f"{__name__}:SpotJudge"


class SpotJudge:
    """Scores depend on every pixel of the block, so that one misplaced pixel changes the result."""

    reach_mm = 320.0
    drift_mm = 0.0

    def __init__(self, model, forests):
        pass

    def __call__(self, view, area, seeds):
        rows, columns = np.nonzero(view.pixels[..., 0] == 0)
        points_mm = (np.c_[columns + view.left_px, rows + view.top_px] + 0.5) * view.wall.mm_per_px
        inside = ((points_mm >= area[:2]) & (points_mm < area[2:])).all(axis=1)
        dice = np.random.default_rng(zlib.crc32(view.pixels[..., :3].tobytes()))
        return Verdicts(points_mm[inside], dice.uniform(0.3, 1, (inside.sum(), 2)))


def spot_detector(threshold=0.6):
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        classes=["socket", "switch"],
        screen=None,
        judge=JudgePlan(kind="spots", version=1, settings={}),
        prior=HeightPrior(),
        threshold=threshold,
        doubt_threshold=0.3,
        separation_mm=40,
        recipe={},
    )
    return Detector(Model(manifest, {}, {}), {})


def spotted_wall(seed=0, name="wall", width_px=400, height_px=260, mm_per_px=10.0, spots=60):
    dice = np.random.default_rng(seed)
    pixels = dice.integers(1, 256, (height_px, width_px, 3), np.uint8)
    pixels[dice.integers(height_px, size=spots), dice.integers(width_px, size=spots)] = 0
    return Wall(name, width_px, height_px, mm_per_px, 0.0), pixels
