import cv2
import numpy as np
import pytest

from compiler.native.loading import load_detector
from compiler.rendering.room import Frame, render_wall
from edge.engine.search import search_texture
from wallscan.cli import main


def mixed_wall(seed):
    """A data outlet, which the room's renderer calls a fitting, beside a socket and a switch."""
    frames = [Frame(250, 300, ["fitting"]), Frame(650, 300, ["socket"]), Frame(1050, 300, ["switch"])]
    return render_wall(seed, 1300, 600, frames)


def labelled_folder(folder, count, label, at="125,150"):
    """Only the new class is labelled, as a user in a hurry would do it."""
    for seed in range(count):
        cv2.imwrite(str(folder / f"{seed}.png"), mixed_wall(seed).pixels)
    rows = [f"{seed}.png,{label},{at}" for seed in range(count)]
    (folder / "truth.csv").write_text("\n".join(["wall,label,x_px,y_px", *rows]))
    return [
        "train",
        "--labelled",
        str(folder),
        "--mm-per-px",
        "2",
        "--workers",
        "1",
        "--out",
        str(folder / "m"),
    ]


def test_a_new_class_is_learned_and_unlabelled_old_ones_are_kept(tmp_path):
    assert main(labelled_folder(tmp_path, 12, "Data outlet")) == 0
    detector = load_detector(tmp_path / "m")
    for seed in range(100, 104):
        wall = mixed_wall(seed)
        found = search_texture(detector, wall.wall, wall.pixels).devices
        assert found.labels[np.argsort(found.x_px)].tolist() == ["data outlet", "socket", "switch"]


@pytest.mark.parametrize(
    ("count", "label", "at", "cause"),
    [
        (2, "sockte", "325,150", "'sockte' is not one of socket, switch"),
        (5, "ghost", "40,40", "nothing like"),
    ],
)
def test_a_class_that_cannot_be_learned_is_refused(count, label, at, cause, tmp_path, capsys):
    assert main(labelled_folder(tmp_path, count, label, at)) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "m").exists()
