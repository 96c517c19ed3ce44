"""An E57 file's scans and their points, through libE57."""

import math
import struct
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pye57 import libe57

from edge.arrays import Floats
from edge.scans.sphere import Doubles
from protocol.errors import WallscanError
from protocol.room import Pose

Node: TypeAlias = Any

CHUNK_POINTS = 2**16
"""Small enough for the cache, and for other threads: libE57 holds the GIL while it reads."""
CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
BGR = ("colorBlue", "colorGreen", "colorRed")
SIGNATURE = b"ASTM-E57"
HEADER = struct.Struct("<8sIIQ")
"""The signature, two version numbers and the file's length."""


class Chunk(NamedTuple):
    """Valid points only. The arrays are good until the next chunk is read."""

    points_m: Doubles
    """(x, y, z) × n."""
    colours: Floats | None
    """(blue, green, red) × n, from 0 to 255. Negative for a point without a colour."""
    records: int
    """How many were read, valid or not."""


def require_whole(path: Path) -> None:
    """A writer fills in the header last, and a copy is shorter than its header says."""
    with path.open("rb") as file:
        signature, _, _, length = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size, b"\0"))
    if signature.strip(b"\0") not in SIGNATURE:
        raise WallscanError("not an E57 file")
    if not length or path.stat().st_size < length:
        raise IncompleteError("the file is incomplete: its export or copy has not finished")


class IncompleteError(WallscanError):
    pass


@contextmanager
def opened(path: Path) -> Iterator[Node]:
    """The file's root."""
    require_whole(path)
    try:
        file = libe57.ImageFile(str(path), "r")
        try:
            yield file.root()
        finally:
            file.close()
    except libe57.E57Exception as error:
        raise WallscanError(f"the E57 file is damaged: {str(error).splitlines()[0]}") from None


def children(node: Node, name: str) -> list[Node]:
    return [node[name][n] for n in range(len(node[name]))] if node.isDefined(name) else []


def text(node: Node, name: str) -> str:
    return str(node[name].value()).strip() if node.isDefined(name) else ""


def number(node: Node, *path: str, default: float = 0.0) -> float:
    for name in path:
        if not node.isDefined(name):
            return default
        node = node[name]
    return float(node.scaledValue() if isinstance(node, libe57.ScaledIntegerNode) else node.value())


def pose_of(node: Node) -> Pose:
    w, x, y, z = (number(node, "pose", "rotation", name) for name in "wxyz")
    east, north, up = (number(node, "pose", "translation", name) for name in "xyz")
    if not math.isfinite(w + x + y + z + east + north + up):
        raise WallscanError("its pose is not a number")
    return Pose((w, x, y, z) if any((w, x, y, z)) else Pose().rotation, (east, north, up))


class Points:
    """One scan's points."""

    def __init__(self, scan: Node) -> None:
        self._scan, self._records = scan, scan["points"]
        self._fields = libe57.StructureNode(self._records.prototype())
        self.count: int = self._records.childCount()
        self.coloured = all(map(self._fields.isDefined, BGR))
        self._cartesian = all(map(self._fields.isDefined, CARTESIAN))
        self.centred = not self._cartesian or self._fields.isDefined("rowIndex")
        """Stored as the scanner took them, so that their origin can be trusted to be the scanner."""

    def chunks(self) -> Generator[Chunk, None, None]:
        if not self.count:
            return  # libE57 cannot even open a reader on some empty scans
        coordinates, colours = np.empty((3, CHUNK_POINTS)), np.empty((3, CHUNK_POINTS), np.float32)
        invalid, colourless = np.zeros((2, CHUNK_POINTS), np.int8)
        state = "cartesianInvalidState" if self._cartesian else "sphericalInvalidState"
        arrays: dict[str, NDArray[Any]] = dict(
            zip(CARTESIAN if self._cartesian else SPHERICAL, coordinates, strict=True)
        )
        arrays |= dict(zip(BGR, colours, strict=True)) if self.coloured else {}
        flags = {state: invalid, "isColorInvalid": colourless}
        arrays |= {name: array for name, array in flags.items() if self._fields.isDefined(name)}
        buffers, file = libe57.VectorSourceDestBuffer(), self._scan.destImageFile()
        for name, array in arrays.items():
            buffers.append(libe57.SourceDestBuffer(file, name, array, CHUNK_POINTS, True, True))
        low, high = self._colour_limits() if self.coloured else (0, 255)
        reader = self._records.reader(buffers)
        try:
            while records := reader.read():
                points_m = coordinates[:, :records]
                points_m = points_m if self._cartesian else _from_spherical(*points_m)
                if (low, high) != (0, 255):
                    colours[:, :records] = (colours[:, :records] - low) * (255 / (high - low))
                if colourless.any():
                    colours[:, colourless != 0] = -1
                valid, bgr = (
                    (invalid[:records] == 0) & np.isfinite(points_m).all(axis=0),
                    colours[:, :records],
                )
                if not valid.all():
                    points_m, bgr = points_m.compress(valid, axis=1), bgr.compress(valid, axis=1)
                yield Chunk(points_m, bgr if self.coloured else None, records)
        finally:
            reader.close()

    def _colour_limits(self) -> tuple[float, float]:
        low, high = (number(self._scan, "colorLimits", f"colorRed{end}") for end in ("Minimum", "Maximum"))
        if low < high:
            return low, high
        red = self._fields["colorRed"]
        if isinstance(red, libe57.ScaledIntegerNode):
            return 0, red.scaledMaximum() or 1
        if 0 < red.maximum() < 2**16:
            return 0, red.maximum()
        return 0, 1 if isinstance(red, libe57.FloatNode) else 255


def _from_spherical(range_m: Doubles, azimuth: Doubles, elevation: Doubles) -> Doubles:
    turn, tilt = azimuth.astype(np.float32), elevation.astype(np.float32)  # whose sines are vectorised
    flat_m = range_m * np.cos(tilt)
    return np.stack([flat_m * np.cos(turn), flat_m * np.sin(turn), range_m * np.sin(tilt)])
