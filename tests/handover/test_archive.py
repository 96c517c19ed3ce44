import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

from edge.survey import Survey
from protocol.room import Pose
from tests.scans.scenery import Scanner, plain_room, rotation
from tests.scans.writing import write_scan
from wallscan.cli import main

FIXTURE = Path(__file__).parents[1] / "fixtures" / "model-1"
TABLES = "rooms", "failures", "walls", "devices", "patches", "photos"


@pytest.fixture
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client
        cluster.wait_for_workers(2)  # closing fails while a killed one is still being replaced


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}


def test_a_cluster_that_loses_a_worker_and_is_stopped_gives_the_same_survey(
    cluster, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for number in range(10):
        shutil.copy(FIXTURE / "wall.jpg", f"wall {number}.jpg")
    scene = plain_room({1: [(0.7, 1.15, ["socket"] * 2)]}, 1.4, 1.3)
    write_scan(Path("closet.e57"), Scanner(scene, Pose(rotation(70, 1), (0.05, 0.0, 1.1)), 0.25))
    Path("broken.e57").write_text("not a scan")
    files = sorted(path.name for path in tmp_path.iterdir())
    line = ["detect", *files, "--mm-per-px", "2", "--model", str(FIXTURE / "small.model")]
    assert main([*line, "--survey", "alone.sqlite", "--out", "alone.csv"]) == 1

    record, recorded = Survey.record, []

    def eventful(survey, findings, model):
        record(survey, findings, model)
        recorded.append(findings.wall.name)
        if len(recorded) == 2:
            psutil.Process(min(cluster.run(os.getpid).values())).kill()
        if len(recorded) == 6:
            raise KeyboardInterrupt

    monkeypatch.setattr(Survey, "record", eventful)
    line += ["--survey", "cluster.sqlite", "--out", "cluster.csv", "--scheduler", cluster.scheduler.address]
    assert main(line) == 130
    assert main(line) == 1
    assert "has 5 of the 12 files already" in capsys.readouterr().err
    assert len(recorded) == 10 + 4 + 1
    assert contents("cluster.sqlite") == contents("alone.sqlite")
    assert len(contents("alone.sqlite")["devices"]) > 10
    assert Path("cluster.csv").read_text() == Path("alone.csv").read_text()

    again = ["detect", "wall 0.jpg", *line[1 + len(files) :]]
    for options, searches in (([], 0), (["--threshold", "0.7"], 1)):
        assert main([*again, *options]) == 0 and len(recorded) == 15 + searches


def test_a_scheduler_needs_a_survey(capsys):
    assert main(["detect", str(FIXTURE), "--scheduler", "anywhere"]) == 1
    assert "needs --survey" in capsys.readouterr().err
