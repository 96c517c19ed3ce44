"""The real room in ../shared/nygade."""

import csv
import json
import math

import cv2
import numpy as np

from edge.engine.search import search_texture
from protocol.room import Pose
from protocol.wall import Wall
from tests.scans.scenery import Device, Scene, upright

SAME_DEVICE_MM = 15


class Nygade(Scene):
    """The real room's walls, coloured by its panorama. Rays must start where its scanner stood."""

    def __init__(self, folder):
        scan = json.loads((folder / "scan.json").read_text())["scans"][0]
        walls = [wall["attributes"] for wall in json.loads((folder / "walls.json").read_text())["Walls"]]
        super().__init__(walls[0]["height"] / 1000)
        self.floor = walls[0]["origin"][2] / 1000 - self.height
        self.eye = Pose(tuple(scan["rot"][key] for key in "wxyz"), (0.0, 0.0, scan["pos"]["z"] - self.floor))
        self._panorama = cv2.imread(str(folder / "panorama.jpg"))
        for wall in walls:
            start = np.array(wall["origin"][:2]) / 1000
            end = start + np.array(wall["x"][:2]) * wall["width"] / 1000
            self.walls.append(upright(end, start, self.height, self.others[0].pixels))
        labels = list(csv.DictReader((folder / "walls" / "truth.csv").read_text().splitlines()))
        for wall, quad in zip(walls, self.walls, strict=True):
            self.devices += self._devices(quad, folder / "walls" / f"{wall['id']}.jpg", labels)

    def _devices(self, quad, path, labels):
        """The labels are in the stored texture's pixels, which are mirrored and a little askew."""
        rows = [row for row in labels if row["wall"] == path.name and row["label"] != "ignore"]
        if rows:
            down, along = np.mgrid[0.002 : quad.height : 0.004, 0.002 : quad.width : 0.004]
            points = quad.at(along[..., None], down[..., None]) - self.eye.translation_m
            seen = self._colours(points / np.linalg.norm(points, axis=2, keepdims=True))
            stored = cv2.imread(str(path))[:, ::-1]
            to_true = cv2.invertAffineTransform(alignment(seen, stored, 4))
        for row in rows:
            x_mm, y_mm = to_true @ (stored.shape[1] - float(row["x_px"]), float(row["y_px"]), 1)
            yield Device(row["label"], quad.at(x_mm / 1000, y_mm / 1000))

    def look(self, position, rays):
        return super().look(position, rays)[0], self._colours(rays)

    def _colours(self, rays):
        x, y, z = np.moveaxis(rays @ self.eye.matrix, 2, 0).astype(np.float32)
        height, width = self._panorama.shape[:2]
        maps = (
            -np.arctan2(y, x) % math.tau / math.tau * (width - 1),
            np.arccos(z.clip(-1, 1)) / math.pi * (height - 1),
        )
        return cv2.remap(self._panorama, *maps, cv2.INTER_LINEAR)


def alignment(new, stored, mm_per_px):
    """The affine map from millimetres in a new texture to those in a stored one, of 1 mm per pixel."""
    small = [
        cv2.resize(
            cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
        )
        for pixels, scale in ((new, mm_per_px / 4), (stored, 1 / 4))
    ]
    warp, criteria = (
        np.eye(2, 3, dtype=np.float32),
        (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-6),
    )
    for blur in (15, 3):
        _, warp = cv2.findTransformECC(*small, warp, cv2.MOTION_AFFINE, criteria, None, blur)
    return warp * (1, 1, 4)


def compare(folder, scanned, detector=None):
    """The correlation with the stored texture, mirrored; the devices in that, the new one and both."""
    wall, pixels = scanned.load()
    stored = np.ascontiguousarray(cv2.imread(str(folder / "walls" / f"{wall.label}.jpg"))[:, ::-1])
    warp = alignment(pixels, stored, wall.mm_per_px)
    to_stored = warp * (wall.mm_per_px, wall.mm_per_px, 1)
    to_stored[:, 2] += (wall.mm_per_px - 1) / 2
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (wall.width_px, wall.height_px)
    aligned = cv2.warpAffine(cv2.cvtColor(stored, cv2.COLOR_BGR2BGRA), to_stored, size, flags=flags)
    greys = [cv2.cvtColor(each, cv2.COLOR_BGR2GRAY)[aligned[..., 3] == 255] for each in (pixels, aligned)]
    correlation = np.corrcoef(*greys)[0, 1]
    if detector is None:
        return (correlation,)
    old = search_texture(detector, Wall("stored", *stored.shape[1::-1], 1, 0), stored).devices
    new = search_texture(detector, wall, pixels).devices
    both = sum(
        any(
            a.label == b.label and math.dist(to_stored @ (b.x_px, b.y_px, 1), a[2:4]) < SAME_DEVICE_MM
            for b in new
        )
        for a in old
    )
    return correlation, len(old), len(new), both
