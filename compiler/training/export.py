"""Turns a LightGBM model into a Treelite checkpoint that reads float32 rows."""

from itertools import count
from typing import Any

import lightgbm
import numpy as np
from treelite.model_builder import Metadata, ModelBuilder, PostProcessorFunc, TreeAnnotation


def checkpoint(booster: lightgbm.Booster) -> bytes:
    """One raw score for a binary model; a probability for each class otherwise.

    Treelite's own importer keeps LightGBM's doubles, which would double the size of every row.
    """
    dump = booster.dump_model()
    trees, outputs = dump["tree_info"], dump["num_tree_per_iteration"]
    builder = ModelBuilder(
        threshold_type="float32",
        leaf_output_type="float32",
        metadata=Metadata(
            num_feature=booster.num_feature(),
            task_type="kMultiClf" if outputs > 1 else "kRegressor",
            average_tree_output=False,
            num_target=1,
            num_class=[outputs],
            leaf_vector_shape=(1, 1),
        ),
        tree_annotation=TreeAnnotation(
            num_tree=len(trees), target_id=[0] * len(trees), class_id=[n % outputs for n in range(len(trees))]
        ),
        postprocessor=PostProcessorFunc(name="softmax" if outputs > 1 else "identity"),
        base_scores=[0.0] * outputs,
    )
    for tree in trees:
        builder.start_tree()
        keys = count(1)
        pending: list[tuple[int, dict[str, Any]]] = [(0, tree["tree_structure"])]
        for key, node in pending:
            builder.start_node(key)
            if "leaf_value" in node:
                builder.leaf(float(node["leaf_value"]))
            else:
                left, right = next(keys), next(keys)
                builder.numerical_test(
                    node["split_feature"],
                    _float32_at_most(node["threshold"]),
                    default_left=False,
                    opname="<=",
                    left_child_key=left,
                    right_child_key=right,
                )
                pending += [(left, node["left_child"]), (right, node["right_child"])]
            builder.end_node()
        builder.end_tree()
    return builder.commit().serialize_bytes()


def _float32_at_most(threshold: float) -> float:
    """Rounding down keeps `feature <= threshold` the same for every float32."""
    nearest = np.float32(threshold)
    return float(nearest if float(nearest) <= threshold else np.nextafter(nearest, np.float32(-np.inf)))
