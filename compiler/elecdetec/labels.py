"""ElecDetec numbers its classes; wallscan names them."""

from collections.abc import Sequence
from itertools import count

KNOWN = {1: "socket", 2: "switch"}


def class_of(label: int) -> str:
    return KNOWN.get(label, str(label))


def labels_of(classes: Sequence[str]) -> dict[str, int]:
    """The inverse of `class_of`. Classes that ElecDetec could not have trained count on from 10."""
    digits, spare = {class_of(label): label for label in range(10)}, count(10)
    return {name: digits[name] if name in digits else next(spare) for name in classes}
