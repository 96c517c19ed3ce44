"""What a sender may say when. No sockets, no pixels, no clock."""

from dataclasses import dataclass

from protocol.errors import WallscanError
from protocol.limits import MAX_TILE_PX, MAX_WALLS_PER_SENDER, check_wall
from protocol.messages import RAW_CHANNELS, End, Open, ProtocolError, Tile
from protocol.wall import Rect, Wall

MIN_TILE_COST_PX = 4096


def tile_cost_px(rect: Rect, payload_bytes: int) -> int:
    """The credit that a tile takes: its pixels, or more if it is tiny or padded."""
    return min(max(rect.area_px, payload_bytes // 4, MIN_TILE_COST_PX), MAX_TILE_PX)


@dataclass
class _OpenWall:
    wall: Wall
    tiles: int = 0
    ended: bool = False


class SenderSession:
    """`ProtocolError` ends the session. Any other `WallscanError` ends only the wall in the message."""

    def __init__(self, credit_px: int) -> None:
        self.credit_px = credit_px
        self._walls: dict[int, _OpenWall] = {}
        self._last_handle = -1

    def open(self, request: Open) -> None:
        if request.handle <= self._last_handle:
            raise ProtocolError(f"handle {request.handle} is not larger than {self._last_handle}, the last")
        self._last_handle = request.handle
        if len(self._walls) >= MAX_WALLS_PER_SENDER:
            raise WallscanError(f"a sender may have {MAX_WALLS_PER_SENDER} walls open at once")
        check_wall(request.wall)
        self._walls[request.handle] = _OpenWall(request.wall)

    def spend(self, cost_px: int) -> None:
        """Any credit at all pays for one tile of any size, so that a large tile cannot be stuck."""
        if self.credit_px <= 0:
            raise ProtocolError("a tile was sent without credit")
        self.credit_px -= cost_px

    def tile(self, tile: Tile, payload_bytes: int) -> bool:
        """False for a tile that was on its way when its wall closed."""
        state = self._state(tile.handle)
        if state is None:
            return False
        if tile.number != state.tiles:
            raise ProtocolError(f"tile {tile.number} came where tile {state.tiles} was due")
        state.tiles += 1
        left, top, right, bottom = tile.rect
        if not (0 <= left < right <= state.wall.width_px and 0 <= top < bottom <= state.wall.height_px):
            raise WallscanError(f"the tile at {list(tile.rect)} is empty or lies outside the wall")
        area_px = tile.rect.area_px
        if area_px > MAX_TILE_PX:
            raise WallscanError(f"a tile of {area_px:,} pixels is past the limit of {MAX_TILE_PX:,}")
        if (channels := RAW_CHANNELS.get(tile.encoding)) and payload_bytes != area_px * channels:
            raise WallscanError(f"a tile of {area_px * channels:,} bytes came with {payload_bytes:,}")
        return True

    def end(self, request: End) -> bool:
        """False if the wall is closed already."""
        if state := self._state(request.handle):
            state.ended = True
        return state is not None

    def close(self, handle: int) -> None:
        """The daemon has finished or refused this wall."""
        self._walls.pop(handle, None)

    def _state(self, handle: int) -> _OpenWall | None:
        if handle > self._last_handle:
            raise ProtocolError(f"no wall was opened with handle {handle}")
        state = self._walls.get(handle)
        if state and state.ended:
            raise ProtocolError(f"the wall with handle {handle} has had its end")
        return state
