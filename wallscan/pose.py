"""Recognises a known object, and the angle that it is seen from.

pose.train("meter-frames").save("meter.pose")
found = pose.estimate(pose.Recogniser.load("meter.pose"), "photo.jpg")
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
from edge.textures.images import as_pixels, read_image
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
    return recogniser.estimate(np.ascontiguousarray(as_pixels(picture)))
