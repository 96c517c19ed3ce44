"""Monitors end up knowing what the survey knows, however late or slow they are."""

from edge.dashboard.board import Board
from edge.dashboard.words import change_lines
from protocol.client import Client
from protocol.feed import Feed
from protocol.messages import End, Event, Finished, Ping, Refused, Snapshot
from protocol.upload import tile_rects
from tests.daemon.rig import until
from tests.daemon.spots import spotted_wall

WALL, PIXELS = spotted_wall()
RECTS = list(tile_rects(WALL.width_px, WALL.height_px, 90))


def knowledge(messages):
    board = Board()
    for message in messages:
        board.apply(message)
    return {
        name: (state.status, sorted(state.detections), sorted(patch.jpeg for patch in state.patches))
        for name, state in board.walls.items()
    }


def test_a_monitor_that_joins_at_any_moment_catches_up(bench):
    routes = [bytes([65 + number]) for number in range(len(RECTS) + 1)]
    bench.open(b"a", WALL)
    for route, rect in zip(routes, RECTS, strict=False):
        bench.tile(b"a", rect, PIXELS)
        bench.work()
        bench.hello(route, "monitor")
        bench.settle()
    bench.hello(routes[-1], "monitor")
    survey = bench.survey
    jpegs = sorted(patch.jpeg for patch in survey.patches("wall"))
    for route in routes:
        heard = bench.heard(route, (Snapshot, Event))
        assert [message.number - heard[0].number for message in heard] == list(range(len(heard)))
        assert knowledge(heard) == {"wall": (survey.walls()[0], sorted(survey.detections("wall")), jpegs)}


def test_a_wall_whose_sender_vanishes_is_shown_as_incomplete(bench):
    bench.hello(b"m", "monitor")
    bench.open(b"a", WALL)
    bench.tile(b"a", RECTS[0], PIXELS)
    bench.deaf.add(b"a")
    bench.hub.beat()
    bench.settle()
    (change,) = Board().apply(bench.heard(b"m", Event)[-1])
    assert list(change_lines(change)) == ["wall: INCOMPLETE, 9.59 m² missing"]


def test_a_stalled_monitor_holds_nothing_up_and_is_told_to_start_over(bench):
    bench.hello(b"m", "monitor")
    bench.open(b"a", WALL)
    for number, rect in enumerate(RECTS):
        bench.deaf = {b"m"} if number < 10 else set()
        bench.tile(b"a", rect, PIXELS)
        bench.settle()
    bench.send(b"a", End(0))
    assert bench.heard(b"a", Finished)
    assert not bench.heard(b"m", Event)
    bench.send(b"m", Ping())
    assert bench.heard(b"m", Refused)[0].retry


def test_a_feed_that_misses_an_event_takes_a_new_snapshot(daemon):
    board, lines = Board(), []
    with Feed(str(daemon.address)) as feed, Client(str(daemon.address)) as client:

        def hear():
            if message := feed.receive(0.1):
                lines.extend(line for change in board.apply(message) for line in change_lines(change))
            return message

        until(hear)
        first = client.send(WALL, PIXELS)
        until(lambda: hear() and board.walls["wall"].status.finished)
        second = client.send(*spotted_wall(1, "second"))
        until(lambda: isinstance(feed.link.receive(0.1), Event))  # lost to the feed
        third = client.send(*spotted_wall(2, "third"))
        until(lambda: isinstance(hear(), Snapshot))
    assert [len(state.detections) for state in board.walls.values()] == [len(first), len(second), len(third)]
    assert len(lines) == len(first) + len(second) + len(third) + 3  # none is printed twice
