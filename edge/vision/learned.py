"""The default judge: learned filters describe each candidate, and a forest names it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Mask, Points, kernel
from edge.model.file import Model
from edge.model.forest import Forests
from edge.model.manifest import Positive, Settings
from edge.vision.judge import Area, Seeds, Verdicts
from edge.vision.network import Network
from edge.vision.patches import CLOSE, CONTEXT, DESCRIBERS, EXPERT, GLANCE, Look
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
"""The networks end in (dx, dy) to the device's centre in this unit, then their logits."""
_GLANCE_SHIFT_MM, _CLOSE_SHIFT_MM = 24, 12
_SAME_SPOT_MM = 20.0
_ASK_BELOW, _AGAIN_BELOW = 4.0, 2.5  # leads, in logits
_FARTHER = [EXPERT._replace(mm_per_px=mm) for mm in (2.5, 2.8)]
_EXPERT_SHARE = np.float32(0.7)
_BATCH_PX = 50_000  # keeps a layer's activations in the processor's cache


class LearnedSettings(Settings, frozen=True):
    glance_threshold: float
    """A logit. Seeds below it get no close look."""
    sharpness: Positive = 1.0
    bias: float = 0.0
    """A score is the logistic function of `sharpness` × log-odds + `bias`."""


class Glance:
    """A small network that moves seeds onto what they suspect, and drops most of them."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], threshold: float) -> None:
        self._network = Network("glance", arrays)
        self._threshold = threshold

    def __call__(self, seeds: Seeds) -> Points:
        corners_px = (seeds.points_mm - seeds.corner_mm - GLANCE.side_mm / 2) / GLANCE.mm_per_px
        outputs = _run(self._network, GLANCE, _cut(seeds.picture, corners_px, GLANCE.side_px))
        passed = outputs[:, 2] >= self._threshold
        points_mm = seeds.points_mm[passed] + _shifts_mm(outputs[passed], _GLANCE_SHIFT_MM)
        return points_mm[local_maxima(points_mm, outputs[passed, 2].astype(np.float64), _SAME_SPOT_MM)]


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
        self._close, self._context, self._joint = (Network(n, arrays) for n in ("close", "context", "joint"))

    def __call__(self, view: View, points_mm: Points) -> Description:
        return self.describe(patches_at(view, points_mm, CLOSE), patches_at(view, points_mm, CONTEXT))

    def describe(self, close: Pixels, context: Pixels) -> Description:
        traits = np.hstack([_run(self._close, CLOSE, close), _run(self._context, CONTEXT, context)])
        outputs = self._joint(traits[:, None, None])
        return Description(_shifts_mm(outputs, _CLOSE_SHIFT_MM), outputs[:, 2 : 2 + LOGITS], traits)


class Expert:
    """A deep network that has learned from a million photographs. It is asked about the hard cases alone."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._network = Network("expert", arrays)

    def after(self, close_look: CloseLook, view: View, points_mm: Points) -> Description:
        """What stays in doubt is seen twice more from farther off, since a scale is often rough."""
        first = close_look(view, points_mm)
        centres_mm = points_mm + first.shifts_mm
        revised = self.revise(first, lambda asked: patches_at(view, centres_mm[asked], EXPERT))
        if (again := _lead(revised.logits) < _AGAIN_BELOW).any():
            far, farther = (patches_at(view, centres_mm[again], look) for look in _FARTHER)
            opinions = self._logits(np.vstack([far[:, :, ::-1], farther])).reshape(2, -1, LOGITS).mean(axis=0)
            revised.logits[again] = (revised.logits[again] + 2 * _mixed(first.logits[again], opinions)) / 3
        return revised

    def revise(self, first: Description, patches_of: Callable[[Mask], Pixels]) -> Description:
        """`first`, with the expert's opinion mixed in where it is unsure."""
        logits = first.logits.copy()
        if (asked := _lead(logits) < _ASK_BELOW).any():
            logits[asked] = _mixed(logits[asked], self._logits(patches_of(asked)))
        return first._replace(logits=logits)

    def _logits(self, patches: Pixels) -> Floats:
        return _run(self._network, EXPERT, patches)[:, 2 : 2 + LOGITS]


class LearnedJudge:
    drift_mm = float(_GLANCE_SHIFT_MM + _CLOSE_SHIFT_MM)
    reach_mm = _GLANCE_SHIFT_MM + CONTEXT.side_mm / 2 + 2 * CONTEXT.mm_per_px

    def __init__(self, model: Model, forests: Forests) -> None:
        self._manifest = model.manifest
        if model.manifest.judge.version != VERSION:
            raise WallscanError(
                f"the model needs version {model.manifest.judge.version} of its judge: upgrade wallscan"
            )
        try:
            self._settings = msgspec.convert(model.manifest.judge.settings, LearnedSettings)
            self.glance = Glance(model.arrays, self._settings.glance_threshold)
            self.close_look, self.expert = CloseLook(model.arrays), Expert(model.arrays)
            self._forest = forests[FOREST]
        except (KeyError, ValueError) as error:
            raise WallscanError(f"the model is damaged: {error}") from None

    def __call__(self, view: View, area: Area, seeds: Seeds | None) -> Verdicts:
        if seeds is None:
            raise WallscanError("the model is damaged: its judge needs a screen")
        points_mm = self.glance(seeds)
        if not len(points_mm):
            return Verdicts(points_mm, np.empty((0, len(self._manifest.classes))))
        description = self.expert.after(self.close_look, view, points_mm)
        points_mm = points_mm + description.shifts_mm
        chances = self._forest(description.rows).astype(np.float64) + 1e-9
        # The prior shifts the odds by a bounded factor, so it cannot hide a clear device.
        chances[:, NOT_DEVICES:] *= height_weights(
            self._manifest.prior, self._manifest.classes, view.wall, points_mm
        )
        odds = chances / (chances.sum(axis=1, keepdims=True) - chances)
        calibrated = odds[:, NOT_DEVICES:] ** self._settings.sharpness * np.exp(self._settings.bias)
        return Verdicts(points_mm, calibrated / (1 + calibrated))


def patches_at(view: View, points_mm: Points, look: Look) -> Pixels:
    return np.array([view.around(point, look.side_px, look.mm_per_px, grey=look.grey) for point in points_mm])


def _run(network: Network, look: Look, patches: Pixels) -> Floats:
    size, describe = _BATCH_PX // look.side_px**2, DESCRIBERS[look]
    return np.vstack([network(describe(patches[n : n + size])) for n in range(0, max(len(patches), 1), size)])


def _lead(logits: Floats) -> Floats:
    """By how much the likeliest answer leads the next. Background and other fittings count as one."""
    ranked = np.sort(np.column_stack([logits[:, :NOT_DEVICES].max(axis=1), logits[:, NOT_DEVICES:]]), axis=1)
    return ranked[:, -1] - ranked[:, -2]


def _mixed(first: Floats, expert: Floats) -> Floats:
    return first + (expert - first) * _EXPERT_SHARE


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
