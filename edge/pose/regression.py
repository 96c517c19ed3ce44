"""A track's descriptor as a sum of Gaussians of the angle (section 3.2.2 of the thesis)."""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from edge.arrays import Floats, Indices, kernel
from edge.pose.arrays import Reals
from edge.pose.tracks import Tracks

WIDTHS_DEG = (10.0, 15.0, 22.0, 33.0, 50.0, 80.0, 120.0, 180.0)
RIDGES = (0.001, 0.004, 0.012, 0.04, 0.12, 0.4)
MAX_TUNING_SIGHTINGS = 600
"""For each length of track. More would not change the choice of two numbers."""


@dataclass(frozen=True)
class Basis:
    width_deg: float
    """The thesis's sigma."""
    ridge: float
    """The thesis's lambda."""

    @classmethod
    def tuned(cls, tracks: Tracks, azimuths_deg: Reals) -> Self:
        """The pair with the least leave-one-out error."""
        samples = []
        for rows in tracks.by_length():
            sample = rows[:: -(-rows.size // MAX_TUNING_SIGHTINGS)]
            descriptors = tracks.descriptors[sample].astype(float)
            products = descriptors @ descriptors.transpose(0, 2, 1)
            samples.append((azimuths_deg[tracks.views[sample]], products, len(rows) / len(sample)))

        def error(basis: Self) -> float:
            total = 0.0
            for angles_deg, products, share in samples:
                to_errors = basis._to_errors(angles_deg)
                total += share * np.sum(to_errors @ products * to_errors)
            return total

        return min(itertools.starmap(cls, itertools.product(WIDTHS_DEG, RIDGES)), key=error)

    def weights(self, tracks: Tracks, azimuths_deg: Reals) -> Floats:
        """W of equation 3.4, a row for each sighting."""
        weights = np.empty_like(tracks.descriptors)
        for rows in tracks.by_length():
            weights[rows] = self._inverse(azimuths_deg[tracks.views[rows]]) @ tracks.descriptors[rows]
        return weights

    def left_out_errors(self, tracks: Tracks, azimuths_deg: Reals) -> Floats:
        """Each sighting's descriptor, less what the rest of its track predicts for it."""
        errors = np.empty_like(tracks.descriptors)
        for rows in tracks.by_length():
            errors[rows] = self._to_errors(azimuths_deg[tracks.views[rows]]) @ tracks.descriptors[rows]
        return errors

    def _inverse(self, angles_deg: Reals) -> Reals:
        design = _gaussian(angles_deg[:, :, None] - angles_deg[:, None], self.width_deg)
        return np.asarray(np.linalg.inv(design + self.ridge * np.eye(angles_deg.shape[1])), np.float64)

    def _to_errors(self, angles_deg: Reals) -> Reals:
        """Leaving a sighting out needs no second fit: its error is its weight over the inverse's diagonal."""
        inverse = self._inverse(angles_deg)
        return inverse / np.diagonal(inverse, axis1=1, axis2=2)[..., None]


class Regression:
    """Every track's fitted function."""

    def __init__(self, tracks: Tracks, azimuths_deg: Reals, basis: Basis) -> None:
        self._tracks, self._azimuths_deg, self._width_deg = tracks, azimuths_deg, basis.width_deg
        self._weights = basis.weights(tracks, azimuths_deg)

    def misfits(self, numbers: Indices, descriptors: Floats, azimuth_deg: float) -> Reals:
        """The squared distance from each descriptor to what its track predicts at this angle."""
        tracks, responses = self._tracks, _gaussian(self._azimuths_deg - azimuth_deg, self._width_deg)
        starts, lengths = tracks.starts[numbers], tracks.lengths[numbers]
        return _misfits(
            self._weights, tracks.views, responses.astype(np.float32), starts, lengths, descriptors
        )


def _gaussian(turns_deg: Reals, width_deg: float) -> Reals:
    """Equation 3.3, of the chord rather than the arc, which makes it smooth all round the circle."""
    return np.exp((np.cos(np.radians(turns_deg)) - 1) / np.radians(width_deg) ** 2)


@kernel
def _misfits(
    weights: Floats, views: Indices, responses: Floats, starts: Indices, lengths: Indices, descriptors: Floats
) -> Reals:
    misfits, error = np.empty(len(starts)), np.empty(weights.shape[1], np.float32)
    for match in range(len(starts)):
        for entry in range(len(error)):
            error[entry] = descriptors[match, entry]
        for row in range(starts[match], starts[match] + lengths[match]):
            response = responses[views[row]]
            for entry in range(len(error)):
                error[entry] -= response * weights[row, entry]
        total = np.float32(0)
        for entry in range(len(error)):
            total += error[entry] * error[entry]
        misfits[match] = total
    return misfits
