"""Judges tracks by how well each sighting is predicted by the others."""

from dataclasses import replace

import numpy as np

from edge.pose.arrays import Reals
from edge.pose.regression import Basis
from edge.pose.tracks import Tracks

OUTLIER = 4.0
"""Times the median squared error."""


def track_errors(tracks: Tracks, azimuths_deg: Reals, basis: Basis) -> Reals:
    """Each track's mean squared leave-one-out error: the trace of equation 3.6."""
    squares = np.square(basis.left_out_errors(tracks, azimuths_deg)).sum(axis=1)
    return np.bincount(tracks.numbers, squares) / tracks.lengths


def without_outliers(tracks: Tracks, azimuths_deg: Reals, basis: Basis) -> Tracks:
    """A track's worst sighting, if far off, is replaced by its prediction, or dropped if it is at an end.

    A track that is still badly predicted after that is dropped whole.
    """
    errors = basis.left_out_errors(tracks, azimuths_deg)
    squares = np.square(errors).sum(axis=1) + 1e-9
    # An end is predicted from one side only, so more error is usual there.
    excess = squares / np.where(
        tracks.ends, np.median(squares[tracks.ends]), np.median(squares[~tracks.ends])
    )
    outliers = (excess > OUTLIER) & (excess == np.maximum.reduceat(excess, tracks.starts)[tracks.numbers])
    repaired = np.maximum(tracks.descriptors - errors * (outliers & ~tracks.ends)[:, None], 0)
    repaired /= np.maximum(np.linalg.norm(repaired, axis=1, keepdims=True), 1e-12)
    tracks = replace(tracks, descriptors=repaired).keeping(~(outliers & tracks.ends))
    scores = track_errors(tracks, azimuths_deg, basis)
    return tracks.keeping((scores <= OUTLIER * np.median(scores))[tracks.numbers])
