"""Seeded choices, named the way the renderer thinks of them."""

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from edge.arrays import Floats

Choice = TypeVar("Choice")


class Dice:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def spread(self, low: float, high: float) -> float:
        """Like `between`, with each doubling equally likely."""
        return math.exp(self.between(math.log(low), math.log(high)))

    def about(self, centre: float, sigma: float) -> float:
        return centre + sigma * self.rng.standard_normal()

    def whole(self, low: int, high: int) -> int:
        """Both ends included."""
        return int(self.between(low, high + 1) // 1)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *choices: Choice) -> Choice:
        return choices[self.whole(0, len(choices) - 1)]

    def weighted(self, weights: Mapping[Choice, float]) -> Choice:
        bounds = np.cumsum(list(weights.values()))
        return list(weights)[int(bounds.searchsorted(self.between(0, bounds[-1])))]

    def noise(self, *shape: int) -> Floats:
        """Zero mean and unit variance. Uniform, which is several times quicker to draw than normal."""
        return (self.rng.random(shape, np.float32) - np.float32(0.5)) * np.float32(12**0.5)
