"""What is acknowledged survives, and a disturbed survey equals an undisturbed one."""

import random
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.engine.search import search_texture
from edge.survey import Survey
from protocol.client import Client
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.messages import Ack, End, Event, Finished, Found, Opened, Refused
from protocol.upload import Upload, cut_tiles, tile_rects
from tests.daemon.rig import Bench, contents, running, until
from tests.daemon.spots import spot_detector, spotted_wall

WALL, PIXELS = spotted_wall()
OTHER_PIXELS = spotted_wall(1)[1]
RECTS = list(tile_rects(WALL.width_px, WALL.height_px, 90))
EXPECTED = search_texture(spot_detector(), WALL, PIXELS)


def send_whole(bench, route=b"a", pixels=PIXELS, rects=RECTS, wall=WALL, **options):
    """The daemon's last word."""
    bench.open(route, wall, **options)
    for rect in rects:
        bench.tile(route, rect, pixels)
    bench.send(route, End(0))
    bench.settle()
    return bench.heard(route, (Finished, Refused))[-1]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    path = tmp_path_factory.mktemp("undisturbed") / "survey.sqlite"
    with Bench(path) as bench:
        assert send_whole(bench).detections == list(EXPECTED)
    return contents(path)


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr("edge.daemon.committer.SPOOL_AFTER_S", -1)


@settings(max_examples=15)
@given(st.integers())
def test_crashes_at_any_step_leave_the_undisturbed_survey(tmp_path_factory, undisturbed, seed):
    dice, path = random.Random(seed), tmp_path_factory.mktemp("crash") / "survey.sqlite"
    unacknowledged = dice.sample(RECTS, len(RECTS))
    with pytest.MonkeyPatch.context() as patch:
        for _ in range(4):
            with Bench(path) as bench:
                bench.open(b"a", WALL)
                for rect in unacknowledged[: dice.randrange(len(RECTS))]:
                    bench.tile(b"a", rect, PIXELS)
                    patch.setattr("edge.daemon.committer.SPOOL_AFTER_S", dice.choice([-1, 1000]))
                    dice.choice([bench.work, bench.settle, bench.hub.committer.commit, list])()
                del unacknowledged[: max((ack.tiles for ack in bench.heard(b"a", Ack)), default=0)]
    with Bench(path) as bench:
        assert send_whole(bench, rects=unacknowledged).detections == list(EXPECTED)
    assert contents(path) == undisturbed


def test_no_acknowledgement_leaves_before_its_commit(survey_path, tmp_path, undisturbed, hasty):
    """The files are copied in the very call that sends each one. Every copy must do without those tiles."""
    copies = []

    def on_reply(reply):
        if isinstance(reply, Ack):
            copy = tmp_path / f"copy{len(copies)}.sqlite"
            shutil.copy(survey_path, copy)
            shutil.copy(f"{survey_path}-wal", f"{copy}-wal")
            copies.append((copy, reply.tiles))
        if isinstance(reply, Found | Finished):
            with Survey(survey_path) as reader:
                assert set(reply.detections) <= set(reader.detections(WALL.name))

    with Bench(survey_path, on_reply=on_reply) as bench:
        assert bench.survey.database.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
        bench.open(b"a", WALL)
        for rect in RECTS:
            bench.tile(b"a", rect, PIXELS)
            bench.settle()
    assert [tiles for _, tiles in copies] == list(range(1, len(RECTS) + 1))
    for copy, tiles in copies:
        with Bench(copy) as restarted:
            send_whole(restarted, rects=RECTS[tiles:])
        assert contents(copy) == undisturbed


def test_tiles_that_flow_are_never_written_to_disk(bench, monkeypatch):
    monkeypatch.setattr("edge.daemon.committer.SPOOL_AFTER_S", 600)
    statements = []
    bench.survey.database.set_trace_callback(statements.append)
    bench.open(b"a", WALL)
    for rect in RECTS:
        bench.tile(b"a", rect, PIXELS)
        bench.settle()
    assert bench.heard(b"a", Finished)
    assert any("INTO blocks" in statement for statement in statements)
    assert not any("INTO spool" in statement for statement in statements)


def test_a_detection_comes_before_the_wall_is_whole(bench):
    bench.open(b"a", WALL)
    for rect in RECTS[:-1]:
        bench.tile(b"a", rect, PIXELS)
    bench.settle()
    early = {found for reply in bench.heard(b"a", Found) for found in reply.detections}
    assert {found for found in EXPECTED if found.x_px < 290} <= early < set(EXPECTED)


def test_sending_again_changes_nothing(bench, undisturbed):
    first = send_whole(bench)
    changes = bench.survey.database.total_changes
    assert send_whole(bench, b"b") == first
    assert send_whole(bench, b"c", rects=list(tile_rects(400, 260, 70)), source="another file") == first
    assert bench.survey.database.total_changes == changes
    assert contents(bench.survey.path) == undisturbed


def test_different_pixels_never_replace_a_wall_unasked(bench, undisturbed):
    send_whole(bench)
    nearly = PIXELS.copy()
    nearly[100, 100, 1] ^= 1
    assert "different pixels" in send_whole(bench, b"b", nearly, source="other").reason
    assert "another size, scale" in send_whole(bench, b"c", wall=replace(WALL, mm_per_px=9)).reason
    assert "incomplete" in send_whole(bench, b"d", rects=[], source="other", replace=True).reason
    assert contents(bench.survey.path) == undisturbed
    replaced = send_whole(bench, b"e", OTHER_PIXELS, source="other", replace=True)
    assert Detections.of(replaced.detections) == search_texture(spot_detector(), WALL, OTHER_PIXELS)
    assert list(bench.survey.detections(WALL.name)) == replaced.detections


