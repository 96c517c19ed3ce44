"""How the tracks move in the picture between each view and the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge.arrays import Indices, Mask
from edge.pose.angles import MAX_GAP_DEG, shortest_turn, steps_deg
from edge.pose.arrays import Places, Reals
from edge.pose.similarity import fit_similarity
from edge.pose.tracks import Tracks

MIN_TRACKS = 6
"""The thesis found that five or fewer fail half of the time."""
NOISE_PX = 0.5
NOISE_PER_SIZE = 0.15
"""Large features are placed less exactly."""
BEND_RIDGE = 1e-3


class Span(NamedTuple):
    """A share `t` of the way along, a track is at `places + t * (velocities + t * bends)`."""

    start_deg: float
    width_deg: float
    numbers: Indices
    """The tracks that were seen at or before the start, and at or after the end."""
    places: Places
    velocities: Places
    bends: Places
    arrows: Places
    variances: Reals
    """Of the places, in square pixels."""


def spans_of(tracks: Tracks, azimuths_deg: Reals) -> Iterator[Span]:
    rows = tracks.rows_by_view(len(azimuths_deg))
    steps = steps_deg(azimuths_deg)
    to_next = [
        _similarity(tracks, rows[:, view], rows[:, (view + 1) % len(steps)]) if step <= MAX_GAP_DEG else None
        for view, step in enumerate(steps)
    ]
    for view, width_deg in enumerate(steps):
        if to_next[view]:
            views, factors, shifts = _neighbourhood(view, to_next, azimuths_deg)
            shares = shortest_turn(azimuths_deg[views] - azimuths_deg[view]) / width_deg
            seen = rows[:, views] >= 0
            numbers = np.flatnonzero(seen[:, shares <= 0].any(axis=1) & seen[:, shares > 0].any(axis=1))
            near = rows[numbers][:, views]
            places, arrows = tracks.places[near] * factors + shifts, tracks.arrows[near] * factors
            paths = _paths(places, arrows, seen[numbers], shares)
            yield Span(float(azimuths_deg[view]), float(width_deg), numbers, *paths)


def gaps_deg(tracks: Tracks, azimuths_deg: Reals) -> list[tuple[float, float]]:
    """The stretches of the circle that no span covers, each from one view to a later one."""
    starts_deg = [span.start_deg for span in spans_of(tracks, azimuths_deg)]
    covered = np.isin(azimuths_deg, starts_deg)
    lows, highs = azimuths_deg[~covered & np.roll(covered, 1)], azimuths_deg[covered & ~np.roll(covered, 1)]
    return [(float(low), float(highs[np.argmin((highs - low) % 360)])) for low in lows]


def _similarity(tracks: Tracks, here: Indices, there: Indices) -> tuple[complex, complex] | None:
    both = (here >= 0) & (there >= 0)
    if len(np.unique(tracks.places[here[both]])) < MIN_TRACKS:
        return None
    return fit_similarity(tracks.places[here[both]], tracks.places[there[both]], np.ones(both.sum()))


def _neighbourhood(
    view: int, to_next: list[tuple[complex, complex] | None], azimuths_deg: Reals
) -> tuple[Indices, Places, Places]:
    """The views round a span, in order, with what undoes each one's framing: its shift, zoom and tilt."""
    count, steps = len(to_next), steps_deg(azimuths_deg)
    found = [(view, 1 + 0j, 0j)]
    for forwards in (True, False):
        here, factor, shift, turned_deg = view, 1 + 0j, 0j, 0.0 if forwards else steps[view]
        while turned_deg < MAX_GAP_DEG and (step := to_next[here if forwards else here - 1]):
            turned_deg += steps[here if forwards else here - 1]
            if forwards:
                here, factor, shift = (here + 1) % count, factor / step[0], shift - factor * step[1] / step[0]
            else:
                here, factor, shift = (here - 1) % count, factor * step[0], shift + factor * step[1]
            found.insert(len(found) if forwards else 0, (here, factor, shift))
    views, factors, shifts = map(np.array, zip(*found, strict=True))
    return views, factors, shifts


def _paths(
    places: Places, arrows: Places, seen: Mask, shares: Reals
) -> tuple[Places, Places, Places, Places, Reals]:
    """A parabola through each track's nearest sightings on either side. Arguments are tracks × views.

    Points of a rigid object bend by an amount that is linear in their place and velocity (Ullman and Basri's
    linear combination of views). So one fit to all the sightings further out gives every track its bend.
    """
    tracks, columns = np.arange(len(places)), np.arange(len(shares))
    before = np.where(seen & (shares <= 0), columns, -1).max(axis=1)
    after = np.where(seen & (shares > 0), columns, len(columns)).min(axis=1)
    early, late = shares[before], shares[after]
    velocities = (places[tracks, after] - places[tracks, before]) / (late - early)
    starts = places[tracks, before] - early * velocities
    middles = starts + velocities / 2
    middles = middles - middles.mean()
    radius_px = np.sqrt(middles.var())
    causes = np.stack(
        [middles.real, middles.imag, velocities.real, velocities.imag, 0 * early + radius_px], 1
    )

    track, column = np.nonzero(seen & (columns != before[:, None]) & (columns != after[:, None]))
    levers = (shares[column] - early[track]) * (shares[column] - late[track])
    observed = (places[track, column] - starts[track] - shares[column] * velocities[track]) / levers
    design, weights = causes[track], np.ones(len(track))
    ridge = BEND_RIDGE * radius_px**2 * np.eye(causes.shape[1])
    for _ in range(5):
        law = np.linalg.solve(design.T * weights @ design + ridge, design.T * weights @ observed)
        squares = np.abs(design @ law - observed) ** 2
        weights = 1 / (1 + squares / (np.median(squares) + 1e-9)) if len(track) else weights
    bends = causes @ law
    middle_arrows = (arrows[tracks, before] + arrows[tracks, after]) / 2
    strays = np.bincount(track, squares, len(tracks)) / np.maximum(np.bincount(track, None, len(tracks)), 1)
    variances = NOISE_PX**2 + np.abs(NOISE_PER_SIZE * middle_arrows) ** 2 + strays / 2
    return starts + bends * early * late, velocities - bends * (early + late), bends, middle_arrows, variances
