"""Real wallscan processes on loopback, for the benchmarks and tests of the daemon."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from compiler.rendering.room import render_room
from edge.textures import write_image

WALLSCAN = (sys.executable, "-m", "wallscan")


class Served(NamedTuple):
    process: "subprocess.Popen[str]"
    address: str


@contextmanager
def serving(survey: Path, *options: str, program: Sequence[str] = WALLSCAN) -> Iterator[Served]:
    """A daemon on a free port, with keys of its own beside the survey. It is killed at the end."""
    command = [*program, "serve", "--listen", "127.0.0.1:0", "--survey", str(survey), *options]
    with subprocess.Popen(
        [*command, "--keys", str(keys_of(survey))], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            listening = re.match(r"Listening on ([\d.]+:\d+)", process.stdout.readline())
            if not listening:
                raise RuntimeError("the daemon did not start")
            yield Served(process, listening[1])
        finally:
            process.kill()


def keys_of(survey: Path) -> Path:
    return survey.with_name("keys.json")


def write_room(folder: Path) -> Path:
    """The rendered room, as a folder of JPEG textures."""
    folder.mkdir()
    rows = ["file,mm_per_px,bottom_mm"]
    for rendered in render_room():
        write_image(folder / f"{rendered.wall.name}.jpg", rendered.pixels)
        rows.append(f"{rendered.wall.name}.jpg,{rendered.wall.mm_per_px},0")
    (folder / "walls.csv").write_text("\n".join(rows))
    return folder
