"""A folder's `walls.csv`: each texture's scale and height."""

import unicodedata
from collections import defaultdict
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from edge.tables import Row, read_table
from protocol.limits import HEIGHT_MM_RANGE, MM_PER_PX_RANGE


class Scale(NamedTuple):
    mm_per_px: float | None = None
    bottom_mm: float | None = None
    ceiling_mm: float | None = None


def name_key(file: str) -> str:
    """A file's name, equal however a person or a file system spells its case and its umlauts."""
    return unicodedata.normalize("NFC", PureWindowsPath(file).name).casefold()


class ScaleTable:
    """Empty for a folder without the file. A bad row costs only its own texture."""

    def __init__(self, folder: Path) -> None:
        self.path = self.path_in(folder)
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in read_table(self.path, ("file", "mm_per_px")) if self.path else ():
            self._rows[name_key(row.text("file"))].append(row)

    @staticmethod
    def path_in(folder: Path) -> Path | None:
        return next(folder.glob("[Ww][Aa][Ll][Ll][Ss].[Cc][Ss][Vv]"), None)

    def rows_of(self, texture: Path) -> list[Row]:
        rows = self._rows.get(name_key(texture.name)) or self._rows.get(name_key(texture.stem), [])
        return [row for row in rows if row.text("file") == texture.name] or rows

    def scale_of(self, texture: Path) -> Scale:
        rows = self.rows_of(texture)
        scales = {_scale(row) for row in rows}
        if len(scales) > 1:
            raise rows[-1].error(f"{texture.name} has other measurements in row {rows[0].line}")
        return scales.pop() if scales else Scale()

    def rows_without(self, textures: list[Path]) -> list[Row]:
        """The rows that give a scale to a file which is none of `textures`."""
        keys = {name_key(name) for texture in textures for name in (texture.name, texture.stem)}
        strays = (rows[0] for key, rows in self._rows.items() if key and key not in keys)
        return [row for row in strays if row.text("mm_per_px")]


def _scale(row: Row) -> Scale:
    return Scale(
        row.optional_number("mm_per_px", *MM_PER_PX_RANGE),
        row.optional_number("bottom_mm", *HEIGHT_MM_RANGE),
        row.optional_number("ceiling_mm", *HEIGHT_MM_RANGE),
    )
