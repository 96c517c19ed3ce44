"""Random float32 forests of each shape that models use."""

import numpy as np
from treelite.model_builder import Metadata, ModelBuilder, PostProcessorFunc, TreeAnnotation


def random_forest(
    seed=0, *, trees=6, depth=3, features=5, classes=1, postprocessor="identity", votes=False, stop=0.15
):
    rng = np.random.default_rng(seed)
    task = "kMultiClf" if classes > 1 else "kRegressor"
    builder = ModelBuilder(
        threshold_type="float32",
        leaf_output_type="float32",
        metadata=Metadata(features, task, votes, 1, [classes], (1, classes if votes else 1)),
        tree_annotation=TreeAnnotation(
            trees, [0] * trees, [-1 if votes else n % classes for n in range(trees)]
        ),
        postprocessor=PostProcessorFunc(postprocessor),
        base_scores=[0.0 if votes else 0.25] * classes,
    )
    for _ in range(trees):
        builder.start_tree()
        levels = [0]
        for node, level in enumerate(levels):
            builder.start_node(node)
            if level < depth and rng.random() > stop:
                builder.numerical_test(
                    int(rng.integers(features)),
                    float(rng.normal()),
                    default_left=bool(rng.integers(2)),
                    opname=str(rng.choice(["<", "<="])),
                    left_child_key=len(levels),
                    right_child_key=len(levels) + 1,
                )
                levels += [level + 1] * 2
            else:
                builder.leaf(np.eye(classes)[rng.integers(classes)].tolist() if votes else rng.normal() / 4)
            builder.end_node()
        builder.end_tree()
    return builder.commit().serialize_bytes()


def every_shape():
    return {
        "screen": random_forest(1, trees=24, depth=4, features=24),
        "several units": random_forest(2, trees=70, depth=5, stop=0),
        "sigmoid": random_forest(3, postprocessor="sigmoid"),
        'boosted "Küche"': random_forest(4, trees=9, classes=3, postprocessor="softmax"),
        "deep": random_forest(5, trees=3, depth=8, stop=0),
        "votes": random_forest(6, depth=7, classes=3, postprocessor="identity_multiclass", votes=True),
    }
