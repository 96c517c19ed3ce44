"""Surveys made without a detector, so that each device's place is known."""

import math

import numpy as np
from msgspec import convert

from edge.review.reading import Reader
from edge.review.steps import Step
from edge.survey import Survey
from edge.survey.decisions import record_step
from protocol.detections import Detection, Detections
from protocol.room import Place, Pose, Room, Zone
from protocol.wall import Wall
from tests.daemon.spots import spot_detector

MODEL = spot_detector().model
MM_PER_PX = 10
HEIGHT_MM = 2500
CORNERS_M = np.array([(-2, -1.5), (-2, 1.5), (2, 1.5), (2, -1.5)])
GRID = Pose((math.cos(0.3), 0, 0, math.sin(0.3)), (512_345.678, 6_123_456.789, 41.5))
NAMES = ["=1+1", "<b>x</b>", 'Küche "Süd"']


def found(label, along_mm, height_mm, score=0.9):
    return Detection(label, score, along_mm / MM_PER_PX, (HEIGHT_MM - height_mm) / MM_PER_PX, score < 0.5)


DEVICES = [
    [found("switch", 1550, 1050), found("socket", 2500, 300, 0.8), found("socket", 2000, 1800, 0.4)],
    [found("socket", 3000, 300), found("socket", 3071, 300)],
    [found("socket", 700, 1150)],
    [],
]


def room_walls(name="Kitchen", pose=GRID, frame=None):
    """4 × 3 m, with a door in wall 1, a window in wall 2 and something against wall 3."""
    room = Room(name, f"scan of {name}", 4, pose, frame)
    openings = {0: (Zone("door", 500, 450, 1400, 2500),), 1: (Zone("window", 1000, 400, 2200, 1600),)}
    for number, (start, end) in enumerate(zip(CORNERS_M, np.roll(CORNERS_M, -1, axis=0), strict=True)):
        width_m = math.dist(start, end)
        place = Place(
            (*start.tolist(), 1.0), (*((end - start) / width_m).tolist(), 0.0), (0.0, 0.0, -1.0), 0.04
        )
        size_px = round(1000 * width_m / MM_PER_PX), HEIGHT_MM // MM_PER_PX
        unseen = (Zone("covered", 1500, 1500, 2500, 2500),) * (number == 2)
        yield Wall(
            f"{name} wall {number + 1}",
            *size_px,
            MM_PER_PX,
            0,
            HEIGHT_MM,
            room,
            place,
            openings.get(number, ()),
            unseen,
        )


def view(station, number, start_m, end_m, at_m=(1, 1), turn=0.0, **zones):
    """Of the wall between two points of a plan, from a station that stands and is turned anyhow."""
    pose = Pose((math.cos(turn), 0, 0, math.sin(turn)), (*at_m, 1.5))
    start, end = (
        np.subtract((*point_m, 2.5), pose.translation_m) @ pose.matrix for point_m in (start_m, end_m)
    )
    width_m = math.dist(start, end)
    place = Place(tuple(start.tolist()), tuple(((end - start) / width_m).tolist()), (0.0, 0.0, -1.0), 0.04)
    size_px = round(1000 * width_m / MM_PER_PX), HEIGHT_MM // MM_PER_PX
    room = Room(station, station, 1, pose, "site")
    return Wall(f"{station} wall {number}", *size_px, MM_PER_PX, 0, HEIGHT_MM, room, place, **zones)


def bare_wall(name, bottom_mm=0):
    return Wall(name, 300, HEIGHT_MM // MM_PER_PX, MM_PER_PX, bottom_mm)


def record(survey, wall, detections, model=MODEL):
    """Each detection is a dark square on a light wall."""
    pixels = np.full((wall.height_px, wall.width_px, 3), 220, np.uint8)
    for _, _, x, y, _ in detections:
        pixels[round(y) - 3 : round(y) + 3, round(x) - 3 : round(x) + 3] = 30
    survey.record_wall(wall, pixels, Detections.of(detections), model)


def record_room(survey, *args, **options):
    for wall, detections in zip(room_walls(*args, **options), DEVICES, strict=True):
        record(survey, wall, detections)


def take(survey, wall, do, **more):
    """A step of the review, as the page would send it."""
    reviewed = Reader(survey).wall(wall)
    if do == "sign":
        more = {
            "shown": [entry.id for entry in reviewed.entries],
            "searched": reviewed.status.searched,
        } | more
    record_step(survey, wall, convert({"do": do, "wall": wall, **more}, Step).decisions(reviewed))
    return Reader(survey).wall(wall)


def write_rooms(path, count, frame="site"):
    """Side by side, 25 to a storey."""
    with Survey(path, writing=True) as survey:
        survey.database.execute("PRAGMA synchronous = OFF")
        for number in range(count):
            place_m = 4.2 * (number % 5), 3.2 * (number // 5 % 5), 3.0 * (number // 25)
            record_room(survey, f"Room {number}", Pose(translation_m=place_m), frame)
