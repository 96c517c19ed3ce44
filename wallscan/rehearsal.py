"""`doctor`'s dry run on a rendered wall and a scan of it, which compiles the kernels that a day needs."""

import math
import tempfile
from pathlib import Path

import numpy as np
import pye57

from compiler.datasets.labelled import LabelledWall
from compiler.evaluation.trial import Outcome, curve_of
from compiler.rendering.room import Frame, render_wall
from edge.engine.detector import Detector
from edge.engine.search import search_texture
from edge.inputs import Inputs
from edge.scans.reading.e57 import BGR, CARTESIAN
from edge.survey import Survey
from protocol.errors import WallscanError

SIZE_MM = WIDTH_MM, HEIGHT_MM = 1400, 2000
FRAMES = Frame(400, 1150, ["socket"] * 2), Frame(800, 950, ["switch"])
STEP_DEG = 0.25
CLOSET_WALLS = 4
TOLERANCE_MM = 10


def rehearse_wall(detector: Detector) -> str:
    test = render_wall(0, *SIZE_MM, FRAMES)
    found = search_texture(detector, test.wall, test.pixels).devices
    tally = curve_of([Outcome(test.wall, test.marks, found)]).at(0)
    if tally.f < 1:
        false = tally.reported - tally.right
        raise WallscanError(f"found {tally.right} of its {tally.devices} devices, and {false} false")
    return f"found all {tally.right} devices of a rendered wall, and nothing else"


def rehearse_scan(detector: Detector) -> str:
    """From an E57 file to a survey."""
    with tempfile.TemporaryDirectory() as folder, Survey(Path(folder, "test.sqlite"), writing=True) as survey:
        _write_closet(scan := Path(folder, "closet.e57"), render_wall(0, *SIZE_MM, FRAMES))
        for searched in Inputs([scan]).search(detector, workers=1):
            if isinstance(searched, WallscanError):
                raise searched
            survey.record_wall(*searched, detector.model)
        right = [math.dist(status.wall.size_mm, SIZE_MM) < TOLERANCE_MM for status in survey.walls()]
    if right != [True] * CLOSET_WALLS:
        raise WallscanError(
            f"found {len(right)} of its {CLOSET_WALLS} walls, {sum(right)} at their true size"
        )
    return f"found and searched all {CLOSET_WALLS} walls of a rendered E57 file"


def _write_closet(path: Path, test: LabelledWall) -> None:
    """Scanned from its middle. Each of its four sides is the test wall."""
    step_rad = math.radians(STEP_DEG)
    azimuth, elevation = np.mgrid[0 : math.tau : step_rad, -math.pi / 3 : math.pi / 2 : step_rad].reshape(
        2, -1
    )
    aside = (azimuth + math.pi / 4) % (math.pi / 2) - math.pi / 4
    flat_mm = np.minimum(WIDTH_MM / 2 / np.cos(aside), HEIGHT_MM / 2 / (np.abs(np.tan(elevation)) + 1e-9))
    up_mm = flat_mm * np.tan(elevation)
    rows = ((HEIGHT_MM / 2 - up_mm) / test.wall.mm_per_px).astype(int)
    columns = (WIDTH_MM / 2 * (1 - np.tan(aside)) / test.wall.mm_per_px).astype(int)
    colours = test.pixels[rows.clip(0, test.wall.height_px - 1), columns.clip(0, test.wall.width_px - 1)]
    points_m = np.array([flat_mm * np.cos(azimuth), flat_mm * np.sin(azimuth), up_mm]) / 1000
    with pye57.E57(str(path), mode="w") as file:
        file.write_scan_raw(dict(zip((*CARTESIAN, *BGR), (*points_m, *colours.T), strict=True)))
