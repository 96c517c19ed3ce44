"""The thesis's method (section 3.3): the angle whose predicted SIFT descriptors are nearest to those seen."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Indices
from edge.pose.angles import MAX_GAP_DEG, shortest_turn, steps_deg
from edge.pose.arrays import Places, Reals
from edge.pose.matching import distinct_matches
from edge.pose.model import PoseModel
from edge.pose.reading import CURVE_POINTS, MAX_UNCERTAINTY_DEG, Curve, Reading, Refusal
from edge.pose.regression import Regression
from edge.pose.search import PRECISION_DEG, halving_search
from edge.pose.sift import Features
from edge.pose.similarity import consensus, fit_similarity
from edge.pose.spans import MIN_TRACKS

MAX_RATIO = 0.8
CONTENDER = 0.7
"""The share of the most matches that a window needs. A few easy ones have a low mean error anywhere."""
MIN_LEAD = 1.25
"""How many times the best window's error a distant window's must be."""


@dataclass(frozen=True)
class _Window:
    """From the view before the middle one to the view after it."""

    middle_deg: float
    low_deg: float
    high_deg: float
    rows: Indices
    """The middle view's sightings of the tracks that cover the whole window."""


@dataclass(frozen=True)
class _Matched:
    window: _Window
    regression: Regression
    numbers: Indices
    descriptors: Floats
    matches: Places
    outline: Places

    def error(self, azimuth_deg: float) -> float:
        return float(self.regression.misfits(self.numbers, self.descriptors, azimuth_deg).mean())

    def search(self) -> "_Minimum":
        low_deg, high_deg = self.window.low_deg, self.window.high_deg
        azimuth_deg = halving_search(self.error, self.window.middle_deg, low_deg, high_deg)
        at_rim = min(azimuth_deg - low_deg, high_deg - azimuth_deg) < PRECISION_DEG
        return _Minimum(self, float(azimuth_deg), self.error(azimuth_deg), at_rim)

    def uncertainty_deg(self) -> float:
        """The standard error of the angles that the tracks would each choose."""
        angles_deg, misfits = self._sweep()
        return float(angles_deg[misfits.argmin(axis=0)].std() / np.sqrt(len(self.numbers)))

    def curve(self) -> Curve:
        angles_deg, misfits = self._sweep()
        return angles_deg, 1 / misfits.mean(axis=1)

    def _sweep(self) -> tuple[Reals, Reals]:
        angles_deg = np.linspace(self.window.low_deg, self.window.high_deg, CURVE_POINTS)
        misfits = [self.regression.misfits(self.numbers, self.descriptors, angle) for angle in angles_deg]
        return angles_deg, np.array(misfits)


@dataclass(frozen=True)
class _Minimum:
    matched: _Matched
    azimuth_deg: float
    error: float
    at_rim: bool
    """The error still falls where the window ends, so the true minimum is beyond it."""


class ThesisMethod:
    def __init__(self, model: PoseModel) -> None:
        tracks, steps = model.tracks, steps_deg(model.azimuths_deg)
        self._tracks, self._regression = tracks, Regression(tracks, model.azimuths_deg, model.basis)
        inner = ~tracks.ends
        self._windows = [
            _Window(middle, middle - steps[view - 1], middle + steps[view], rows)
            for view, middle in enumerate(model.azimuths_deg)
            if max(steps[view - 1], steps[view]) <= MAX_GAP_DEG
            and len(rows := np.flatnonzero(inner & (tracks.views == view))) >= MIN_TRACKS
        ]

    def read(self, features: Features) -> Reading:
        found = [matched for window in self._windows if (matched := self._match(window, features))]
        if not found:
            return Reading()
        most = max(len(matched.numbers) for matched in found)
        contenders = [matched for matched in found if len(matched.numbers) >= CONTENDER * most]
        minima = sorted((matched.search() for matched in contenders), key=lambda one: (one.at_rim, one.error))
        best = minima[0]
        window, uncertainty_deg, refusal = best.matched.window, best.matched.uncertainty_deg(), None
        distant = [
            other
            for other in minima
            if abs(shortest_turn(other.azimuth_deg - best.azimuth_deg))
            > (window.high_deg - window.low_deg) / 2
        ]
        if 2 * len(distant) > len(self._windows) or any(one.error < MIN_LEAD * best.error for one in distant):
            refusal = Refusal.AMBIGUOUS
        elif best.at_rim:
            refusal = Refusal.UNTRAINED
        elif uncertainty_deg > MAX_UNCERTAINTY_DEG:
            refusal = Refusal.UNCERTAIN
        places = best.matched.matches, best.matched.outline
        return Reading(
            refusal, best.azimuth_deg, uncertainty_deg, *places, lambda: [one.curve() for one in found], most
        )

    def _match(self, window: _Window, features: Features) -> _Matched | None:
        tracks = self._tracks
        ours, theirs = distinct_matches(tracks.descriptors[window.rows] @ features.descriptors.T, MAX_RATIO)
        rows = window.rows[ours]
        # The thesis assumes that the object is there. Matches that agree on its place show that it is.
        agree = consensus(
            tracks.places[rows], tracks.arrows[rows], features.places[theirs], features.arrows[theirs]
        )
        rows, theirs = rows[agree], theirs[agree]
        seen = features.places[theirs]
        if len(np.unique(seen)) < MIN_TRACKS:
            return None
        factor, shift = fit_similarity(tracks.places[rows], seen, np.ones(len(rows)))
        outline = tracks.places[window.rows] * factor + shift
        return _Matched(
            window, self._regression, tracks.numbers[rows], features.descriptors[theirs], seen, outline
        )
