"""Scans through the commands, the daemon, the survey and the dashboard."""

import csv
import io
import math
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from rich.console import Console

from edge.dashboard.board import Board
from edge.dashboard.screen import draw
from edge.inputs import Inputs
from edge.progress import silent
from edge.review.reading import Reader
from edge.scans.merging import merged
from edge.scans.sending import follow, send_scans
from edge.scans.watching import QUIET_S, STALLED_S, FolderWatcher
from edge.survey import Survey
from protocol.client import Client
from protocol.detections import Detection, Detections
from protocol.errors import WallscanError
from protocol.feed import Feed
from protocol.limits import MAX_HEADER_BYTES, MAX_NAME_CHARS, MAX_ZONES, check_wall
from protocol.messages import Open, encode
from protocol.room import Place, Pose, Relief, Room, Zone
from protocol.wall import Wall
from tests.daemon.rig import running, until
from tests.scans.scenery import rotation
from tests.scans.writing import e57_file, write_scan

GRID_M = np.array([512_000.0, 6_123_000.0, 40.0])


def placed(scan, frame, corner_m=(-1, 1, 1), right=(1, 0, 0)):
    return Wall(
        f"{scan} wall",
        1000,
        1000,
        2,
        0,
        None,
        Room(scan, scan, 1, Pose(), frame),
        Place(corner_m, right, (0, 0, -1), 0.03),
    )


def sockets(*xs_px):
    return Detections.of(Detection("socket", 0.9, x_px, 500) for x_px in xs_px)


def count(*results):
    return sum(len(found) for _, found in merged(results))


def test_gangs_seen_twice_pair_off():
    assert (
        count((placed("a", "job"), sockets(500, 521, 542)), (placed("b", "job"), sockets(505, 526, 547, 700)))
        == 4
    )


@pytest.mark.parametrize("frames", [(None, None), ("job", None), ("job", "other job")])
def test_stations_that_share_no_frame_are_not_merged(frames):
    assert count((placed("a", frames[0]), sockets(500)), (placed("b", frames[1]), sockets(500))) == 2


def test_the_two_faces_of_a_thin_partition_stay_apart():
    assert (
        count(
            (placed("a", "job"), sockets(500)), (placed("b", "job", (1, 1.02, 1), (-1, 0, 0)), sockets(500))
        )
        == 2
    )


@pytest.mark.parametrize(
    "change",
    [
        {"room": None},
        {"name": "elsewhere"},
        {"room": Room("a", "a", 1, Pose((0, 0, 0, 0)))},
        {"room": Room("a", "a", 1, Pose(translation_m=(math.nan, 0, 0)))},
        {"place": Place((1, 1, 1), (-1, 0, 0), (0, 0, -1), 0.03)},
        {"place": Place((-1, 1, 1), (1, 0, 0), (1, 0, 0), 0.03)},
        {"place": Place((-1, 1, 1), (1, 0, 0), (0, 0, -1), 0)},
        {"unseen": (Zone("hidden", 0, 0, 2**62, 1),)},
        {"unseen": (Zone("hidden", 0, 0, 1, 1),) * (MAX_ZONES + 1)},
    ],
)
def test_a_senseless_placing_is_refused(change):
    check_wall(placed("a", None))
    with pytest.raises(WallscanError):
        check_wall(replace(placed("a", None), **change))


