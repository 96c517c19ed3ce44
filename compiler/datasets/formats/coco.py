"""COCO's JSON for object detection. A crowd is a spot to ignore."""

from pathlib import Path

import msgspec

from compiler.datasets.formats.sheet import Box, Pictures, Sheet, folders_under
from compiler.datasets.labelled import IGNORE
from edge.tables import read_text
from protocol.errors import WallscanError


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: int = 0
    height: int = 0


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    iscrowd: int | bool = 0


class _Category(msgspec.Struct):
    id: int | str
    name: str


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read(path: Path) -> list[Sheet]:
    try:
        coco = msgspec.json.decode(read_text(path), type=_Coco, strict=False)
    except msgspec.DecodeError as error:
        raise WallscanError(f"{path} is not a COCO file: {error}") from None
    root = path.parent.parent if path.parent.name.lower() == "annotations" else path.parent
    pictures = Pictures(folders_under(root))
    sheets = {}
    for number, image in enumerate(coco.images, 1):
        source = f"{path}, image {number}"
        if str(image.id) in sheets:
            raise WallscanError(f"{source}: another image has the id {image.id}")
        size_px = image.width, image.height
        sheets[str(image.id)] = Sheet(pictures.find(image.file_name, source), size_px=size_px)
    labels = {str(category.id): category.name for category in coco.categories}
    for number, annotation in enumerate(coco.annotations, 1):
        source = f"{path}, annotation {number}"
        sheet, label = sheets.get(str(annotation.image_id)), labels.get(str(annotation.category_id))
        if sheet is None:
            raise WallscanError(f"{source}: no image has the id {annotation.image_id}")
        if label is None:
            raise WallscanError(f"{source}: no category has the id {annotation.category_id}")
        left, top, width, height = annotation.bbox
        label = IGNORE if annotation.iscrowd else label
        sheet.boxes.append(Box.between(source, label, left, top, left + width, top + height))
    return list(sheets.values())
