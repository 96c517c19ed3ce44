"""Which pixels of a wall have arrived."""

from bisect import bisect_left, bisect_right

from protocol.errors import WallscanError
from protocol.limits import MAX_TILES_PER_WALL
from protocol.wall import Rect


class Region:
    """A union of rectangles, kept as horizontal bands. Each lists where its runs start and stop."""

    def __init__(self) -> None:
        self._tops = [0]
        self._bands: list[list[int]] = [[]]
        self._edges = 0

    def add(self, rect: Rect) -> list[Rect]:
        """Cover `rect`, and return the parts of it that were not covered before."""
        left, top, right, bottom = rect
        first = self._split(top)
        parts: list[Rect] = []
        gaps_above: list[int] = []
        for band in range(first, self._split(bottom)):
            gaps = self._cover(self._bands[band], left, right)
            band_top, band_bottom = self._tops[band : band + 2]
            if gaps and gaps == gaps_above:
                count = len(gaps) // 2
                parts[-count:] = [part._replace(bottom=band_bottom) for part in parts[-count:]]
            else:
                parts += [Rect(gaps[n], band_top, gaps[n + 1], band_bottom) for n in range(0, len(gaps), 2)]
            gaps_above = gaps
        if self._edges > 2 * MAX_TILES_PER_WALL:
            raise WallscanError("the wall's tiles are too small and too scattered")
        return parts

    def _split(self, y: int) -> int:
        """The band that starts at `y`."""
        band = bisect_left(self._tops, y)
        if band == len(self._tops) or self._tops[band] != y:
            self._tops.insert(band, y)
            self._bands.insert(band, self._bands[band - 1].copy())
            self._edges += len(self._bands[band])
        return band

    def _cover(self, edges: list[int], left: int, right: int) -> list[int]:
        """Join a run to a band, and return where the gaps that it filled start and stop."""
        low, high = bisect_left(edges, left), bisect_right(edges, right)
        start, stop = [] if low % 2 else [left], [] if high % 2 else [right]
        gaps = start + edges[low:high] + stop
        edges[low:high] = start + stop
        self._edges += len(start) + len(stop) - (high - low)
        if gaps and gaps[0] == gaps[1]:
            del gaps[:2]
        if gaps and gaps[-2] == gaps[-1]:
            del gaps[-2:]
        return gaps
