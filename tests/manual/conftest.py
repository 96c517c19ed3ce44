import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from compiler.rendering.room import Frame, render_wall
from edge.survey import Survey
from edge.textures import write_image
from protocol.room import Pose
from tests.daemon.spots import spotted_wall
from tests.handover.surveys import take
from tests.pose.turntable import box, photograph, write_frames
from tests.scans.scenery import Scanner, plain_room, rotation
from tests.scans.writing import write_scan
from wallscan.cli import main


@pytest.fixture(scope="session")
def props(tmp_path_factory):
    """A folder with all that the manual's reader is taken to have."""
    folder = tmp_path_factory.mktemp("props")
    with chdir(folder):
        for name in ("walls", "textures", "patches", "photos", "exports", "stick"):
            Path(name).mkdir()
        write_walls()
        write_image(Path("north.png"), spotted_wall()[1])
        closet = plain_room({1: [(0.7, 1.15, ["socket"] * 2)]}, 1.4, 1.3)
        shutil.copy(
            write_scan(Path("kitchen.e57"), Scanner(closet, Pose(rotation(70), (0, 0, 1.1)), 0.25)), "exports"
        )
        write_frames(Path("meter-frames"), meter := box(1), range(0, 90, 15))
        write_image(Path("photo.jpg"), photograph(meter, 37))
        shutil.copy("photo.jpg", "photos")
        Path("config.ini").write_text("[training]\nmax_bootstrap_stages = 1\n")
        for name in ("site", "mine", "thesis"):
            shutil.copy(Path(__file__).parents[1] / "fixtures" / "model-1" / "small.model", f"{name}.model")
        assert main(["detect", "walls", "--survey", "job.sqlite"]) == 0
        with Survey(Path("job.sqlite")) as survey:
            take(survey, "wall.jpg", "sign")
    return folder


def write_walls():
    """One wall: labelled, at ElecDetec's scale, and cut into patches."""
    frames = [Frame(400, 400, ["socket"] * 5), Frame(400, 150, ["switch"] * 5)]
    coarse, fine = (render_wall(0, 800, 700, frames, mm_per_px=scale) for scale in (2, 1))
    write_image(Path("walls/wall.jpg"), coarse.pixels)
    Path("walls/walls.csv").write_text("file,mm_per_px,bottom_mm,part\nwall.jpg,2,0,tune\n")
    rows = (f"wall.jpg,{mark.label},{mark.x_px},{mark.y_px}\n" for mark in coarse.marks)
    Path("walls/truth.csv").write_text("wall,label,x_px,y_px\n" + "".join(rows))
    for name in ("site", "kitchen"):
        shutil.copytree("walls", name)
    Path("kitchen/wall.jpg").replace("kitchen/east.jpg")
    Path("kitchen/walls.csv").write_text("file,mm_per_px\neast.jpg,2\n")
    for path in ("north.jpg", "textures/wall0.jpg"):
        write_image(Path(path), fine.pixels)
    for number, (mark, centre_mm) in enumerate(zip(fine.marks, fine.centres_mm, strict=True)):
        for label, at_mm in ((1 + (mark.label == "switch"), centre_mm), (0, centre_mm + np.array([35, 120]))):
            write_image(Path(f"patches/{label}_{number}.png"), fine.view.around(at_mm, 128, 1))
