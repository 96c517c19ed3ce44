"""A feature followed from view to view is a track."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from edge.arrays import Floats, Indices, Mask
from edge.pose.arrays import Places

MIN_VIEWS = 3


@dataclass(frozen=True)
class Tracks:
    """A row for each sighting of a feature. A track's rows are together, in the order of turning."""

    numbers: Indices
    """Each row's track, from 0 up."""
    views: Indices
    places: Places
    arrows: Places
    descriptors: Floats

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def lengths(self) -> Indices:
        return np.bincount(self.numbers)

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def ends(self) -> Mask:
        """The rows that are the first or the last of their track."""
        return np.isin(np.arange(len(self.views)), [self.starts, self.starts + self.lengths - 1])

    def by_length(self) -> Iterator[Indices]:
        """Rows as tracks × sightings, for each length of track, so that those can be fitted at once."""
        for length in np.unique(self.lengths):
            yield self.starts[self.lengths == length, None] + np.arange(length)

    def rows_by_view(self, view_count: int) -> Indices:
        """tracks × views, with −1 where a track was not seen."""
        rows = np.full((len(self), view_count), -1)
        rows[self.numbers, self.views] = np.arange(len(self.views))
        return rows

    def keeping(self, rows: Mask) -> Self:
        """Only these rows, and only the tracks that are then still long enough."""
        rows = rows & (np.bincount(self.numbers, rows)[self.numbers] >= MIN_VIEWS)
        numbers, *others = (getattr(self, field.name)[rows] for field in fields(self))
        return type(self)(np.unique(numbers, return_inverse=True)[1], *others)
