"""What a daemon refuses, before it allocates anything."""

import math

from protocol.errors import WallscanError
from protocol.room import Place, Room
from protocol.wall import Wall

MAX_HEADER_BYTES = 32_768
MAX_TILE_PX = 2**25
MAX_FRAME_BYTES = 4 * MAX_TILE_PX
MAX_NAME_CHARS = 255
MAX_WALL_SIDE_M = 500
MAX_WALL_M2 = 2000
MAX_WALL_PX = 2_000_000_000
MAX_TILES_PER_WALL = 500_000
MAX_WALLS_PER_SENDER = 32
MAX_OPEN_WALLS = 512
MAX_PEERS = 256
MAX_ZONES = 400
"""Of each sort on one wall: openings, unseen parts and reliefs."""
MAX_COORDINATE_M = 1e8
MAX_REASON_CHARS = 1000
MAX_FAILURES = 1000
MM_PER_PX_RANGE = (0.1, 10.0)
HEIGHT_MM_RANGE = (-100_000.0, 100_000.0)


def check_wall(wall: Wall) -> None:
    if not 0 < len(wall.name) <= MAX_NAME_CHARS:
        raise WallscanError(f"a wall's name has 1 to {MAX_NAME_CHARS} characters, not {len(wall.name)}")
    for name, value, (low, high) in (
        ("mm_per_px", wall.mm_per_px, MM_PER_PX_RANGE),
        ("bottom_mm", wall.bottom_mm, HEIGHT_MM_RANGE),
        ("ceiling_mm", wall.ceiling_mm, HEIGHT_MM_RANGE),
    ):
        if value is not None and not low <= value <= high:
            raise WallscanError(f"{name} is {value:g}, which is not between {low:g} and {high:g}")
    size = f"a wall of {wall.width_px} × {wall.height_px} pixels"
    if min(wall.width_px, wall.height_px) < 1:
        raise WallscanError(f"{size} is empty")
    if (
        wall.width_px * wall.height_px > MAX_WALL_PX
        or wall.area_m2 > MAX_WALL_M2
        or max(wall.width_px, wall.height_px) * wall.mm_per_px > 1000 * MAX_WALL_SIDE_M
    ):
        raise WallscanError(
            f"{size} is past the limit of {MAX_WALL_SIDE_M} m a side, {MAX_WALL_M2:,} m² "
            f"or {MAX_WALL_PX:,} pixels"
        )
    zones = wall.openings, wall.unseen, wall.place.reliefs if wall.place else ()
    if max(map(len, zones)) > MAX_ZONES:
        raise WallscanError(f"a wall has at most {MAX_ZONES} openings, unseen parts or reliefs")
    if any(
        abs(mm) > 2000 * MAX_WALL_SIDE_M
        for sort in zones
        for zone in sort
        for mm in zone
        if not isinstance(mm, str)
    ):
        raise WallscanError("an opening, an unseen part or a relief lies far outside its wall")
    if wall.room and wall.place and wall.name.startswith(wall.room.name):
        _check_placing(wall.room, wall.place)
    elif wall.room or wall.place:
        raise WallscanError("a scanned wall needs a room, a place, and a name that begins with its room's")


def _check_placing(room: Room, place: Place) -> None:
    if not all(0 < len(name) <= MAX_NAME_CHARS for name in (room.name, room.scan, room.frame or "none")):
        raise WallscanError(
            f"the names of a room, its scan and its frame have 1 to {MAX_NAME_CHARS} characters"
        )
    numbers = *room.pose.translation_m, *(room.stand_m or ()), *place.corner_m, place.step_deg, room.walls
    if not all(abs(number) <= MAX_COORDINATE_M for number in numbers):
        raise WallscanError(f"a wall's place and its room's pose take numbers up to {MAX_COORDINATE_M:g}")
    if not place.step_deg > 0:
        raise WallscanError("step_deg must be above 0")
    units = (
        math.hypot(*place.right),
        math.hypot(*place.down),
        math.dist(place.right, place.down) / math.sqrt(2),
    )
    if not (all(abs(length - 1) < 0.01 for length in units) and 0.5 < math.hypot(*room.pose.rotation) < 2):
        raise WallscanError(
            "a wall's axes are unit vectors at right angles, and a rotation is a unit quaternion"
        )
    if not place.normal @ place.corner_m < -0.001:
        raise WallscanError("the wall faces away from its scanner, so its texture would be a mirror image")
