"""Photographs that come with a scan: inside its E57 file, or beside it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from edge.arrays import Mask
from edge.scans.cameras import MAX_SIDE_PX, Camera, Panorama, Pinhole
from edge.scans.depth import Depth
from edge.scans.reading.e57 import Node, children, number, pose_of, text
from edge.scans.sphere import Doubles
from edge.textures import decode_image, read_image
from protocol.errors import WallscanError
from protocol.room import Pose
from protocol.wall import Pixels

SAME_STATION_M = 0.5
ELEVATION_SPAN_DEG = (140, 185)
MIN_AGREEMENT = 0.3


class Picture(NamedTuple):
    """Not decoded until it is known to be sharp enough to matter."""

    name: str
    step_rad: float
    load: Callable[[], Camera]


def picture_beside(path: Path) -> Picture:
    """A panorama of the whole circle, from the zenith down as far as its proportions say."""
    try:
        with Image.open(path) as image:
            width_px, height_px = image.size
    except (OSError, SyntaxError, ValueError):
        raise WallscanError(f"{path.name} is not a readable image") from None
    span_deg = 360 * height_px / width_px
    if not ELEVATION_SPAN_DEG[0] <= span_deg <= ELEVATION_SPAN_DEG[1]:
        raise WallscanError(f"{path.name} is not a panorama: it has {width_px} × {height_px} pixels")
    bottom_rad = math.radians(90 - min(span_deg, 180))
    return Picture(path.name, math.tau / width_px, partial(read_panorama, path, math.pi / 2, bottom_rad))


def read_panorama(path: Path, top_rad: float, bottom_rad: float) -> Panorama:
    """As Faro's software writes it, with the scanner's x axis at the left edge."""
    pixels = _within_limit(read_image(path))
    return Panorama(
        pixels=pixels,
        step_rad=math.tau / pixels.shape[1],
        left_rad=0.0,
        top_rad=top_rad,
        width_rad=math.tau,
        height_rad=top_rad - bottom_rad,
    )


def pictures_inside(root: Node, scan: Node, pose: Pose) -> Iterator[Picture]:
    """The spherical and pinhole images that name this scan, or name none and were taken at its `pose`."""
    for image in children(root, "images2D"):
        own = pose_of(image) if image.isDefined("pose") else pose
        position_m = np.subtract(own.translation_m, pose.translation_m) @ pose.matrix
        owner = text(image, "associatedData3DGuid")
        if owner != text(scan, "guid") if owner else np.linalg.norm(position_m) > SAME_STATION_M:
            continue
        for kind, load in (("sphericalRepresentation", _spherical), ("pinholeRepresentation", _pinhole)):
            if not image.isDefined(kind):
                continue
            node = image[kind]
            focal = number(node, "focalLength", default=1)
            if focal > 0 and number(node, "pixelWidth") > 0 and number(node, "pixelHeight") > 0:
                step_rad = number(node, "pixelWidth") / focal
                name = f"the embedded image {text(image, 'name')}".strip()
                yield Picture(
                    name, step_rad, partial(load, node, step_rad, own.matrix.T @ pose.matrix, position_m)
                )


def _spherical(node: Node, step_rad: float, rotation: Doubles, position_m: Doubles) -> Camera:
    pixels = _decoded(node)
    width_rad, height_rad = pixels.shape[1] * step_rad, pixels.shape[0] * number(node, "pixelHeight")
    return Panorama(
        pixels=_within_limit(pixels),
        step_rad=step_rad,
        rotation=rotation,
        position_m=position_m,
        left_rad=width_rad / 2,
        top_rad=height_rad / 2,
        width_rad=width_rad,
        height_rad=height_rad,
    )


def _pinhole(node: Node, step_rad: float, rotation: Doubles, position_m: Doubles) -> Camera:
    return Pinhole(
        pixels=_decoded(node, max_pixels=MAX_SIDE_PX**2 // 8),
        step_rad=step_rad,
        rotation=rotation,
        position_m=position_m,
        focal_px=(1 / step_rad, number(node, "focalLength") / number(node, "pixelHeight")),
        centre_px=(number(node, "principalPointX"), number(node, "principalPointY")),
    )


def _decoded(node: Node, **limit: int) -> Pixels:
    blob = node["jpegImage" if node.isDefined("jpegImage") else "pngImage"]
    return decode_image(blob.read_buffer().data, **limit)


def _within_limit(pixels: Pixels) -> Pixels:
    while max(pixels.shape) > MAX_SIDE_PX:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return pixels


def aligned(panorama: Camera, point_colours: Camera, depth: Depth) -> Camera:
    """Turned about the scanner's axis to agree with the points: exporters start the circle anywhere."""
    stride = max(depth.points_m.shape[1] // 1200, 1)
    points_m = np.ascontiguousarray(depth.points_m[:, ::stride, ::stride])
    measured = np.asarray(points_m.any(axis=0))
    theirs, ours = (_detail(*camera.colours(points_m), measured) for camera in (panorama, point_colours))
    spectrum = (np.fft.rfft(theirs, axis=0) * np.fft.rfft(ours, axis=0).conj()).sum(axis=1)
    fine = 16 * len(ours)
    agreement = 16 * np.fft.irfft(spectrum, fine) / (np.linalg.norm(theirs) * np.linalg.norm(ours) + 1e-9)
    if agreement.max() < MIN_AGREEMENT:
        raise WallscanError("it does not show what the scan's points show")
    turn_rad = math.tau * int(agreement.argmax()) / fine
    quarters_rad = round(turn_rad / (math.pi / 2)) * math.pi / 2
    turn_rad = quarters_rad if abs(turn_rad - quarters_rad) < math.pi / len(ours) else turn_rad
    turn = Pose((math.cos(turn_rad / 2), 0, 0, -math.sin(turn_rad / 2))).matrix
    return replace(panorama, rotation=turn if panorama.rotation is None else panorama.rotation @ turn)


def _detail(colours: Pixels, inside: Mask, measured: Mask) -> Doubles:
    """What changes along each circle of elevation. The rest is the same at every turn."""
    known = (inside & measured).astype(np.float64)
    grey = cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY) * known

    def mean(cells: int) -> Doubles:
        return cv2.blur(grey, (3, cells)) / np.maximum(cv2.blur(known, (3, cells)), 1e-6)

    return (mean(3) - mean(31)) * known
