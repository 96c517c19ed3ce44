"""A wall's picture in a terminal, two pixels to a character."""

from collections import defaultdict
from functools import lru_cache

import cv2
import numpy as np
from rich.color import Color
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

from edge.dashboard.board import WallState
from edge.survey.pictures import compose
from protocol.detections import Detection

UNSEARCHED_BGR = (48, 40, 36)
MARKS = {"socket": ("●", "yellow"), "switch": ("■", "cyan")}
OTHER_MARK, DOUBT_MARK = ("◆", "green"), ("?", "magenta")


def mark_of(detection: Detection) -> tuple[str, str]:
    """A character and a colour."""
    return DOUBT_MARK if detection.doubtful else MARKS.get(detection.label, OTHER_MARK)


class WallPicture:
    """Fills the space that it is given, keeping the wall's proportions."""

    def __init__(self, state: WallState) -> None:
        self._state = state

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        state = self._state
        yield from _segments(state, len(state.patches), options.max_width, options.height or 12)


@lru_cache(maxsize=1)
def _segments(state: WallState, _patches: int, width: int, height: int) -> list[Segment]:
    """Cached until a patch is added, which is also the only time that a detection is."""
    wall = state.status.wall
    scale = min(width / wall.width_px, 2 * height / wall.height_px)
    columns, rows = max(round(wall.width_px * scale), 1), max(round(wall.height_px * scale / 2), 1)
    picture = compose(wall, state.patches)
    picture[picture[..., 3] == 0, :3] = UNSEARCHED_BGR
    small = cv2.resize(picture, (columns, 2 * rows), interpolation=cv2.INTER_AREA)
    colours = (np.asarray(small, np.uint8)[..., 2::-1] & 0xFC).tolist()  # fewer shades, so more cached styles
    marked = defaultdict(list)
    for found in state.detections:
        row, column = int(found.y_px / wall.height_px * rows), int(found.x_px / wall.width_px * columns)
        marked[min(row, rows - 1), min(column, columns - 1)].append(found)
    segments = [Segment.line()] * ((height - rows) // 2)
    for row in range(rows):
        segments.append(Segment(" " * ((width - columns) // 2)))
        for column, (upper, lower) in enumerate(zip(colours[2 * row], colours[2 * row + 1], strict=True)):
            here = marked.get((row, column))
            segments.append(_mark(here) if here else _cell(*upper, *lower))
        segments.append(Segment.line())
    return segments


@lru_cache(maxsize=4096)
def _cell(*upper_and_lower_rgb: int) -> Segment:
    upper, lower = Color.from_rgb(*upper_and_lower_rgb[:3]), Color.from_rgb(*upper_and_lower_rgb[3:])
    return Segment("▀", Style.from_color(upper, lower))


def _mark(detections: list[Detection]) -> Segment:
    """The gangs of a frame often share a character, which then gives their number."""
    devices = [found for found in detections if not found.doubtful]
    symbol, colour = mark_of((devices or detections)[0])
    return Segment(
        str(min(len(devices), 9)) if len(devices) > 1 else symbol, Style(color="black", bgcolor=colour)
    )
