"""Which known object a picture shows, where, and from which angle."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from edge.pose.arrays import Places
from edge.pose.model import PoseModel, is_pose_model
from edge.pose.reading import Curve, Reading, Refusal
from edge.pose.shape import ShapeMethod
from edge.pose.sift import enlargement_for, find_features
from edge.pose.spans import MIN_TRACKS
from edge.pose.thesis import ThesisMethod
from protocol.errors import WallscanError
from protocol.wall import Pixels

MAX_QUERY_SIDE_PX = 1200
MIN_OBJECT_LEAD = 1.25
"""How many times another object's evidence the winner needs."""
STRAY_SHARE = 0.01
"""Of the tracks, at each side of the box."""
BOX_MARGIN = 0.05
"""Features that can be followed lie inside the silhouette."""


class Box(NamedTuple):
    left_px: int
    top_px: int
    width_px: int
    height_px: int


@dataclass(frozen=True)
class Pose:
    """An angle or a reason, never both. `name` and `box` are given whenever one object was recognised."""

    name: str | None = None
    azimuth_deg: float | None = None
    uncertainty_deg: float | None = None
    """One standard error."""
    box: Box | None = None
    reason: Refusal | None = None
    matches: Places = field(default_factory=lambda: np.empty(0, complex), repr=False, compare=False)
    """The matched features, as x + iy in the picture's pixels."""
    likelihood: Callable[[], list[Curve]] = field(default=list, repr=False, compare=False)
    """Computes a curve for each window that was searched."""


class Recogniser:
    def __init__(self, models: Mapping[str, PoseModel]) -> None:
        if not models:
            raise WallscanError("there are no pose models to recognise objects with")
        self._methods: dict[str, ShapeMethod | ThesisMethod] = {
            name: ThesisMethod(model) if model.method == "thesis" else ShapeMethod(model)
            for name, model in models.items()
        }
        self._enlargements = {name: model.enlargement for name, model in models.items()}

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """From a model file, or a folder of them. Each object is named after its file."""
        path = Path(path)
        paths = _models_in(path) if path.is_dir() else [path]
        return cls({file.stem: PoseModel.load(file) for file in paths})

    def estimate(self, pixels: Pixels) -> Pose:
        """Of 8-bit BGR or BGRA pixels."""
        features_at = cache(partial(find_features, pixels))
        found = []
        for name, method in self._methods.items():
            # An object that was learnt from small pictures may be as small in a large one.
            as_trained = min(self._enlargements[name], MAX_QUERY_SIDE_PX / max(pixels.shape[:2]))
            features = features_at(max(enlargement_for(pixels), as_trained))
            reading = method.read(features) if len(features) >= MIN_TRACKS else Reading(Refusal.FEATURELESS)
            found.append((reading.evidence, _pose(name, reading, features.enlargement, pixels)))
        (evidence, best), *others = sorted(found, key=lambda pair: -pair[0])
        if any(evidence < MIN_OBJECT_LEAD * other for other, _ in others):
            return Pose(reason=Refusal.SEVERAL, matches=best.matches, likelihood=best.likelihood)
        return best


def _models_in(folder: Path) -> list[Path]:
    """Notes, tables and pictures may lie among them. A `.pose` file counts even if it is damaged."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    models = [path for path in files if path.suffix.lower() == ".pose" or is_pose_model(path)]
    if not models:
        raise WallscanError(f"{folder} holds no pose models")
    if len({path.stem for path in models}) < len(models):
        raise WallscanError(f"two models in {folder} have the same name")
    return models


def _pose(name: str, reading: Reading, enlargement: float, pixels: Pixels) -> Pose:
    if not len(reading.matches):
        return Pose(reason=reading.refusal, likelihood=reading.curves)
    box, matches = _box(reading.outline / enlargement, pixels), reading.matches / enlargement
    if reading.refusal:
        return Pose(name, None, None, box, reading.refusal, matches, reading.curves)
    azimuth_deg = round(float(reading.azimuth_deg), 2) % 360
    uncertainty_deg = max(round(reading.uncertainty_deg, 2), 0.01)
    return Pose(name, round(azimuth_deg, 2), uncertainty_deg, box, None, matches, reading.curves)


def _box(outline: Places, pixels: Pixels) -> Box:
    strays = int(STRAY_SHARE * len(outline))
    low, high = np.sort([outline.real, outline.imag])[:, [strays, -1 - strays]].T
    margin = BOX_MARGIN * (high - low)
    low, high = np.clip([low - margin, high + margin], 0, pixels.shape[1::-1]).round().astype(int)
    return Box(*low.tolist(), *(high - low).tolist())
