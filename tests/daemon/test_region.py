import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.daemon.region import Region
from protocol.errors import WallscanError
from protocol.wall import Rect

corners, sides = st.integers(0, 9), st.integers(1, 7)
rects = st.builds(
    lambda x, y, width, height: Rect(x, y, x + width, y + height), corners, corners, sides, sides
)


@settings(max_examples=200)
@given(st.lists(rects, max_size=15))
def test_the_parts_are_exactly_the_pixels_that_were_not_covered(tiles):
    region, covered = Region(), np.zeros((16, 16), int)
    for tile in tiles:
        untouched = not covered[tile.slices].any()
        expected = covered.copy()
        expected[tile.slices] = 1
        parts = region.add(tile)
        for part in parts:
            assert part.area_px > 0
            covered[part.slices] += 1
        assert (covered == expected).all()
        assert parts == [tile] or not untouched


def test_a_lattice_cannot_take_quadratic_memory():
    region = Region()
    with pytest.raises(WallscanError, match="too small and too scattered"):
        for step in range(2000):
            region.add(Rect(2 * step, 0, 2 * step + 1, 10_000))
        for step in range(2000):
            region.add(Rect(5000, 2 * step, 5001, 2 * step + 1))
