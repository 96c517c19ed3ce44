import shutil
from pathlib import Path

import pytest

from wallscan.cli import main


@pytest.fixture
def job(tmp_path, monkeypatch):
    """A working folder with `small.model`, and `walls` with one texture of a switch and two sockets."""
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "model-1", tmp_path / "walls")
    (tmp_path / "walls" / "small.model").rename(tmp_path / "small.model")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(job, capfd):
    """Runs a command line, and gives its exit code and the lines of its two outputs."""

    def run(line):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code
        return code, *(text.splitlines() for text in capfd.readouterr())

    return run
