"""The pool of feature families whose values, side by side, are the forest's input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Indices
from edge.model.file import Model
from edge.model.manifest import JudgePlan, Settings
from edge.vision.thesis.family import Table
from edge.vision.thesis.hog import Hog
from edge.vision.thesis.pairs import Alignment, Gof, Luv
from edge.vision.thesis.picture import Picture
from edge.vision.thesis.templates import Pca
from protocol.errors import WallscanError

KIND = "thesis"
VERSION = 1
FOREST = "thesis"

AnyFamily: TypeAlias = Hog | Gof | Luv | Alignment | Pca


class _Stored(Settings, frozen=True):
    families: list[AnyFamily]
    versions: list[int]


@dataclass(frozen=True)
class FeaturePool:
    families: Sequence[AnyFamily]
    tables: Sequence[Table]

    def __call__(self, picture: Picture, corners_px: Indices) -> Floats:
        """Windows × features."""
        parts = zip(self.families, self.tables, strict=True)
        return np.hstack([family.values(table, picture, corners_px) for family, table in parts])

    @property
    def widths(self) -> list[int]:
        """How many features each family gives."""
        return [len(t) * family.VALUES_PER_ROW for family, t in zip(self.families, self.tables, strict=True)]

    @property
    def plan(self) -> JudgePlan:
        stored = _Stored(families=list(self.families), versions=[f.VERSION for f in self.families])
        return JudgePlan(kind=KIND, version=VERSION, settings=msgspec.to_builtins(stored))

    @property
    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {_array_name(number): table for number, table in enumerate(self.tables)}

    @classmethod
    def of(cls, model: Model) -> Self:
        """The inverse of `plan` and `arrays`."""
        plan = model.manifest.judge
        if plan.version != VERSION:
            raise WallscanError(
                f"the model needs version {plan.version} of the thesis judge: upgrade wallscan"
            )
        try:
            stored = msgspec.convert(plan.settings, _Stored)
            tables = [model.arrays[_array_name(number)] for number in range(len(stored.families))]
            parts = list(zip(stored.families, stored.versions, tables, strict=True))
        except (KeyError, ValueError) as error:
            raise WallscanError(f"the model's feature plan is damaged ({error})") from None
        for family, version, table in parts:
            if version != family.VERSION:
                raise WallscanError(
                    f"the model needs version {version} of the {family.TITLE} features, "
                    f"and this wallscan has version {family.VERSION}"
                )
            if not family.accepts(table):
                raise WallscanError(f"the model's {family.TITLE} features are damaged")
        return cls(stored.families, tables)


def _array_name(number: int) -> str:
    return f"{KIND}-{number}"
