"""Variable importance: the share of a forest's gain that each family of features brings."""

import numpy as np
import treelite
from numpy.typing import NDArray

from edge.model.file import Model
from edge.vision.channels import CHANNELS
from edge.vision.thesis.features import FOREST, KIND, FeaturePool


def importance_by_family(model: Model) -> dict[str, dict[str, float]]:
    """By forest, then by family, largest first. The families of a screen stage are its channels."""
    stages = model.manifest.screen.stages if model.manifest.screen else []
    families = {stage.name: np.array(CHANNELS)[model.arrays[stage.name][:, 0, 0]] for stage in stages}
    if model.manifest.judge.kind == KIND:
        pool = FeaturePool.of(model)
        families[FOREST] = np.repeat([family.TITLE for family in pool.families], pool.widths)
    shares = {}
    for name, titles in families.items():
        gains = _gains(treelite.Model.deserialize_bytes(model.forests[name]))
        if gains.sum() > 0:
            totals = {str(title): float(gains[titles == title].sum() / gains.sum()) for title in set(titles)}
            shares[name] = dict(sorted(totals.items(), key=lambda item: (-item[1], item[0])))
    return shares


def _gains(forest: treelite.Model) -> NDArray[np.float64]:
    """For each feature. All 0 if the checkpoint records none."""
    gains = np.zeros(forest.num_feature)
    for number in range(forest.num_tree):
        tree = forest.get_tree_accessor(number)
        splits = np.flatnonzero(tree.get_field("gain_present"))
        np.add.at(gains, tree.get_field("split_index")[splits], tree.get_field("gain")[splits])
    return gains
