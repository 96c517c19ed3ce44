"""Furnished rooms, and a scanner that casts rays into them. Metres; the floor is at z = 0."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import cv2
import numba
import numpy as np

from compiler.rendering.room import Frame, render_wall
from protocol.room import Pose

DOWN = np.array([0.0, 0.0, -1.0])
MAX_HOLES = 3


@dataclass
class Quad:
    corner: np.ndarray
    right: np.ndarray
    down: np.ndarray
    width: float
    height: float
    pixels: np.ndarray
    holes: list = field(default_factory=list)
    """Left, top, right and bottom."""

    @property
    def normal(self):
        return np.cross(self.down, self.right)

    def at(self, along, down, proud=0.0):
        return self.corner + along * self.right + down * self.down + proud * self.normal


class Device(NamedTuple):
    label: str
    position: np.ndarray


def paint(*bgr):
    return np.full((2, 2, 3), bgr, np.uint8)


def upright(start, end, top, pixels, bottom=0.0):
    span = np.array([*np.subtract(end, start), 0.0])
    width = np.linalg.norm(span)
    return Quad(np.array([*start, top], float), span / width, DOWN, width, top - bottom, pixels)


class Scene:
    def __init__(self, height=2.5, seed=0):
        self.height, self.seed = height, seed
        self.walls, self.others, self.devices = [], [], []
        for z, shade in ((0, (70, 100, 130)), (height, (235, 235, 235))):
            self.others.append(Quad(np.array([-30.0, -30, z]), *np.eye(3)[:2], 60, 60, paint(*shade)))

    def add_room(self, corners, frames=None):
        """`corners` run clockwise. `frames` gives each wall's number its (along, height, labels)."""
        for number, (start, end) in enumerate(pairwise([*corners, corners[0]])):
            self.walls.append(wall := upright(start, end, self.height, None))
            self._decorate(wall, (frames or {}).get(number, []))
        return self

    def _decorate(self, quad, frames):
        self.seed += 1
        top = quad.corner[2]
        frames = [Frame(1000 * along, 1000 * (top - height), labels) for along, height, labels in frames]
        scale = 2 if frames else 10
        rendered = render_wall(self.seed, 1000 * quad.width, 1000 * quad.height, frames, scale)
        quad.pixels = rendered.pixels
        for mark, (x_mm, y_mm) in zip(rendered.marks, rendered.centres_mm, strict=True):
            self.devices.append(Device(mark.label, quad.at(x_mm / 1000, y_mm / 1000)))

    def add_box(self, wall, along, width, depth, top, bottom=0.0, gap=0.0, frames=(), shade=(60, 90, 140)):
        """Parallel to a wall, and `gap` in front of it."""
        wall = self.walls[wall]
        plan = [(along, gap), (along, gap + depth), (along + width, gap + depth), (along + width, gap)]
        plan = [wall.at(x, 0, out)[:2] for x, out in plan]
        sides = [upright(*ends, top, paint(*shade), bottom) for ends in pairwise([*plan, plan[0]])]
        if frames:
            self._decorate(sides[1], frames)
        lids = [
            Quad(np.array([*plan[0], z]), wall.right, wall.normal, width, depth, paint(*shade))
            for z in (top, bottom)
        ]
        self.others += sides + lids
        return self

    def add_opening(self, wall, along, width, top, bottom=0.0, closed=False, thickness=0.12):
        """With reveals. An open one shows whatever lies beyond, or nothing."""
        wall, thickness = self.walls[wall], 0.05 if closed else thickness
        wall.holes.append((along, self.height - top, along + width, self.height - bottom))
        plan = [(along, 0), (along, -thickness), (along + width, -thickness), (along + width, 0)]
        plan = [wall.at(x, 0, out)[:2] for x, out in plan]
        sides = [upright(*ends, top, paint(150, 170, 190), bottom) for ends in pairwise(plan)]
        self.others += sides if closed else sides[::2]
        for z in (top, bottom):
            self.others.append(
                Quad(np.array([*plan[1], z]), wall.right, wall.normal, width, thickness, paint(220, 220, 220))
            )
        return self

    def look(self, position, directions):
        """The range, infinite for a miss, and the colour along ... × 3 unit vectors."""
        quads = self.walls + self.others
        frames = np.array([[quad.corner - position, quad.right, quad.down, quad.normal] for quad in quads])
        sizes = np.array([(quad.width, quad.height) for quad in quads], float)
        holes = np.array(
            [[*quad.holes, *[(0, 0, 0, 0)] * (MAX_HOLES - len(quad.holes))] for quad in quads], float
        )
        hits = _cast(np.ascontiguousarray(directions).reshape(-1, 3), frames, sizes, holes)
        ranges, numbers, x, y = hits.reshape(4, *directions.shape[:2])
        colours = np.full(directions.shape, 250, np.uint8)
        for number in np.flatnonzero(np.bincount(numbers.astype(int).ravel() + 1)[1:]):
            pixels = quads[number].pixels
            maps = x * pixels.shape[1] - 0.5, y * pixels.shape[0] - 0.5
            seen = cv2.remap(pixels, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            cv2.copyTo(seen, (numbers == number).astype(np.uint8), colours)
        return ranges, colours


@numba.njit(cache=True)
def _cast(rays, frames, sizes, holes):
    hits = np.zeros((4, len(rays)), np.float32)
    hits[0], hits[1] = np.inf, -1
    for quad in range(len(frames)):
        corner, right, down, normal = frames[quad, 0], frames[quad, 1], frames[quad, 2], frames[quad, 3]
        reach, left, top = (corner * normal).sum(), (corner * right).sum(), (corner * down).sum()
        for n in range(len(rays)):
            a, b, c = rays[n, 0], rays[n, 1], rays[n, 2]
            distance = reach / (a * normal[0] + b * normal[1] + c * normal[2] + 1e-15)
            if not 0 < distance < hits[0, n]:
                continue
            x = distance * (a * right[0] + b * right[1] + c * right[2]) - left
            y = distance * (a * down[0] + b * down[1] + c * down[2]) - top
            solid = 0 <= x <= sizes[quad, 0] and 0 <= y <= sizes[quad, 1]
            for k in range(MAX_HOLES if solid else 0):
                solid &= not (
                    holes[quad, k, 0] < x < holes[quad, k, 2] and holes[quad, k, 1] < y < holes[quad, k, 3]
                )
            if solid:
                hits[0, n], hits[1, n], hits[2, n], hits[3, n] = (
                    distance,
                    quad,
                    x / sizes[quad, 0],
                    y / sizes[quad, 1],
                )
    return hits


def rotation(yaw_deg=0.0, tilt_deg=0.0):
    """A quaternion: about x by the tilt, then about z."""
    yaw, tilt = math.radians(yaw_deg) / 2, math.radians(tilt_deg) / 2
    c, s = math.cos(yaw), math.sin(yaw)
    return c * math.cos(tilt), c * math.sin(tilt), s * math.sin(tilt), s * math.cos(tilt)


def directions(azimuths, elevations):
    azimuths, elevations = np.asarray(azimuths), np.asarray(elevations)
    flat = np.cos(elevations)
    return np.stack(
        np.broadcast_arrays(flat * np.cos(azimuths), flat * np.sin(azimuths), np.sin(elevations)), axis=-1
    )


@dataclass
class Scanner:
    scene: Scene
    pose: Pose
    """In the scene."""
    step_deg: float = 0.3
    noise_m: float = 0.002

    @property
    def shape(self):
        return round(360 / self.step_deg), round(150 / self.step_deg)

    def look(self, rays):
        return self.scene.look(np.array(self.pose.translation_m), rays @ self.pose.matrix.T)

    def sweeps(self):
        """Blocks of upright lines, from -60° up: local points, BGR, validity, rows, columns."""
        (columns, rows), rng = self.shape, np.random.default_rng(1)
        elevations = np.radians(-60 + (np.arange(rows) + 0.3) * self.step_deg)
        for first in range(0, columns, 64):
            column, row = np.mgrid[first : min(first + 64, columns), :rows]
            # The head turns while the mirror spins, so that no line is quite upright.
            rays = directions((column + row / rows * 0.4) * (math.tau / columns), elevations)
            ranges, colours = self.look(rays)
            valid = np.isfinite(ranges)
            ranges = np.where(valid, ranges + self.noise_m * rng.standard_normal(ranges.shape, np.float32), 0)
            yield (
                (rays * ranges[..., None]).reshape(-1, 3),
                colours.reshape(-1, 3),
                valid.ravel(),
                row.ravel(),
                column.ravel(),
            )

    def panorama(self, width, span_deg=180, left_deg=0.0):
        azimuths = math.radians(left_deg) - (np.arange(width) + 0.5) * math.tau / width
        elevations = math.pi / 2 - (np.arange(round(width * span_deg / 360)) + 0.5) * math.tau / width
        bands = np.array_split(elevations, len(elevations) // 64 + 1)
        return np.vstack([self.look(directions(azimuths, band[:, None]))[1] for band in bands])


def living_room(seed=0):
    """Five walls at odd angles, a door to a hall, a window, a closed door, furniture and a surface box."""
    frames = {
        0: [(0.5, 0.3, ["socket"] * 2), (2.3, 1.05, ["switch"])],
        1: [(2.4, 1.15, ["socket"] * 3)],
        3: [(1.7, 1.05, ["switch", "socket"])],
        4: [(1.0, 0.3, ["socket"])],
    }
    scene = Scene(2.5, seed).add_room([(0, 0), (0, 3.6), (3.4, 3.9), (4.4, 2.6), (4.2, 0)], frames)
    scene.add_opening(0, 2.5, 0.85, 2.05).add_opening(1, 0.6, 1.2, 2.1, 0.9).add_opening(
        3, 0.5, 0.9, 2.0, closed=True
    )
    scene.others.append(upright((-1.4, -1), (-1.4, 6), 2.5, paint(190, 200, 200)))
    scene.add_box(4, 2.6, 1.2, 0.6, 2.15).add_box(2, 0.3, 1.0, 0.45, 0.8).add_box(0, 1.0, 1.0, 0.02, 1.9, 1.3)
    return scene.add_box(
        4, 1.75, 0.16, 0.055, 1.23, 1.07, frames=[(0.08, 1.15, ["socket"])], shade=(200, 205, 210)
    )


def random_room(seed):
    """A skewed quadrilateral, perhaps with a chimney breast, furnished at random. Its middle is at (0, 0)."""
    rng = np.random.default_rng(seed)
    half = rng.uniform(1.6, 2.6, 2)
    corners = [half * sign + rng.uniform(-0.25, 0.25, 2) for sign in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
    if rng.random() < 0.5:
        edge = corners[0] - corners[3]
        out = np.array([edge[1], -edge[0]]) / np.linalg.norm(edge) * rng.uniform(0.25, 0.45)
        first, second = (corners[3] + edge * share for share in (0.36, 0.64))
        corners += [first, first + out, second + out, second]
    labels = [["socket"], ["switch"], ["socket"] * 2, ["switch", "socket"]]
    frames = {
        wall: [(rng.uniform(1.6, 2.0), rng.uniform(1.05, 1.2), labels[rng.integers(4)])] for wall in range(3)
    }
    scene = Scene(rng.uniform(2.35, 3.0), 100 * seed).add_room(corners, frames)
    scene.add_opening(0, 0.4, 0.85, 2.05, closed=rng.random() < 0.5).add_opening(1, 0.3, 1.0, 2.1, 0.9)
    scene.add_box(2, rng.uniform(0, 0.1), 0.9, 0.55, rng.uniform(1.8, 2.2))
    scene.add_box(1, rng.uniform(1, 1.5), 1.3, 0.8, rng.uniform(0.4, 0.8), gap=rng.uniform(0, 0.2))
    return scene.add_box(0, 1.3, 1.2, 0.015, 0.08)


def plain_room(frames=None, width=4.0, depth=3.0, seed=0):
    """Its middle is at (0, 0). Wall 0 is at -x."""
    x, y = width / 2, depth / 2
    return Scene(2.5, seed).add_room([(-x, -y), (-x, y), (x, y), (x, -y)], frames)


def awkward_rooms():
    """By name. In each, a scanner near (0, 0) sees all of the walls' ends, or can infer them."""
    rooms = {
        name: plain_room() for name in ("beam", "pillar", "kitchen", "attic", "tall window", "bookshelf")
    }
    rooms["beam"].add_box(0, 0, 3, 0.25, 2.5, 2.1, gap=0.9)
    rooms["pillar"].add_box(2, 1.3, 0.15, 0.15, 2.5, gap=0.9)
    rooms["kitchen"].add_box(1, 0.8, 2.4, 0.6, 0.9).add_box(1, 0.8, 2.4, 0.35, 2.2, 1.45)
    slope = np.array([0, -1, 1]) / math.sqrt(2)
    rooms["attic"].others.append(
        Quad(np.array([-2, 1.5, 1.3]), np.eye(3)[0], slope, 4, 2, paint(230, 230, 230))
    )
    rooms["tall window"].add_opening(1, 1.0, 1.8, 2.5, 0.8)
    for top in (0.4, 0.8, 1.2, 1.6, 2.0):
        rooms["bookshelf"].add_box(3, 0.5, 2.5, 0.28, top, top - 0.25)
    rooms["corridor"] = (
        plain_room(width=14, depth=1.4).add_opening(1, 8, 0.9, 2.05).add_opening(3, 4, 0.9, 2.05)
    )
    rooms["bay"] = Scene().add_room(
        [(-2, -1.5), (-2, 1.5), (-0.9, 1.7), (0, 1.7), (0.6, 1.6), (2, 1), (2, -1.5)]
    )
    rooms["thick"] = plain_room().add_opening(1, 0.4, 1.0, 2.2, 0.8, thickness=0.45)
    rooms["thick"].add_opening(2, 0.2, 0.9, 2.05, thickness=0.3)
    rooms["leaning"] = plain_room()
    wall = rooms["leaning"].walls[0]
    wall.down = wall.down * math.cos(0.006) + wall.normal * math.sin(0.006)
    return rooms
