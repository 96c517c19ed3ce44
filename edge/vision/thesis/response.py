"""Response maps: what a detector made of each spot of a wall, before peaks and thresholds."""

import numpy as np
from numpy.typing import NDArray

from edge.engine.blocks import BlockGrid
from edge.engine.detector import Detector
from edge.vision.thesis.judge import STRIDE_MM, ThesisJudge
from edge.vision.view import View
from protocol.wall import Pixels, Wall


def response_maps(detector: Detector, wall: Wall, pixels: Pixels) -> dict[str, NDArray[np.uint8]]:
    """For each class, a grey picture of the texture's size.

    An 8 mm square round each spot that the judge scored holds that score × 255. The rest is 0.
    """
    classes = detector.model.manifest.classes
    maps = np.zeros((len(classes), wall.height_px, wall.width_px), np.uint8)
    respond = detector.judge.responses if isinstance(detector.judge, ThesisJudge) else detector.judge
    for block in BlockGrid(wall, detector.reach_mm).blocks:
        view = View(wall, pixels[block.needs.slices], block.needs.left, block.needs.top)
        seeds = detector.screen(view, block.area) if detector.screen else None
        if seeds is not None and not len(seeds.points_mm):
            continue
        points_mm, scores = respond(view, block.area, seeds)
        seen = view.sees(points_mm)
        squares_mm = np.hstack([points_mm[seen] - STRIDE_MM / 2, points_mm[seen] + STRIDE_MM / 2])
        squares_px = (squares_mm / wall.mm_per_px).round().clip(min=0).astype(int).tolist()
        levels = (255 * scores[seen]).round().astype(np.uint8)
        for (left, top, right, bottom), level in zip(squares_px, levels, strict=True):
            square = maps[:, top : max(bottom, top + 1), left : max(right, left + 1)]
            np.maximum(square, level[:, None, None], out=square)
    return dict(zip(classes, maps, strict=True))
