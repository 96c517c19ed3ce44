"""A panorama with its pose and its walls, in the JSON files of the DURAARK tools."""

import hashlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from edge.scans.face import Face
from edge.scans.reading.pictures import read_panorama
from edge.scans.sphere import unit
from edge.scans.station import Station
from edge.tables import read_text
from edge.textures import images_in
from edge.textures.scales import name_key
from protocol.errors import WallscanError
from protocol.limits import MAX_WALL_SIDE_M
from protocol.room import Pose, Vector, Zone

Length = Annotated[float, Meta(gt=0, le=1000 * MAX_WALL_SIDE_M)]
Parsed = TypeVar("Parsed")


class _Coordinates(Struct):
    x: float
    y: float
    z: float
    w: float = 0


class _Bounds(Struct):
    elevation_minimum: float = -math.pi / 2
    elevation_maximum: float = math.pi / 2


class _Scan(Struct):
    name: str
    pos: _Coordinates
    rot: _Coordinates
    bounds: _Bounds = field(default_factory=_Bounds)


class _Pose(Struct):
    translation: _Coordinates
    rotation: _Coordinates


class _OlderScan(Struct):
    name: str
    pose: _Pose
    spherical_bounds: _Bounds = field(default_factory=_Bounds)


class _Metadata(Struct):
    scans: list[_OlderScan]


class _FlatPose(Struct, rename="camel"):
    translation_x: float
    translation_y: float
    translation_z: float
    rotation_w: float
    rotation_x: float
    rotation_y: float
    rotation_z: float
    elevation_x: float = -math.pi / 2
    elevation_y: float = math.pi / 2


class _ScanFile(Struct):
    scans: list[_Scan] = []
    e57_metadata: _Metadata | None = None
    flat: _FlatPose | None = field(name="poseInformation", default=None)


class _Wall(Struct):
    id: str
    width: Length
    height: Length
    origin: Vector
    x: Vector
    y: Vector


class _Opening(Struct):
    left: float
    top: float
    width: Length
    height: Length
    wallid: str


class _WallSymbol(Struct):
    attributes: _Wall


class _OpeningSymbol(Struct):
    attributes: _Opening


class _WallFile(Struct, rename="pascal"):
    walls: list[_WallSymbol]
    doors: list[_OpeningSymbol] = []
    windows: list[_OpeningSymbol] = []


def scan_names(path: Path) -> list[str]:
    return [scan.name for scan in _scans(path)]


def read_station(path: Path, index: int) -> Station:
    scans = _scans(path)
    scan = scans[index]
    pose = Pose((scan.rot.w, scan.rot.x, scan.rot.y, scan.rot.z), (scan.pos.x, scan.pos.y, scan.pos.z))
    if not any(pose.rotation) or scan.bounds.elevation_minimum >= scan.bounds.elevation_maximum:
        raise WallscanError("its rotation is zero, or its bounds of elevation are empty")
    picture = next((image for image in images_in(path.parent) if _shows(image, scan.name)), None)
    if picture is None:
        raise WallscanError(f"the scan has no colour: put its panorama beside it as {scan.name}.jpg")
    faces = list(_faces(_parse(_wall_file(path), _WallFile), pose))
    panorama = read_panorama(picture, scan.bounds.elevation_maximum, scan.bounds.elevation_minimum)
    frame = _digest(path) if len(scans) > 1 else None
    return Station(scan.name, _digest(picture), pose, frame, [panorama], faces=faces)


def _shows(image: Path, name: str) -> bool:
    return name_key(name) in (name_key(image.stem), name_key(image.name))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _parse(path: Path, kind: type[Parsed]) -> Parsed:
    try:
        return msgspec.json.decode(read_text(path), type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise WallscanError(f"{path.name} is not as orthogen reads it: {error}") from None


def _scans(path: Path) -> list[_Scan]:
    file = _parse(path, _ScanFile)
    if file.e57_metadata and file.e57_metadata.scans:
        older = file.e57_metadata.scans
        return [_Scan(s.name, s.pose.translation, s.pose.rotation, s.spherical_bounds) for s in older]
    if file.scans:
        return file.scans
    if (flat := file.flat) is None:
        raise WallscanError("it lists no scans: give orthogen's scan JSON, with its wall JSON beside it")
    images = images_in(path.parent)
    position = _Coordinates(flat.translation_x, flat.translation_y, flat.translation_z)
    rotation = _Coordinates(flat.rotation_x, flat.rotation_y, flat.rotation_z, flat.rotation_w)
    name = images[0].stem if len(images) == 1 else path.stem
    return [_Scan(name, position, rotation, _Bounds(flat.elevation_x, flat.elevation_y))]


def _wall_file(path: Path) -> Path:
    if '"Walls"' in read_text(path):
        return path
    files = sorted(
        file for file in path.parent.glob("[!.]*.[Jj][Ss][Oo][Nn]") if b'"Walls"' in file.read_bytes()
    )
    if len(files) > 1:
        raise WallscanError(f"both {files[0].name} and {files[1].name} list walls: keep one beside it")
    if not files:
        raise WallscanError("the scan has no walls: put orthogen's wall JSON beside it")
    return files[0]


def _faces(file: _WallFile, pose: Pose) -> Iterator[Face]:
    if len({symbol.attributes.id for symbol in file.walls}) < len(file.walls):
        raise WallscanError("two walls have the same id")
    for wall in (symbol.attributes for symbol in file.walls):
        if abs(np.linalg.norm(np.cross(wall.x, wall.y)) - 1) > 0.01:
            raise WallscanError(f"x and y of {wall.id} are not unit vectors at right angles")
        corner_m = (np.divide(wall.origin, 1000) - pose.translation_m) @ pose.matrix
        right, down = unit(wall.x @ pose.matrix), unit(wall.y @ pose.matrix)
        mirrored = bool(corner_m @ np.cross(down, right) > 0)  # x runs leftwards, as the scanner sees it
        if mirrored:
            corner_m, right = corner_m + right * wall.width / 1000, -right
        kinds: dict[Literal["door", "window"], list[_OpeningSymbol]] = {
            "door": file.doors,
            "window": file.windows,
        }
        openings = tuple(
            _zone(kind, symbol.attributes, wall, mirrored)
            for kind, symbols in kinds.items()
            for symbol in symbols
            if symbol.attributes.wallid == wall.id
        )
        yield Face(corner_m, right, down, wall.width / 1000, wall.height / 1000, True, wall.id, openings)


def _zone(kind: Literal["door", "window"], opening: _Opening, wall: _Wall, mirrored: bool) -> Zone:
    left = wall.width - opening.left - opening.width if mirrored else opening.left
    edges = np.clip(
        [left, opening.top, left + opening.width, opening.top + opening.height],
        0,
        [wall.width, wall.height] * 2,
    )
    return Zone(kind, *map(round, edges.tolist()))
