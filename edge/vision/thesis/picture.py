"""A piece of wall at 1 mm per pixel, with the gradients that several feature families share."""

import cv2
import numpy as np

from edge.arrays import Floats, kernel
from protocol.wall import Pixels

MM_PER_PX = 1
WINDOW_PX = 128
STRIDE_PX = 8
RIM_PX = 2
"""The blur and the Sobel filter each read one pixel further."""
PATCH_PX = WINDOW_PX + 2 * RIM_PX
WHOLE_PATCH = np.zeros((1, 2), np.intp)
"""The corner of the one window in a picture of PATCH_PX."""


class Picture:
    """Made from BGR pixels that include a rim. Windows are placed from the corner inside that rim."""

    def __init__(self, pixels: Pixels) -> None:
        self.colours = pixels[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
        self.blurred = np.asarray(cv2.GaussianBlur(pixels, (3, 3), 0))
        """With the rim."""
        planes = (np.asarray(plane, np.uint8) for plane in cv2.split(self.blurred))
        self.dx, self.dy, self.magnitude = _strongest_gradients(*planes)


@kernel
def sobel(above: Pixels, line: Pixels, below: Pixels, x: int) -> tuple[np.float32, np.float32]:
    """The unnormalised 3 × 3 responses at pixel `x` inside the rim of three lines."""
    left, middle, right = x + RIM_PX - 1, x + RIM_PX, x + RIM_PX + 1
    falling = np.int32(below[right]) - np.int32(above[left])
    rising = np.int32(above[right]) - np.int32(below[left])
    across = np.int32(line[right]) - np.int32(line[left])
    down = np.int32(below[middle]) - np.int32(above[middle])
    return np.float32(np.int32(falling + rising + 2 * across)), np.float32(
        np.int32(falling - rising + 2 * down)
    )


@kernel
def _strongest_gradients(blue: Pixels, green: Pixels, red: Pixels) -> tuple[Floats, Floats, Floats]:
    """Equation 3.1: each pixel takes the gradient of the colour channel where it is largest."""
    shape = blue.shape[0] - 2 * RIM_PX, blue.shape[1] - 2 * RIM_PX
    dx, dy, squares = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for plane in (blue, green, red):
        for y in range(shape[0]):
            at = y + RIM_PX
            _keep_stronger(plane[at - 1], plane[at], plane[at + 1], dx[y], dy[y], squares[y])
    return dx, dy, np.sqrt(squares)


@kernel
def _keep_stronger(
    above: Pixels, line: Pixels, below: Pixels, dx: Floats, dy: Floats, squares: Floats
) -> None:
    for x in range(len(dx)):
        across, down = sobel(above, line, below, x)
        square = across * across + down * down
        stronger = square > squares[x]
        dx[x] = across if stronger else dx[x]
        dy[x] = down if stronger else dy[x]
        squares[x] = max(square, squares[x])
