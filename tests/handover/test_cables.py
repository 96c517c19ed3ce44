import pytest

from edge.cables.routes import room_routes
from edge.cables.zones import Zones
from edge.review.building import Area
from protocol.errors import WallscanError
from tests.handover.surveys import found
from tests.handover.trees import random_room, room_of, shortest_mm

NOTHING = [[], [], [], []]
EITHER_SIDE = [[found("socket", 500, 300), found("socket", 2500, 300)], [], [], []]


@pytest.mark.parametrize(("count", "excess"), [(2, 0), (4, 0), (7, 0), (9, 0.1), (11, 0.1)])
@pytest.mark.parametrize("seed", range(3))
def test_routes_are_nearly_the_shortest_and_cross_no_opening(seed, count, excess):
    walls = random_room(seed, count)
    routes = room_routes(walls, Zones())
    assert 0 <= routes.length_mm / shortest_mm(walls) - 1 <= excess
    for wall in (footing.wall for footing in walls):
        ends = {end for run in routes.runs[wall.name] for end in run}
        assert {(round(device.along_mm), round(device.height_mm)) for device in wall.devices} <= ends
        for (x1, y1), (x2, y2) in routes.runs[wall.name]:
            assert x1 == x2 or y1 == y2
            for _, left, low, right, high in wall.openings:
                assert max(x1, x2) < left or min(x1, x2) > right or max(y1, y2) < low or min(y1, y2) > high


@pytest.mark.parametrize(
    ("top_mm", "length_mm"),
    [
        (2050, 2000 + 2 * 1900),  # in the upper zone
        (2250, 2000 + 2 * 1980),  # still within its width
        (2450, 14_000 - 2000),  # the other way round the room
    ],
)
def test_a_cable_goes_round_a_door(top_mm, length_mm):
    walls = room_of(EITHER_SIDE, [[Area("door", 1000, 0, 1900, top_mm)], [], [], []])
    assert room_routes(walls, Zones()).length_mm == length_mm


def test_what_cannot_be_reached_is_said():
    devices = [[*EITHER_SIDE[0], found("switch", 1500, 1000)], [], [], []]
    doorway = [Area("door", 1000, 0, 1900, 2500)]
    routes = room_routes(room_of(devices, [doorway, [], doorway, []]), Zones())
    assert routes.summary == "Estimated cable: 0.0 m in 2 parts that no zone joins; devices left out: 1"
    assert room_routes(room_of(EITHER_SIDE, NOTHING, bottom_mm=None), Zones()).unreached == 2


def test_other_zones_give_other_routes(tmp_path):
    (path := tmp_path / "From above.toml").write_text("above_floor_mm = []\nbelow_ceiling_mm = [100]")
    zones = Zones.load(path)
    assert (zones.name, room_routes(room_of(EITHER_SIDE, NOTHING), zones).length_mm) == ("From above", 6200)


@pytest.mark.parametrize(
    "text",
    [
        "beside = 100",
        "beside_mm = 0.15",
        "beside_mm = nan",
        "[",
        "",
        "above_floor_mm = []\nbelow_ceiling_mm = []",
    ],
)
def test_bad_zones_are_refused(tmp_path, text):
    (path := tmp_path / "zones.toml").write_text(text)
    with pytest.raises(WallscanError, match=r"zones\.toml"):
        Zones.load(path)
