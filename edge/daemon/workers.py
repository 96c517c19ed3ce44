"""The threads that decode and search. Their results are handled on the thread that asked for them."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, PriorityQueue, SimpleQueue
from typing import Any, NamedTuple

from protocol.errors import WallscanError

ATTEMPTS = 3


class Job(NamedTuple):
    priority: int
    """Lower goes first."""
    work: Callable[[], Any]
    on_done: Callable[[Any], None]
    """Gets the result, or the exception that stands for it."""

    def run(self, attempts: int = ATTEMPTS) -> object:
        """A crash may be passing, such as a want of memory, so the work is tried again."""
        try:
            return self.work()
        except Exception as error:
            if isinstance(error, WallscanError) or attempts == 1:
                return error.with_traceback(None)
        return self.run(attempts - 1)


class Workers:
    """`doorbell` becomes readable when `deliver` has results to hand over."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.backlog = 0
        self.doorbell, self._bell_push = socket.socketpair()
        self.doorbell.setblocking(False)
        self._bell_push.setblocking(False)
        self._jobs: PriorityQueue[tuple[int, int, Job | None]] = PriorityQueue()
        self._results: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._order = count()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job) -> None:
        self.backlog += 1
        self._jobs.put((job.priority, next(self._order), job))

    def deliver(self) -> None:
        with suppress(BlockingIOError):
            self.doorbell.recv(4096)
        with suppress(Empty):
            while True:
                hand_over = self._results.get_nowait()
                self.backlog -= 1
                hand_over()

    def close(self) -> None:
        """Wait for the jobs that are running, and drop the rest."""
        for _ in self._threads:
            self._jobs.put((-1, next(self._order), None))
        for thread in self._threads:
            thread.join()
        self.doorbell.close()
        self._bell_push.close()

    def _work(self) -> None:
        while job := self._jobs.get()[2]:
            self._results.put(partial(job.on_done, job.run()))
            del job  # or an idle thread would keep its pixels alive
            with suppress(BlockingIOError):
                self._bell_push.send(b"!")
