"""Recognises a known object, and the angle that it is seen from.

pose.train("meter-frames").save("models/meter.pose")
found = pose.estimate(pose.Recogniser.load("models"), "photo.jpg")
print(found.name, found.azimuth_deg, found.reason)
"""

import os
from pathlib import Path

import numpy as np

from edge.pose import training
from edge.pose.drawing import draw_matches, plot_likelihood
from edge.pose.frames import frames_in
from edge.pose.model import Method, PoseModel
from edge.pose.reading import Refusal
from edge.pose.recogniser import Box, Pose, Recogniser
from edge.progress import Progress, silent
from edge.textures import read_image
from protocol.errors import WallscanError
from protocol.wall import Pixels

__all__ = [
    "Box",
    "Pose",
    "PoseModel",
    "Recogniser",
    "Refusal",
    "draw_matches",
    "estimate",
    "plot_likelihood",
    "train",
]


def train(folder: Path | str, method: Method = "shape", progress: Progress = silent) -> PoseModel:
    """From the pictures that the folder's `angles.csv` lists."""
    frames = frames_in(Path(folder))
    pictures = (read_image(frame.path) for frame in frames)
    return training.train(pictures, [frame.azimuth_deg for frame in frames], method, progress)


def estimate(recogniser: Recogniser, picture: Path | str | Pixels) -> Pose:
    """Of an image file, or of 8-bit grey, BGR or BGRA pixels."""
    if isinstance(picture, str | os.PathLike):
        return recogniser.estimate(read_image(Path(picture)))
    pixels = np.dstack([picture] * 3) if np.ndim(picture) == 2 else np.ascontiguousarray(picture)
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
        raise WallscanError(
            f"a picture is a path, or 8-bit grey, BGR or BGRA, not {pixels.dtype} {pixels.shape}"
        )
    return recogniser.estimate(pixels)
