"""Fits the last forest, which names a candidate from what the filters saw."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compiler.rendering.dice import Dice
from compiler.training.boosting import boost
from compiler.training.export import checkpoint
from compiler.training.specimens import Specimen, vary_all
from compiler.training.workers import Workshop
from edge.arrays import Floats
from edge.model.file import Model
from edge.vision.learned import LOGITS, CloseLook, Expert
from edge.vision.patches import CLOSE, CONTEXT, EXPERT

_BATCH = 64
_SHIFT_MM = 6
_TRAIT_SHARE = 0.25
"""Of a trait's gain, what counts. Traits tell renderings from photographs more readily than logits do."""


class Examples(NamedTuple):
    rows: Floats
    labels: NDArray[np.uint8]
    """Numbered as the forest's outputs are."""

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """A model keeps its examples, so that it can learn more later without the photographs."""
        return {"examples.rows": self.rows.astype(np.float16), "examples.labels": self.labels}

    @classmethod
    def kept_in(cls, model: Model) -> "Examples":
        return cls(model.arrays["examples.rows"].astype(np.float32), model.arrays["examples.labels"])


def describe(
    title: str, specimens: Sequence[Specimen], filters: Mapping[str, NDArray[Any]], workshop: Workshop
) -> Examples:
    """Each specimen under one random change. Repeat a specimen to get more."""
    close_look, expert = CloseLook(filters), Expert(filters)

    def rows(number: int, rng: np.random.Generator) -> Floats:
        batch = specimens[number * _BATCH : (number + 1) * _BATCH]
        (close, context, wide), _ = vary_all(batch, [CLOSE, CONTEXT, EXPERT], Dice(rng), _SHIFT_MM)
        return expert.revise(close_look.describe(close, context), wide.__getitem__).rows

    batches = workshop.each(title, -(-len(specimens) // _BATCH), rows)
    # Rounded as a model file keeps them, so that fitting to the kept ones gives the same forest.
    rounded = np.vstack(list(batches)).astype(np.float16).astype(np.float32)
    return Examples(rounded, np.array([specimen.label for specimen in specimens], np.uint8))


def fit_verdict(examples: Examples, outputs: int, workshop: Workshop) -> bytes:
    # Many small trees with random thresholds give scores that rise smoothly, which ranks better.
    booster = boost(
        examples.rows,
        examples.labels,
        80,
        workshop,
        objective="multiclass",
        num_class=outputs,
        learning_rate=0.1,
        num_leaves=4,
        extra_trees=True,
        feature_contri=np.where(np.arange(examples.rows.shape[1]) < LOGITS, 1, _TRAIT_SHARE).tolist(),
        lambda_l2=5,
        min_data_in_leaf=10,
    )
    return checkpoint(booster)
