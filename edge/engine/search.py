"""The search of one wall, with its blocks arriving in any order."""

import numpy as np

from edge.engine.blocks import Block, BlockGrid
from edge.engine.detector import Detector
from edge.vision.judge import Area
from edge.vision.peaks import local_maxima
from edge.vision.view import View
from protocol.detections import Detection, Detections
from protocol.wall import Pixels, Wall


class WallSearch:
    """Give each block's pixels to `search`, on any thread, and its result to `settle`, on one."""

    def __init__(self, detector: Detector, wall: Wall) -> None:
        self.wall = wall
        self.grid = BlockGrid(wall, detector.reach_mm)
        self._detector = detector
        self._rival_mm = detector.separation_mm + detector.drift_mm
        self._candidates: dict[int, list[Detection]] = {}
        self._waiting: dict[int, list[Detection]] = {}

    @property
    def finished(self) -> bool:
        return len(self._candidates) == len(self.grid.blocks)

    def search(self, block: Block, pixels: Pixels) -> list[Detection]:
        """The candidates in a block, from the pixels of `block.needs`. Changes nothing."""
        return self._detector.candidates(
            View(self.wall, pixels, block.needs.left, block.needs.top), block.area
        )

    def settle(self, block: Block, candidates: list[Detection]) -> Detections:
        """The detections, here and next door, that no block still to come can change."""
        self._candidates[block.number] = self._waiting[block.number] = candidates
        settled = []
        for neighbour in self.grid.near(block.area, self._rival_mm + self._detector.drift_mm):
            if waiting := self._waiting.pop(neighbour.number, None):
                self._waiting[neighbour.number] = []
                for candidate in waiting:
                    rivals = self._rivals(candidate)
                    if rivals is None:
                        self._waiting[neighbour.number].append(candidate)
                    elif self._stands(candidate, rivals):
                        settled.append(candidate)
        # Two blocks can arrive at the very same candidate; both copies then settle in one call.
        return Detections.of(sorted(set(settled)))

    def _rivals(self, candidate: Detection) -> list[Detection] | None:
        """Whatever could suppress `candidate`, or None while some of that is unknown."""
        x_mm, y_mm = candidate.x_px * self.wall.mm_per_px, candidate.y_px * self.wall.mm_per_px
        blocks = self.grid.near(Area(x_mm, y_mm, x_mm, y_mm), self._rival_mm)
        if any(block.number not in self._candidates for block in blocks):
            return None
        return [rival for block in blocks for rival in self._candidates[block.number]]

    def _stands(self, candidate: Detection, rivals: list[Detection]) -> bool:
        field = sorted(set(rivals))
        points_mm = np.array([(rival.x_px, rival.y_px) for rival in field]) * self.wall.mm_per_px
        scores = np.array([rival.score for rival in field])
        return bool(local_maxima(points_mm, scores, self._detector.separation_mm)[field.index(candidate)])


def search_texture(detector: Detector, wall: Wall, pixels: Pixels) -> Detections:
    """Search a wall whose pixels are all at hand, on this thread."""
    search = WallSearch(detector, wall)
    return Detections.merge(
        search.settle(block, search.search(block, pixels[block.needs.slices])) for block in search.grid.blocks
    )
