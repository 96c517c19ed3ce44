"""The daemon's socket and its loop."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import zmq

from edge.daemon.gate import Gate
from edge.daemon.hub import Hub
from edge.daemon.workers import Workers
from edge.engine.detector import Detector
from edge.survey import Survey
from edge.survey.fingerprint import fingerprint
from protocol.address import Address
from protocol.errors import WallscanError, printable
from protocol.keys import default_keys_path
from protocol.limits import MAX_FRAME_BYTES

BEAT_S = 0.5
STOP_CHECK_S = 0.1
MESSAGES_PER_TURN = 256
QUEUE_MESSAGES = 256
"""A peer that falls further behind than this, and than TCP's buffers, loses its session."""


def _to_stderr(problem: str) -> None:
    print(f"wallscan: {printable(problem)}", file=sys.stderr)


class Daemon:
    """Listening once it is made. Beyond loopback it always encrypts, and admits only paired devices."""

    def __init__(
        self,
        detector: Detector,
        survey_path: Path,
        address: Address,
        *,
        workers: int = 1,
        encrypt: bool = False,
        keys: Path | None = None,
        report: Callable[[str], None] = _to_stderr,
    ) -> None:
        cv2.setNumThreads(0)  # the workers are the parallelism
        self.encrypted = encrypt or not address.is_loopback
        self._stopping = False
        self._keys_by_route: dict[bytes, str] = {}
        with ExitStack() as resources:
            context = zmq.Context()
            resources.callback(context.destroy, linger=0)
            self._router: zmq.Socket[bytes] = context.socket(zmq.ROUTER)
            self._gate = Gate(self._router, keys or default_keys_path()) if self.encrypted else None
            self.address = _listen(self._router, address)
            self.survey = resources.enter_context(Survey(survey_path, writing=True))
            fingerprint(np.zeros((1, 1, 3), np.uint8))  # compile now, not while a sender waits
            self._workers = Workers(workers)
            resources.callback(self._workers.close)
            self._hub = Hub(self.survey, detector, self._workers, self._transmit, report)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def run(self) -> None:
        """Serve until `stop`."""
        poller = zmq.Poller()
        doorbell = self._workers.doorbell.fileno()
        for source in (self._router, doorbell, *([self._gate.requests] if self._gate else [])):
            poller.register(source, zmq.POLLIN)
        beat_at = 0.0
        while not self._stopping:
            wait_s = min(self._hub.due_at - time.monotonic(), STOP_CHECK_S)
            ready = dict(poller.poll(max(math.ceil(1000 * wait_s), 0)))
            if self._gate and self._gate.requests in ready:
                self._gate.answer()
            if self._router in ready:
                self._receive()
            if doorbell in ready:
                self._workers.deliver()
            self._hub.advance()
            if time.monotonic() >= beat_at:
                beat_at = time.monotonic() + BEAT_S
                self._hub.beat()
                self._expel_revoked()
        self._hub.committer.commit()

    def stop(self) -> None:
        """Safe from any thread, and from a signal handler."""
        self._stopping = True

    @contextmanager
    def in_background(self) -> Iterator[Self]:
        thread = threading.Thread(target=self.run)
        thread.start()
        try:
            yield self
        finally:
            self.stop()
            thread.join()

    def _receive(self) -> None:
        router = self._router
        for _ in range(MESSAGES_PER_TURN):
            try:
                route = router.recv(zmq.NOBLOCK)
            except zmq.Again:
                return
            frames = [router.recv(copy=False)]
            while frames[-1].more:
                frames[2:] = [router.recv(copy=False)]  # a third frame is an error; more need not be kept
            if self._gate and route not in self._hub.peers:
                key = self._keys_by_route[route] = str(frames[0].get("User-Id"))
                if key not in self._gate.admitted_keys():
                    self._expel_revoked()
                    continue
            self._hub.receive(route, [frame.buffer for frame in frames])

    def _expel_revoked(self) -> None:
        if self._gate:
            admitted = self._gate.admitted_keys()
            for route, key in list(self._keys_by_route.items()):
                if key not in admitted:
                    self._hub.expel(route, "this device's key has been revoked")
                if route not in self._hub.peers:
                    del self._keys_by_route[route]

    def _transmit(self, route: bytes, message: bytes) -> bool:
        try:
            self._router.send(route, zmq.SNDMORE | zmq.NOBLOCK)
            self._router.send(message, zmq.NOBLOCK)
        except zmq.ZMQError as error:
            if error.errno not in (zmq.EAGAIN, zmq.EHOSTUNREACH):
                raise
            return False
        return True


def _listen(router: "zmq.Socket[bytes]", address: Address) -> Address:
    """Port 0 asks for any free one."""
    router.router_mandatory = True
    router.maxmsgsize = MAX_FRAME_BYTES + 64  # CURVE wraps each frame
    router.sndhwm = router.rcvhwm = QUEUE_MESSAGES
    router.ipv6 = address.is_ipv6
    try:
        router.bind(f"tcp://{address}")
    except zmq.ZMQError as error:
        busy = error.errno == zmq.EADDRINUSE
        reason = (
            "the port is in use; is a daemon running already?" if busy else zmq.strerror(error.errno or 0)
        )
        raise WallscanError(f"cannot listen on {address}: {reason}") from None
    return Address.parse(router.getsockopt_string(zmq.LAST_ENDPOINT))
