import io
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from edge.dashboard.board import Board
from edge.dashboard.rooms import room_reports
from edge.dashboard.screen import draw
from edge.dashboard.words import change_lines
from edge.scans.advice import Site
from edge.survey.pictures import make_patch
from protocol.detections import Detection
from protocol.messages import Event, Snapshot, WallNews
from protocol.room import Zone
from protocol.status import WallStatus
from protocol.wall import Rect, Wall
from tests.handover.surveys import view

DEVICES = [
    Detection("socket", 0.91, 100, 850),
    Detection("switch", 0.83, 700, 475),
    Detection("socket", 0.4, 400, 100, doubtful=True),
]


def news(name="hall", searched=0.5, **status):
    wall = Wall(name, 2000, 1000, 2.0, 0.0)
    patch = make_patch(wall, Rect(0, 0, 1000, 1000), np.full((1000, 1000, 3), (2, 2, 202), np.uint8))
    return WallNews(WallStatus(wall, 1_000_000, searched, **status), DEVICES, [patch])


def board_of(*walls):
    board = Board()
    board.apply(Event(1, list(walls), [12.0, 30.0, 14.0]))
    return board


def render(board, width=80, height=24, connected=True, colours=None):
    link = SimpleNamespace(connected=connected, address="127.0.0.1:1", problem="no daemon")
    console = Console(
        file=io.StringIO(), width=width, height=height, color_system=colours, legacy_windows=False
    )
    console.print(draw(board, SimpleNamespace(link=link, survey="job.sqlite"), width, height))
    return console.file.getvalue()


def test_all_is_there_at_80_by_24():
    board = board_of(news("kitchen", 1, finished=True), news("cellar"), news(arriving=True))
    text = " ".join(render(board).split())
    for part in (
        "job.sqlite ● connected",
        "hall 4.0 × 2.0 m",
        "hall ━━━━━───── 50%",
        "cellar 4.00 m² missing",
        "1 INCOMPLETE",
        "kitchen 2 devices ✓",
        "■ switch hall 1400 mm 1050 mm 0.83",
        "? socket, check this hall",
        "3 sockets, 3 switches, 3 to check",
        "16 m² · latency 14 ms",
    ):
        assert part in text


def test_the_picture_fills_in_and_marks_devices_where_they_are():
    board = board_of(news(arriving=True))
    rows = [line[1:45] for line in render(board).splitlines() if "▀" in line]
    places = {mark: (y, row.index(mark)) for y, row in enumerate(rows) for mark in "●■?" if mark in row}
    assert len(rows) == 11
    assert places == {"?": (1, 8), "■": (5, 15), "●": (9, 2)}
    coloured = render(board, colours="truecolor")
    assert coloured.index("38;2;200;0;0") < coloured.index("38;2;36;40;48")  # red wall, then unsearched


@settings(max_examples=15)
@given(st.integers(1, 200), st.integers(1, 70))
def test_it_fits_any_terminal(width, height):
    lines = render(board_of(news("名" * 200, arriving=True), news()), width, height).splitlines()
    assert len(lines) == height
    assert max(map(cell_len, lines)) <= width


@pytest.mark.parametrize(
    ("name", "shown"), [("[red]x[/]", "[red]x[/]"), ("a\x1b[2J\nb\x9b", "a?[2J?b?"), (":cat:", ":cat:")]
)
def test_names_stay_text(name, shown):
    assert render(board_of(news(name, arriving=True))).count(shown) == 2 + len(DEVICES)
    (change,) = Board().apply(Snapshot(0, [news(name)]))
    assert all(line.startswith(f"{shown}: ") for line in change_lines(change))


def test_trouble_is_spelt_out():
    board = board_of()
    board.apply(Event(2, [], problem="the disk is full"))
    assert "the disk is full" in render(board)
    assert "○ no link 127.0.0.1:1 no daemon" in " ".join(render(board, connected=False).split())


def test_plain_lines():
    (change,) = Board().apply(Snapshot(0, [news(searched=1, finished=True)]))
    assert list(change_lines(change)) == [
        "hall: socket  along 200 mm  height 300 mm  0.91",
        "hall: switch  along 1400 mm  height 1050 mm  0.83",
        "hall: check this: socket?  along 800 mm  height 1800 mm  0.40",
        "hall: finished, 8.0 m², 1 socket, 1 switch, 1 to check",
    ]


def test_a_replaced_wall_is_not_counted_twice():
    board = board_of(news(searched=1, finished=True))
    board.apply(Event(2, [WallNews(news().status, DEVICES[:1], afresh=True)]))
    assert board.walls["hall"].detections == [found for _, found in board.newest] == DEVICES[:1]


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_a_room_is_judged_from_its_neighbours_as_from_the_whole_site(seed):
    dice, walls = np.random.default_rng(seed), []
    for station in "ABCDEFGHIJKL":
        (x, y), side = dice.integers(0, 4, 2) * 3.3, dice.choice([3.3, 6.6])
        corners = [(x, y), (x, y + 3.3), (x + side, y + 3.3), (x + side, y), (x, y)]
        for number, ends in enumerate(list(pairwise(corners))[: dice.integers(2, 5)]):
            unseen = (Zone("hidden", 0, 0, int(dice.integers(50, 2000)), 2500),)
            walls.append(view(station, number, *ends, (x + 1, y + 1), unseen=unseen))
    reports = room_reports(WallStatus(wall, finished=True) for wall in walls)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("edge.scans.advice.CUBE_M", 1e6)
        whole = Site(walls)
        assert [report.why for report in reports] == [
            "; ".join(whole.advice(room).reasons) for room in whole.rooms
        ]
        assert all(coverage == whole.coverage(wall) for report in reports for wall, coverage in report.walls)
