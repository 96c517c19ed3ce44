"""Fits boosted trees the same way each time."""

from typing import Any

import lightgbm
from numpy.typing import NDArray

from compiler.training.workers import Workshop
from edge.arrays import Floats


def boost(
    rows: Floats,
    labels: NDArray[Any],
    rounds: int,
    workshop: Workshop,
    **parameters: object,
) -> lightgbm.Booster:
    repeatable = {"seed": workshop.seed, "deterministic": True, "force_col_wise": True}
    parameters = (
        {"objective": "binary", "verbose": -1, "num_threads": workshop.threads} | repeatable | parameters
    )
    return lightgbm.train(parameters, lightgbm.Dataset(rows, labels), rounds)
