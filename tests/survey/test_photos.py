import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.survey.photos import assemble, photo_rect, photograph
from edge.vision.view import View
from protocol.wall import Wall


@settings(max_examples=150)
@given(st.integers(1, 1400), st.integers(1, 40), st.floats(0.1, 10), st.sampled_from([3, 4]))
def test_a_photograph_covers_a_wall_of_any_shape_and_scale(width, height, mm_per_px, channels):
    wall, pixels = Wall("w", width, height, mm_per_px), np.full((height, width, channels), 200, np.uint8)
    photo = assemble(photograph(View(wall, pixels), wall.rect), photo_rect(wall))
    assert np.abs(photo - 200.0).max() <= 2
