"""The cross-built DLL, called by a small Windows program under Wine."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from compiler.native.build import build_library
from compiler.native.trees import Trees
from edge.model.library import processor_features, read_label
from edge.model.targets import host_target
from tests.native.forests import every_shape, random_forest

ROWS = 37
PROGRAM = """
void *LoadLibraryA(const char *), *GetProcAddress(void *, const char *), *GetStdHandle(int);
int WriteFile(void *, const void *, unsigned, unsigned *, void *);
void ExitProcess(unsigned);
typedef void (*Forest)(const void *, long long, void *);

static void answer(const char *symbol, const void *rows, long long count, void *out, unsigned bytes) {
  ((Forest)GetProcAddress(LoadLibraryA("forests.dll"), symbol))(rows, count, out);
  WriteFile(GetStdHandle(-11), out, bytes, &bytes, 0);
}

void start(void) { %s ExitProcess(0); }
"""


@pytest.mark.skipif(not shutil.which("wine") or host_target() != "linux-x86_64", reason="needs Wine")
def test_the_windows_library_gives_treelites_answers(tmp_path):
    # The wide forest's rows span several pages of stack, which Windows only grows one at a time.
    shapes = every_shape() | {"wide": random_forest(7, features=400)}
    build_library(shapes, "windows-x86_64", tmp_path / "forests.dll")
    calls, expected = [], []
    for name, entry in read_label(tmp_path / "forests.dll").forests.items():
        trees = Trees(name, shapes[name])
        rows = trees.probes(ROWS)
        words = ",".join(map(str, rows.view(np.uint32).ravel()))
        for symbol in (
            entry.symbol,
            *(entry.quicker[name] for name in entry.quicker.keys() & processor_features()),
        ):
            arrays = f"static unsigned rows[] = {{{words}}}; static float out[{ROWS * entry.outputs}];"
            calls.append(f'{{ {arrays} answer("{symbol}", rows, {ROWS}, out, sizeof out); }}')
            expected.append(trees.predict(rows).ravel())
    (tmp_path / "caller.c").write_text(PROGRAM % "\n".join(calls))
    zig = [sys.executable, "-m", "ziglang", "build-exe", "-target", "x86_64-windows-gnu", "-OReleaseFast"]
    zig += ["-fentry=start", "--subsystem", "console", "-lkernel32", "caller.c"]
    subprocess.run(zig, cwd=tmp_path, check=True)
    # The overrides stop Wine from offering to download Mono and Gecko, and from adding desktop menus.
    overrides = "mscoree,mshtml,winemenubuilder.exe="
    wine = os.environ | {"WINEPREFIX": str(tmp_path / "wine"), "WINEDLLOVERRIDES": overrides, "DISPLAY": ""}
    try:
        with (tmp_path / "answers").open("wb") as answers:
            subprocess.run(
                ["wine", "caller.exe"], cwd=tmp_path, env=wine, stdout=answers, timeout=180, check=True
            )
    finally:
        subprocess.run(["wineserver", "--kill"], env=wine)  # only this prefix's
        shutil.rmtree(tmp_path / "wine", ignore_errors=True)
    np.testing.assert_allclose(np.fromfile(tmp_path / "answers", np.float32), np.hstack(expected), atol=1e-5)
