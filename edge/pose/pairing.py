"""Matches the features of two nearby training views."""

import numpy as np

from edge.arrays import Floats, Indices, kernel
from edge.pose.arrays import Places
from edge.pose.matching import MIN_LIKENESS, distinct_matches
from edge.pose.sift import Features
from edge.pose.similarity import alike, consensus, squared

MIN_SEEDS = 6
MAX_SEEDS = 400
REACH = 0.15
"""How far a feature may be from where its neighbours put it, as a share of the object's radius."""
TWIN_REACH = 12
"""In sizes of the feature."""
MAX_TWIN_RATIO = 1.3
"""On a grille or a weave, a match that is worse than the feature's own neighbour has probably slipped."""


def match_views(first: Features, second: Features) -> tuple[Indices, Indices]:
    """The clearest matches show how each part of the object moved. The rest are looked for there."""
    likeness = first.descriptors @ second.descriptors.T
    ours, theirs = distinct_matches(likeness)
    agree = consensus(first.places[ours], first.arrows[ours], second.places[theirs], second.arrows[theirs])
    sources, targets = first.places[ours[agree][:MAX_SEEDS]], second.places[theirs[agree][:MAX_SEEDS]]
    if len(np.unique(sources)) < MIN_SEEDS:
        return ours[:0], theirs[:0]
    radius_px = np.sqrt(sources.var())
    reach_px = REACH * radius_px
    errors_px = np.abs(_flow(sources, targets, sources, radius_px)[0] - targets)
    sound = errors_px <= max(3 * np.median(errors_px), reach_px / 2)
    places, factors = _flow(sources[sound], targets[sound], first.places, radius_px)
    ours, theirs = _mutual(likeness, places, factors * first.arrows, second.places, second.arrows, reach_px)
    twins = np.maximum(
        _twin_likeness(first.places, first.arrows, first.descriptors, ours),
        _twin_likeness(second.places, second.arrows, second.descriptors, theirs),
    )
    clear = 1 - likeness[ours, theirs] < MAX_TWIN_RATIO * (1 - twins)
    return ours[clear], theirs[clear]


def _flow(sources: Places, targets: Places, places: Places, radius_px: float) -> tuple[Places, Places]:
    """Where `places` go, and how they grow and turn, by affine maps fitted to the other matches near each."""
    centre = sources.mean()
    known, wanted = (
        np.stack([np.ones(len(z)), z.real, z.imag], 1) for z in (sources - centre, places - centre)
    )
    distances = np.abs(places[:, None] - sources) / radius_px
    weights = (distances > 0) / (0.05 + distances**2) ** 2
    normal = (weights @ (known[:, :, None] * known[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    moved = weights @ (known * (targets - sources)[:, None])
    maps = np.linalg.solve(normal + 1e-3 * np.eye(3), moved[..., None])[..., 0]
    return places + (maps * wanted).sum(axis=1), 1 + (maps[:, 1] - 1j * maps[:, 2]) / 2


@kernel
def _twin_likeness(places: Places, arrows: Places, descriptors: Floats, chosen: Indices) -> Floats:
    """How like each chosen feature its likest neighbour in the same view is."""
    best = np.zeros(len(chosen), np.float32)
    for index, ours in enumerate(chosen):
        size_squared = squared(arrows[ours])
        for other in range(len(places)):
            if size_squared < squared(places[other] - places[ours]) < TWIN_REACH**2 * size_squared:
                likeness = np.float32(0)
                for entry in range(descriptors.shape[1]):
                    likeness += descriptors[ours, entry] * descriptors[other, entry]
                best[index] = max(best[index], likeness)
    return best


@kernel
def _mutual(
    likeness: Floats,
    expected: Places,
    expected_arrows: Places,
    places: Places,
    arrows: Places,
    reach_px: float,
) -> tuple[Indices, Indices]:
    """The pairs that are each other's best among the features near where they are expected."""
    their_choice, their_best = np.full(len(places), -1), np.full(len(places), MIN_LIKENESS)
    our_choice, our_best = np.full(len(expected), -1), np.full(len(expected), MIN_LIKENESS)
    for ours in range(len(expected)):
        slack = reach_px**2 + squared(expected_arrows[ours]) / 4
        for theirs in range(len(places)):
            if squared(places[theirs] - expected[ours]) < slack and alike(
                arrows[theirs], expected_arrows[ours]
            ):
                if likeness[ours, theirs] > our_best[ours]:
                    our_choice[ours], our_best[ours] = theirs, likeness[ours, theirs]
                if likeness[ours, theirs] > their_best[theirs]:
                    their_choice[theirs], their_best[theirs] = ours, likeness[ours, theirs]
    chosen = np.flatnonzero(our_choice >= 0)
    chosen = chosen[their_choice[our_choice[chosen]] == chosen]
    return chosen, our_choice[chosen]
