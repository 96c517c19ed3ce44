"""Training from a flat folder of `<label>_*.ext` patches."""

from pathlib import Path

import cv2
import numpy as np

from compiler.elecdetec.labels import KNOWN, class_of
from compiler.elecdetec.settings import Ini
from compiler.thesis.patches import Patches
from compiler.thesis.recipe import MAX_PATCHES, ForestRecipe, Recipe
from compiler.thesis.training import train_on
from edge.model.file import Model
from edge.model.manifest import HeightPrior
from edge.progress import Progress
from edge.textures import read_image
from edge.vision.thesis.picture import PATCH_PX, RIM_PX, WINDOW_PX
from protocol.errors import WallscanError


def train_from_patches(folder: Path, ini: Ini, progress: Progress, workers: int) -> Model:
    patches = read_patches(folder, ini, progress)
    recipe = Recipe(
        forest=ForestRecipe(max_rounds=ini.training.max_bootstrap_stages),
        prior=HeightPrior(),
        screen=set(patches.classes) <= set(KNOWN.values()),  # the screen would dismiss anything else
    )
    return train_on(patches, recipe, 0, progress, workers)


def read_patches(folder: Path, ini: Ini, progress: Progress) -> Patches:
    paths, background = ini.common.pictures_in(folder), ini.common.background_label
    if len(paths) > MAX_PATCHES:
        raise WallscanError(f"{folder} holds {len(paths):,} patches; the limit is {MAX_PATCHES:,}")
    labels = [_label(path, ini.training.label_delimiter) for path in paths]
    order = [background, *sorted(set(labels) - {background})]
    if background not in labels or len(order) == 1:
        raise WallscanError(f"{folder} needs patches of the background (label {background}) and of a device")
    pixels = np.empty((len(paths), PATCH_PX, PATCH_PX, 3), np.uint8)
    for number, path in enumerate(paths):
        window = cv2.resize(read_image(path)[..., :3], (WINDOW_PX, WINDOW_PX), interpolation=cv2.INTER_AREA)
        pixels[number] = cv2.copyMakeBorder(window, RIM_PX, RIM_PX, RIM_PX, RIM_PX, cv2.BORDER_REPLICATE)
        progress("Reading patches", number + 1, len(paths))
    return Patches(pixels, np.array([order.index(label) for label in labels]), [*map(class_of, order[1:])])


def _label(path: Path, delimiter: str) -> int:
    """As in ElecDetec, only the first character counts."""
    if delimiter not in path.name or path.name[0] not in "0123456789":
        raise WallscanError(f"{path} has no label: name it <digit>{delimiter}…")
    return int(path.name[0])
