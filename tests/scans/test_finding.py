import numpy as np
import pytest

from edge.engine.search import search_texture
from edge.scans.rooms import read_rooms
from protocol.room import Pose
from tests.scans.nygade import Nygade
from tests.scans.scenery import Scanner, Scene, awkward_rooms, plain_room, random_room, rotation
from tests.scans.truth import device_errors_mm, only_room, positions, wall_errors
from tests.scans.writing import write_scan


def check_walls(scene, pose, path, step_deg=0.4):
    walls = [each.wall for each in only_room(write_scan(path, Scanner(scene, pose, step_deg))).walls]
    offset_mm, angle_deg, ends_mm = np.max(wall_errors(scene, walls, pose), axis=0)
    assert offset_mm < 10 and angle_deg < 0.5 and ends_mm < 50
    assert len(walls) <= len(scene.walls)
    for wall in walls:
        assert (wall.bottom_mm, wall.ceiling_mm) == pytest.approx((0, 1000 * scene.height), abs=5)
    return walls


@pytest.mark.parametrize("seed", range(6))
def test_walls_are_found_in_furnished_rooms(seed, tmp_path):
    check_walls(random_room(seed), Pose(rotation(47 * seed, seed), (0.2, -0.1, 1.4)), tmp_path / "room.e57")


@pytest.mark.parametrize("name", awkward_rooms())
def test_walls_are_found_in_awkward_rooms(name, tmp_path):
    check_walls(awkward_rooms()[name], Pose(rotation(20, 1), (0.1, -0.2, 1.4)), tmp_path / "room.e57", 0.3)


def test_a_scanner_may_hang_upside_down(tmp_path):
    check_walls(plain_room(), Pose(rotation(10, 178), (0.1, 0, 1.2)), tmp_path / "room.e57", 0.6)


def test_nygades_walls_are_found(shared, tmp_path):
    scene = Nygade(shared / "nygade")
    assert (
        len(check_walls(scene, Pose(rotation(200, 2), scene.eye.translation_m), tmp_path / "room.e57")) == 6
    )


def test_furniture_alone_is_no_room(tmp_path):
    scene = plain_room().add_box(0, 1, 1.2, 0.6, 2.1)
    scene.walls = []
    (error,) = read_rooms(
        write_scan(tmp_path / "yard.e57", Scanner(scene, Pose(translation_m=(0, 0, 1.4)), 0.6))
    )
    assert "no walls" in error.reason


def test_the_next_rooms_walls_are_left_out(tmp_path):
    scene = Scene().add_room([(-2, -1.5), (-2, 1.5), (1, 1.5), (1, -1.5)]).add_opening(2, 0.1, 1.8, 2.1)
    scene.add_room([(1.12, -1.5), (1.12, 1.5), (3, 1.5), (3, -1.5)]).add_opening(4, 1.1, 1.8, 2.1)
    scene.others, scene.walls = scene.others + scene.walls[4:], scene.walls[:4]
    check_walls(scene, Pose(translation_m=(-0.3, 0.2, 1.4)), tmp_path / "room.e57")


@pytest.fixture(scope="module")
def living_walls(living):
    """In the scene's order."""
    scanner, path = living
    walls = only_room(path).walls
    assert len(walls) == 5
    return [
        max(walls, key=lambda w: true.right @ scanner.pose.matrix @ w.wall.place.right)
        for true in scanner.scene.walls
    ]


def test_doors_and_windows_are_found_open_or_closed(living_walls):
    found = [(number, *opening) for number, each in enumerate(living_walls) for opening in each.wall.openings]
    true = [
        (0, "door", 2500, 450, 3350, 2500),
        (1, "window", 600, 400, 1800, 1600),
        (3, "door", 500, 500, 1400, 2500),
    ]
    assert found == [pytest.approx(opening, abs=40) for opening in true]


@pytest.mark.parametrize(
    ("number", "along_mm", "height_mm", "kind"),
    [
        (0, 2900, 1000, "door"),
        (1, 1200, 1500, "window"),
        (2, 800, 400, "covered"),
        (4, 3200, 1200, "covered"),
        (4, 4100, 1200, "hidden"),
        (0, 1500, 1600, None),
        (4, 1830, 1150, None),
    ],
    ids=["door", "window", "sideboard", "wardrobe", "its shadow", "picture", "surface box"],
)
def test_only_what_is_on_the_wall_is_searched(living_walls, number, along_mm, height_mm, kind):
    wall, pixels = living_walls[number].load()
    x_mm, y_mm = along_mm, 2500 - height_mm
    zones = [
        z.kind
        for z in wall.openings + wall.unseen
        if z.left_mm <= x_mm < z.right_mm and z.top_mm <= y_mm < z.bottom_mm
    ]
    assert ([zone for zone in zones if zone != "coarse"], pixels[y_mm // 2, x_mm // 2, 3]) == (
        ([kind], 0) if kind else ([], 255)
    )


def test_devices_lie_at_their_true_place_even_on_a_surface_box(detector, tmp_path):
    scene = plain_room({1: [(0.7, 1.15, ["socket"] * 2)]}, 1.4, 1.3)
    scene.add_box(3, 1.0, 0.18, 0.07, 1.24, 1.06, frames=[(0.09, 1.15, ["socket"])], shade=(200, 205, 210))
    path = write_scan(tmp_path / "room.e57", Scanner(scene, Pose(rotation(250, 2), (0.05, 0, 1.1)), 0.2))
    results = [
        (wall, search_texture(detector, wall, pixels))
        for wall, pixels in (w.load() for w in only_room(path).walls)
    ]
    assert (device_errors_mm(scene.devices, positions(results)) < 15).tolist() == [True] * 3
