"""One step up the scale space: a blur and its difference in one pass, written out so that it vectorises."""

import numpy as np

from edge.arrays import Floats, kernel

REACH_PX = 6
"""Enough for the widest step, 2.3 px."""


@kernel
def blur(picture: Floats, width_px: float, out: Floats, change: Floats) -> None:
    """Also gives `out - picture`. The edge pixels are repeated."""
    height, width = picture.shape
    taps = np.exp(-(np.arange(-REACH_PX, REACH_PX + 1) ** 2) / (2 * width_px**2))
    t0, t1, t2, t3, t4, t5, t6 = (taps[REACH_PX:] / taps.sum()).astype(np.float32)
    line, last = np.empty(width + 2 * REACH_PX, np.float32), height - 1
    for y in range(height):
        a1, a2, a3 = picture[max(y - 1, 0)], picture[max(y - 2, 0)], picture[max(y - 3, 0)]
        a4, a5, a6 = picture[max(y - 4, 0)], picture[max(y - 5, 0)], picture[max(y - 6, 0)]
        b1, b2, b3 = picture[min(y + 1, last)], picture[min(y + 2, last)], picture[min(y + 3, last)]
        b4, b5, b6 = picture[min(y + 4, last)], picture[min(y + 5, last)], picture[min(y + 6, last)]
        row, blurred, changed = picture[y], out[y], change[y]
        for x in range(width):
            near = t0 * row[x] + t1 * (a1[x] + b1[x]) + t2 * (a2[x] + b2[x]) + t3 * (a3[x] + b3[x])
            line[x + REACH_PX] = near + t4 * (a4[x] + b4[x]) + t5 * (a5[x] + b5[x]) + t6 * (a6[x] + b6[x])
        for x in range(REACH_PX):
            line[x], line[width + REACH_PX + x] = line[REACH_PX], line[width + REACH_PX - 1]
        for x in range(width):
            near = t0 * line[x + 6] + t1 * (line[x + 5] + line[x + 7]) + t2 * (line[x + 4] + line[x + 8])
            middle = t3 * (line[x + 3] + line[x + 9]) + t4 * (line[x + 2] + line[x + 10])
            total = near + middle + t5 * (line[x + 1] + line[x + 11]) + t6 * (line[x] + line[x + 12])
            blurred[x], changed[x] = total, total - row[x]
