"""What the build needs to know of a Treelite checkpoint."""

from typing import Any

import numpy as np
import treelite

from edge.arrays import Floats
from protocol.errors import WallscanError

_NUMERICAL_TEST, _CATEGORICAL_TEST = 1, 2


class Trees:
    def __init__(self, name: str, checkpoint: bytes) -> None:
        try:
            self.model = model = treelite.Model.deserialize_bytes(checkpoint)
        except treelite.TreeliteError:
            raise WallscanError(f"forest {name!r} is not a Treelite checkpoint, or is damaged") from None
        header: Any = model.get_header_accessor()
        self.count, self.features = int(model.num_tree), int(model.num_feature)
        self.outputs = int(np.prod(header.get_field("num_target")) * np.max(header.get_field("num_class")))
        self.has_leaf_vectors = bool(np.prod(header.get_field("leaf_vector_shape")) > 1)
        if not self.count or (model.input_type, model.output_type) != ("float32", "float32"):
            raise WallscanError(f"forest {name!r} must have trees, with float32 thresholds and leaves")
        kinds, columns, thresholds = (
            np.concatenate([model.get_tree_accessor(tree).get_field(field) for tree in range(self.count)])
            for field in ("node_type", "split_index", "threshold")
        )
        self._columns, self._thresholds = (
            columns[kinds == _NUMERICAL_TEST],
            thresholds[kinds == _NUMERICAL_TEST],
        )
        self.tests = len(self._columns)
        if _CATEGORICAL_TEST in kinds or ((self._columns < 0) | (self._columns >= self.features)).any():
            raise WallscanError(f"forest {name!r} tests something other than its numerical features")

    def probes(self, count: int) -> Floats:
        """Rows whose values lie on the forest's thresholds or one step beside, where rounding would show."""
        rng = np.random.default_rng(0)
        rows = np.zeros((count, self.features), np.float32)
        for column in np.unique(self._columns):
            values = rng.choice(self._thresholds[self._columns == column], count)
            rows[:, column] = np.nextafter(values, rng.choice(np.array([-np.inf, np.inf], np.float32), count))
            rows[:, column] = np.where(rng.random(count) < 1 / 3, values, rows[:, column])
        return np.nan_to_num(rows)

    def predict(self, rows: Floats) -> Floats:
        """Treelite's own answers."""
        return treelite.gtil.predict(self.model, rows, nthread=1).reshape(len(rows), self.outputs)
