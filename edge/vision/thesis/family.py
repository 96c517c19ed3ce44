"""What the feature families have in common."""

from typing import Any, ClassVar, TypeAlias

from numpy.typing import NDArray

from edge.arrays import Floats, Indices
from edge.model.manifest import Settings
from edge.vision.thesis.picture import Picture

Table: TypeAlias = NDArray[Any]
"""One row for each feature of a family. A model keeps only the rows that its forest reads."""


class Family(Settings, frozen=True, kw_only=True, tag_field="kind", tag=str.lower):
    """A family's settings, as a recipe and a manifest spell them, and the code that they steer."""

    TITLE: ClassVar[str]
    VERSION: ClassVar[int]
    """Raised whenever the same table and pixels would give other values."""
    VALUES_PER_ROW: ClassVar[int] = 1

    def accepts(self, table: Table) -> bool:
        """Whether `table` is safe to run. Kernels do not check bounds, and a model may come from anyone."""
        raise NotImplementedError

    def values(self, table: Table, picture: Picture, corners_px: Indices) -> Floats:
        """Windows × values, for windows whose top left (x, y) are multiples of the stride."""
        raise NotImplementedError
