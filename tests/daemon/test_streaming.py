"""Streamed detections equal the offline ones, over a real socket."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compiler.native.loading import load_detector
from compiler.rendering.room import Frame, render_wall
from edge.engine.blocks import BlockGrid
from edge.engine.search import search_texture
from edge.survey import Survey
from edge.survey.fingerprint import fingerprint
from edge.survey.pictures import compose
from protocol.client import Client
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.upload import TileData, Upload, cut_tiles, tile_rects
from protocol.wall import Rect
from tests.daemon.rig import running
from tests.daemon.spots import spot_detector, spotted_wall

NAMES = map(str, count())


@pytest.fixture(scope="module")
def shared_daemon(tmp_path_factory):
    with running(tmp_path_factory.mktemp("spots") / "survey.sqlite") as daemon:
        yield daemon


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    detector = load_detector()
    with running(tmp_path_factory.mktemp("real") / "survey.sqlite", detector) as daemon:
        yield detector, daemon


def stream(daemon, wall, tiles):
    with Client(str(daemon.address)) as client:
        (outcome,) = client.send_all([Upload(replace(wall, name=next(NAMES)), "source", lambda: tiles)])
    assert outcome.error is None
    return outcome


def shuffled(tiles, seed):
    tiles = list(tiles)
    random.Random(seed).shuffle(tiles)
    return tiles


@given(
    st.integers(1, 420),
    st.integers(1, 280),
    st.sampled_from([3.3, 7.0, 10.0]),
    st.integers(9, 500),
    st.integers(),
)
def test_any_tile_size_in_any_order(shared_daemon, width_px, height_px, mm_per_px, tile_px, seed):
    wall, pixels = spotted_wall(abs(seed), "wall", width_px, height_px, mm_per_px)
    outcome = stream(shared_daemon, wall, shuffled(cut_tiles(pixels, tile_px), seed))
    assert len(outcome.detections)
    assert outcome.detections == search_texture(spot_detector(), wall, pixels)
    with Survey(shared_daemon.survey.path) as survey:
        assert survey.detections(outcome.wall.name) == outcome.detections
        assert survey.find(outcome.wall.name).fingerprint == fingerprint(pixels)
        assert compose(outcome.wall, survey.patches(outcome.wall.name))[..., 3].all()


@settings(max_examples=15)
@given(st.integers(30, 200), st.integers(30, 200), st.integers())
def test_tiles_that_overlap_repeat_and_differ_in_encoding(shared_daemon, one_px, other_px, seed):
    wall, pixels = spotted_wall()
    dice = random.Random(seed)

    def encoded(rect):
        part = pixels[rect.slices]
        png = TileData(rect, "png", cv2.imencode(".png", part)[1].tobytes())
        return dice.choice(
            [png, TileData.raw(rect, part), TileData.raw(rect, cv2.cvtColor(part, cv2.COLOR_BGR2BGRA))]
        )

    rects = [rect for side in (one_px, one_px, other_px) for rect in tile_rects(400, 260, side)]
    outcome = stream(shared_daemon, wall, shuffled(map(encoded, rects), seed))
    assert outcome.detections == search_texture(spot_detector(), wall, pixels)


def test_transparent_tiles_are_unseen(shared_daemon):
    wall, pixels = spotted_wall()
    masked = cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
    masked[:, 200:, 3] = 0
    left, right = Rect(0, 0, 200, 260), Rect(200, 0, 400, 260)
    tiles = [TileData.raw(left, pixels[left.slices]), TileData.raw(right, masked[right.slices])]
    found = stream(shared_daemon, wall, tiles).detections
    assert found == search_texture(spot_detector(), wall, masked)
    assert 0 < found.x_px.max() < 200


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("border", ["tile", "block"])
def test_a_five_gang_frame_slid_across_a_border(real, border, vertical):
    detector, daemon = real
    size_mm = (800, 2000) if vertical else (2000, 800)
    tile_px = 384
    first = BlockGrid(render_wall(0, *size_mm).wall, detector.reach_mm).blocks[0].area
    border_mm = 2 * tile_px if border == "tile" else first.bottom_mm if vertical else first.right_mm
    assert border_mm < 1500
    found = 0
    for step, at_mm in enumerate(range(border_mm - 180, border_mm + 181, 45)):
        centre_mm = (400, at_mm) if vertical else (at_mm, 500)
        rendered = render_wall(step, *size_mm, [Frame(*centre_mm, ["socket"] * 5, vertical)])
        offline = search_texture(detector, rendered.wall, rendered.pixels)
        tiles = shuffled(cut_tiles(rendered.pixels, tile_px), step)
        assert stream(daemon, rendered.wall, tiles).detections == offline
        found += len(offline)
    assert found >= 20  # of 45: the comparison above is not one of nothing with nothing


@settings(max_examples=10)
@given(st.integers(16, 1200), st.integers())
def test_the_real_model_at_any_tile_size(real, tile_px, seed):
    detector, daemon = real
    frames = [Frame(750, 500, ["socket"] * 5), Frame(1400, 300, ["switch"])]
    rendered = render_wall(1, 1500, 800, frames, mm_per_px=1.7)
    offline = search_texture(detector, rendered.wall, rendered.pixels)
    assert len(offline)
    assert (
        stream(daemon, rendered.wall, shuffled(cut_tiles(rendered.pixels, tile_px), seed)).detections
        == offline
    )


def test_several_senders_with_several_walls_each(daemon):
    def send(sender):
        walls = [spotted_wall(seed, f"{sender}-{seed}") for seed in range(5)]
        with Client(str(daemon.address)) as client:
            outcomes = {
                each.wall: each.detections for each in client.send_all(Upload.of(*w, 100) for w in walls)
            }
        return outcomes == {wall: search_texture(spot_detector(), wall, pixels) for wall, pixels in walls}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(send, range(4))) == [True] * 4


def test_a_wall_far_larger_than_the_credit_and_the_memory(survey_path, monkeypatch):
    monkeypatch.setattr("edge.daemon.desk.HOLD_PX", 300_000)
    monkeypatch.setattr("edge.daemon.desk.HOLD_PX_PER_WORKER", 0)
    monkeypatch.setattr("edge.daemon.committer.SPOOL_ABOVE_PX", 200_000)
    wall, pixels = spotted_wall(0, "long", 12_000, 400, spots=300)
    with running(survey_path) as daemon:
        found = stream(daemon, wall, shuffled(cut_tiles(pixels, 100), 0)).detections
    assert found == search_texture(spot_detector(), wall, pixels)
    with Survey(survey_path) as survey:
        (photo_bytes,) = survey.database.execute("SELECT sum(length(jpeg)) FROM photos").fetchone()
    assert survey_path.stat().st_size - photo_bytes < pixels.nbytes / 5  # the spool's room is handed back


def test_live_detections_are_those_of_the_finished_wall(daemon):
    live = []
    with Client(str(daemon.address), on_found=lambda wall, found: live.append(found)) as client:
        final = client.send(*spotted_wall(), 64)
    assert Detections.merge(live) == final


def test_a_bad_wall_costs_no_other_its_result(daemon):
    wall, pixels = spotted_wall()

    def failing():
        raise WallscanError("the scanner fell over")

    uploads = [
        Upload(replace(wall, name="text"), "a", lambda: [TileData(wall.rect, "jpeg", b"text")]),
        Upload(replace(wall, name="holed"), "b", lambda: list(cut_tiles(pixels, 100))[1:]),
        *(Upload(replace(wall, name="failing" + " " * number), "c", failing) for number in range(40)),
        Upload.of(replace(wall, name="coarse", mm_per_px=500), pixels),
        Upload.of(wall, pixels),
    ]
    with Client(str(daemon.address)) as client:
        assert {outcome.wall.name.strip(): outcome.error for outcome in client.send_all(uploads)} == {
            "text": "not a readable JPEG, PNG, TIFF or WebP image",
            "holed": "incomplete: 1.00 m² missing",
            "failing": "the scanner fell over",
            "coarse": "mm_per_px is 500, which is not between 0.1 and 10",
            "wall": None,
        }


def test_pixels_that_do_not_fit_the_wall_are_refused_by_the_client():
    wall, pixels = spotted_wall()
    for wrong in (pixels[1:], pixels[..., 0], pixels.astype(np.uint16)):
        with pytest.raises(WallscanError, match="needs uint8 pixels of shape"):
            Upload.of(wall, wrong)
