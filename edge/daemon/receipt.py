"""Keeps account of the tiles of one open wall."""

from collections import deque
from dataclasses import dataclass, field

from edge.daemon.assembly import Piece
from edge.daemon.region import Region
from edge.survey.fingerprint import combined, fingerprint
from protocol.errors import WallscanError
from protocol.limits import MAX_TILES_PER_WALL
from protocol.wall import Pixels, Rect, Wall


@dataclass(eq=False, slots=True)
class Arrival:
    """A tile between its arrival and its acknowledgement."""

    rect: Rect
    parts: list[Rect]
    """What it adds to the wall: nothing, if it is a repeat."""
    arrived_at: float
    decoded: bool = False
    pieces: list[Piece] = field(default_factory=list)


class Receipt:
    """Where tiles overlap, the first one counts. An exact repeat must have the same pixels."""

    def __init__(self, wall: Wall) -> None:
        self.wall = wall
        self.arrivals: deque[Arrival] = deque()
        self.fingerprint = 0
        self.decoded_px = 0
        self._covered = Region()
        self._fingerprints: dict[Rect, int] = {}

    @property
    def whole(self) -> bool:
        return self.decoded_px == self.wall.rect.area_px

    def restore(self, piece: Piece) -> None:
        self._covered.add(piece.rect)
        self._fingerprints[piece.rect] = piece.fingerprint
        self._count(piece)

    def arrive(self, rect: Rect, arrived_at: float) -> Arrival:
        arrival = Arrival(rect, self._covered.add(rect), arrived_at)
        if len(self._fingerprints) + len(arrival.parts) > MAX_TILES_PER_WALL:
            raise WallscanError(f"the wall has more than {MAX_TILES_PER_WALL:,} tiles: send larger ones")
        self.arrivals.append(arrival)
        return arrival

    def fill(self, arrival: Arrival, pixels: Pixels) -> None:
        """Give an arrival its pieces. Tiles are decoded in any order."""
        rect = arrival.rect
        tile_hash = fingerprint(pixels, rect.left, rect.top)
        if self._fingerprints.setdefault(rect, tile_hash) != tile_hash:
            raise WallscanError(f"the tile at {list(rect)} came before with different pixels")
        for part in arrival.parts:
            if part == rect:
                piece = Piece(rect, tile_hash, pixels)
            else:
                kept = pixels[part.slices_in(rect)].copy()
                piece = Piece(part, fingerprint(kept, part.left, part.top), kept)
                self._fingerprints.setdefault(part, piece.fingerprint)
            arrival.pieces.append(piece)
            self._count(piece)
        arrival.decoded = True

    def _count(self, piece: Piece) -> None:
        self.fingerprint = combined((self.fingerprint, piece.fingerprint))
        self.decoded_px += piece.rect.area_px
