"""The build itself, in a process of its own: `python -m compiler.native.worker FOLDER TARGET`.

TL2cgen prints from C++ and is slow to import, a damaged checkpoint can crash it, and Windows cannot move a
library that was loaded for checking. None of that reaches the process that asked for the build.
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np

from compiler.native.build import JOB_FILE, PROBLEM_FILE
from compiler.native.source import X86_LANES, forest_sources, label_source
from compiler.native.toolchain import compile_c
from compiler.native.trees import Trees
from edge.model.library import LIBRARY_VERSION, Label, load_library, processor_features
from edge.model.targets import host_target
from protocol.errors import WallscanError

PROBE_ROWS = 1003
"""Not a whole number of batches, so the last, short one is checked too."""
TOLERANCE = 1e-5


def build(folder: Path, target: str) -> None:
    digest, checkpoints = msgspec.msgpack.decode((folder / JOB_FILE).read_bytes())
    forests = {name: Trees(name, checkpoint) for name, checkpoint in sorted(checkpoints.items())}
    entries, sources = {}, []
    for number, (name, trees) in enumerate(forests.items()):
        entries[name], files = forest_sources(trees, f"forest{number}", target)
        sources += files
    label = Label(LIBRARY_VERSION, target, digest, entries)
    library = compile_c([*sources, label_source(label.encode(0))], target, folder)
    if not target.startswith("macos"):  # there the linker has signed the file, and the loader checks its size
        code = library.read_bytes()
        library.write_bytes(code.replace(label.encode(0), label.encode(len(code))))
    if target == host_target():
        check(library, digest, forests)


def check(library: Path, digest: str, forests: Mapping[str, Trees]) -> None:
    """Refuse a library whose answers, in any variant that can run here, are not Treelite's."""
    processors = [[], *([feature] for feature in X86_LANES.keys() & processor_features())]
    variants = [load_library(library, digest, processor) for processor in processors]
    for name, trees in forests.items():
        rows = trees.probes(PROBE_ROWS)
        expected = trees.predict(rows)
        if not all(np.allclose(each[name](rows), expected, TOLERANCE, TOLERANCE) for each in variants):
            raise WallscanError(
                f"compiled forest {name!r} disagrees with Treelite, so no library was written"
            )


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]), sys.argv[2])
    except WallscanError as error:
        (Path(sys.argv[1]) / PROBLEM_FILE).write_text(str(error), encoding="utf-8")
        raise SystemExit(1) from None
