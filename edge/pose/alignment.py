"""Lays a span's tracks over a picture's features."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats, Indices, kernel
from edge.pose.arrays import Places, Reals
from edge.pose.matching import MIN_LIKENESS
from edge.pose.similarity import alike, consensus, fit_similarity, squared
from edge.pose.spans import Span

REACH = 4.0
"""In units of a feature's noise."""
MAX_OVERSHOOT = 0.7
"""How far beyond its span a fit may go, so as to show that the picture belongs elsewhere."""


class Alignment(NamedTuple):
    share: float
    """Of the way along the span."""
    factor: complex
    shift: complex
    members: Indices
    """The matched tracks' indices in the span."""
    features: Indices


@kernel
def rough_matches(span: Span, ranks: Indices, nearest: Indices, places: Places, arrows: Places) -> Indices:
    """The span's members that agree with each other. `ranks` orders the tracks that have a match."""
    members = np.flatnonzero(ranks[span.numbers] >= 0)
    members = members[np.argsort(ranks[span.numbers[members]])]
    features = nearest[span.numbers[members]]
    middles = places_at(span, members, 0.5)
    return members[consensus(middles, span.arrows[members], places[features], arrows[features])]


@kernel
def align(
    span: Span, members: Indices, features: Indices, likeness: Floats, places: Places, arrows: Places
) -> Alignment:
    """From rough matches to all those that one angle and one similarity explain."""
    share, factor, shift = _fit(span, members, places[features], 0.5, 16.0)
    for slack in (1.5, 1.0):
        members, features = _matches_near(span, share, factor, shift, likeness, places, arrows, slack)
        share, factor, shift = _fit(span, members, places[features], share, 2.0)
    return Alignment(share, factor, shift, members, features)


@kernel
def places_at(span: Span, members: Indices, share: float) -> Places:
    places = np.empty(len(members), np.complex128)
    for index, member in enumerate(members):
        places[index] = span.places[member] + share * (span.velocities[member] + share * span.bends[member])
    return places


@kernel
def residuals(known: Places, seen: Places, weights: Reals) -> Places:
    """What is left of `seen - known`, in the frame of `known`, after the best similarity."""
    factor, shift = fit_similarity(known, seen, weights)
    return (seen - shift) * (factor.conjugate() / (squared(factor) + 1e-12)) - known


@kernel
def telling_motion(span: Span, members: Indices, share: float, weights: Reals) -> Places:
    """The part of the members' velocities that no shift, zoom or tilt could mimic."""
    known = places_at(span, members, share)
    velocities = span.velocities[members] + 2 * share * span.bends[members]
    factor, shift = fit_similarity(known, velocities, weights)
    return velocities - factor * known - shift


@kernel
def _fit(
    span: Span, members: Indices, seen: Places, share: float, slack: float
) -> tuple[float, complex, complex]:
    """Gauss-Newton steps on the share, under Cauchy weights that tighten from `slack` times the noise."""
    noise = span.variances[members]
    weights = 1 / noise
    for _ in range(6):
        errors = residuals(places_at(span, members, share), seen, weights)
        motion = telling_motion(span, members, share, weights)
        pull, stiffness = 0.0, 1.0
        for index in range(len(members)):
            pull += weights[index] * (errors[index] * motion[index].conjugate()).real
            stiffness += weights[index] * squared(motion[index])
        step = min(max(share + pull / stiffness, -MAX_OVERSHOOT), 1 + MAX_OVERSHOOT) - share
        for index in range(len(members)):
            weights[index] = 1 / (noise[index] + squared(errors[index] - step * motion[index]) / slack**2)
        share, slack = share + step, max(slack / 2, 1.0)
    factor, shift = fit_similarity(places_at(span, members, share), seen, weights)
    return share, factor, shift


@kernel
def _matches_near(
    span: Span,
    share: float,
    factor: complex,
    shift: complex,
    likeness: Floats,
    places: Places,
    arrows: Places,
    slack: float,
) -> tuple[Indices, Indices]:
    """Each member's likest feature near where it is expected. `places` are sorted from left to right."""
    members = np.arange(len(span.numbers))
    expected = places_at(span, members, share) * factor + shift
    reaches_px = np.sqrt(span.variances[members] * squared(factor)) * (REACH * slack)
    xs = places.real.copy()
    takers, best = np.full(len(places), -1), np.full(len(places), MIN_LIKENESS)
    for member in members:
        place, reach_px, row = expected[member], reaches_px[member], likeness[span.numbers[member]]
        choice = -1
        for feature in range(np.searchsorted(xs, place.real - reach_px), len(xs)):
            if xs[feature] > place.real + reach_px:
                break
            near = squared(places[feature] - place) < reach_px**2
            if near and alike(arrows[feature], span.arrows[member] * factor):
                choice = feature if choice < 0 or row[feature] > row[choice] else choice
        if choice >= 0 and row[choice] > best[choice]:
            takers[choice], best[choice] = member, row[choice]
    features = np.flatnonzero(takers >= 0)
    return takers[features], features
