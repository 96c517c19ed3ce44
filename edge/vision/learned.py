"""The default judge: learned filters describe each candidate, and a forest names it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Points, kernel
from edge.model.file import Model
from edge.model.forest import Forests
from edge.model.manifest import Positive, Settings
from edge.vision.judge import Area, Seeds, Verdicts
from edge.vision.network import Network
from edge.vision.patches import CLOSE, CONTEXT, GLANCE, describe_colour, describe_grey
from edge.vision.peaks import local_maxima
from edge.vision.prior import height_weights
from edge.vision.view import View
from protocol.errors import WallscanError
from protocol.wall import Pixels

KIND, VERSION = "learned", 1
FOREST = "verdict"
"""Its outputs are probabilities: background, other fitting, then the model's classes."""
FITTING_OUTPUT, NOT_DEVICES = 1, 2

LOGITS = 4
SHIFT_UNIT_MM = 16
"""Both networks end in (dx, dy) to the device's centre in this unit, then their logits."""
_GLANCE_SHIFT_MM, _CLOSE_SHIFT_MM = 24, 12
_SAME_SPOT_MM = 20.0
_PLAINLY_BACKGROUND, _UNDECIDED = 3.5, 3.0  # log-odds
_ZOOMS = 0.88, 1.13
_BATCH = 16  # keeps a layer's activations in the processor's cache


class LearnedSettings(Settings, frozen=True):
    glance_threshold: float
    """A logit. Seeds below it get no close look."""
    sharpness: Positive = 1.0
    bias: float = 0.0
    """A score is the logistic function of `sharpness` × log-odds + `bias`."""


class Glance:
    """A small network that moves seeds onto what they suspect, and drops most of them."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], threshold: float) -> None:
        self._network = Network("glance", arrays, rectify_last=False)
        self._threshold = threshold

    def __call__(self, seeds: Seeds) -> Points:
        corners_px = (seeds.points_mm - seeds.corner_mm - GLANCE.side_mm / 2) / GLANCE.mm_per_px
        patches = _cut(seeds.picture, corners_px, GLANCE.side_px)
        batches = range(0, max(len(patches), 1), 4 * _BATCH)
        outputs = np.concatenate([self._network(describe_grey(patches[n : n + 4 * _BATCH])) for n in batches])
        passed = outputs[:, 2] >= self._threshold
        outputs = outputs[passed].astype(np.float64)
        points_mm = seeds.points_mm[passed] + _shifts_mm(outputs, _GLANCE_SHIFT_MM)
        return points_mm[local_maxima(points_mm, outputs[:, 2].copy(), _SAME_SPOT_MM)]


class Description(NamedTuple):
    shifts_mm: Points
    logits: Floats
    """Background, other fitting, socket, switch."""
    traits: Floats

    @property
    def rows(self) -> Floats:
        """What the forest reads: each class's log-odds against the rest, then the traits."""
        odds = np.exp(self.logits - self.logits.max(axis=1, keepdims=True)).astype(np.float64) + 1e-12
        rest = odds.sum(axis=1, keepdims=True) - odds
        return np.hstack([np.log(odds / rest), self.traits], dtype=np.float32)


