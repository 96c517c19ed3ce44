"""A texture with its detections marked."""

import cv2
import numpy as np

from protocol.detections import Detections
from protocol.wall import Pixels, Wall

Box = tuple[int, int, int, int]
"""Left, top, width and height."""

RING_MM = 32
"""Small enough that the gangs of a frame stay apart."""
COLOURS_BGR = {"socket": (0, 110, 255), "switch": (255, 150, 0)}
OTHER_BGR = (200, 0, 200)
DOUBTFUL_BGR = (150, 150, 150)


def draw_detections(wall: Wall, pixels: Pixels, detections: Detections) -> Pixels:
    """A BGR copy with a ring, the class and the score at each device. Doubtful ones are grey, with a "?"."""
    picture = np.array(pixels[..., :3], order="C")
    if pixels.shape[2] == 4:
        picture[pixels[..., 3] == 0] = 0
    radius = max(round(RING_MM / wall.mm_per_px), 4)
    size, stroke = max(radius / 40, 0.35), max(radius // 16, 1)
    captions: list[tuple[Box, str, tuple[int, int, int]]] = []
    for label, score, x_px, y_px, doubtful in detections:
        colour = DOUBTFUL_BGR if doubtful else COLOURS_BGR.get(label, OTHER_BGR)
        centre = round(x_px), round(y_px)
        text = f"{label}{'?' if doubtful else ''} {score:.2f}"
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
        left = max(min(centre[0] + 2 * radius, wall.width_px - width), 0)
        box = _free_place(
            (left, max(centre[1] - 2 * radius - height, 0), width + 4, height + 6), [c[0] for c in captions]
        )
        captions.append((box, text, colour))
        cv2.circle(picture, centre, radius, colour, stroke, cv2.LINE_AA)
        cv2.line(picture, (centre[0], centre[1] - radius), (box[0], box[1] + box[3]), colour, 1, cv2.LINE_AA)
    for box, text, colour in captions:
        cv2.rectangle(picture, box, colour, cv2.FILLED)
        origin = box[0] + 2, box[1] + box[3] - 5
        cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 1, cv2.LINE_AA)
    return picture


def _free_place(box: Box, taken: list[Box]) -> Box:
    """The box, moved up past those that it would cover, as far as there is room."""
    left, top, width, height = box
    while top >= height and any(
        cv2.rectangleIntersectionArea((left, top, width, height), other) for other in taken
    ):
        top -= height + 1
    return left, top, width, height
