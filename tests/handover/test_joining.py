"""A room that several registered stations saw."""

from itertools import pairwise

import ifcopenshell
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.cables.routes import estimate_wiring
from edge.cables.zones import Zones
from edge.review.footing import footings, outline_mm, perimeter
from edge.review.reading import Reader
from edge.survey import Survey
from edge.textures import decode_image
from protocol.room import Pose, Zone
from tests.handover.surveys import GRID, found, record, record_room, take, view
from tests.handover.test_exports import rows_of, texts_of


@pytest.fixture
def survey(tmp_path):
    with Survey(tmp_path / "job.sqlite", writing=True) as survey:
        yield survey


def test_a_second_station_doubles_nothing(survey, export):
    record_room(survey, frame="site")
    alone = rows_of(export(".csv")), estimate_wiring(Reader(survey).building(), Zones()).length_m
    record_room(
        survey, "Second", Pose(GRID.rotation, tuple(np.add(GRID.translation_m, 0.004).tolist())), "site"
    )
    building = Reader(survey).building()
    assert (rows_of(export(".csv")), estimate_wiring(building, Zones()).length_m) == alone
    assert [len(wall.openings) for wall in building.walls] == [1, 1, 0, 0]
    assert not any("Second" in text for text in texts_of(export(".dxf", "--cables")))
    model = ifcopenshell.open(export(".ifc"))
    assert [len(model.by_type(kind)) for kind in ("IfcSpace", "IfcWall", "IfcOpeningElement")] == [1, 4, 2]


def test_the_review_of_either_station_counts(survey):
    for name in ("Scan 1", "Scan 2"):
        record_room(survey, name, frame="site")
    take(survey, "Scan 2 wall 1", "name", room="Study", storey="Storey 1")
    take(survey, "Scan 1 wall 1", "name", room="Scan 1", storey="Attic")
    for name in ("Scan 1 wall 1", "Scan 2 wall 1", "Scan 1 wall 4"):
        take(survey, name, "sign")
    (room,) = Reader(survey).building().rooms
    assert [(wall.storey, wall.room, wall.signed) for wall in room.walls] == [
        ("Attic", "Study", signed) for signed in (True, False, False, False)
    ]


def test_parts_of_a_wall_make_the_whole(tmp_path_factory):
    @settings(max_examples=8)
    @given(st.permutations("ABC"), st.floats(0, 3))
    def check(names, turn):
        """10 m, with a door from 3 to 3.9 m and a socket at each odd metre that a station can see."""
        parts = [
            (0, 3.5, {"openings": (Zone("door", 3000, 450, 3500, 2500),)}, [1000]),
            (2, 8, {"openings": (Zone("door", 1200, 450, 1900, 2500),)}, [3000, 5000]),
            (6, 10, {"unseen": (Zone("hidden", 1500, 0, 2500, 1000),)}, [1000, 3000]),
        ]
        with Survey(tmp_path_factory.mktemp("parts") / "job.sqlite", writing=True) as survey:
            for name, (start_m, end_m, zones, sockets_mm) in zip(names, parts, strict=True):
                wall = view(name, 1, (start_m, 3), (end_m, 3), (start_m + 1, 1), turn * start_m, **zones)
                record(survey, wall, [found("socket", mm, 300) for mm in sockets_mm])
            (wall,) = Reader(survey).building().walls
        assert (wall.name, wall.width_mm) == (f"{names[1]} wall 1", 10_000)
        assert [round(device.along_mm) for device in wall.devices] == [1000, 5000, 7000, 9000]
        assert wall.areas == [
            pytest.approx(area)
            for area in (("door", 3000, 0, 3900, 2050), ("hidden", 8000, 1500, 8500, 2500))
        ]

    check()


def test_a_device_is_shown_from_the_view_that_has_it(survey, export, monkeypatch):
    record(survey, view("A", 1, (0, 3), (4, 3)), [])
    record(survey, view("B", 1, (3, 3), (6, 3), (5, 1)), [found("socket", 2000, 300)])
    ((row,), pictures) = rows_of(export(".csv")), []
    assert [row[key] for key in ("wall", "along_mm", "texture", "x_px")] == [
        "A wall 1",
        "5000",
        "B wall 1",
        "200.0",
    ]
    monkeypatch.setattr(
        "edge.exports.report._image", lambda jpeg, _: pictures.append(decode_image(jpeg)) or ""
    )
    export(".html", "--photos")
    crop, *photos = pictures
    assert crop[12, 12].max() < 60 < crop[2, 2].min() and [photo.shape[1] for photo in photos] == [400, 300]


def test_an_l_shaped_room_has_one_outline_and_no_two_walls_alike(survey):
    corners_m = [(0, 0), (0, 6), (2, 6), (2, 2), (7, 2), (7, 0)]
    sides = list(zip(corners_m, np.roll(corners_m, -1, axis=0), strict=True))
    pillar = [(5, 1), (5.3, 1), (5.3, 1.3), (5, 1.3), (5, 1)]
    for number, side in enumerate([*sides[:3], ((2, 0), (0, 0))], 1):
        record(survey, view("A", number, *side, (1, 5)), [])
    for number, side in enumerate([*sides[3:], *pairwise(pillar)], 1):
        record(survey, view("B", number, *side, (6, 1), 1), [])
    ((room, walls),) = footings(Reader(survey).building()).items()
    assert len({wall.label for wall in room.walls}) == len(room.walls) == 10
    assert outline_mm(perimeter(walls)).round() / 1000 == pytest.approx(np.array(corners_m))


def test_rooms_stay_apart_unless_they_share_a_standing_wall(survey):
    def rooms():
        return [room.name for room in Reader(survey).building().rooms]

    record(survey, view("A", 1, (0, 3), (4.05, 3)), [])
    record(survey, view("B", 1, (4, 3), (8, 3), (5, 1)), [])  # in line
    record(survey, view("C", 1, (4, 3.03), (0, 3.03), (1, 5)), [])  # the other face
    assert rooms() == ["A", "B", "C"]
    record(survey, view("A", 2, (5, 3), (6, 3)), [])  # glimpsed through a door
    assert rooms() == ["A", "C"]
    take(survey, "A wall 2", "remove")
    assert rooms() == ["A", "B", "C"]


def test_a_removed_view_makes_up_for_no_gap(survey):
    record(survey, view("A", 1, (0, 3), (4, 3), unseen=(Zone("hidden", 0, 0, 1000, 1000),)), [])
    record(survey, view("B", 1, (0, 3), (4, 3), (3, 1)), [])
    assert Reader(survey).wall("A wall 1").unseen_m2 == 0
    take(survey, "B wall 1", "remove")
    assert Reader(survey).wall("A wall 1").unseen_m2 == 1
