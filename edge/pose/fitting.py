"""How well one span explains a picture, and at which angle it does so best."""

import numpy as np

from edge.pose import alignment
from edge.pose.alignment import Alignment
from edge.pose.arrays import Places, Reals
from edge.pose.reading import CURVE_POINTS, Curve
from edge.pose.regression import Regression
from edge.pose.search import halving_search
from edge.pose.sift import Features
from edge.pose.spans import Span

CHANCE_MISFIT = 0.35
"""The squared distance between unrelated descriptors that happen to be near each other."""
MAX_GAIN = 3.0
DESCRIPTOR_WEIGHT = 3.0
PRIOR_MATCHES = 10
"""A few matches can fit well by luck, so their scatter is pooled with this many of the usual size."""
ERROR_FACTOR = 2.0
"""Neighbouring features err together, so the true error is about twice what independence would give."""


class Fit:
    def __init__(self, span: Span, laid: Alignment, features: Features, regression: Regression) -> None:
        self.span, self.laid, self._regression = span, laid, regression
        self.matches = features.places[laid.features]
        self._descriptors = features.descriptors[laid.features]
        self._variances = span.variances[laid.members]
        # A spot with two orientations is two features, but only one piece of evidence.
        self._spots = np.searchsorted(features.places.real, self.matches.real)
        self._spot_count = len(features)
        self.azimuth_deg = span.start_deg + laid.share * span.width_deg
        self.outside_deg = max(-laid.share, laid.share - 1) * span.width_deg
        known = alignment.places_at(span, laid.members, laid.share)
        self._strays = np.abs((self.matches - laid.shift) / laid.factor - known) ** 2 / self._variances
        self._start_deg = span.start_deg + min(max(laid.share, 0), 1) * span.width_deg
        self.gains = self._gains(self._start_deg, self._strays)
        """For each spot of the picture, about the log of how much likelier this fit makes it than chance."""
        self.evidence = float(self.gains.sum())

    def refine(self, errors: Reals) -> tuple[float, float]:
        """The angle within the span and its standard error. `errors` are all tracks' leave-one-out scores."""
        span, members, count = self.span, self.laid.members, len(self.matches)
        scatter = (count * np.median(self._strays) + PRIOR_MATCHES) / (count + PRIOR_MATCHES)
        trust = 1 / (1 + self._strays / (2 * scatter)) / np.bincount(self._spots)[self._spots]
        place_weights = trust / (scatter * self._variances)
        usual_misfits = self._misfits(self._start_deg) + errors[span.numbers[members]]
        descriptor_weights = trust * DESCRIPTOR_WEIGHT / usual_misfits

        def error(azimuth_deg: float) -> float:
            misplaced = place_weights @ self._squared_residuals(azimuth_deg, place_weights)
            return float(misplaced + descriptor_weights @ self._misfits(azimuth_deg))

        azimuth_deg = halving_search(error, self._start_deg, span.start_deg, span.start_deg + span.width_deg)
        motion = alignment.telling_motion(span, members, self.laid.share, place_weights)
        stiffness = max(place_weights @ np.abs(motion) ** 2, 1e-9)
        return azimuth_deg, float(ERROR_FACTOR * span.width_deg / np.sqrt(stiffness))

    def outline(self) -> Places:
        everyone = np.arange(len(self.span.numbers))
        return alignment.places_at(self.span, everyone, self.laid.share) * self.laid.factor + self.laid.shift

    def curve(self) -> Curve:
        angles_deg = self.span.start_deg + np.linspace(0, self.span.width_deg, CURVE_POINTS)
        weights = 1 / self._variances / (1 + self._strays)
        strays = (self._squared_residuals(angle, weights) / self._variances for angle in angles_deg)
        return angles_deg, np.array([gains.sum() for gains in map(self._gains, angles_deg, strays)])

    def _gains(self, azimuth_deg: float, strays: Reals) -> Reals:
        likeness = np.clip(np.log(CHANCE_MISFIT / self._misfits(azimuth_deg)), 0, MAX_GAIN)
        gains = np.zeros(self._spot_count)
        np.maximum.at(gains, self._spots, likeness / (1 + strays / 2))
        return gains

    def _misfits(self, azimuth_deg: float) -> Reals:
        return self._regression.misfits(self.span.numbers[self.laid.members], self._descriptors, azimuth_deg)

    def _squared_residuals(self, azimuth_deg: float, weights: Reals) -> Reals:
        share = (azimuth_deg - self.span.start_deg) / self.span.width_deg
        known = alignment.places_at(self.span, self.laid.members, share)
        return np.abs(alignment.residuals(known, self.matches, weights)) ** 2
