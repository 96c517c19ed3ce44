import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compiler.datasets.labelled import LabelledWall
from compiler.rendering.dice import Dice
from compiler.rendering.lighting import light, random_lighting
from compiler.rendering.materials import neutral
from compiler.rendering.plates import draw_plate
from compiler.rendering.relief import Relief, square
from compiler.rendering.scenes import render_scene
from compiler.rendering.styles import STYLES
from protocol.wall import Wall

BACKDROPS = [
    LabelledWall(Wall("photo", w, h, 2.5), np.random.default_rng(0).integers(0, 256, (h, w, 3), np.uint8), [])
    for w, h in ((500, 400), (9, 3))
]


@given(st.integers(0, 2**32 - 1))
def test_a_seed_gives_one_scene_with_its_marks_inside(seed):
    first, second = (render_scene(np.random.default_rng(seed), BACKDROPS, 2) for _ in range(2))
    assert (first.pixels == second.pixels).all()
    assert first.marks == second.marks
    assert first.pixels.shape == (first.wall.height_px, first.wall.width_px, 3)
    assert first.view.sees(first.centres_mm).all()


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("style", STYLES)
def test_gangs_lie_on_their_plate_at_its_pitch(style, vertical):
    dice = Dice(np.random.default_rng(0))
    layout = style(dice)
    relief, gangs = draw_plate(
        layout, ["socket", "switch", "fitting", "socket", "switch"], dice, vertical=vertical
    )
    assert np.diff([gang.y_mm if vertical else gang.x_mm for gang in gangs]) == pytest.approx(layout.pitch_mm)
    for gang in gangs:
        assert relief.finish[int(relief.y_mm + gang.y_mm), int(relief.x_mm + gang.x_mm), 4] == 1


def test_a_box_casts_its_shadow_away_from_the_light_and_shifts_with_parallax():
    relief = Relief(160, 160)
    relief.put(square(40), 20, neutral(0.8))
    overhead = random_lighting(Dice(np.random.default_rng(0)))._replace(
        azimuth=-np.pi / 2, elevation=0.7, direct_share=0.6, parallax_x=0.5, parallax_y=0
    )
    sprite = light(relief, overhead)
    assert sprite[110, 80, 3] < 0.85 < sprite[50, 80, 3]
    assert np.flatnonzero(sprite[80, :, 0] > 0.1).max() == pytest.approx(99 + 10, abs=1.5)