def test_the_busiest_wall_fits_in_a_header():
    wall, far = placed("ü" * (MAX_NAME_CHARS // 2), "job"), (400_000, 3000, 400_050, 3050)
    place = replace(wall.place, reliefs=(Relief(100, *far),) * MAX_ZONES)
    wall = replace(
        wall,
        place=place,
        openings=(Zone("window", *far),) * MAX_ZONES,
        unseen=(Zone("covered", *far),) * MAX_ZONES,
    )
    assert len(encode(Open(0, wall, "s" * 64))) < MAX_HEADER_BYTES


def test_detect_places_devices_and_walls_writes_what_it_searched(command, closet, closet_file):
    code, lines, said = command("detect", closet_file.parent)
    rows = list(csv.DictReader(lines))
    found = sorted([float(row[f"{axis}_m"]) for axis in "xyz"] for row in rows)
    assert np.allclose(found, sorted(device.position.tolist() for device in closet.scene.devices), atol=0.015)
    assert (code, {row["room"] for row in rows}, said[-1].startswith("closet: ")) == (0, {"closet"}, True)
    assert [float(row["height_mm"]) for row in rows] == pytest.approx(
        [1000 * float(row["z_m"]) for row in rows], abs=3
    )
    assert command("walls", closet_file, "--out", "new/walls")[0] == 0
    again = list(csv.DictReader(command("detect", "new/walls")[1]))
    assert sorted((row["x_px"], row["score"]) for row in again) == sorted(
        (row["x_px"], row["score"]) for row in rows
    )
    code, _, said = command("walls", closet_file, "--out", "new/walls")
    assert (code, "--replace" in said[0]) == (1, True)


@pytest.fixture(scope="module")
def job(closet, closet_file, tmp_path_factory):
    """Two stations in the closet, each alone; then both, registered to a national grid."""
    folder = tmp_path_factory.mktemp("job")
    second = replace(closet, pose=Pose(rotation(200), (-0.1, 0.02, 1.15)))
    write_scan(folder / "second.e57", second, pose=Pose())
    with e57_file(folder / "evening.e57") as writer:
        for name, scanner in (("Scan_002", second), ("Scan_001", closet)):
            pose = replace(scanner.pose, translation_m=tuple(GRID_M + scanner.pose.translation_m))
            writer.add_scan(scanner, name, pose, spherical=name == "Scan_002")
    return closet_file, folder / "second.e57", folder / "evening.e57"


def devices_in(path):
    with Survey(path) as survey:
        building = Reader(survey).building()
    places_m = {device.id: device.position_m for wall in building.walls for device in wall.devices}
    return places_m, [(room.name, len(room.walls)) for room in building.rooms]


@pytest.mark.parametrize("way", ["send", "detect"])
def test_the_evenings_registered_export_moves_devices_and_does_not_double_them(
    command, detector, closet, job, way
):
    def add(*scans):
        if way == "detect":
            assert command("detect", *scans, "--survey", "job.sqlite")[0] == 0
        else:
            with running(Path("job.sqlite"), detector) as daemon:
                assert command("send", *scans, "--to", daemon.address)[0] == 0
        return devices_in(Path("job.sqlite"))

    on_site, rooms = add(*job[:2])
    assert (len(on_site), rooms) == (6, [("closet", 4), ("second", 4)])
    registered, rooms = add(job[2])
    assert (registered.keys() < on_site.keys(), rooms) == (True, [("closet", 4)])
    true_m = sorted((device.position + GRID_M).tolist() for device in closet.scene.devices)
    assert np.allclose(sorted(registered.values()), true_m, atol=0.015, rtol=0)
    assert add(job[1])[0] == registered


def test_another_scan_of_the_same_name_is_another_room(command, job):
    shutil.copy(job[1], "closet.e57")
    for scan in (job[0], "closet.e57"):
        command("detect", scan, "--survey", "job.sqlite")
    assert devices_in(Path("job.sqlite"))[1] == [("closet", 4), ("closet (2)", 4)]


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_the_watcher_waits_for_whole_files_and_for_nothing_else(closet_file, tmp_path):
    watcher, data = FolderWatcher(tmp_path, clock := Clock()), closet_file.read_bytes()

    def news(after_s):
        seen = list(iter(watcher.poll, None))
        clock.now += after_s
        return seen + [(path.name, what) for path, what in iter(watcher.poll, None)]

    (tmp_path / "slow.e57").write_bytes(data[:9000])
    (tmp_path / "whole.e57").write_bytes(data)
    assert (news(QUIET_S / 2), news(QUIET_S), news(5)) == ([], [("whole.e57", "ready")], [])
    assert (news(STALLED_S), news(STALLED_S)) == ([("slow.e57", "stalled")], [])
    (tmp_path / "other.jpg").write_bytes(b"1")
    (tmp_path / "whole.jpg").write_bytes(b"1")
    assert news(QUIET_S) == [("whole.e57", "ready")]
    (tmp_path / "slow.e57").write_bytes(data)
    assert news(QUIET_S) == [("slow.e57", "ready")]
    (tmp_path / "slow.e57").unlink()
    assert watcher.poll() == (tmp_path / "slow.e57", "gone")


def screen(board, feed):
    console = Console(file=io.StringIO(), width=110, height=30)
    console.print(draw(board, feed, 110, 30), height=30)
    return console.file.getvalue()


def test_a_late_panorama_turns_a_failed_room_into_a_searched_one_and_a_sharper_one_improves_it(
    command, detector, closet, tmp_path, monkeypatch
):
    monkeypatch.setattr("edge.scans.watching.QUIET_S", 0.01)
    write_scan(tmp_path / "[b]x.e57", replace(closet, step_deg=0.6), bits=0)
    watcher, board = FolderWatcher(tmp_path), Board()
    with (
        running(tmp_path / "job.sqlite", detector) as daemon,
        Client(str(daemon.address)) as client,
        Feed(str(daemon.address)) as feed,
    ):

        def rooms_become(verdict):
            def send(path):
                return send_scans(client, Inputs([path]), silent)

            def arrived():
                while message := feed.receive(0.01):
                    board.apply(message)
                return [(room.name, room.verdict) for room in board.rooms] == [("[b]x", verdict)]

            assert len(list(follow(watcher, client, send, threading.Event(), once=True))) == 1
            until(arrived)
            return screen(board, feed)

        assert "failed  [b]x: the scan has no colour" in rooms_become("failed")
        cv2.imwrite("[b]x.jpg", closet.panorama(500, 150))
        shown = rooms_become("scan again")
        assert "too coarse" in shown and "% unseen" in shown
        cv2.imwrite("[b]x.jpg", closet.panorama(3000, 150))
        shown = rooms_become("done")
        assert "2 sockets, 1 switch" in shown and "x, y, z in m" in shown and "1 of 1 done" in shown


def test_send_watch_keeps_its_table_up_to_date_until_it_is_stopped(detector, closet_file, tmp_path):
    table = tmp_path / "found.csv"
    with running(tmp_path / "job.sqlite", detector) as daemon:
        options = ["--to", str(daemon.address), "--out", table, "--keys", tmp_path / "none.json"]
        with subprocess.Popen(
            [sys.executable, "-m", "wallscan", "send", "--watch", tmp_path, *options]
        ) as sender:
            try:
                shutil.copy(closet_file, tmp_path)
                until(table.exists, 120)
                assert sender.poll() is None
            finally:
                sender.terminate()
    assert sender.returncode == 0 or os.name == "nt"
    assert sorted(row["label"] for row in csv.DictReader(table.read_text().splitlines())) == [
        "socket",
        "socket",
        "switch",
    ]


def test_site_searches_a_folder_and_one_bad_scan_holds_up_nothing(command, closet_file, tmp_path):
    shutil.copy(closet_file, tmp_path)
    (tmp_path / "Scan_007.fls").mkdir()
    code, lines, _ = command("site", tmp_path, "--once", "--listen", "127.0.0.1:0", "--survey", "job.sqlite")
    assert (code, lines[-3], lines[-2].startswith("closet: ")) == (
        1,
        "4 finished walls: 2 sockets, 1 switch",
        True,
    )
    assert lines[-1] == "Scan_007: FAILED: this is Faro's own format: wallscan takes an E57 export from SCENE"
