"""The `part` and `style` columns of a folder's `walls.csv`, by which results are broken down."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from compiler.datasets.reading import LabelledSet
from edge.tables import Row, read_table
from edge.textures.scales import ScaleTable, name_key
from protocol.errors import WallscanError

COLUMNS = ("part", "style")


def groups_of(walls: LabelledSet, column: str) -> Sequence[str]:
    """Each wall's value in the column, or an empty string."""

    @cache
    def rows_in(folder: Path) -> dict[str, Row]:
        table = ScaleTable(folder).path
        return {name_key(row.text("file")): row for row in read_table(table, ("file",))} if table else {}

    def value(path: Path) -> str:
        rows = rows_in(path.parent)
        row = rows.get(name_key(path.name)) or rows.get(name_key(path.stem))
        return row.text(column).lower() if row else ""

    return [value(texture.path) for texture, _ in walls.entries]


def only_part(walls: LabelledSet, part: str) -> LabelledSet:
    parts = groups_of(walls, "part")
    if part.lower() not in parts:
        known = ", ".join(sorted(set(parts) - {""})) or "none"
        raise WallscanError(f"no wall has the part {part!r} in walls.csv (its parts: {known})")
    return LabelledSet(
        [entry for entry, own in zip(walls.entries, parts, strict=True) if own == part.lower()]
    )
