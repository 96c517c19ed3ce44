"""Small pictures with one thing in the middle: `<label>_*.ext`, or a subfolder a label."""

from pathlib import Path

from compiler.datasets.formats.sheet import Box, Sheet
from edge.textures import images_in
from protocol.errors import WallscanError

BACKGROUND = "background"
ALIASES = {"0": BACKGROUND, "1": "socket", "2": "switch", "negative": BACKGROUND, "negatives": BACKGROUND}
"""The numbers are ElecDetec's."""


def read(folder: Path) -> list[Sheet]:
    labelled = [(_prefix(image), image) for image in images_in(folder)]
    if not labelled:
        subfolders = (
            path for path in sorted(folder.iterdir()) if path.is_dir() and not path.name.startswith(".")
        )
        labelled = [(subfolder.name, image) for subfolder in subfolders for image in images_in(subfolder)]
    return [patch_sheet(image, label) for label, image in labelled]


def patch_sheet(image: Path, label: str) -> Sheet:
    label = ALIASES.get(label.casefold(), label)
    boxes = [] if label.casefold() == BACKGROUND else [Box(str(image), label, 0.5, 0.5)]
    return Sheet(image, boxes, relative=True, patch=True)


def _prefix(image: Path) -> str:
    label, delimiter, _ = image.stem.partition("_")
    if not (label and delimiter):
        raise WallscanError(
            f"{image} has no label: add a truth.csv, or COCO, YOLO or VOC labels, or name patches <label>_…"
        )
    return label
