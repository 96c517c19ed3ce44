"""Finding the shift, scale and in-plane rotation that most of a set of matches agree on."""

import numpy as np

from edge.arrays import Mask, kernel
from edge.pose.arrays import Places, Reals

MAX_LEADS = 24
MAX_ARROW_CHANGE = 0.55
"""Relative. It allows a feature to turn by about 30° more than the object, or to grow by half."""
MAX_STRAIN = 0.3
"""How far a feature may be from where another one puts it, as a share of the distance between them."""


@kernel
def consensus(known: Places, known_arrows: Places, seen: Places, seen_arrows: Places) -> Mask:
    """The largest group of matches that agree with one of the first few, which should be the likeliest."""
    factors = seen_arrows / known_arrows
    best, agree, best_count = np.zeros(len(known), np.bool_), np.zeros(len(known), np.bool_), 0
    for lead in range(min(len(known), MAX_LEADS)):
        factor = factors[lead]
        for other in range(len(known)):
            expected = factor * (known[other] - known[lead])
            slack = MAX_STRAIN**2 * squared(expected) + squared(seen_arrows[lead])
            agree[other] = squared(seen[other] - seen[lead] - expected) < slack and alike(
                factors[other], factor
            )
        if agree.sum() > best_count:
            best, agree, best_count = agree, best, agree.sum()
    return best


@kernel
def fit_similarity(known: Places, seen: Places, weights: Reals) -> tuple[complex, complex]:
    """The factor and shift that put `known * factor + shift` nearest to `seen`."""
    total, known_sum, seen_sum, products, squares = 1e-12, 0j, 0j, 0j, 0.0
    for index, weight in enumerate(weights):
        total += weight
        known_sum += weight * known[index]
        seen_sum += weight * seen[index]
        products += weight * seen[index] * known[index].conjugate()
        squares += weight * squared(known[index])
    spread = max(squares - squared(known_sum) / total, 1e-12)
    factor = (products - seen_sum * known_sum.conjugate() / total) / spread
    return factor, (seen_sum - factor * known_sum) / total


@kernel
def alike(one: complex, other: complex) -> bool:
    """Of about the same length and direction."""
    return squared(one - other) ** 2 < MAX_ARROW_CHANGE**4 * squared(one) * squared(other)


@kernel
def squared(value: complex) -> float:
    return value.real**2 + value.imag**2
