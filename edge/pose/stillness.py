"""What stays put while the object turns is not the object: it is the room, or a lamp's reflection."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Floats, Mask, kernel
from edge.pose.angles import shortest_turn
from edge.pose.arrays import Places, Reals
from edge.pose.sift import Features
from edge.pose.similarity import alike, squared
from edge.pose.tracks import Tracks

STILL_PX = 0.75
STILL_OVER_DEG = 20.0
HALT_PX_A_DEG = 0.015
MIN_LIKENESS = 0.85
MAX_COMPARED_VIEWS = 24
STILL_SHARE = 0.3
"""Of the other views. A square object's print comes back to the same place in fewer."""


def moving_features(views: Sequence[Features], azimuths_deg: Reals) -> list[Features]:
    """Without the features that many other views have in the same place, which would mislead the matching."""
    kept = []
    for view, azimuth_deg in zip(views, azimuths_deg, strict=True):
        distant = np.flatnonzero(np.abs(shortest_turn(azimuths_deg - azimuth_deg)) >= STILL_OVER_DEG)
        others = [views[index] for index in distant[:: len(distant) // MAX_COMPARED_VIEWS + 1]]
        repeats = np.zeros(len(view))
        for other in others:
            repeats += _repeated(
                view.places, view.arrows, view.descriptors, other.places, other.arrows, other.descriptors
            )
        kept.append(view.keeping(repeats < max(STILL_SHARE * len(others), 2)))
    return kept


def moving_tracks(tracks: Tracks, azimuths_deg: Reals) -> Tracks:
    """Without those that stand still for a while, as the bits of the room that the object mostly hides."""
    first, last = tracks.starts, tracks.starts + tracks.lengths - 1
    turned_deg = (azimuths_deg[tracks.views[last]] - azimuths_deg[tracks.views[first]]) % 360
    strayed_px = np.bincount(tracks.numbers, np.abs(tracks.places - tracks.places[first][tracks.numbers]))
    still = (turned_deg >= STILL_OVER_DEG) & (strayed_px / tracks.lengths < STILL_PX)
    steps_deg = np.diff(azimuths_deg[tracks.views]) % 360
    halts = (np.diff(tracks.numbers) == 0) & (np.abs(np.diff(tracks.places)) < HALT_PX_A_DEG * steps_deg)
    still[tracks.numbers[1:][halts]] = True
    return tracks.keeping(~still[tracks.numbers])


@kernel
def _repeated(
    places: Places, arrows: Places, descriptors: Floats, there: Places, their_arrows: Places, theirs: Floats
) -> Mask:
    found, xs = np.zeros(len(places), np.bool_), there.real.copy()
    for ours, place in enumerate(places):
        for other in range(
            np.searchsorted(xs, place.real - STILL_PX), np.searchsorted(xs, place.real + STILL_PX)
        ):
            if squared(there[other] - place) < STILL_PX**2 and alike(arrows[ours], their_arrows[other]):
                found[ours] |= (descriptors[ours] * theirs[other]).sum() > MIN_LIKENESS
    return found
