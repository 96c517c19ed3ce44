"""What a model says about itself."""

from typing import Annotated, Any

from msgspec import Meta, Struct

FORMAT_VERSION = 1

Probability = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A record read from a file, in which a misspelt key is an error."""


class HeightBand(Settings, frozen=True):
    """A Gaussian round a usual mounting height."""

    centre_mm: float
    sigma_mm: Positive
    from_ceiling: bool = False


class HeightPrior(Settings, frozen=True):
    """Weights from `lowest` to 1. A class without bands weighs 1 everywhere."""

    bands: dict[str, list[HeightBand]] = {}
    lowest: Probability = 1.0


class ScreenStage(Settings, frozen=True):
    """A forest over the box features in the array of the same name."""

    name: str
    threshold: float


class ScreenPlan(Settings, frozen=True):
    version: int
    min_edge_strength: float
    stages: list[ScreenStage]


class JudgePlan(Settings, frozen=True):
    """Which judge names the candidates. Each kind defines its own `settings`."""

    kind: str
    version: int
    settings: dict[str, Any]


class Manifest(Settings, frozen=True):
    format_version: int
    classes: Annotated[list[str], Meta(min_length=1)]
    screen: ScreenPlan | None
    judge: JudgePlan
    prior: HeightPrior
    threshold: Probability
    doubt_threshold: Probability
    """Scores from here up to `threshold` are kept as "check this"."""
    separation_mm: Positive
    """Of two detections closer than this, only the stronger stands."""
    recipe: dict[str, Any]
    """How the model was trained, with its seed."""
