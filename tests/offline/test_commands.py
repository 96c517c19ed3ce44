import shutil
import socket
import subprocess
import sys

import pytest

from edge.model.targets import host_target
from edge.survey import Survey
from edge.textures import read_image
from wallscan.commands import doctor

DETECT = "detect --model small.model"


def labels(rows):
    return sorted(row.split(",")[1] for row in rows[1:])


def test_detect_prints_or_writes_the_same_table(command, job):
    code, rows, said = command(f"{DETECT} walls")
    assert (code, labels(rows)) == (0, ["socket", "socket", "switch"])
    assert said == ["1 wall, 1.9 m²: 2 sockets, 1 switch"]
    assert command(f"{DETECT} walls --out found.csv --workers 1")[:2] == (0, [])
    assert (job / "found.csv").read_text().splitlines() == rows


def test_below_the_threshold_a_device_becomes_doubtful(command):
    assert labels(command(f"{DETECT} walls --threshold 1")[1]) == []
    assert labels(command(f"{DETECT} walls --threshold 1 --doubtful")[1]) == ["socket", "socket", "switch"]


def test_the_prior_weighs_down_odd_heights_unless_it_is_off(command):
    def best(options):
        return float(command(f"{DETECT} walls --doubtful --bottom-mm 9000 {options}")[1][1].split(",")[2])

    assert best("--prior off") > best("")


def test_bad_files_get_a_line_each_and_cost_the_others_nothing(command, job):
    good = (job / "walls" / "wall.jpg").read_bytes()
    for name, data in {"a.jpg": good[:5000], "b.png": b"", "z.jpg": b"text"}.items():
        (job / "walls" / name).write_bytes(data)
    code, rows, said = command(f"{DETECT} walls gone.jpg --mm-per-px 2")
    assert (code, len(labels(rows)), len(said)) == (1, 3, 5)
    for line, cause in zip(said, ["truncated", "empty", "not a readable", "no such file"], strict=False):
        assert cause in line


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("detect walls --model walls/wall.jpg", "not a wallscan model"),
        (f"{DETECT} walls --out nowhere/found.csv", "no folder"),
        (f"{DETECT} walls --out walls/wall.jpg", "must end in .csv"),
        (f"{DETECT} walls --out walls/walls.csv", "kept for"),
        (f"{DETECT} walls --draw walls", "another folder"),
        (f"{DETECT} walls --threshold 50", "between 0 and 1"),
        (f"{DETECT} walls --workers 0", "between 1 and"),
        (f"{DETECT} walls --prior gone.toml", "gone.toml"),
        (f"{DETECT} walls --library small.model", "not a wallscan library"),
        (f"{DETECT} walls --survey small.model", "not a wallscan survey"),
        (f"{DETECT} . --mm-per-px 2", "holds no JPEG"),
        ("compile-model small.model --out small.model", "name of a model"),
        ("compile-model small.model --target amiga", "windows-x86_64"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(command, job, line, cause):
    before = {path: path.read_bytes() for path in job.rglob("*.*")}
    code, rows, (message,) = command(line)
    assert code and not rows
    assert cause in message
    assert all(path.read_bytes() == data for path, data in before.items())


def test_pictures_and_maps_show_the_devices(command, job):
    shutil.copytree(job / "walls", job / "more")
    assert command(f"{DETECT} walls more --draw out --maps out")[0] == 0
    assert len(list((job / "out").iterdir())) == 6
    blue, _, red = read_image(job / "out" / "more%2Fwall.jpg-found.jpg").astype(int).transpose(2, 0, 1)
    assert (red - blue)[480:520, 330:400].max() > 100 > (red - blue)[:400].max()
    sockets = read_image(job / "out" / "more%2Fwall.jpg-socket.png")
    assert sockets[495:505, 345:355].max() > 128 > sockets[120:130, 145:155].max()


def test_a_survey_takes_a_wall_twice_without_doubling_it(command, job):
    assert [command(f"{DETECT} walls --survey job.sqlite")[0] for _ in range(2)] == [0, 0]
    with Survey(job / "job.sqlite") as survey:
        assert len(survey.detections("wall.jpg").devices) == 3


def test_a_library_built_ahead_serves_without_the_cache(command, job, monkeypatch):
    other = "windows-x86_64" if host_target() != "windows-x86_64" else "linux-x86_64"
    code, lines, _ = command(f"compile-model small.model --target {host_target()} --target {other} --out lib")
    ours, theirs = (line.split()[0] for line in lines)
    assert code == 0 and "checked against Treelite" in lines[0] and "not checked" in lines[1]
    monkeypatch.setenv("WALLSCAN_CACHE", str(job / "cache"))
    assert len(labels(command(f"{DETECT} walls --library {ours}")[1])) == 3
    assert f"built for {other}" in command(f"{DETECT} walls --library {theirs}")[2][0]
    assert not (job / "cache").exists()


def test_doctor_passes_a_ready_machine_and_leaves_nothing(command, job):
    code, lines, _ = command("doctor --model small.model --listen 127.0.0.1:0")
    assert (code, [line.split()[0] for line in lines]) == (0, ["ok"] * 5)
    assert sorted(path.name for path in job.iterdir()) == ["small.model", "walls"]


def test_doctor_reports_every_fault(command, monkeypatch):
    monkeypatch.setattr(doctor, "MIN_FREE_GB", 10**9)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        code, lines, _ = command(f"doctor --model walls/wall.jpg --listen 127.0.0.1:{busy.getsockname()[1]}")
    assert (code, [line.split()[0] for line in lines]) == (1, ["FAILED"] * 5)


def test_doctor_fails_a_model_that_misses_the_test_wall(command):
    code, lines, _ = command("doctor --model small.model --listen 127.0.0.1:0 --threshold 1")
    assert code == 1 and "found 0 of its 3 " in lines[-2]


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from wallscan.cli import build_parser; build_parser().format_help();"
        "print({'cv2', 'numba', 'numpy', 'rich', 'zmq'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
