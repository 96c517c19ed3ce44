"""Zig's C compiler, which comes as a wheel and builds for every target from any of them."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from edge.model.targets import TARGETS, library_suffix
from protocol.errors import WallscanError

# Without contraction, every processor rounds the sums alike.
FLAGS = ("-shared", "-O2", "-s", "-mcpu=baseline", "-ffp-contract=off", "-fvisibility=hidden", "-w")

_ZIG_SYSTEMS = {"linux": "linux-gnu.2.17", "macos": "macos.11.0", "windows": "windows-gnu"}


def require_target(target: str) -> None:
    if target not in TARGETS:
        raise WallscanError(f"cannot compile for {target}: the targets are {', '.join(TARGETS)}")


def compile_c(sources: Mapping[str, str], target: str, folder: Path) -> Path:
    """Write `sources` (file name to text) into `folder`, and build a shared library of them there."""
    for name, text in sources.items():
        (folder / name).write_text(text, encoding="ascii")
    system, processor = target.split("-")
    library = folder / f"forests{library_suffix(target)}"
    command = [
        sys.executable,
        "-m",
        "ziglang",
        "cc",
        "-target",
        f"{processor}-{_ZIG_SYSTEMS[system]}",
        *FLAGS,
    ]
    command += [*(name for name in sources if name.endswith(".c")), "-lm", "-o", library.name]
    environment = os.environ | {"ZIG_LOCAL_CACHE_DIR": str(folder / "objects")}
    zig = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if zig.returncode:
        reason = next(
            (line for line in zig.stderr.splitlines() if "error" in line), zig.stderr.strip()[-200:]
        )
        raise WallscanError(f"the C compiler failed: {reason}")
    return library
