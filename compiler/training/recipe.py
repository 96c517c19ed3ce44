"""Recipes: the TOML files that say how a model is trained."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from edge.model.manifest import HeightPrior, Positive, Probability, Settings
from edge.settings import checked, read_toml
from edge.vision.learned import LearnedSettings
from protocol.errors import WallscanError

SHIPPED_RECIPES = Path(__file__).parents[1] / "recipes"

Kind = TypeVar("Kind", bound=Settings)
Count = Annotated[int, msgspec.Meta(ge=1)]


class StageRecipe(Settings, frozen=True):
    features: Count
    trees: Count
    depth: Annotated[int, msgspec.Meta(ge=1, le=12)]
    learning_rate: Positive
    pass_share: Probability
    """Of the photographs' windows that reach the stage. Recall on renderings is no guide to real walls."""


class ScreenRecipe(Settings, frozen=True):
    min_edge_strength: float
    feature_pool: Count
    scenes: Count
    negatives_per_photo: Count
    stages: list[StageRecipe]


class NetworkRecipe(Settings, frozen=True):
    steps: Count
    photo_passes: Count
    """How many times each photograph is searched for negatives, at a new scale, in each round."""
    rounds: Count = 1


class ExpertRecipe(NetworkRecipe, frozen=True, kw_only=True):
    weights: str
    """What it starts from: a `.safetensors` file, or `OWNER/MODEL[@REVISION]` at huggingface.co."""


class Recipe(Settings, frozen=True):
    judge: Literal["learned"]
    scenes: Annotated[int, msgspec.Meta(ge=50)]
    screen: ScreenRecipe
    glance: NetworkRecipe
    close: NetworkRecipe
    expert: ExpertRecipe
    scoring: LearnedSettings
    prior: HeightPrior
    threshold: Probability
    doubt_threshold: Probability
    separation_mm: Positive


def read_recipe(name_or_file: str) -> dict[str, Any]:
    shipped = {path.stem: path for path in SHIPPED_RECIPES.glob("*.toml")}
    path = shipped.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise WallscanError(
            f"{name_or_file} is neither a file nor one of the recipes {', '.join(sorted(shipped))}"
        )
    return read_toml(path)


def checked_recipe(table: dict[str, Any], kind: type[Kind]) -> Kind:
    return checked(table, kind, "the recipe is wrong")
