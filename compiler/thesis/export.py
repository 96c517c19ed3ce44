"""From scikit-learn's trees to a Treelite checkpoint that reads only the features it needs."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from treelite.model_builder import Metadata, ModelBuilder, PostProcessorFunc, TreeAnnotation

from compiler.thesis.forest import VotingForest, node_votes
from edge.arrays import Indices, Mask
from edge.vision.thesis.features import FeaturePool


def export_forest(forest: VotingForest, pool: FeaturePool, sources: Indices) -> tuple[bytes, FeaturePool]:
    """The checkpoint and the smaller pool that feeds it. `sources` has the pool's feature for each column.

    The outputs are the shares of the trees that vote for each label after the background.
    """
    used = np.zeros(sum(pool.widths), bool)
    used[0] = True  # even a forest of bare leaves takes a row
    for tree in forest.trees:
        used[sources[tree.tree_.feature[tree.tree_.feature >= 0]]] = True
    pool, kept = _pruned(pool, used)
    outputs, count = forest.label_count - 1, len(forest.trees)
    builder = ModelBuilder(
        threshold_type="float32",
        leaf_output_type="float32",
        metadata=Metadata(
            num_feature=int(kept.sum()),
            task_type="kRegressor",
            average_tree_output=True,
            num_target=outputs,
            num_class=[1] * outputs,
            leaf_vector_shape=(outputs, 1),
        ),
        tree_annotation=TreeAnnotation(count, [-1 if outputs > 1 else 0] * count, [0] * count),
        postprocessor=PostProcessorFunc("identity"),
        base_scores=[0.0] * outputs,
    )
    places = (kept.cumsum() - 1)[sources]
    for tree in forest.trees:
        _add_tree(builder, tree, places, outputs)
    return builder.commit().serialize_bytes(), pool


def _pruned(pool: FeaturePool, used: Mask) -> tuple[FeaturePool, Mask]:
    """Without the rows and families that give no used feature, and which features that leaves."""
    families, tables, kept = [], [], []
    parts = np.split(used, np.cumsum(pool.widths)[:-1])
    for family, table, part in zip(pool.families, pool.tables, parts, strict=True):
        rows = part.reshape(len(table), -1).any(axis=1)
        kept.append(rows.repeat(family.VALUES_PER_ROW))
        if rows.any():
            families.append(family)
            tables.append(table[rows])
    return FeaturePool(families, tables), np.concatenate(kept)


def _add_tree(builder: ModelBuilder, tree: DecisionTreeClassifier, places: Indices, outputs: int) -> None:
    nodes, votes = tree.tree_, node_votes(tree)
    # Rounding down keeps `value <= threshold` the same for every float32 value.
    nearest = nodes.threshold.astype(np.float32)
    thresholds = np.where(nearest > nodes.threshold, np.nextafter(nearest, -np.inf), nearest)
    entropy = nodes.impurity * nodes.weighted_n_node_samples / nodes.weighted_n_node_samples[0]
    builder.start_tree()
    for node, (left, right) in enumerate(zip(nodes.children_left, nodes.children_right, strict=True)):
        builder.start_node(node)
        if left < 0:
            ballot = [float(votes[node] == label) for label in range(1, outputs + 1)]
            builder.leaf(ballot if outputs > 1 else ballot[0])
        else:
            builder.numerical_test(
                places[nodes.feature[node]],
                thresholds[node],
                default_left=True,
                opname="<=",
                left_child_key=left,
                right_child_key=right,
            )
            builder.gain(entropy[node] - entropy[left] - entropy[right])
        builder.end_node()
    builder.end_tree()
