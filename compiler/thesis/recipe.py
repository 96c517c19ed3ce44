"""What a thesis recipe can set. The defaults are the thesis's final choices."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from compiler.training.recipe import checked_recipe
from edge.model.manifest import HeightBand, HeightPrior, Positive, Probability, Settings
from edge.vision.thesis.features import AnyFamily
from edge.vision.thesis.hog import Hog
from edge.vision.thesis.pairs import Alignment, Gof, Luv

MAX_PATCHES = 200_000
"""Training takes about 150 kB of memory for each."""

_FLOOR = HeightBand(centre_mm=200, sigma_mm=250)
_HAND = HeightBand(centre_mm=1000, sigma_mm=300)
_CEILING = HeightBand(centre_mm=200, sigma_mm=200, from_ceiling=True)
THESIS_PRIOR = HeightPrior(bands={"socket": [_FLOOR, _HAND, _CEILING], "switch": [_FLOOR, _HAND]}, lowest=0.5)


class PatchRecipe(Settings, frozen=True):
    devices: Annotated[int, Meta(ge=10, le=10_000)] = 1200
    variants: Annotated[int, Meta(ge=0, le=10)] = 4
    """Augmented copies of each device, beside the original."""
    negatives: Annotated[int, Meta(ge=10, le=MAX_PATCHES)] = 14_000

    def __post_init__(self) -> None:
        if self.total > MAX_PATCHES:
            raise ValueError(f"that makes {self.total:,} patches; the limit is {MAX_PATCHES:,}")

    @property
    def total(self) -> int:
        return self.devices * (1 + self.variants) + self.negatives


class ForestRecipe(Settings, frozen=True):
    trees: Annotated[int, Meta(ge=1, le=2000)] = 250
    depth: Annotated[int, Meta(ge=1, le=64)] = 22
    iterative: bool = True
    """Otherwise one forest is grown on every patch."""
    max_rounds: Annotated[int, Meta(ge=1, le=100)] = 10
    tolerated_error: Probability = 0.001
    """The rounds stop once no more than this share of the patches is misjudged."""


class Recipe(Settings, frozen=True):
    judge: Literal["thesis"] = "thesis"
    features: Annotated[tuple[AnyFamily, ...], Meta(min_length=1)] = (Hog(), Gof(), Luv(), Alignment())
    patches: PatchRecipe = PatchRecipe()
    forest: ForestRecipe = ForestRecipe()
    prior: HeightPrior = THESIS_PRIOR
    screen: bool = True
    """Whether the default model's screen goes in front."""
    threshold: Probability = 0.5
    doubt_threshold: Probability = 0.35
    separation_mm: Positive = 36


def thesis_recipe(written: dict[str, Any]) -> Recipe:
    return checked_recipe(written, Recipe)
