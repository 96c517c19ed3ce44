import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compiler.native.loading import load_detector
from compiler.rendering.room import Frame, render_room, render_wall
from edge.engine.blocks import BlockGrid
from edge.engine.search import WallSearch, search_texture
from protocol.detections import Detections
from protocol.wall import Wall


@pytest.fixture(scope="module")
def detector():
    return load_detector()


def assert_finds_exactly(detector, labelled, within_mm=10):
    found = search_texture(detector, labelled.wall, labelled.pixels).devices
    assert len(found) == len(labelled.marks)
    for mark in labelled.marks:
        gaps_mm = np.hypot(found.x_px - mark.x_px, found.y_px - mark.y_px) * labelled.wall.mm_per_px
        assert gaps_mm.min() < within_mm
        assert found.labels[gaps_mm.argmin()] == mark.label


def test_every_device_of_the_demo_room_is_found_once(detector):
    for wall in render_room():
        assert_finds_exactly(detector, wall)


@settings(max_examples=20)
@given(st.integers(-200, 200), st.integers(-40, 40), st.booleans())
def test_five_gangs_across_the_corner_of_four_blocks_are_five_devices(detector, along_mm, aside_mm, vertical):
    x_mm, y_mm = (aside_mm, along_mm) if vertical else (along_mm, aside_mm)
    frame = Frame(704 + x_mm, 704 + y_mm, ["socket", "switch", "socket", "socket", "switch"], vertical)
    labelled = render_wall(0, 1408, 1408, [frame])
    assert BlockGrid(labelled.wall, 0).blocks[3].area[:2] == (704, 704)
    assert_finds_exactly(detector, labelled)


@pytest.mark.parametrize("mm_per_px", [0.5, 1, 1.7, 3])
def test_devices_in_corners_and_at_odd_heights_are_found_at_any_scale(detector, mm_per_px):
    frames = [Frame(60, 60, ["switch"]), Frame(340, 2440, ["switch"]), Frame(300, 200, ["socket"])]
    assert_finds_exactly(detector, render_wall(1, 400, 2500, frames, mm_per_px))


def test_blocks_settle_to_the_same_detections_in_any_order(detector):
    labelled = render_room()[2]
    search = WallSearch(detector, labelled.wall)
    results = [
        (block, search.search(block, labelled.pixels[block.needs.slices])) for block in search.grid.blocks
    ]
    expected = search_texture(detector, labelled.wall, labelled.pixels)
    for seed in range(20):
        search = WallSearch(detector, labelled.wall)
        order = np.random.default_rng(seed).permutation(len(results))
        assert Detections.merge(search.settle(*results[n]) for n in order) == expected
        assert search.finished


@given(st.integers(1, 300), st.integers(1, 300), st.floats(0.2, 10), st.sampled_from([0, 8, 128, 255]))
def test_blank_walls_of_any_shape_hold_nothing(detector, width, height, mm_per_px, level):
    noise = np.random.default_rng(0).integers(-3, 4, (height, width, 3))
    pixels = (level + noise).clip(0, 255).astype(np.uint8)
    assert not search_texture(detector, Wall("blank", width, height, mm_per_px), pixels)


def test_a_transparent_device_is_not_reported(detector):
    labelled = render_wall(0, 800, 400, [Frame(200, 200, ["socket"]), Frame(600, 200, ["socket"])])
    alpha = np.broadcast_to(np.repeat(np.uint8([255, 0]), 200), (200, 400))
    found = search_texture(detector, labelled.wall, np.dstack([labelled.pixels, alpha]))
    assert found.x_px.tolist() == pytest.approx([100], abs=4)
