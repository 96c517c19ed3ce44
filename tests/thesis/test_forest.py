import numpy as np
import pytest

from compiler.evaluation.importance import importance_by_family
from compiler.native import compile_forests
from compiler.thesis.export import export_forest
from compiler.thesis.forest import class_weights, drawn_shares, fit_forest
from compiler.thesis.recipe import ForestRecipe, Recipe
from compiler.thesis.tables import choose_features
from edge.progress import silent
from edge.vision.thesis.picture import WHOLE_PATCH, Picture

LABELS = np.repeat([0, 1, 2], [900, 25, 75])


def fit(rows, labels, **recipe):
    return fit_forest(
        rows.astype(np.float32), labels, ForestRecipe(**recipe), np.random.default_rng(0), silent
    )


def test_class_weights_follow_equation_3_4():
    np.testing.assert_allclose(class_weights(LABELS), np.array([1, 36, 12]) / 49)


def test_rarer_classes_are_drawn_more():
    np.testing.assert_allclose(drawn_shares(LABELS), [0.2033, 0.4647, 0.4062], atol=1e-4)


def test_a_leaf_gives_its_whole_vote_to_the_weighted_majority():
    rows = np.r_[np.ones(100), np.zeros(800), np.ones(100)][:, None]
    labels = (np.arange(1000) >= 950).astype(int)  # a quarter of the rows at 1, but 19 times as heavy
    forest, _ = fit(rows, labels, trees=9, iterative=False)
    assert forest.votes(np.float32([[0], [1]])).tolist() == [[9, 0], [0, 9]]


def test_hard_samples_bring_the_error_down_and_rounds_are_limited():
    rows = np.random.default_rng(0).normal(LABELS[:, None], 1, (1000, 4))
    forest, errors = fit(rows, LABELS, trees=15, max_rounds=5, tolerated_error=0)
    assert len(errors) == 5
    assert (forest.votes(np.float32(rows)).argmax(axis=1) != LABELS).sum() == min(errors) < errors[0] / 3


def test_rounds_stop_when_nothing_is_wrong_or_two_retries_gain_nothing():
    assert fit(LABELS[:, None], LABELS, trees=3)[1] == [0]
    rows = np.minimum(LABELS, 1)[:, None]
    rows[:5] = 1  # five that no forest can tell from the devices
    assert fit(rows, np.minimum(LABELS, 1), trees=3)[1] == [5, 5, 5]


@pytest.mark.parametrize("classes", [1, 2])
def test_compiled_votes_equal_scikit_learn_s_from_only_the_used_features(patches, classes):
    pool, labels = choose_features(Recipe().features, patches, 0), np.minimum(patches.labels, classes)
    pictures = [Picture(patch) for patch in patches.pixels]
    rows = np.vstack([pool(picture, WHOLE_PATCH) for picture in pictures])
    forest, _ = fit(rows, labels, trees=12, depth=3, max_rounds=1)  # shallow, so that leaves are mixed
    checkpoint, used = export_forest(forest, pool, np.arange(rows.shape[1]))
    compiled = compile_forests({"forest": checkpoint})["forest"]
    shares = compiled(np.vstack([used(picture, WHOLE_PATCH) for picture in pictures]))
    np.testing.assert_allclose(shares * 12, forest.votes(rows)[:, 1:], atol=1e-5)
    assert sum(used.widths) <= 12 * 7 * 4


def test_importance_is_shared_among_the_families(model):
    shares = importance_by_family(model)["thesis"]
    assert {"HoG", "GoF"} <= shares.keys() <= {"HoG", "GoF", "Luv", "H/V"}
    assert sum(shares.values()) == pytest.approx(1)
