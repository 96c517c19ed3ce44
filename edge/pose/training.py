"""From pictures at known angles to a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from edge.pose.angles import MAX_GAP_DEG, steps_deg
from edge.pose.arrays import Reals
from edge.pose.cleaning import without_outliers
from edge.pose.linking import link_tracks
from edge.pose.model import MAX_VIEWS, Method, PoseModel
from edge.pose.regression import Basis
from edge.pose.sift import Features, enlargement_for, find_features, root_sift
from edge.pose.spans import spans_of
from edge.pose.stillness import moving_features, moving_tracks
from edge.pose.tracks import MIN_VIEWS, Tracks
from edge.progress import Progress, silent
from protocol.errors import WallscanError
from protocol.wall import Pixels


def train(
    pictures: Iterable[Pixels], azimuths_deg: Sequence[float], method: Method, progress: Progress = silent
) -> PoseModel:
    """Of pictures at the same angle, as at 0° and 360°, the first is used."""
    if method not in get_args(Method):
        raise WallscanError(f"there is no method {method!r}: choose {' or '.join(get_args(Method))}")
    angles_deg, order = np.unique(np.mod(azimuths_deg, 360).round(3) % 360, return_index=True)
    if not MIN_VIEWS <= len(angles_deg) <= MAX_VIEWS:
        raise WallscanError(
            f"training takes {MIN_VIEWS} to {MAX_VIEWS} different angles, not {len(angles_deg)}"
        )
    steps = steps_deg(angles_deg)
    if not (np.maximum(steps, np.roll(steps, 1)) <= MAX_GAP_DEG).any():
        raise WallscanError(f"training needs three views in a row that are at most {MAX_GAP_DEG:g}° apart")
    views: list[Features] = []
    for pixels in pictures:
        features = find_features(pixels, enlargement_for(pixels))
        views.append(
            features if method == "thesis" else replace(features, descriptors=root_sift(features.descriptors))
        )
        progress("Finding features", len(views), len(azimuths_deg))
    views = moving_features([views[index] for index in order], angles_deg)
    tracks = moving_tracks(link_tracks(views, angles_deg, progress), angles_deg)
    basis = Basis.tuned(_usable(tracks, angles_deg), angles_deg)
    tracks = _usable(without_outliers(tracks, angles_deg, basis), angles_deg)
    enlargement = float(np.median([view.enlargement for view in views]))
    return PoseModel(method, enlargement, angles_deg, basis, tracks)


def _usable(tracks: Tracks, azimuths_deg: Reals) -> Tracks:
    if not any(spans_of(tracks, azimuths_deg)):
        raise WallscanError(
            "too few features can be followed from view to view: "
            "the object needs texture that turns with it, and the angles must be in the pictures' order"
        )
    return tracks
