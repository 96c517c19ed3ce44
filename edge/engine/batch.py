"""Many walls at once, on every core."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import cv2

from edge.engine.detector import Detector
from edge.engine.search import WallSearch
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.wall import Pixels, Wall

Source: TypeAlias = Callable[[], tuple[Wall, Pixels]]


class Searched(NamedTuple):
    wall: Wall
    pixels: Pixels
    detections: Detections


def search_walls(
    detector: Detector, sources: Iterable[Source], workers: int
) -> Generator[Searched | WallscanError, None, None]:
    """A result for each source, in their order: its wall searched, or why it could not be loaded.

    At most `workers` walls are loaded ahead. Their blocks share the threads, so one big wall uses them all.
    """
    with _threads(workers) as pool:
        started: deque[Future[Callable[[], Searched]]] = deque()
        # No name is bound to a source, which may hold a whole scan, while the next one is read.
        for start in map(lambda source: pool.submit(_start, detector, source, pool), sources):  # noqa: C417
            started.append(start)
            if len(started) > workers:
                yield _outcome(started.popleft())
        while started:
            yield _outcome(started.popleft())


@contextmanager
def _threads(workers: int) -> Iterator[Executor]:
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # its own pool would only fight ours
    pool = ThreadPoolExecutor(workers, "search")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(opencv_threads)


def _start(detector: Detector, source: Source, pool: Executor) -> Callable[[], Searched]:
    """Load a wall and queue its blocks. The caller waits for them, since a worker that did could deadlock."""
    wall, pixels = source()
    search = WallSearch(detector, wall)
    jobs = [
        (block, pool.submit(search.search, block, pixels[block.needs.slices])) for block in search.grid.blocks
    ]
    return lambda: Searched(
        wall, pixels, Detections.merge(search.settle(block, job.result()) for block, job in jobs)
    )


def _outcome(start: Future[Callable[[], Searched]]) -> Searched | WallscanError:
    try:
        finish = start.result()
    except WallscanError as error:
        return error
    return finish()
