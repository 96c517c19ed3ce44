import random
import tracemalloc
from dataclasses import replace

import cv2
import numpy as np
import pytest
import zmq

from edge.engine.search import search_texture
from edge.survey import Survey
from protocol.client import Client
from protocol.messages import Ack, Finished, Refused, Tile, decode_reply
from protocol.upload import Upload, tile_rects
from protocol.wall import Rect, Wall
from tests.daemon.malformed import greeting, malformed
from tests.daemon.spots import spot_detector, spotted_wall


def test_each_gets_an_error_while_a_good_sender_carries_on(bench):
    wall, pixels = spotted_wall()
    bench.open(b"good", wall)
    dice = random.Random(0)
    for rect in tile_rects(wall.width_px, wall.height_px, 90):
        for _ in range(200):
            bench.hub.expel(b"bad", "next")
            bench.replies[b"bad"].clear()
            for frames in [greeting("bad"), *malformed(dice, 0)]:
                bench.hub.receive(b"bad", frames)
            bench.work()
            assert [refusal.retry for refusal in bench.heard(b"bad", Refused)] == [False], frames
        bench.tile(b"good", rect, pixels)
        bench.settle()
    assert bench.heard(b"good", Finished)[0].detections == list(search_texture(spot_detector(), wall, pixels))
    assert not bench.heard(b"good", Refused)


def test_an_image_larger_than_its_tile_is_refused_before_it_is_decoded(bench):
    bomb = cv2.imencode(".png", np.zeros((4000, 4000), np.uint8))[1].tobytes()
    bench.open(b"a", Wall("wall", 10, 10, 2.0))
    tracemalloc.start()
    bench.send(b"a", Tile(0, 0, Rect(0, 0, 10, 10), "png"), bomb)
    bench.settle()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "4000 × 4000" in bench.heard(b"a", Refused)[0].reason
    assert peak_bytes < 8_000_000
    assert not bench.heard(b"a", Ack)


def test_a_sender_that_ignores_its_credit_is_expelled(bench):
    bench.open(b"a", Wall("wall", 3000, 3000, 2.0))
    for number in range(2):
        bench.send(b"a", Tile(0, number, Rect(0, 0, 3000, 3000), "png"), b"")
    assert bench.heard(b"a", Refused) == [Refused("a tile was sent without credit")]
    assert b"a" not in bench.hub.peers


def test_a_monitor_cannot_write(bench):
    bench.hello(b"m", "monitor")
    bench.open(b"m", spotted_wall()[0])
    bench.settle()
    assert bench.heard(b"m", Refused) == [Refused("a monitor may only ping")]
    assert bench.survey.walls() == []


@pytest.mark.parametrize("frames", [[b""], [b"\x80"] * 500, [bytes(100_000)]])
def test_odd_frames_over_a_socket(daemon, frames):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.rcvtimeo, socket.linger = 30_000, 0
        socket.connect(f"tcp://{daemon.address}")
        socket.send_multipart(frames)
        assert isinstance(decode_reply(socket.recv()), Refused)


def test_names_stay_text(daemon, tmp_path):
    names = ["../../x", "'); DROP TABLE walls; --", "\x1b[2J\0", "[red]", 'Küche "Süd"', "=1+1", "007"]
    wall, pixels = spotted_wall(width_px=20, height_px=20)
    before = set(tmp_path.parent.rglob("*"))
    with Client(str(daemon.address)) as client:
        outcomes = list(client.send_all(Upload.of(replace(wall, name=name), pixels) for name in names))
    assert [outcome.error for outcome in outcomes] == [None] * len(names)
    with Survey(daemon.survey.path) as survey:
        assert {status.wall.name for status in survey.walls()} == set(names)
    assert set(tmp_path.parent.rglob("*")) == before
