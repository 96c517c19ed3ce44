"""Precision, recall and F at every threshold."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from compiler.evaluation.matching import Hit

CALIBRATION_BINS = 10


class Tally(NamedTuple):
    """The counts at one threshold."""

    threshold: float
    right: int
    reported: int
    devices: int

    @property
    def precision(self) -> float:
        return self.right / max(self.reported, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.devices, 1)

    @property
    def f(self) -> float:
        return 2 * self.right / max(self.reported + self.devices, 1)


class Curve:
    def __init__(self, hits: Iterable[Hit], devices: int) -> None:
        ranked = sorted(hits, key=lambda hit: -hit.detection.score)
        self.devices = devices
        self._scores = np.array([hit.detection.score for hit in ranked])
        self._right = np.array([hit.mark is not None for hit in ranked], bool)

    def at(self, threshold: float) -> Tally:
        reported = self._scores >= threshold
        return Tally(threshold, int(self._right[reported].sum()), int(reported.sum()), self.devices)

    @property
    def tallies(self) -> list[Tally]:
        """One for each distinct score, from the strictest threshold down."""
        ends = np.flatnonzero(np.diff(self._scores, append=-1))
        right = self._right.cumsum()
        return [Tally(float(self._scores[end]), int(right[end]), int(end) + 1, self.devices) for end in ends]

    @property
    def best(self) -> Tally:
        """The highest F, at the strictest threshold that reaches it."""
        return max(self.tallies, key=lambda tally: tally.f, default=self.at(1))

    @property
    def calibration_error(self) -> float:
        """The mean gap between score and precision over equal bins of score, weighted by their hits."""
        gaps, _ = np.histogram(self._scores, CALIBRATION_BINS, (0, 1), weights=self._scores - self._right)
        return float(np.abs(gaps).sum() / max(len(self._scores), 1))
