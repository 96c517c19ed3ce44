"""Pascal VOC: an XML file a picture. A difficult object is a spot to ignore."""

from pathlib import Path
from xml.etree import ElementTree

from compiler.datasets.formats.sheet import Box, Pictures, Sheet, files_under, folders_under
from compiler.datasets.labelled import IGNORE
from edge.tables import read_text
from protocol.errors import WallscanError


def read(folder: Path) -> list[Sheet]:
    pictures = Pictures(folders_under(folder))
    return [_sheet(path, pictures) for path in files_under(folder, ".xml")]


def _sheet(path: Path, pictures: Pictures) -> Sheet:
    try:
        root = ElementTree.fromstring(read_text(path))
    except ElementTree.ParseError as error:
        raise WallscanError(f"{path} is not XML: {error}") from None
    if root.tag != "annotation":
        raise WallscanError(f"{path} is not a Pascal VOC file: it has no <annotation>")
    image = pictures.find(root.findtext("filename", "").strip() or path.stem, str(path))
    width, height = (_number(root, f"size/{side}", str(path), "0") for side in ("width", "height"))
    boxes = [_box(element, f"{path}, object {n}") for n, element in enumerate(root.iterfind("object"), 1)]
    return Sheet(image, boxes, size_px=(round(width), round(height)))


def _box(element: ElementTree.Element, source: str) -> Box:
    edges = ("xmin", "ymin", "xmax", "ymax")
    left, top, right, bottom = (_number(element, f"bndbox/{edge}", source) for edge in edges)
    label = IGNORE if element.findtext("difficult", "").strip() == "1" else element.findtext("name", "")
    return Box.between(source, label, left - 1, top - 1, right, bottom)  # VOC counts from 1, inclusively


def _number(element: ElementTree.Element, tag: str, source: str, default: str = "") -> float:
    text = element.findtext(tag) or default
    try:
        if abs(value := float(text)) < 2**31:
            return value
    except ValueError:
        pass
    raise WallscanError(f"{source}: {tag} is {text!r}, which is not a number of pixels")
