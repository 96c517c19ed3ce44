"""Runs a build and collects its library."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from compiler.native.toolchain import require_target
from edge.files import replacing, require_writable
from edge.model.library import digest_of
from edge.model.targets import library_suffix
from protocol.errors import WallscanError

JOB_FILE = "job.msgpack"
PROBLEM_FILE = "problem.txt"


def build_library(forests: Mapping[str, bytes], target: str, out: Path) -> None:
    """Write one library of all `forests`. One that can run here is first checked against Treelite."""
    require_target(target)
    require_writable(out)
    with tempfile.TemporaryDirectory(prefix="wallscan-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / JOB_FILE).write_bytes(msgspec.msgpack.encode((digest_of(forests), dict(forests))))
        worker = subprocess.run(
            [sys.executable, "-m", "compiler.native.worker", name, target],
            cwd=Path(__file__).parents[2],  # so that it imports this `compiler`, not a folder of the user's
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if (folder / PROBLEM_FILE).exists():
            raise WallscanError((folder / PROBLEM_FILE).read_text(encoding="utf-8"))
        if worker.returncode:
            last_words = worker.stderr.strip().rpartition("\n")[2]
            raise WallscanError(f"compiling the model failed with code {worker.returncode}: {last_words}")
        with replacing(out) as draft:
            shutil.copy(folder / f"forests{library_suffix(target)}", draft)
