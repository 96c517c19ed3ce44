"""The progress bar that every command shares."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from edge.progress import Progress, silent
from protocol.errors import printable


@contextmanager
def progress_bar(*, quiet_in_logs: bool = False) -> Iterator[Progress]:
    """A bar on standard error that clears itself. A log gets one line a stage instead."""
    if not sys.stderr.isatty():
        yield silent if quiet_in_logs else _stage_lines()
        return

    from rich import progress as bars
    from rich.console import Console

    title = bars.TextColumn("{task.description}", markup=False)
    columns = title, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn()
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if printable(stage) != bar.tasks[0].description:
                bar.reset(task, description=printable(stage))
            bar.update(task, completed=done, total=total)

        yield show


def _stage_lines() -> Progress:
    current = None

    def show(stage: str, done: int, total: int) -> None:
        nonlocal current
        if stage != current:
            current = stage
            print(printable(stage), file=sys.stderr)

    return show
