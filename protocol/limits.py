"""What a daemon refuses, before it allocates anything."""

from protocol.errors import WallscanError
from protocol.wall import Wall

MAX_HEADER_BYTES = 4096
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