class CloseLook:
    """Two networks, on a candidate and on the half metre round it, and a third that joins them."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._close, self._context = Network("close", arrays), Network("context", arrays)
        self._joint = Network("joint", arrays, rectify_last=False)

    def __call__(self, view: View, points_mm: Points) -> Description:
        return self.describe(*_patches(view, points_mm, zoom=1))

    def reconsider(self, view: View, points_mm: Points, first: Description) -> Description:
        """Look at the undecided again from nearer and farther, since a texture's scale is often rough."""
        undecided = np.abs(first.rows[:, 0]) < _UNDECIDED
        if not undecided.any():
            return first
        centres_mm = (points_mm + first.shifts_mm)[undecided]
        opinions = [self.describe(*_patches(view, centres_mm, zoom)).logits for zoom in _ZOOMS]
        logits = first.logits.copy()
        logits[undecided] = np.mean([logits[undecided], *opinions], axis=0)
        return first._replace(logits=logits)

    def describe(self, close: Pixels, context: Pixels) -> Description:
        """What is not plainly background is looked at in a mirror too, and the two opinions are averaged."""
        shifts_mm, logits, traits = self._look(close, context)
        again = logits[:, 0] - logits[:, 1:].max(axis=1) < _PLAINLY_BACKGROUND
        if again.any():
            mirrored = self._look(*(np.ascontiguousarray(look[again, :, ::-1]) for look in (close, context)))
            shifts_mm[again] = (shifts_mm[again] + mirrored.shifts_mm * (-1, 1)) / 2
            logits[again] = (logits[again] + mirrored.logits) / 2
        return Description(shifts_mm, logits, traits)

    def _look(self, close: Pixels, context: Pixels) -> Description:
        traits = np.vstack(
            [
                self._traits(close[n : n + _BATCH], context[n : n + _BATCH])
                for n in range(0, len(close), _BATCH)
            ]
        )
        outputs = self._joint(traits[:, None, None])
        return Description(_shifts_mm(outputs, _CLOSE_SHIFT_MM), outputs[:, 2 : 2 + LOGITS], traits)

    def _traits(self, close: Pixels, context: Pixels) -> Floats:
        return np.hstack([self._close(describe_colour(close)), self._context(describe_grey(context))])


class LearnedJudge:
    drift_mm = float(_GLANCE_SHIFT_MM + _CLOSE_SHIFT_MM)
    reach_mm = drift_mm + CONTEXT.side_mm / 2 * max(_ZOOMS) + CONTEXT.mm_per_px

    def __init__(self, model: Model, forests: Forests) -> None:
        self._manifest = model.manifest
        if model.manifest.judge.version != VERSION:
            raise WallscanError(
                f"the model needs version {model.manifest.judge.version} of its judge: upgrade wallscan"
            )
        try:
            self._settings = msgspec.convert(model.manifest.judge.settings, LearnedSettings)
            self.glance = Glance(model.arrays, self._settings.glance_threshold)
            self.close_look = CloseLook(model.arrays)
            self._forest = forests[FOREST]
        except (KeyError, ValueError) as error:
            raise WallscanError(f"the model is damaged: {error}") from None

    def __call__(self, view: View, area: Area, seeds: Seeds | None) -> Verdicts:
        if seeds is None:
            raise WallscanError("the model is damaged: its judge needs a screen")
        points_mm = self.glance(seeds)
        if not len(points_mm):
            return Verdicts(points_mm, np.empty((0, len(self._manifest.classes))))
        description = self.close_look.reconsider(view, points_mm, self.close_look(view, points_mm))
        points_mm = points_mm + description.shifts_mm
        chances = self._forest(description.rows).astype(np.float64) + 1e-9
        # The prior shifts the odds by a bounded factor, so it cannot hide a clear device.
        chances[:, NOT_DEVICES:] *= height_weights(
            self._manifest.prior, self._manifest.classes, view.wall, points_mm
        )
        odds = chances / (chances.sum(axis=1, keepdims=True) - chances)
        calibrated = odds[:, NOT_DEVICES:] ** self._settings.sharpness * np.exp(self._settings.bias)
        return Verdicts(points_mm, calibrated / (1 + calibrated))


def _patches(view: View, points_mm: Points, zoom: float) -> tuple[Pixels, Pixels]:
    close = [view.around(point, CLOSE.side_px, CLOSE.mm_per_px * zoom) for point in points_mm]
    context = [
        view.around(point, CONTEXT.side_px, CONTEXT.mm_per_px * zoom, grey=True) for point in points_mm
    ]
    return np.array(close), np.array(context)


def _shifts_mm(outputs: NDArray[np.floating[Any]], limit_mm: float) -> Points:
    return np.clip(outputs[:, :2] * SHIFT_UNIT_MM, -limit_mm, limit_mm, dtype=np.float64)


@kernel
def _cut(picture: Pixels, corners_px: Points, side_px: int) -> Pixels:
    patches = np.empty((len(corners_px), side_px, side_px), np.uint8)
    for patch in range(len(patches)):
        left, top = round(corners_px[patch, 0]), round(corners_px[patch, 1])
        for y in range(side_px):
            line, out = picture[top + y, left:], patches[patch, y]
            for x in range(side_px):
                out[x] = line[x]
    return patches
