"""What the vision code needs of a forest."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from edge.arrays import Floats

Forest: TypeAlias = Callable[[Floats], Floats]
"""Rows × features in, rows × outputs out, as Treelite's own `predict` gives them. Thread-safe."""

Forests: TypeAlias = Mapping[str, Forest]
