"""Judges tracks by how well each sighting is predicted by the others."""

from dataclasses import replace

import numpy as np

from edge.arrays import Mask
from edge.pose.arrays import Reals
from edge.pose.regression import Basis
from edge.pose.tracks import Tracks

OUTLIER = 4.0
"""Times the median squared error."""
STILL_PX = 0.5
STILL_OVER_DEG = 20.0


def track_errors(tracks: Tracks, azimuths_deg: Reals, basis: Basis) -> Reals:
    """Each track's mean squared leave-one-out error: the trace of equation 3.6."""
    squares = np.square(basis.left_out_errors(tracks, azimuths_deg)).sum(axis=1)
    return np.bincount(tracks.numbers, squares) / tracks.lengths


def without_outliers(tracks: Tracks, azimuths_deg: Reals, basis: Basis) -> Tracks:
    """A track's worst sighting, if far off, is replaced by its prediction, or dropped if it is at an end.

    A track that is still badly predicted after that is dropped whole.
    """
    errors = basis.left_out_errors(tracks, azimuths_deg)
    squares = np.square(errors).sum(axis=1)
    worst = squares == np.maximum.reduceat(squares, tracks.starts)[tracks.numbers]
    outliers = worst & (squares > OUTLIER * np.median(squares))
    repaired = np.maximum(tracks.descriptors - errors * (outliers & ~tracks.ends)[:, None], 0)
    repaired /= np.maximum(np.linalg.norm(repaired, axis=1, keepdims=True), 1e-12)
    tracks = replace(tracks, descriptors=repaired).keeping(~(outliers & tracks.ends))
    scores = track_errors(tracks, azimuths_deg, basis)
    return tracks.keeping((scores <= OUTLIER * np.median(squares))[tracks.numbers])


def still(tracks: Tracks, azimuths_deg: Reals) -> Mask:
    """The tracks that stay put while the object turns: the room behind it, and the lamps' reflections."""
    first, last = tracks.starts, tracks.starts + tracks.lengths - 1
    turned_deg = (azimuths_deg[tracks.views[last]] - azimuths_deg[tracks.views[first]]) % 360
    strayed_px = np.bincount(tracks.numbers, np.abs(tracks.places - tracks.places[first][tracks.numbers]))
    return (turned_deg >= STILL_OVER_DEG) & (strayed_px / tracks.lengths < STILL_PX)
