"""Matching against each class's principal components (3.2.4)."""

from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from edge.arrays import Floats, Indices
from edge.vision.thesis.family import Family, Table
from edge.vision.thesis.picture import WINDOW_PX, Picture


class Pca(Family, frozen=True):
    """A table row is a grey template, then its product with the class's mean image."""

    TITLE = "PCA"
    VERSION = 1

    components: Annotated[int, Meta(ge=1, le=500)] = 70
    """For each class."""
    copies: Annotated[int, Meta(ge=1, le=100)] = 10
    """Training repeats these few values, to give them a fair chance of being drawn for a split (4.4)."""

    def accepts(self, table: Table) -> bool:
        return table.dtype == np.float32 and table.shape[1:] == (WINDOW_PX**2 + 1,)

    def values(self, table: Table, picture: Picture, corners_px: Indices) -> Floats:
        return grey_windows(picture, corners_px) @ table[:, :-1].T - table[:, -1]


def grey_windows(picture: Picture, corners_px: Indices) -> Floats:
    """Windows × pixels."""
    grey = cv2.cvtColor(picture.colours, cv2.COLOR_BGR2GRAY)
    return np.array([grey[y : y + WINDOW_PX, x : x + WINDOW_PX].ravel() for x, y in corners_px], np.float32)
