"""wallscan's own labels: a `truth.csv` beside the textures. A texture with no row has no devices."""

from pathlib import Path

from compiler.datasets.formats.sheet import Box, Pictures, Sheet
from edge.tables import read_table

MAX_PX = 999_999


def read(path: Path) -> list[Sheet]:
    pictures = Pictures([path.parent])
    sheets = {image: Sheet(image) for image in pictures.paths}
    for row in read_table(path, ("wall", "label", "x_px", "y_px")):
        x, y = (row.number(column, -MAX_PX, MAX_PX) for column in ("x_px", "y_px"))
        width, height = (row.optional_number(column, 0, MAX_PX) for column in ("w_px", "h_px"))
        box = Box(row.place, row.text("label"), x, y, width, height)
        sheets[pictures.find(row.text("wall"), row.place)].boxes.append(box)
    return list(sheets.values())
