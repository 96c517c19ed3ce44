"""The `part` and `style` columns of a folder's `walls.csv`, by which results are broken down."""

from collections.abc import Sequence
from functools import cache

from compiler.datasets.reading import LabelledSet
from edge.textures.scales import ScaleTable
from protocol.errors import WallscanError

COLUMNS = ("part", "style")


def groups_of(walls: LabelledSet, column: str) -> Sequence[str]:
    """Each wall's value in the column, or an empty string."""
    table_in = cache(ScaleTable)
    rows = (table_in(texture.path.parent).rows_of(texture.path) for texture, _ in walls.entries)
    return [own[-1].text(column).lower() if own else "" for own in rows]


def only_part(walls: LabelledSet, part: str) -> LabelledSet:
    parts = groups_of(walls, "part")
    if part.lower() not in parts:
        known = ", ".join(sorted(set(parts) - {""})) or "none"
        raise WallscanError(f"no wall has the part {part!r} in walls.csv (its parts: {known})")
    return LabelledSet(
        [entry for entry, own in zip(walls.entries, parts, strict=True) if own == part.lower()]
    )
