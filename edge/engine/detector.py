"""A model, ready to run: its screen, then its judge."""

from pkgutil import resolve_name

import numpy as np

from edge.model.file import Model
from edge.model.forest import Forests
from edge.vision.judge import Area, Judge
from edge.vision.peaks import local_maxima
from edge.vision.screen import Screen
from edge.vision.view import View
from protocol.detections import Detection
from protocol.errors import WallscanError

JUDGES = {"learned": "edge.vision.learned:LearnedJudge", "thesis": "edge.vision.thesis.judge:ThesisJudge"}
"""By name, so that a model loads the kernels of its own judge alone."""


class Detector:
    """Holds no state between calls, so one serves every thread. Settings come from the model's manifest."""

    def __init__(self, model: Model, forests: Forests) -> None:
        manifest = model.manifest
        if manifest.judge.kind not in JUDGES:
            raise WallscanError(f"the model needs a {manifest.judge.kind!r} judge: upgrade wallscan")
        self.model = model
        self.screen = Screen(manifest.screen, model.arrays, forests) if manifest.screen else None
        self.judge: Judge = resolve_name(JUDGES[manifest.judge.kind])(model, forests)
        self.reach_mm = max(self.judge.reach_mm, Screen.REACH_MM)
        self.drift_mm = self.judge.drift_mm
        self.separation_mm = manifest.separation_mm

    def candidates(self, view: View, area: Area) -> list[Detection]:
        """The peaks in one area. Those near its edge may yet lose to a neighbour's."""
        seeds = self.screen(view, area) if self.screen else None
        if seeds is not None and not len(seeds.points_mm):
            return []
        points_mm, class_scores = self.judge(view, area, seeds)
        if not len(points_mm):
            return []
        manifest = self.model.manifest
        scores = class_scores.max(axis=1).round(4)
        kept = np.flatnonzero(
            view.sees(points_mm) & (scores >= min(manifest.doubt_threshold, manifest.threshold))
        )
        kept = kept[local_maxima(points_mm[kept], scores[kept], self.separation_mm)]
        labels = [manifest.classes[column] for column in class_scores[kept].argmax(axis=1)]
        centres_px = (points_mm[kept] / view.wall.mm_per_px).round(1).tolist()
        return [
            Detection(label, score, x_px, y_px, doubtful=score < manifest.threshold)
            for label, score, (x_px, y_px) in zip(labels, scores[kept].tolist(), centres_px, strict=True)
        ]
