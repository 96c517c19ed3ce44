"""The F of HOG with a linear SVM, trained on the thesis's patches, at its best threshold.

python -m benchmarks.peer_accuracy PHOTOS WALLS...
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.detector import PEERS_FOLDER, add_peers_option, peers_python
from compiler.datasets.photos import load_photos
from compiler.datasets.reading import read_labelled
from compiler.evaluation.trial import Outcome, curve_of
from compiler.thesis.patches import CLASSES, collect_patches
from compiler.thesis.recipe import THESIS_PRIOR, PatchRecipe
from edge.progress import silent
from edge.textures import find_textures, images_in
from edge.vision.peaks import local_maxima
from edge.vision.prior import height_weights
from edge.vision.thesis.picture import RIM_PX
from protocol.detections import Detection, Detections

SEPARATION_MM = 36.0
PHOTO_STEP = 3


def settled(wall, candidates):
    """With the thesis's height prior and suppression."""
    candidates = np.reshape(candidates, (-1, 4))
    classes, points_mm = candidates[:, 0].astype(int), candidates[:, 2:].copy()
    weights = height_weights(THESIS_PRIOR, CLASSES, wall, points_mm)[np.arange(len(classes)), classes]
    scores = expit(candidates[:, 1]) * weights
    return Detections.of(
        Detection(CLASSES[classes[n]], scores[n], *points_mm[n] / wall.mm_per_px)
        for n in np.flatnonzero(local_maxima(points_mm, scores, SEPARATION_MM))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="indoor photographs to train on")
    parser.add_argument("folders", nargs="+", type=Path, metavar="WALLS", help="labelled walls")
    add_peers_option(parser)
    args = parser.parse_args()
    patches = collect_patches(PatchRecipe(devices=4000, variants=1), args.photos, 0, silent)
    bare = {photo.wall.name for photo in load_photos(args.photos) if not photo.marks}
    photos = [str(path) for path in images_in(args.photos) if path.stem in bare][::PHOTO_STEP]
    textures = find_textures(args.folders)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "patches.npz")
        np.savez(path, pixels=patches.pixels[:, RIM_PX:-RIM_PX, RIM_PX:-RIM_PX], labels=patches.labels)
        answer = subprocess.run(
            [peers_python(args.peers), PEERS_FOLDER / "hog_svm.py", path],
            input=json.dumps([photos, [(str(texture.path), texture.mm_per_px) for texture in textures]]),
            text=True,
            stdout=subprocess.PIPE,
            check=True,
        )
    found = {each.path.name: found for each, found in zip(textures, json.loads(answer.stdout), strict=True)}
    for folder in args.folders:
        walls = read_labelled(folder, classes=CLASSES)
        best = curve_of([Outcome(w.wall, w.marks, settled(w.wall, found[w.wall.name])) for w in walls]).best
        print(f"{folder}: F {best.f:.3f}, precision {best.precision:.3f}, recall {best.recall:.3f}")


if __name__ == "__main__":
    main()
