"""YOLO: a text file a picture, beside it or under `labels` where it is under `images`."""

from pathlib import Path

import msgspec

from compiler.datasets.formats.sheet import Box, Sheet, files_under, folders_under
from edge.tables import read_text
from edge.textures import images_in
from protocol.errors import WallscanError

NAME_LISTS = ("classes.txt", "obj.names")


class _Description(msgspec.Struct):
    names: list[str] | dict[int, str]


def names_file(folder: Path) -> Path | None:
    lists = (
        path for name in NAME_LISTS for below in folders_under(folder) if (path := below / name).is_file()
    )
    return next(iter([*sorted(folder.glob("data*.y*ml")), *lists]), None)


def read(path: Path) -> list[Sheet]:
    """`path` is the data set's folder, or its YAML file."""
    folder, names_path = (path, names_file(path)) if path.is_dir() else (path.parent, path)
    if names_path is None:
        raise WallscanError(f"{path} has YOLO labels, but no data.yaml or classes.txt to name their classes")
    names = _names(names_path)
    texts = {text for text in files_under(folder, ".txt") if text.name not in NAME_LISTS}
    sheets, used = [], set()
    for image in (image for below in folders_under(folder) for image in images_in(below)):
        parts = ("labels" if part == "images" else part for part in image.relative_to(folder).parts)
        places = folder.joinpath(*parts).with_suffix(".txt"), image.with_suffix(".txt")
        text = next((place for place in places if place in texts), None)
        sheets.append(Sheet(image, _boxes(text, names) if text else [], relative=True))
        used.add(text)
    if strays := [text for text in texts - used if "labels" in text.relative_to(folder).parts]:
        raise WallscanError(f"{min(strays)}: there is no picture of that name")
    return sheets


def _names(path: Path) -> dict[str, str]:
    """Labels by the number that stands for them."""
    text = read_text(path)
    try:
        is_list = path.name in NAME_LISTS
        names = text.splitlines() if is_list else msgspec.yaml.decode(text, type=_Description).names
    except msgspec.DecodeError as error:
        raise WallscanError(f"{path} does not list the classes: {' '.join(str(error).split())}") from None
    return {
        str(number): name for number, name in (enumerate(names) if isinstance(names, list) else names.items())
    }


def _boxes(path: Path, names: dict[str, str]) -> list[Box]:
    lines = enumerate(map(str.split, read_text(path).splitlines()), 1)
    return [_box(words, f"{path}, row {number}", names) for number, words in lines if words]


def _box(words: list[str], source: str, names: dict[str, str]) -> Box:
    if words[0] not in names:
        raise WallscanError(f"{source}: unknown class {words[0]!r}; the numbers are {', '.join(names)}")
    try:
        values = [float(word) for word in words[1:]]
    except ValueError:
        values = []
    if len(values) == 4:
        return Box(source, names[words[0]], *values)
    if len(values) >= 6 and len(values) % 2 == 0:  # an outline
        xs, ys = values[::2], values[1::2]
        return Box.between(source, names[words[0]], min(xs), min(ys), max(xs), max(ys))
    raise WallscanError(f"{source}: expected a class, then x, y, width and height from 0 to 1")
