"""Spreads training's loops over threads. Results keep their order, so a seed gives one model."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar
from zlib import crc32

import numpy as np

from edge.progress import Progress

Result = TypeVar("Result")

_AHEAD = 256


@dataclass(frozen=True)
class Workshop:
    seed: int
    threads: int
    progress: Progress

    def rng(self, stage: str, step: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, crc32(stage.encode()), step])

    def each(
        self, stage: str, count: int, job: Callable[[int, np.random.Generator], Result]
    ) -> Iterator[Result]:
        """`job(step, rng)` for every step, each with a generator of its own."""
        with ThreadPoolExecutor(self.threads) as pool:
            for start in range(0, count, _AHEAD):
                steps = range(start, min(start + _AHEAD, count))
                for step, result in enumerate(
                    pool.map(lambda step: job(step, self.rng(stage, step)), steps), start
                ):
                    self.progress(stage, step + 1, count)
                    yield result
