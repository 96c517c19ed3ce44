"""`detect --scheduler`: Dask's workers search the files, and this process alone writes the survey."""

import argparse
import hashlib
import logging
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from compiler.native.loading import load_detector
from edge.engine.batch import search_walls
from edge.engine.detector import Detector
from edge.engine.loading import PRIOR_OFF, with_overrides
from edge.exports.table import Results
from edge.inputs import Inputs
from edge.model.file import Model
from edge.progress import Progress
from edge.scans.errors import ScanError
from edge.survey import Survey
from edge.survey.findings import Findings
from edge.survey.store import NameTakenError, model_digest
from edge.textures import Texture
from protocol.errors import WallscanError
from wallscan.messages import complain, say
from wallscan.options import inputs_from
from wallscan.progress import progress_bar

CONNECT_S = 15
AHEAD_PER_THREAD = 4
"""Results are recorded in the files' order, as one process would, so some must wait their turn."""

Job: TypeAlias = Path | Texture
Outcome: TypeAlias = Findings | WallscanError | str
"""A wall, why there is none, or a note."""
Pending: TypeAlias = "Future[list[Outcome]]"


class Settings(NamedTuple):
    loading: tuple[Path | None, float | None, Path | str | None, Path | None]
    """The arguments of `load_detector`."""
    model: str
    registered: bool

    @classmethod
    def of(cls, args: argparse.Namespace, model: Model) -> "Settings":
        prior = args.prior if args.prior in (None, PRIOR_OFF) else Path(args.prior).absolute()
        model_path, library = (path and path.absolute() for path in (args.model, args.library))
        return cls((model_path, args.threshold, prior, library), model_digest(model), args.registered)


def detect_on_cluster(args: argparse.Namespace) -> tuple[Results, bool]:
    """The survey's finished walls, those of earlier runs too, and whether any file failed."""
    inputs, failed = inputs_from(args), False
    model = with_overrides(Model.load(args.model), args.threshold, args.prior)
    settings = Settings.of(args, model)
    with Survey(args.survey, writing=True) as survey, progress_bar(quiet_in_logs=True) as progress:
        for remark in _search_all(args.scheduler, inputs, settings, survey, model, progress):
            if isinstance(remark, str):
                say(remark)
            else:
                complain(remark)
                failed = True
        walls = [status.wall for status in survey.walls() if status.finished]
        return [(wall, survey.detections(wall.name)) for wall in walls], failed


def search_file(job: Job, settings: Settings) -> list[Outcome]:
    """What a worker does: all that `detect` does with one file, short of writing it down."""
    detector, notes = _detector(settings), list[str]()
    if isinstance(job, Texture):
        searched = search_walls(detector, [job.load], workers=1)
    else:
        searched = Inputs([job], registered=settings.registered, on_note=notes.append).search(detector, 1)
    walls = [each if isinstance(each, WallscanError) else Findings.of(*each) for each in searched]
    return [*notes, *walls]


def _search_all(
    address: str, inputs: Inputs, settings: Settings, survey: Survey, model: Model, progress: Progress
) -> Iterator[WallscanError | str]:
    """Fills the survey, and yields problems and notes. A file that it has already is left out."""
    with survey.transaction():
        done = dict(survey.database.execute("SELECT path, stamp FROM archived"))
    stamps = _stamps(inputs, settings)
    jobs = [job for job, stamp in stamps.items() if done.get(_key(job)) != stamp]
    if len(jobs) < len(stamps):
        yield f"The survey has {len(stamps) - len(jobs)} of the {len(stamps)} files already."
    with _connected(address) as client:
        if not client.nthreads():
            yield "The cluster has no workers yet: waiting for one."
        submit = partial(client.submit, search_file, settings=settings, pure=False)
        for number, (job, future) in enumerate(_in_order(jobs, submit, client)):
            progress("Searching", number, len(jobs))
            remarks = list(_record(_outcomes(job, future), survey, model))
            if not any(isinstance(remark, WallscanError) for remark in remarks):
                with survey.transaction():
                    survey.database.execute("REPLACE INTO archived VALUES (?, ?)", (_key(job), stamps[job]))
            yield from remarks


@lru_cache(maxsize=1)
def _detector(settings: Settings) -> Detector:
    detector = load_detector(*settings.loading)
    if model_digest(detector.model) != settings.model:
        raise WallscanError("it has another model than this machine: install the same wallscan on both")
    return detector


@contextmanager
def _connected(address: str) -> Iterator[Client]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks for a lost connection
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise WallscanError(f"no Dask scheduler answers at {address} ({error})") from None
    with client:
        try:
            yield client
        except (CancelledError, ClosedClientError, CommClosedError):
            raise WallscanError("the scheduler has gone: run the same command again to resume") from None


def _in_order(
    jobs: list[Job], submit: Callable[[Job], Pending], client: Client
) -> Iterator[tuple[Job, Pending]]:
    waiting, started = deque(jobs), deque[tuple[Job, Pending]]()
    while waiting or started:
        ahead = AHEAD_PER_THREAD * max(sum(client.nthreads().values()), 1)
        while waiting and len(started) < ahead:
            started.append((waiting[0], submit(waiting.popleft())))
        yield started.popleft()


def _outcomes(job: Job, future: Pending) -> list[Outcome]:
    try:
        return future.result()
    except (KilledWorker, MemoryError):
        return [WallscanError(f"{_path(job)}: no worker survived it: they may lack the memory")]
    except CommClosedError:
        raise
    except (WallscanError, OSError, ImportError) as error:
        raise WallscanError(f"a worker cannot search: {error}") from None


def _record(outcomes: list[Outcome], survey: Survey, model: Model) -> Iterator[WallscanError | str]:
    for outcome in outcomes:
        if isinstance(outcome, ScanError):
            survey.record_failure(outcome.failure)
        if not isinstance(outcome, Findings):
            yield outcome
            continue
        try:
            survey.record(outcome, model)
        except NameTakenError as error:
            yield error


def _stamps(inputs: Inputs, settings: Settings) -> dict[Job, str]:
    """Each changes with the model, and with its file or a namesake such as a scan's panorama."""
    jobs: list[Job] = [replace(texture, path=texture.path.absolute()) for texture in inputs.textures]
    jobs += [scan.absolute() for scan in inputs.scans]
    namesakes = defaultdict(list)
    for folder in {_path(job).parent for job in jobs}:
        for path in filter(Path.is_file, sorted(folder.iterdir()) if folder.is_dir() else ()):
            for word_end in re.finditer(r"[ _.-]", path.name):
                stem, status = path.name[: word_end.start()], path.stat()
                namesakes[folder, stem].append((path.name, status.st_size, status.st_mtime_ns))

    def stamp(job: Job) -> str:
        files = namesakes[_path(job).parent, _path(job).stem]
        return hashlib.sha256(ascii((job, files, settings.model, settings.registered)).encode()).hexdigest()

    return {job: stamp(job) for job in jobs}


def _path(job: Job) -> Path:
    return job.path if isinstance(job, Texture) else job


def _key(job: Job) -> str:
    return _path(job).as_uri()
