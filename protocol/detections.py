"""The devices found on one wall."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Detection(NamedTuple):
    label: str
    score: float
    x_px: float
    y_px: float
    doubtful: bool = False


@dataclass(frozen=True, eq=False)
class Detections:
    """Parallel arrays. Positions are centres, from the top left corner of the texture."""

    labels: NDArray[np.str_]
    scores: NDArray[np.float64]
    x_px: NDArray[np.float64]
    y_px: NDArray[np.float64]
    doubtful: NDArray[np.bool_]
    """Just under the threshold: worth a look ("check this"), but not counted as a device."""

    def __post_init__(self) -> None:
        if len({column.shape for column in self._columns}) != 1:
            raise ValueError("the columns of Detections differ in length")

    @classmethod
    def of(cls, rows: Iterable[Detection] = ()) -> Self:
        columns = list(zip(*rows, strict=True)) or [()] * len(Detection._fields)
        kinds = (str, float, float, float, bool)
        return cls(*(np.array(column, kind) for column, kind in zip(columns, kinds, strict=True)))

    @classmethod
    def merge(cls, parts: Iterable[Self]) -> Self:
        """All of `parts`, in an order that does not depend on theirs: strongest first."""
        return cls.of(sorted((row for part in parts for row in part), key=lambda row: (-row.score, row)))

    @property
    def devices(self) -> Self:
        """The detections that count."""
        return self[~self.doubtful]

    @property
    def _columns(self) -> tuple[NDArray[Any], ...]:
        return self.labels, self.scores, self.x_px, self.y_px, self.doubtful

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Detection]:
        return map(Detection, *(column.tolist() for column in self._columns))

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        return type(self)(*(column[rows] for column in self._columns))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Detections) and list(self) == list(other)
