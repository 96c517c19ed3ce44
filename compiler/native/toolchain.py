"""Zig's C compiler, which comes as a wheel and builds for every target from any of them."""

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from edge.model.targets import TARGETS, library_suffix
from protocol.errors import WallscanError

# Zig's own runtime stands in for a C library. Building one for Windows would take a minute on first use.
ZIG_FLAGS = (
    "-dynamic",
    "-OReleaseFast",
    "-mcpu=baseline",
    "-fstrip",
    "-fcompiler-rt",
    "--cache-dir",
    "objects",
)
C_FLAGS = ("-ffp-contract=off", "-fvisibility=hidden", "-w")

_ZIG_SYSTEMS = {"linux": "linux-none", "macos": "macos.11.0", "windows": "windows-gnu"}


class Source(NamedTuple):
    name: str
    text: str
    optimise: bool = True


def require_target(target: str) -> None:
    if target not in TARGETS:
        raise WallscanError(f"cannot compile for {target}: the targets are {', '.join(TARGETS)}")


def compile_c(sources: Iterable[Source], target: str, folder: Path) -> Path:
    """Write `sources` into `folder`, and build a shared library of them there."""
    system, processor = target.split("-")
    library = folder / f"forests{library_suffix(target)}"
    command = [sys.executable, "-m", "ziglang", "build-lib", "-target", f"{processor}-{_ZIG_SYSTEMS[system]}"]
    command += [*ZIG_FLAGS, f"-femit-bin={library.name}"]
    for name, text, optimise in sources:
        (folder / f"{name}.c").write_text(text, encoding="ascii")
        command += ["-cflags", "-O2" if optimise else "-O0", *C_FLAGS, "--", f"{name}.c"]
    zig = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if zig.returncode:
        reason = next(
            (line for line in zig.stderr.splitlines() if "error" in line), zig.stderr.strip()[-200:]
        )
        raise WallscanError(f"the C compiler failed: {reason}")
    return library
