"""Daemons for tests: on a loopback port of their own, or with no socket at all."""

import time
from collections import defaultdict
from contextlib import contextmanager

import cv2

from edge.daemon.hub import Hub
from edge.daemon.server import Daemon
from edge.daemon.workers import Workers
from edge.survey import Survey
from edge.survey.pictures import compose
from protocol.address import Address
from protocol.messages import VERSION, Hello, Open, Tile, decode_reply, encode
from protocol.upload import TileData
from tests.daemon.spots import spot_detector


@contextmanager
def running(survey_path, detector=None, port=0, **options):
    options = {"workers": 2, "keys": survey_path.with_name("keys.json")} | options
    with (
        Daemon(detector or spot_detector(), survey_path, Address("127.0.0.1", port), **options) as daemon,
        daemon.in_background(),
    ):
        yield daemon


def until(condition, limit_s=60):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + limit_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)
    return result


class Bench:
    """A hub that is driven by hand. It commits only when told to; closing it is a crash."""

    def __init__(self, path, detector=None, on_reply=None):
        self.replies, self.problems, self.deaf = defaultdict(list), [], set()
        self._on_reply, self._numbers = on_reply, defaultdict(int)
        self.survey, self.workers = Survey(path, writing=True), Workers(1)
        detector = detector or spot_detector()
        self.hub = Hub(self.survey, detector, self.workers, self._transmit, self.problems.append)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.workers.close()
        self.survey.__exit__()

    def _transmit(self, route, message):
        if route in self.deaf:
            return False
        self.replies[route].append(decode_reply(message))
        if self._on_reply:
            self._on_reply(self.replies[route][-1])
        return True

    def send(self, route, request, *payload):
        self.hub.receive(route, [encode(request), *payload])

    def hello(self, route, role="sender"):
        self.send(route, Hello(VERSION, role, route.decode()))

    def open(self, route, wall, source="source", handle=0, replace=False):
        if route not in self.hub.peers:
            self.hello(route)
        self._numbers[route, handle] = 0
        self.send(route, Open(handle, wall, source, replace))

    def tile(self, route, rect, pixels, handle=0, png=False):
        """`pixels` are those of the whole wall."""
        _, encoding, payload = TileData.raw(rect, pixels[rect.slices])
        if png:
            encoding, payload = "png", cv2.imencode(".png", pixels[rect.slices])[1].tobytes()
        self.send(route, Tile(handle, self._numbers[route, handle], rect, encoding), payload)
        self._numbers[route, handle] += 1
        self.hub.admit()

    def work(self):
        def done():
            self.workers.deliver()
            self.hub.admit()
            return not self.workers.backlog

        until(done)

    def settle(self):
        self.work()
        self.hub.committer.commit()

    def heard(self, route, kind):
        return [reply for reply in self.replies[route] if isinstance(reply, kind)]


def contents(path):
    """All that a finished survey says, in an order that does not depend on how it came about."""
    with Survey(path) as survey:
        ids = survey.database.execute("SELECT id FROM devices ORDER BY id").fetchall()
        return ids, {
            status.wall.name: (
                status,
                survey.find(status.wall.name).fingerprint,
                list(survey.detections(status.wall.name)),
                compose(status.wall, survey.patches(status.wall.name)).tobytes(),
            )
            for status in survey.walls()
        }
