import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.scans.errors import ScanError
from edge.scans.reading import e57
from edge.scans.rooms import read_rooms
from edge.scans.sphere import angles
from protocol.room import Pose
from protocol.upload import tile_rects
from tests.scans import nygade
from tests.scans.scenery import Scanner, plain_room, rotation
from tests.scans.truth import only_room, wall_errors
from tests.scans.writing import CUBE_FACES, e57_file, write_scan

NATIONAL_GRID_M = np.array([32_512_345.678, 6_123_456.789, 141.66])


@pytest.fixture(scope="module")
def scanner():
    """In a room with walls of coloured blotches, which a shift or a mirror would not match."""
    scene, rng = plain_room(width=3, depth=2.4), np.random.default_rng(0)
    for wall in scene.walls:
        wall.pixels = cv2.resize(rng.integers(0, 256, (20, 24, 3), np.uint8), (240, 200))
    return Scanner(scene, Pose(rotation(117, 2), (0.2, -0.1, 1.3)), 0.6)


def colour_error(scanner, path):
    """The mean difference from the walls' true colours, on the worst wall, and the step of the source."""
    room, errors = only_room(path, mm_per_px=10), []
    assert len(room.walls) == 4
    for wall, pixels in (each.load() for each in room.walls):
        true = max(
            scanner.scene.walls, key=lambda true: true.right @ wall.room.pose.matrix @ wall.place.right
        )
        assert pixels[..., 3].mean() > 250
        errors.append(cv2.absdiff(pixels[..., :3], cv2.resize(true.pixels, pixels.shape[1::-1])).mean())
    return max(errors), pytest.approx(wall.place.step_deg, rel=0.03), room.notes


def test_angles_agree_with_numpy():
    points = np.random.default_rng(0).normal(size=(3, 10_000)).astype(np.float32)
    expected = np.arctan2(points[1], points[0]), np.arctan2(points[2], np.hypot(*points[:2]))
    assert np.abs(np.subtract(angles(points), expected)).max() < 1.3e-5


@pytest.mark.parametrize(
    "options",
    [{}, {"spherical": True}, {"bits": 16}, {"structured": False}],
    ids=lambda options: str(options),
)
def test_every_encoding_gives_the_walls_unmirrored_and_the_same_identity(scanner, tmp_path, options):
    error, step_deg, _ = colour_error(scanner, path := write_scan(tmp_path / "Küche.E57", scanner, **options))
    assert (error < 7, step_deg) == (True, 0.6)
    plain = write_scan(tmp_path / "other.e57", scanner, pose=Pose())
    assert only_room(path).room.scan == only_room(plain).room.scan


@pytest.mark.parametrize("baked", [False, True])
def test_national_grid_coordinates_lose_nothing(scanner, tmp_path, baked):
    far = replace(scanner.pose, translation_m=tuple(NATIONAL_GRID_M + scanner.pose.translation_m))
    room = only_room(write_scan(tmp_path / "far.e57", scanner, pose=far, baked=baked, structured=not baked))
    near = replace(room.room.pose, translation_m=room.room.pose.translation_m - NATIONAL_GRID_M)
    assert np.max(wall_errors(scanner.scene, [each.wall for each in room.walls], near)) < 3
    assert bool(room.notes) == baked


@pytest.mark.parametrize(
    ("span_deg", "left_deg", "bits"), [(180, 0, 0), (150, 0, 0), (150, 180, 8), (180, 31.4, 8)]
)
def test_a_sharper_panorama_beside_the_file_gives_the_colour(scanner, tmp_path, span_deg, left_deg, bits):
    cv2.imwrite(str(tmp_path / "ROOM_pano.JPG"), scanner.panorama(1440, span_deg, left_deg))
    error, step_deg, _ = colour_error(scanner, write_scan(tmp_path / "room.e57", scanner, bits=bits))
    assert (error < 4, step_deg) == (True, 0.25)


