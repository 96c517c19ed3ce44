"""Pictures of an estimate: its matches, and its likelihood against the angle."""

import cv2
import numpy as np

from edge.pose.recogniser import Pose
from protocol.errors import printable
from protocol.wall import Pixels

SIDE_PX = 900
PLOT_HEIGHT_PX = 400
MARGIN_PX = 40
TICK_DEG = 30
ANSWER_BGR = (60, 170, 0)
REFUSAL_BGR = (0, 110, 255)
CURVE_BGR = (180, 90, 20)
GRID_BGR = (220, 220, 220)
INK_BGR = (0, 0, 0)
PAPER_BGR = (255, 255, 255)


def draw_matches(pixels: Pixels, pose: Pose) -> Pixels:
    """The picture at a fixed size, with a ring at each matched feature, the box and the verdict."""
    scale = SIDE_PX / max(pixels.shape[:2])
    height, width = (max(round(side * scale), 1) for side in pixels.shape[:2])
    picture = cv2.resize(pixels[..., :3], (width, height), interpolation=cv2.INTER_AREA)
    colour = REFUSAL_BGR if pose.reason else ANSWER_BGR
    for place in pose.matches * scale:
        cv2.circle(picture, (round(place.real), round(place.imag)), 5, colour, 1, cv2.LINE_AA)
    if pose.box:
        cv2.rectangle(picture, [round(length * scale) for length in pose.box], colour, 2)
    page = np.full((MARGIN_PX + height, SIDE_PX, 3), PAPER_BGR, np.uint8)
    page[MARGIN_PX:, :width] = picture
    _write(page, _verdict(pose), 8, 26)
    return page


def plot_likelihood(pose: Pose) -> Pixels:
    """A curve for each window that was searched, scaled to the highest, and a line at the answer."""
    page = np.full((PLOT_HEIGHT_PX, SIDE_PX, 3), PAPER_BGR, np.uint8)
    top, bottom, px_per_deg = MARGIN_PX, PLOT_HEIGHT_PX - MARGIN_PX, (SIDE_PX - 2 * MARGIN_PX) / 360

    def upright(angle_deg: float, colour: tuple[int, int, int]) -> int:
        x = round(MARGIN_PX + angle_deg * px_per_deg)
        cv2.line(page, (x, top), (x, bottom), colour)
        return x

    for tick_deg in range(0, 361, TICK_DEG):
        _write(page, str(tick_deg), upright(tick_deg, GRID_BGR) - 5 * len(str(tick_deg)), bottom + 22)
    cv2.line(page, (MARGIN_PX, bottom), (SIDE_PX - MARGIN_PX, bottom), INK_BGR)
    if pose.azimuth_deg is not None:
        upright(pose.azimuth_deg, ANSWER_BGR)
    curves = pose.likelihood()
    highest = max((values.max() for _, values in curves), default=0) or 1
    for angles_deg, values in curves:
        xs, ys = MARGIN_PX + angles_deg % 360 * px_per_deg, bottom - values / highest * (bottom - top)
        pieces = np.split(
            np.column_stack([xs, ys]).round().astype(np.int32), np.flatnonzero(np.diff(xs) < 0) + 1
        )
        cv2.polylines(page, pieces, False, CURVE_BGR, 2, cv2.LINE_AA)
    _write(page, f"Likelihood by azimuth. {_verdict(pose)}", 8, 26)
    return page


def _verdict(pose: Pose) -> str:
    answer = pose.reason or f"{pose.azimuth_deg} +/- {pose.uncertainty_deg} degrees"
    return printable(f"{pose.name}: {answer}" if pose.name else answer)


def _write(page: Pixels, text: str, x_px: int, y_px: int) -> None:
    cv2.putText(page, text, (x_px, y_px), cv2.FONT_HERSHEY_SIMPLEX, 0.5, INK_BGR, 1, cv2.LINE_AA)
