"""Follows features through the training views (section 3.2.1 of the thesis)."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Indices, Mask
from edge.pose.angles import MAX_GAP_DEG, steps_deg
from edge.pose.arrays import Reals
from edge.pose.pairing import match_views
from edge.pose.sift import Features
from edge.pose.tracks import Tracks
from edge.progress import Progress

MAX_JUMPED_VIEWS = 3


def link_tracks(views: Sequence[Features], azimuths_deg: Reals, progress: Progress) -> Tracks:
    """Neighbouring views are linked first. The loose ends then jump ever wider gaps."""
    offsets = np.cumsum([0, *map(len, views)])
    following, preceded = np.full(offsets[-1], -1), np.zeros(offsets[-1], bool)
    pairs = [
        (first, second)
        for jump in range(1, min(MAX_JUMPED_VIEWS + 2, len(views)))
        for first, second in enumerate(np.roll(np.arange(len(views)), -jump).tolist())
        if (azimuths_deg[second] - azimuths_deg[first]) % 360 <= MAX_GAP_DEG
    ]
    for done, (first, second) in enumerate(pairs, 1):
        ends, starts = match_views(views[first], views[second])
        ends, starts = ends + offsets[first], starts + offsets[second]
        loose = (following[ends] < 0) & ~preceded[starts]
        following[ends[loose]], preceded[starts[loose]] = starts[loose], True
        progress("Following features", done, len(pairs))
    view_of = np.repeat(np.arange(len(views)), np.diff(offsets))
    turned_deg = np.where(following < 0, 0, (azimuths_deg[view_of[following]] - azimuths_deg[view_of]) % 360)
    numbers, rows = _walk(following, preceded, turned_deg, 360 - steps_deg(azimuths_deg).min() / 2)
    columns = zip(*((view.places, view.arrows, view.descriptors) for view in views), strict=True)
    return Tracks(numbers, view_of[rows], *(np.concatenate(column)[rows] for column in columns))


def _walk(following: Indices, preceded: Mask, turned_deg: Reals, limit_deg: float) -> tuple[Indices, Indices]:
    """Each chain's number and rows. One that goes all the way round is cut there."""
    numbers, rows, visited = [], [], np.zeros(len(following), bool)
    for number, row in enumerate(np.argsort(preceded, kind="stable").tolist()):
        total_deg = 0.0
        while row >= 0 and not visited[row] and total_deg < limit_deg:
            visited[row] = True
            numbers.append(number)
            rows.append(row)
            total_deg, row = total_deg + turned_deg[row], following[row]
    return np.unique(np.array(numbers, np.intp), return_inverse=True)[1], np.array(rows, np.intp)
