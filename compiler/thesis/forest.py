"""The weighted random forest of section 3.3, and its iterative training."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from compiler.thesis.recipe import ForestRecipe
from edge.arrays import Floats, Indices
from edge.progress import Progress

LEAST_DRAWN, MOST_DRAWN, FALLOFF = 0.2, 0.5, 0.2
"""lo, hi and λ of equation 3.9."""
RETRIES = 2


@dataclass(frozen=True)
class VotingForest:
    """Labels count from 0, which is the background."""

    trees: list[DecisionTreeClassifier]
    label_count: int

    def votes(self, rows: Floats) -> NDArray[np.intp]:
        """Rows × labels. scikit-learn's own forest would average the leaves' probabilities instead."""
        votes = np.zeros((len(rows), self.label_count), np.intp)
        for tree in self.trees:
            votes[np.arange(len(rows)), node_votes(tree)[tree.apply(rows, check_input=False)]] += 1
        return votes


def node_votes(tree: DecisionTreeClassifier) -> Indices:
    """Equation 3.7: each node's weighted majority."""
    return tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]


def class_weights(labels: Indices) -> NDArray[np.float64]:
    """Equation 3.4."""
    rarity = len(labels) / np.bincount(labels)
    return rarity / rarity.sum()


def drawn_shares(labels: Indices) -> NDArray[np.float64]:
    """How much of each class a round draws: the rarer, the more.

    Equation 3.8 as printed has one minus the class's share, which would favour the commonest class.
    """
    return LEAST_DRAWN + (MOST_DRAWN - LEAST_DRAWN) * np.exp(-np.bincount(labels) / len(labels) / FALLOFF)


def fit_forest(
    rows: Floats,
    labels: Indices,
    recipe: ForestRecipe,
    rng: np.random.Generator,
    progress: Progress,
    workers: int = 1,
) -> tuple[VotingForest, list[int]]:
    """Algorithm 2. Gives the forest that misjudged the fewest rows, and that count for each round."""
    hard = np.zeros(len(labels), bool)
    forests, errors = [], []
    for number in range(1, 1 + (recipe.max_rounds if recipe.iterative else 1)):
        chosen = hard | (_draw(labels, rng) if recipe.iterative else True)
        trees = []
        for tree in _grow_trees(rows[chosen], labels[chosen], recipe, rng, workers):
            trees.append(tree)
            progress(f"Growing the forest, round {number}", len(trees), recipe.trees)
        forests.append(VotingForest(trees, int(labels.max()) + 1))
        wrong = forests[-1].votes(rows).argmax(axis=1) != labels
        hard |= wrong
        errors.append(int(wrong.sum()))
        if wrong.mean() <= recipe.tolerated_error or np.argmin(errors) < len(errors) - RETRIES:
            break
    return forests[np.argmin(errors)], errors


def _draw(labels: Indices, rng: np.random.Generator) -> NDArray[np.bool_]:
    drawn = np.zeros(len(labels), bool)
    for label, share in enumerate(drawn_shares(labels)):
        members = np.flatnonzero(labels == label)
        drawn[rng.choice(members, int(np.ceil(share * len(members))), replace=False)] = True
    return drawn


def _grow_trees(
    rows: Floats, labels: Indices, recipe: ForestRecipe, rng: np.random.Generator, workers: int
) -> Iterator[DecisionTreeClassifier]:
    """Bags are drawn here because scikit-learn's forest draws its own by weight, and the thesis evenly."""
    columns = np.asfortranarray(rows)  # a split reads one feature of many rows
    weights = class_weights(labels)[labels]

    def grow(rng: np.random.Generator) -> DecisionTreeClassifier:
        bag = np.bincount(rng.integers(len(labels), size=len(labels)), minlength=len(labels))
        tree = DecisionTreeClassifier(
            criterion="entropy", max_depth=recipe.depth, max_features="sqrt", random_state=rng.integers(2**32)
        )
        return tree.fit(columns, labels, sample_weight=bag * weights, check_input=False)

    with ThreadPoolExecutor(workers) as threads:
        yield from threads.map(grow, rng.spawn(recipe.trees))
