"""Labelled walls and patches, from whichever format the user has."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from compiler.datasets.formats import coco, patches, survey, truth, voc, yolo
from compiler.datasets.formats.sheet import Box, Sheet, files_under
from compiler.datasets.labelled import IGNORE, LabelledWall, Mark
from edge.textures import Texture, find_textures
from protocol.errors import WallscanError
from protocol.wall import Wall

GANG_MM = 71.0
"""The size of a mark whose label gives only its centre."""
MAX_PATCH_MM = 1000


@dataclass(frozen=True)
class LabelledSet:
    """Labels are read and checked at once; each picture only when it is asked for."""

    entries: Sequence[tuple[Texture, Sheet]]

    @property
    def labels(self) -> list[str]:
        """The classes that occur."""
        return sorted({box.label for _, sheet in self.entries for box in sheet.boxes} - {IGNORE})

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: int) -> LabelledWall:
        return _load(*self.entries[index])

    def __iter__(self) -> Iterator[LabelledWall]:
        return (_load(texture, sheet) for texture, sheet in self.entries)


def read_labelled(
    path: Path, mm_per_px: float | None = None, classes: Sequence[str] | None = None
) -> LabelledSet:
    """`path` is a survey, a folder, or its CSV, COCO or YOLO file. `classes` forbids any other label."""
    if survey.is_survey(path):
        labelled = LabelledSet([(photo, _with_names(sheet, classes)) for photo, sheet in survey.read(path)])
    else:
        labelled = labelled_set(_sheets(path), mm_per_px, classes)
    if not labelled:
        raise WallscanError(f"{path} holds no labelled pictures")
    if not labelled.labels:
        raise WallscanError(f"{path} marks no devices")
    return labelled


def labelled_set(sheets: list[Sheet], mm_per_px: float | None, classes: Sequence[str] | None) -> LabelledSet:
    by_image = {sheet.image: sheet for sheet in sheets}
    if len(by_image) < len(sheets):
        twice = next(sheet for sheet in sheets if by_image[sheet.image] is not sheet)
        raise WallscanError(f"{twice.image} has two sets of labels")
    entries = []
    for texture in find_textures(by_image, mm_per_px):
        if texture.problem:
            raise WallscanError(texture.problem)
        entries.append((texture, _with_names(by_image[texture.path], classes)))
    return LabelledSet(entries)


def _sheets(path: Path) -> list[Sheet]:
    if not path.exists():
        raise WallscanError(f"{path}: no such file or folder")
    if path.is_file():
        readers = {".csv": truth.read, ".json": coco.read, ".yaml": yolo.read, ".yml": yolo.read}
        if path.suffix.lower() not in readers:
            raise WallscanError(f"{path}: give a folder, or its CSV, COCO (.json) or YOLO (.yaml) file")
        return readers[path.suffix.lower()](path)
    if tables := [file for file in path.iterdir() if file.name.lower() == "truth.csv"]:
        return truth.read(tables[0])
    if yolo.names_file(path) or (path / "labels").is_dir():
        return yolo.read(path)
    if _holds(path, ".xml", b"<annotation"):
        return voc.read(path)
    if files := _holds(path, ".json", b'"annotations"'):
        return [sheet for file in files for sheet in coco.read(file)]
    return patches.read(path)


def _holds(folder: Path, suffix: str, sign: bytes) -> list[Path]:
    """The files of a format, as against others with its suffix, such as ElecDetec's results."""
    return [path for path in files_under(folder, suffix) if sign in path.read_bytes()]


def _with_names(sheet: Sheet, classes: Sequence[str] | None) -> Sheet:
    return replace(sheet, boxes=[_named(box, classes) for box in sheet.boxes])


def _named(box: Box, classes: Sequence[str] | None) -> Box:
    label = unicodedata.normalize("NFKC", box.label).strip().lower()
    if not (label and label.isprintable()):
        raise WallscanError(f"{box.source}: the label {box.label!r} is empty or has control characters")
    if classes is None or label == IGNORE:
        return box._replace(label=label)
    spellings = {name.lower(): name for name in classes}
    if label not in spellings:
        raise WallscanError(
            f"{box.source}: unknown class {box.label!r}; the classes are {', '.join(classes)}"
        )
    return box._replace(label=spellings[label])


def _load(texture: Texture, sheet: Sheet) -> LabelledWall:
    wall, pixels = texture.load()
    size = f"{wall.width_px} × {wall.height_px} px"
    if sheet.size_px and all(sheet.size_px) and sheet.size_px != (wall.width_px, wall.height_px):
        width, height = sheet.size_px
        raise WallscanError(f"{sheet.image} is {size}, but was labelled at {width} × {height}")
    if sheet.patch and max(wall.width_px, wall.height_px) * wall.mm_per_px > MAX_PATCH_MM:
        raise WallscanError(
            f"{sheet.image} is over {MAX_PATCH_MM} mm across: a wall needs labels, as in truth.csv"
        )
    return LabelledWall(wall, pixels, [_mark(box, sheet, wall) for box in sheet.boxes])


def _mark(box: Box, sheet: Sheet, wall: Wall) -> Mark:
    across, down = (wall.width_px, wall.height_px) if sheet.relative else (1, 1)
    mark = Mark(
        box.label,
        box.x * across,
        box.y * down,
        GANG_MM / wall.mm_per_px if box.width is None else box.width * across,
        GANG_MM / wall.mm_per_px if box.height is None else box.height * down,
    )
    if not (0 <= mark.x_px <= wall.width_px and 0 <= mark.y_px <= wall.height_px):
        raise WallscanError(
            f"{box.source}: the label at ({mark.x_px:g}, {mark.y_px:g}) lies outside {sheet.image.name}, "
            f"which is {wall.width_px} × {wall.height_px} px"
        )
    if not (0 < mark.w_px < float("inf") and 0 < mark.h_px < float("inf")):
        raise WallscanError(f"{box.source}: the box's width and height must be above 0")
    return mark
