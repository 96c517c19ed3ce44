from pathlib import Path

import pytest

from compiler.native.loading import load_detector
from protocol.room import Pose
from tests.scans.scenery import Scanner, living_room, plain_room, rotation
from tests.scans.writing import write_scan
from wallscan.cli import main

MODEL = Path(__file__).parents[1] / "fixtures" / "model-1" / "small.model"


@pytest.fixture(scope="session")
def detector():
    return load_detector(MODEL)


@pytest.fixture(scope="session")
def living(tmp_path_factory):
    """A furnished room's scanner and its file."""
    scanner = Scanner(living_room(), Pose(rotation(33, 1.5), (2.0, 1.9, 1.45)), 0.2)
    return scanner, write_scan(tmp_path_factory.mktemp("living") / "Living room.e57", scanner)


@pytest.fixture(scope="session")
def closet():
    """So small that a quick scan shows its two sockets and its switch sharply."""
    scene = plain_room({1: [(0.7, 1.15, ["socket"] * 2)], 3: [(0.6, 1.05, ["switch"])]}, 1.4, 1.3)
    return Scanner(scene, Pose(rotation(70, 1), (0.05, 0.0, 1.1)), 0.2)


@pytest.fixture(scope="session")
def closet_file(closet, tmp_path_factory):
    return write_scan(tmp_path_factory.mktemp("closet") / "closet.e57", closet)


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs a command in an empty folder, and gives its exit code and the lines of its two outputs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("protocol.link.default_keys_path", lambda: tmp_path / "no-keys.json")

    def run(name, *arguments):
        model = ["--model", MODEL] if name in ("detect", "site") else []
        return main([name, *map(str, (*arguments, *model))]), *(
            text.splitlines() for text in capfd.readouterr()
        )

    return run