def test_different_pixels_never_mix_into_an_incomplete_wall(bench, undisturbed):
    assert send_whole(bench, rects=RECTS[:7]).reason == "incomplete: 5.18 m² missing"
    assert "different pixels" in send_whole(bench, b"b", OTHER_PIXELS, RECTS[7:], source="other").reason
    assert "came before with different pixels" in send_whole(bench, b"c", OTHER_PIXELS).reason
    send_whole(bench, b"d", rects=list(tile_rects(400, 260, 130)))
    assert contents(bench.survey.path) == undisturbed


def test_a_wall_that_never_got_a_tile_gives_up_its_name(bench, undisturbed):
    send_whole(bench, rects=[], source="a truncated file")
    assert [status.shortfall for status in bench.survey.walls()] == ["10.40 m² missing"]
    send_whole(bench, b"b")
    assert contents(bench.survey.path) == undisturbed


def test_two_models_never_mix_in_one_wall(survey_path, undisturbed):
    with Bench(survey_path, spot_detector(threshold=0.9)) as bench:
        send_whole(bench, rects=RECTS[:-1])
    with Bench(survey_path) as bench:
        send_whole(bench)
        assert bench.heard(b"a", Opened) == [Opened(0, 0)]
    assert contents(survey_path) == undisturbed


def test_a_restarted_daemon_searches_what_it_had_spooled(survey_path, hasty):
    """The first row of blocks is whole, but its last tile still waits for the second row."""
    with Bench(survey_path) as bench:
        bench.open(b"a", WALL)
        for rect in RECTS[:10]:
            bench.tile(b"a", rect, PIXELS)
        bench.hub.committer.commit()
        (before,) = bench.survey.walls()
    with Bench(survey_path) as bench:
        bench.settle()
        (after,) = bench.survey.walls()
    assert before.searched == 0 < after.searched
    assert before.stored_px == after.stored_px == 400 * 180


def test_one_wall_has_one_sender_at_a_time(bench, undisturbed):
    bench.open(b"a", WALL)
    bench.tile(b"a", RECTS[0], PIXELS)
    assert send_whole(bench, b"b") == Refused("another sender is sending wall", 0, retry=True)
    bench.deaf.add(b"a")
    assert isinstance(send_whole(bench, b"c"), Finished)
    assert contents(bench.survey.path) == undisturbed


@pytest.mark.parametrize(("crashes", "survives"), [(2, True), (1000, False)])
def test_a_crashed_worker(survey_path, undisturbed, crashes, survives):
    detector = spot_detector()
    judge, left = detector.judge, iter(range(crashes))

    def crashing(*arguments):
        if next(left, None) is not None:
            raise MemoryError("crash")
        return judge(*arguments)

    detector.judge = crashing
    with Bench(survey_path, detector) as bench:
        last_word = send_whole(bench)
        if not survives:
            assert last_word.reason == "a worker crashed: MemoryError('crash')"
            assert not bench.survey.walls()[0].finished
            detector.judge = judge
            send_whole(bench, b"b")
    assert contents(survey_path) == undisturbed


def test_a_full_disk_stops_acknowledgements_and_loses_nothing(bench, undisturbed, hasty):
    database = bench.survey.database
    bench.hello(b"m", "monitor")
    bench.open(b"a", WALL)
    database.execute(f"PRAGMA max_page_count = {database.execute('PRAGMA page_count').fetchone()[0] + 10}")
    for rect in RECTS:
        bench.tile(b"a", rect, PIXELS)
        bench.settle()
    acknowledged = bench.heard(b"a", Ack)[-1].tiles
    (refusal,) = bench.heard(b"a", Refused)
    assert acknowledged < 5
    assert refusal.retry
    assert "the disk is full" in refusal.reason
    assert bench.problems == [refusal.reason] == [bench.heard(b"m", Event)[-1].problem]
    with closing(sqlite3.connect(bench.survey.path)) as reader:
        assert reader.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    database.execute("PRAGMA max_page_count = 1000000")
    send_whole(bench, b"b", rects=RECTS[acknowledged:])
    assert contents(bench.survey.path) == undisturbed
    assert bench.heard(b"m", Event)[-1].problem is None


@pytest.mark.parametrize("same_survey", [True, False])
def test_the_client_carries_on_after_the_daemon_restarts(survey_path, undisturbed, hasty, same_survey):
    second_path = survey_path if same_survey else survey_path.with_name("second.sqlite")
    with ExitStack() as daemons:
        first = daemons.enter_context(running(survey_path))
        restarts = [second_path]

        def tiles():
            for number, tile in enumerate(cut_tiles(PIXELS, 90)):
                if number == 6 and restarts:
                    with Survey(survey_path) as reader:
                        until(lambda: any(status.stored_px for status in reader.walls()))
                    time.sleep(0.1)  # so that the client pauses, and reads its acknowledgements
                if number == 8 and restarts:
                    daemons.close()
                    daemons.enter_context(running(restarts.pop(), port=first.address.port))
                yield tile

        with Client(str(first.address)) as client:
            (outcome,) = client.send_all([Upload(WALL, "source", tiles)])
    assert not restarts
    assert outcome.detections == EXPECTED
    assert contents(second_path) == undisturbed


def test_a_second_daemon_is_refused(daemon, survey_path):
    with pytest.raises(WallscanError, match="in use by another wallscan"), running(survey_path):
        pass
    other_path = survey_path.with_name("other.sqlite")
    with pytest.raises(WallscanError, match="port is in use"), running(other_path, port=daemon.address.port):
        pass
    assert not other_path.exists()
