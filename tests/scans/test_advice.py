import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge.scans.advice import Site
from edge.scans.masks import rectangles
from edge.scans.planning import Plan
from edge.scans.resolution import COARSEST_MM, points_per_cm2
from protocol.room import Pose
from tests.scans.scenery import Scanner, Scene, plain_room, rotation
from tests.scans.truth import only_room
from tests.scans.writing import write_scan


@pytest.fixture
def scan(tmp_path, monkeypatch):
    """Quick scans are coarse, so here coarseness counts only if a `limit_mm` is given."""

    def walls(scene, x, y, limit_mm=100, **options):
        for module in ("sight", "standpoint"):
            monkeypatch.setattr(f"edge.scans.{module}.COARSEST_MM", limit_mm)
        scanner = Scanner(scene, Pose(rotation(30), (x, y, 1.2)), 0.4)
        return [
            each.wall for each in only_room(write_scan(tmp_path / f"{x} {y}.e57", scanner), **options).walls
        ]

    return walls


def advice(walls, *others):
    return Site([*walls, *others]).advice(walls[0].room)


def standpoint(walls):
    return walls[0].room.pose.apply(walls[0].room.stand_m)[:2]


@given(st.floats(0.5, 6), st.floats(-1.2, 1.2), st.floats(-1.2, 1.2))
def test_the_density_is_the_inverse_of_the_thesis_integral(distance_m, azimuth, elevation):
    def across(phi):
        return (
            math.sin(phi) / (2 * math.cos(phi) ** 2) + math.log((1 + math.sin(phi)) / (1 - math.sin(phi))) / 4
        )

    half = math.radians(0.036) / 2
    area_m2 = distance_m**2 * (math.tan(elevation + half) - math.tan(elevation - half))
    area_m2 *= across(azimuth + half) - across(azimuth - half)
    spot_m = distance_m * math.tan(azimuth), distance_m * math.tan(elevation) / math.cos(azimuth)
    assert points_per_cm2(distance_m, *spot_m, 2 * half) == pytest.approx(1e-4 / area_m2, rel=1e-4)


@pytest.mark.parametrize(
    ("step_deg", "scanner_height_m", "fewest"), [(0.036, 0, 6.69), (0.036, 1.5, 9.27), (0.009, 0, 107.0)]
)
def test_the_thesis_room_has_6_to_7_points_a_cm2_only_from_the_floor_at_coarser_steps(
    step_deg, scanner_height_m, fewest
):
    walls = Plan(6, 5, 3, math.radians(step_deg), scanner_height_m).forecast([(3, 2.5)])
    assert min(wall.points_per_cm2.min() for wall in walls) == pytest.approx(fewest, rel=0.002)


@given(arrays(bool, (7, 9)))
def test_rectangles_cover_a_mask_exactly(mask):
    cover = np.zeros(mask.shape, int)
    for rect in rectangles(mask):
        cover[rect.slices] += 1
    assert np.array_equal(cover, mask)


def test_a_wardrobe_against_the_wall_is_reported_but_asks_for_no_scan(scan):
    walls = scan(plain_room().add_box(1, 1.4, 1.2, 0.5, 2.0), 0, -0.4)
    assert max(Site(walls).coverage(wall).covered for wall in walls) == pytest.approx(0.25, abs=0.04)
    assert advice(walls) == ([], None)


def test_a_scan_from_the_advised_spot_sees_behind_a_screen(scan):
    scene = plain_room().add_box(2, 0.2, 1.2, 0.05, 1.9, gap=1.2)
    first = scan(scene, -1, 0.3, registered=True)
    assert any("hidden" in reason for reason in advice(first).reasons)
    second = scan(scene, *standpoint(first), registered=True)
    assert advice(first, *second) == ([], None)
    alone = [wall.in_room(replace(wall.room, frame=None)) for wall in second]
    assert advice(first, *alone) == advice(first)


def test_a_room_that_goes_round_a_corner_is_not_done(scan):
    scene = Scene().add_room([(-1.5, -2), (-1.5, 3), (3, 3), (3, 1.2), (1, 1.2), (1, -2)])
    first = scan(scene, 0, -0.3, registered=True)
    assert sum("goes on past" in reason for reason in advice(first).reasons) == 2
    assert advice(first, *scan(scene, *standpoint(first), registered=True)).reasons == []


def test_the_far_end_of_a_long_room_is_too_coarse_as_the_plan_says(scan):
    limit_mm = 40
    walls = scan(plain_room(width=8), -2.5, 0, limit_mm)
    forecast = Plan(8, 3, 2.5, math.radians(0.4), 1.2).forecast([(1.5, 1.5)])
    assert sorted(Site(walls).coverage(wall).coarse for wall in walls) == pytest.approx(
        sorted((wall.spacings_mm > limit_mm).mean() for wall in forecast), abs=0.04
    )
    assert "too coarse" in advice(walls).reasons[0] and standpoint(walls)[0] > 0


def test_plan_finds_enough_stations_and_draws_them(command, tmp_path):
    code, lines, _ = command("plan", 20, 2, 2.5)
    assert (code, " and " in lines[0], lines[-1].startswith("That is enough")) == (0, True, True)
    code, lines, _ = command("plan", 20, 2, 2.5, "--at", 1, 1)
    assert "NOT enough" in lines[-1] and float(lines[2].split()[2]) > COARSEST_MM
    reds = [(cv2.imread(name) == (50, 50, 220)).all(axis=2).sum() for name in ("plan.png", "plan (2).png")]
    assert reds[1] > 4 * reds[0]
    assert command("plan", 4, 3, 2.5, "--at", 5, 1)[::2] == (1, ["wallscan: --at must lie inside the room"])
