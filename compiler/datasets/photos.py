"""Indoor photographs: the backgrounds, the negatives and the few real devices that training sees."""

import csv
from collections import defaultdict
from pathlib import Path

from compiler.datasets.labelled import LabelledWall, Mark
from edge.textures import decode_image
from protocol.errors import WallscanError
from protocol.wall import Wall

KNOWN_DEVICES = Path(__file__).with_name("photo_devices.csv")
"""The devices in the Open Images photographs behind the default model, by image id. Model-labelled."""

NOMINAL_MM_PER_PX = 2.5
"""Photographs have no scale. Mining tries several round this one."""


def load_photos(folder: Path) -> list[LabelledWall]:
    marks = defaultdict(list)
    with KNOWN_DEVICES.open(encoding="utf-8", newline="") as file:
        for name, label, *box in list(csv.reader(file))[1:]:
            marks[name].append(Mark(label, *map(float, box)))
    photos = []
    for path in sorted(folder.glob("*.jpg")):
        pixels = decode_image(path.read_bytes())
        wall = Wall(path.stem, pixels.shape[1], pixels.shape[0], NOMINAL_MM_PER_PX)
        photos.append(LabelledWall(wall, pixels, marks[path.stem]))
    if not photos:
        raise WallscanError(f"{folder} holds no photographs")
    return photos