@pytest.mark.parametrize("fault", ["blunt", "mirrored", "truncated", "photograph"])
def test_a_worse_panorama_leaves_the_colour_to_the_points(scanner, tmp_path, fault):
    pixels = scanner.panorama(400 if fault == "blunt" else 1000)
    pixels = {"mirrored": pixels[:, ::-1], "photograph": pixels[:, :600]}.get(fault, pixels)
    data = cv2.imencode(".jpg", pixels)[1].tobytes()
    (tmp_path / "room.jpg").write_bytes(data[: len(data) // 2] if fault == "truncated" else data)
    error, step_deg, notes = colour_error(scanner, write_scan(tmp_path / "room.e57", scanner))
    assert (error < 7, step_deg, ["room.jpg" in note for note in notes]) == (
        True,
        0.6,
        [True] * (fault != "blunt"),
    )


@pytest.mark.parametrize("kind", ["sphere", "cube", "half a cube"])
def test_embedded_images_have_their_own_poses(scanner, tmp_path, kind):
    camera = replace(scanner, pose=Pose(rotation(-40, 5), (0.25, -0.1, 1.38)))
    with e57_file(tmp_path / "room.e57") as writer:
        guid = writer.add_scan(scanner, bits=8 * (kind == "half a cube"))
        if kind == "sphere":
            writer.add_sphere(camera, guid, 1440)
        else:
            writer.add_cube(camera, guid, 458, CUBE_FACES if kind == "cube" else CUBE_FACES[::2])
    error, step_deg, _ = colour_error(scanner, tmp_path / "room.e57")
    assert (error < (7 if kind == "half a cube" else 4), step_deg) == (True, 0.25)


def test_the_cone_under_the_scanner_is_unseen_and_not_black(tmp_path):
    path = write_scan(tmp_path / "room.e57", Scanner(plain_room(), Pose(translation_m=(1.5, 0, 1.5)), 0.6))
    wall, pixels = min(only_room(path, mm_per_px=10).walls, key=lambda each: each.face.distance_m).load()
    foot, middle = pixels[-1].astype(int), pixels[wall.height_px // 2].astype(int)
    assert wall.openings == () and (foot[:, 3] == 0).any()
    assert np.abs(foot - middle)[foot[:, 3] == 0, :3].max() < 30


def test_tiling_does_not_change_a_texture(closet_file):
    scanned = only_room(closet_file, mm_per_px=5).walls[0]
    wall, whole = scanned.load()
    for rect in tile_rects(wall.width_px, wall.height_px, 77):
        assert np.array_equal(scanned.tile(rect), whole[rect.slices])


def test_a_bad_scan_costs_the_others_in_its_file_nothing(scanner, tmp_path):
    with e57_file(tmp_path / "job.e57") as writer:
        writer.add_scan(scanner, "Grey", bits=0)
        writer.add_scan(scanner, "Hall")
    grey, hall = read_rooms(tmp_path / "job.e57")
    assert (grey.room, "no colour" in grey.reason, hall.room.name, len(hall.walls)) == (
        "Grey",
        True,
        "Hall",
        4,
    )


def test_one_grey_for_all_points_is_no_colour(tmp_path):
    scene = plain_room()
    for quad in scene.walls + scene.others:
        quad.pixels = np.full((2, 2, 3), 128, np.uint8)
    (error,) = read_rooms(write_scan(tmp_path / "grey.e57", Scanner(scene, Pose(translation_m=(0, 0, 1)), 1)))
    assert "no colour" in error.reason


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.e57", lambda data: data[:50_000], "incomplete"),
        ("a.e57", lambda data: b"", "incomplete"),
        ("a.e57", lambda data: b"x y z\n" * 20, "not an E57"),
        ("a.e57", lambda data: data[:50_000] + bytes(2000) + data[52_000:], "damaged"),
        ("a.fls", lambda data: data, "E57 export from SCENE"),
        ("a.json", lambda data: b'{"scans": [{}]}', "missing required field"),
    ],
)
def test_a_bad_file_is_told_by_its_cause(closet_file, tmp_path, name, spoil, cause):
    (tmp_path / name).write_bytes(spoil(closet_file.read_bytes()))
    (error,) = read_rooms(tmp_path / name)
    assert cause in str(error) and name in str(error)


@pytest.mark.parametrize("mirrored", [False, True])
def test_orthogens_walls_come_out_unmirrored_whichever_way_they_run(scanner, tmp_path, mirrored):
    cv2.imwrite(str(tmp_path / "hall.jpg"), scanner.panorama(1440, 150))
    scan = {
        "name": "hall",
        "bounds": {"elevation_minimum": math.radians(-60), "elevation_maximum": math.pi / 2},
    }
    scan |= {"pos": dict(zip("xyz", scanner.pose.translation_m, strict=True))}
    scan |= {"rot": dict(zip("wxyz", scanner.pose.rotation, strict=True))}
    walls = [
        {"id": f"w{n}", "width": 1000 * wall.width, "height": "2500", "y": [0, 0, -1]}
        | {
            "origin": list(1000 * wall.at(wall.width * mirrored, 0)),
            "x": list(wall.right * (1 - 2 * mirrored)),
        }
        for n, wall in enumerate(scanner.scene.walls)
    ]
    (tmp_path / "scan.json").write_text(json.dumps({"scans": [scan]}), "utf-8-sig")
    layout = {"Walls": [{"attributes": wall} for wall in walls]}
    (tmp_path / "walls.json").write_text(json.dumps(layout))
    assert colour_error(scanner, tmp_path / "scan.json")[0] < 4
    door = {"left": 1500 if mirrored else 100, "top": 500, "width": 800, "height": 2000, "wallid": "w0"}
    (tmp_path / "walls.json").write_text(json.dumps(layout | {"Doors": [{"attributes": door}]}))
    assert only_room(tmp_path / "scan.json").walls[0].wall.openings == (("door", 100, 500, 900, 2500),)


PUBLIC_FILES = {
    "A_B": ([2, 4], ["no walls"] * 2),
    "A_B_different_dims": ([1, 1], ["no colour", "no points"]),
    "ColourRepresentation": ([153], ["no walls"]),
    "ColouredCubeFloat": ([7680], ["no walls"]),
    "PinholeImageWithDistortionParameters": ([], ["no points"]),
    "ZeroPoints": ([0], ["no points"]),
    "bunnyDouble": ([30571], ["no colour"]),
    "bunnyInt19": ([30571], ["no colour"]),
    "bunnyInt32": ([30571], ["no colour"]),
    "cubeThreePoses": ([2560] * 3, ["no walls"] * 3),
    "empty_pc": ([0], ["no points"]),
    "pumpAVisualReferenceImage": ([155201], ["no walls"]),
    "scaled_integer_intensity": ([2], ["no colour"]),
    "testWithNormals": ([2], ["no colour"]),
    "tinyCartesianFloatRgb": ([2090], ["no walls"]),
    "tiny_pc_and_images": ([2], ["no colour"]),
    "tiny_spherical": ([180], ["no colour"]),
    "translationWithoutRotation": ([4], ["no colour"]),
}


def clouds(path):
    """Each scan's posed points and their colours."""
    with e57.opened(path) as root:
        for scan in e57.children(root, "data3D"):
            parts = [
                np.hstack([e57.pose_of(scan).apply(points.T), 0 * points.T if colours is None else colours.T])
                for points, colours, _ in e57.Points(scan).chunks()
            ]
            yield np.vstack([np.empty((0, 6)), *parts])


def test_the_public_files_are_read_and_none_is_a_room(shared):
    assert {path.stem for path in (shared / "e57").glob("*.e57")} == PUBLIC_FILES.keys()
    read = {name: list(clouds(shared / "e57" / f"{name}.e57")) for name in PUBLIC_FILES}
    for name, (counts, causes) in PUBLIC_FILES.items():
        assert list(map(len, read[name])) == counts, name
        for error, cause in zip(read_rooms(shared / "e57" / f"{name}.e57"), causes, strict=True):
            assert isinstance(error, ScanError) and cause in error.reason, name
    for number, cloud in enumerate(read["cubeThreePoses"]):
        assert np.allclose(cloud, read["ColouredCubeFloat"][0][number::3], atol=1e-6)
    assert np.allclose(read["bunnyInt19"], read["bunnyDouble"], atol=1e-5)
    assert read["translationWithoutRotation"][0][:, :3].min(axis=0).tolist() == [4, 5, 6]
    assert 253 < read["ColourRepresentation"][0][:, 3:].max() <= 255


def test_nygades_textures_match_the_stored_ones(shared):
    walls = only_room(shared / "nygade" / "pose.json", mm_per_px=4).walls
    assert [nygade.compare(shared / "nygade", wall)[0] >= 0.98 for wall in walls] == [True] * 6
