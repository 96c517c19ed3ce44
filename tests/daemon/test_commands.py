"""serve, send, monitor and demo, as a user runs them."""

import os
import re
import signal
import socket
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from PIL import Image

from benchmarks.faults import FAULTS, run_faults
from benchmarks.processes import WALLSCAN, keys_of, serving
from compiler.native.loading import load_detector
from compiler.rendering.room import Frame, render_wall
from edge.survey import Survey
from tests.daemon.rig import contents, running
from wallscan.cli import main


@pytest.fixture(scope="module")
def textures(tmp_path_factory):
    """One wall as people save it, beside files that are no walls."""
    folder = tmp_path_factory.mktemp("textures")
    image = Image.fromarray(render_wall(0, 1500, 700, [Frame(700, 400, ["socket"] * 3)]).pixels[..., ::-1])
    for name in ("a.JPG", "a.png", "Küche Süd.tif", "=b.webp"):
        image.save(folder / name, quality=95)
    (exif := Image.Exif())[0x0112] = 6
    for name in ("turned.jpg", "turned.png"):
        image.transpose(Image.Transpose.ROTATE_90).save(folder / name, exif=exif, quality=95)
    (folder / "cut.jpg").write_bytes((folder / "a.JPG").read_bytes()[:3000])
    (folder / "empty.png").touch()
    return folder


@pytest.fixture
def silent_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("tile", [[], ["--tile", "200"]])
def test_send_gives_the_table_of_detect_despite_bad_files(
    textures, survey_path, tmp_path, capsys, monkeypatch, tile
):
    monkeypatch.setattr("protocol.client.QUIET_WAIT_S", 600)
    common = [str(textures), "--mm-per-px", "2", "--bottom-mm", "0", "--out"]
    assert main(["detect", *common, str(tmp_path / "offline.csv")]) == 1
    capsys.readouterr()
    with running(survey_path, load_detector()) as daemon:
        assert main(["send", *common, str(tmp_path / "sent.csv"), "--to", str(daemon.address), *tile]) == 1
    *problems, summary = capsys.readouterr().err.splitlines()
    assert sorted(re.search(r"\w+\.\w+: the image is \w+", line)[0] for line in problems) == [
        "cut.jpg: the image is truncated",
        "empty.png: the image is empty",
    ]
    assert summary.startswith("6 walls")
    assert (tmp_path / "sent.csv").read_bytes() == (tmp_path / "offline.csv").read_bytes()
    assert len((tmp_path / "sent.csv").read_bytes().splitlines()) > 6


def test_a_wall_from_detect_is_recognised_when_it_is_sent(textures, survey_path):
    common = [str(textures / "a.JPG"), "--mm-per-px", "2"]
    assert main(["detect", *common, "--survey", str(survey_path)]) == 0
    before = contents(survey_path)
    with running(survey_path) as daemon:
        assert main(["send", *common, "--to", str(daemon.address)]) == 0
    assert contents(survey_path) == before


def test_with_no_daemon_send_says_so_and_gives_up(textures, silent_address, capsys, monkeypatch):
    monkeypatch.setattr("protocol.client.QUIET_WAIT_S", -1)
    assert (
        main(["send", str(textures / "a.png"), "--mm-per-px", "2", "--to", silent_address, "--wait", "1.5"])
        == 1
    )
    waiting, error = capsys.readouterr().err.splitlines()
    assert waiting.startswith(f"Waiting: no daemon at {silent_address}")
    assert error.startswith("wallscan: gave up after 1.5 s: no daemon")


def test_with_no_daemon_monitor_gives_up(silent_address, capsys):
    assert main(["monitor", "--to", silent_address, "--wait", "1"]) == 1
    assert capsys.readouterr().err.startswith(f"wallscan: no daemon at {silent_address}")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals")
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_a_late_monitor_in_a_pipe_and_a_clean_stop(textures, survey_path, interrupt):
    with serving(survey_path) as daemon:
        link = ["--to", daemon.address, "--keys", str(keys_of(survey_path))]
        assert main(["send", str(textures / "a.png"), "--mm-per-px", "2", *link]) == 0
        with subprocess.Popen([*WALLSCAN, "monitor", *link], stdout=subprocess.PIPE, text=True) as monitor:
            lines = list(takewhile(lambda line: "a.png: finished" not in line, monitor.stdout))
            monitor.kill()
        daemon.process.send_signal(interrupt)
        assert daemon.process.stdout.read().startswith("1 finished wall: ")
        assert daemon.process.wait() == 0
    assert not Path(f"{survey_path}-wal").exists()
    with Survey(survey_path) as survey:
        assert sum(line.startswith("a.png: ") for line in lines) == len(survey.detections("a.png")) > 0


def test_the_demo_says_that_its_room_is_rendered(capsys):
    assert main(["demo", "--plain"]) == 0
    output = capsys.readouterr().out
    assert output.count(": finished, ") == 4
    assert re.search(r"Found \d+ sockets.* The rendered room has 13 sockets, 4 switches", output)


def test_kills_and_cuts_of_real_processes(tmp_path):
    tally = run_faults(tmp_path, count=6, seed=0)
    assert sum(tally[fault] for fault in FAULTS) == 6
