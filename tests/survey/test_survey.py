import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.engine.search import search_texture
from edge.survey import Survey, dated_path
from edge.survey.fingerprint import combined, fingerprint
from edge.survey.pictures import compose
from edge.survey.store import model_digest
from protocol.detections import Detection, Detections
from protocol.errors import WallscanError
from protocol.messages import End
from protocol.room import Place, Pose, Relief, Room, Zone
from protocol.upload import tile_rects
from protocol.wall import Rect, Wall
from tests.daemon.rig import Bench, contents
from tests.daemon.spots import spot_detector, spotted_wall
from wallscan.cli import main

FIXTURE = Path(__file__).parents[1] / "fixtures" / "survey-1.sqlite"
MODEL = spot_detector().model
FOUND = Detections.of([Detection("socket", 0.9, 10.5, 20.0), Detection("switch", 0.4, 70.0, 8.0, True)])
SCANNED = Wall(
    "Kitchen wall 1",
    *(300, 30, 10.0, 0.0, 300.0),
    Room("Kitchen", "scan", 1, Pose(translation_m=(500_000.0, 6_000_000.0, 0.0)), "frame", (0.5, 0.0, 0.0)),
    Place((-1.0, 1.0, 1.0), (1.0, 0.0, 0.0), (0.0, 0.0, -1.0), 0.036, (Relief(50, 0, 0, 80, 80),)),
    (Zone("window", 1000, 0, 2000, 200),),
    (Zone("hidden", 2500, 0, 3000, 300),),
)


def fixture_wall(name):
    """Without a random generator, whose numbers could change."""
    pixels = np.full((30, 300, 3), 200, np.uint8)
    pixels[10, 25::100] = 0
    return Wall(name, 300, 30, 10.0, 0.0), pixels


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Küche #1?%.sqlite" if os.name != "nt" else tmp_path / "Küche #1%.sqlite"


def test_a_recorded_wall_reads_back(path):
    wall, pixels = Wall("Küche", 160, 80, 2.0, -4.0, 2500.0), np.full((80, 160, 3), (200, 100, 50), np.uint8)
    with Survey(path, writing=True) as survey:
        survey.record_wall(wall, pixels, FOUND, MODEL)
    with Survey(path) as survey:
        (status,) = survey.walls()
        assert (status.wall, status.finished, status.missing_m2) == (wall, True, 0)
        assert survey.detections("Küche") == FOUND
        assert np.allclose(
            compose(wall, survey.patches(wall.name)), np.full((10, 20, 4), (200, 100, 50, 255)), atol=3
        )


def test_only_the_same_pixels_take_a_walls_place(path):
    wall, pixels = spotted_wall()
    with Survey(path, writing=True) as survey:
        survey.record_wall(wall, pixels, FOUND, MODEL)
        before = contents(path)
        survey.record_wall(wall, pixels, FOUND, MODEL)
        with pytest.raises(WallscanError, match="named wall, with different pixels"):
            survey.record_wall(wall, pixels[::-1], Detections.of(), MODEL)
    assert contents(path) == before


@given(st.integers(1, 40), st.integers(0, 29), st.integers(0, 39), st.integers(0, 3), st.integers(1, 255))
def test_a_fingerprint_ignores_tiling_and_notices_any_sample(tile_px, y, x, channel, flip):
    pixels = spotted_wall(width_px=40, height_px=30)[1]
    opaque = cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
    parts = (fingerprint(opaque[rect.slices], *rect[:2]) for rect in tile_rects(40, 30, tile_px))
    assert combined(parts) == fingerprint(pixels) != fingerprint(pixels[::-1])
    opaque[y, x, channel] ^= flip
    assert fingerprint(opaque) != fingerprint(pixels)


def test_a_survey_of_format_1_is_read_and_carried_on(tmp_path):
    """It has a finished wall, and one with 2 m acknowledged: in part searched, in part spooled."""
    path = Path(shutil.copy(FIXTURE, tmp_path))
    (finished, _), (holed, pixels) = fixture_wall("finished"), fixture_wall("holed")
    with Bench(path) as bench:
        assert [(status.wall, status.finished) for status in bench.survey.walls()] == [
            (finished, True),
            (holed, False),
            (SCANNED, True),
        ]
        assert bench.survey.rooms.failures() == [("Hall", "the scan has no colour")]
        (found,) = bench.survey.detections(SCANNED.name)
        assert SCANNED.locate(found.x_px, found.y_px).position_m == pytest.approx((499_999.7, 6_000_001, 0.8))
        assert bench.survey.find("holed").status.shortfall == "0.30 m² missing"
        assert bench.survey.find("finished").fingerprint == fingerprint(pixels)
        assert sorted(bench.survey.detections("finished").x_px) == [25.5, 125.5, 225.5]
        bench.survey.database.execute("UPDATE walls SET model = ?", (model_digest(MODEL),))
        bench.open(b"a", holed)
        bench.tile(b"a", Rect(200, 0, 300, 30), pixels)
        bench.settle()
        assert bench.survey.find("holed").fingerprint == fingerprint(pixels)
        assert sorted(bench.survey.detections("holed").x_px) == [25.5, 125.5, 225.5]


@pytest.mark.parametrize("writing", [False, True])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 2", "survey format 2 is newer"),
        ("PRAGMA application_id = 0", "not a wallscan survey"),
        (b"file,mm_per_px\n" * 50, "not a wallscan survey"),
        (b"x", "not a wallscan survey"),
        (20_000, "damaged"),
    ],
)
def test_other_files_are_refused_and_left_alone(path, change, message, writing):
    shutil.copy(FIXTURE, path)
    if isinstance(change, str):
        with closing(sqlite3.connect(path)) as database:
            database.execute(change)
    else:
        path.write_bytes(change if isinstance(change, bytes) else path.read_bytes()[:change])
    before = path.read_bytes()
    with pytest.raises(WallscanError, match=message):
        Survey(path, writing=writing)
    assert path.read_bytes() == before


def test_a_dated_survey_is_never_an_old_one(tmp_path):
    for _ in range(3):
        dated_path(tmp_path).touch(exist_ok=False)
    assert len(list(tmp_path.glob("survey-20*.sqlite"))) == 3


def test_a_backup_taken_while_the_daemon_writes_can_be_carried_on(path, tmp_path, capsys):
    wall, pixels = spotted_wall()
    copy = tmp_path / "copy.sqlite"
    with Bench(path) as bench:
        bench.open(b"a", wall)
        bench.tile(b"a", Rect(0, 0, 300, 260), pixels)
        bench.send(b"a", End(0))
        bench.settle()
        with bench.survey.transaction():
            bench.survey.begin_wall(replace(wall, name="uncommitted"), "", "")
            assert main(["backup", str(path), str(copy)]) == 0
    assert capsys.readouterr().out.splitlines()[2:] == ["wall: INCOMPLETE, 2.60 m² missing"]
    assert main(["backup", str(path), str(copy)]) == 1
    with Bench(copy) as bench:
        bench.open(b"a", wall)
        bench.tile(b"a", Rect(300, 0, 400, 260), pixels)
        bench.settle()
        assert bench.survey.detections("wall") == search_texture(spot_detector(), wall, pixels)
