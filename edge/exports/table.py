"""Detections as CSV, one row a device."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from edge.files import replacing, require_writable
from edge.scans.merging import merged
from edge.tables import FORMULA
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.wall import Location, Wall

COLUMNS = ("wall", "label", "score", "x_px", "y_px", "along_mm", "height_mm")
PLACE_COLUMNS = ("x_m", "y_m", "z_m", "room")

Cell: TypeAlias = str | float | None
Results: TypeAlias = Iterable[tuple[Wall, Detections]]


def write_csv(path: Path | str, results: Results, *, doubtful: bool = False) -> None:
    """With `doubtful`, the "check this" candidates are rows too, marked in a column of that name."""
    save_table(Path(path), detections_table(results, doubtful=doubtful))


def detections_table(results: Results, *, doubtful: bool = False) -> str:
    """A device that several registered stations saw is one row."""
    results = merged(results)
    placed = any(wall.place for wall, _ in results)
    columns = (*COLUMNS, *(PLACE_COLUMNS if placed else ()), *(["doubtful"] if doubtful else ()))
    rows = (row for wall, found in results for row in _rows(wall, found if doubtful else found.devices))
    return format_table(columns, ([row.get(column) for column in columns] for row in rows))


def format_table(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """CSV text in which no name can run as a spreadsheet formula."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def require_table_path(path: Path) -> None:
    """Refuse, before the work, a path that cannot be written or that would cost the user another file."""
    require_writable(path)
    if path.suffix.lower() != ".csv":
        raise WallscanError(f"cannot write {path}: the name must end in .csv")
    if path.name.lower() in ("walls.csv", "truth.csv"):
        raise WallscanError(f"cannot write {path}: that name is kept for a folder's scales or labels")


def save_table(path: Path, text: str) -> None:
    with replacing(path) as draft:
        # Excel needs a byte-order mark to show umlauts. Scripts are better off without one.
        draft.write_text(text, "ascii" if text.isascii() else "utf-8-sig", errors="replace", newline="")


def location_cells(location: Location) -> dict[str, Cell]:
    along_mm, height_mm, position_m = location
    x_m, y_m, z_m = (round(m, 4) + 0.0 for m in position_m) if position_m else (None,) * 3  # never -0.0
    height = None if height_mm is None else round(height_mm)
    return {"along_mm": round(along_mm), "height_mm": height, "x_m": x_m, "y_m": y_m, "z_m": z_m}


def _rows(wall: Wall, detections: Detections) -> Iterator[dict[str, Cell]]:
    names = {"wall": wall.name, "room": wall.room.name if wall.room else None}
    for found in detections:
        place = location_cells(wall.locate(found.x_px, found.y_px))
        yield found._asdict() | names | place | {"doubtful": int(found.doubtful)}


def _inert(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
