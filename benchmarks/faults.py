"""Kills and cuts real processes at random, and sends malformed messages. Any difference is an error.

python benchmarks/faults.py [--faults 200] [--malformed 100000] [--seed 0]
"""

import argparse
import random
import select
import socket
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import zmq

from benchmarks.processes import WALLSCAN, keys_of, serving, write_room
from edge.textures import find_textures
from protocol.address import Address
from protocol.messages import Refused, decode_reply
from tests.daemon.malformed import greeting, malformed
from tests.daemon.rig import contents

FAULTS = ("daemon killed", "sender killed", "link cut")
FAULTS_PER_SURVEY = 6
MEMORY_CAP_MB = 500
ANSWER_CAP_S = 5


class Wire:
    """Relays a sender to the daemon. It stops dead after `allowance` bytes, often within a message."""

    def __init__(self) -> None:
        self.daemon = Address("127.0.0.1", 0)
        self.allowance = float("inf")
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = str(Address(*self._listener.getsockname()))
        self._cut, self._closed = threading.Event(), False
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def cut(self) -> None:
        self._cut.set()

    def close(self) -> None:
        self._closed = True
        self.cut()
        self._thread.join()
        self._listener.close()

    def _serve(self) -> None:
        while not self._closed:
            self._cut.clear()
            if self.daemon.port and select.select([self._listener], [], [], 0.02)[0]:
                with (
                    suppress(OSError),
                    self._listener.accept()[0] as near,
                    socket.create_connection(self.daemon) as far,
                ):
                    self._relay(near, far)
            time.sleep(0.01)

    def _relay(self, near: socket.socket, far: socket.socket) -> None:
        while not self._cut.is_set() and not self._closed:
            for source in select.select([far, near] if self.allowance > 0 else [far], [], [], 0.02)[0]:
                if not (data := source.recv(2**16)):
                    return
                (far if source is near else near).sendall(data)
                self.allowance -= len(data)


def survey_with_faults(room: Path, survey: Path, faults: list[str], dice: random.Random) -> list[str]:
    """Send the room, with these faults until it is through. Returns the faults that struck."""
    room_bytes = sum(texture.load()[1].nbytes for texture in find_textures([room]))
    struck = []
    with ExitStack() as stack:
        wire, daemon_life = stack.enter_context(closing(Wire())), stack.enter_context(ExitStack())

        def start_daemon() -> None:
            wire.daemon = Address.parse(daemon_life.enter_context(serving(survey, "--workers", "2")).address)

        def start_sender() -> "subprocess.Popen[str]":
            tile = ["--tile", str(dice.choice([100, 256, 500, 1024]))]
            places = [
                "--to",
                wire.address,
                "--keys",
                str(keys_of(survey)),
                "--out",
                str(survey.with_suffix(".csv")),
            ]
            command = [*WALLSCAN, "send", str(room), *tile, *places]
            sender = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(sender.kill)
            return sender

        wire.allowance = 0
        start_daemon()
        sender = start_sender()
        for fault in faults:
            wire.allowance = dice.uniform(0.02, 0.45) * room_bytes
            while wire.allowance > 0 and sender.poll() is None:
                time.sleep(0.002)
            time.sleep(
                dice.choices([0, dice.uniform(0, 0.2), 2.3], [3, 6, 1])[0]
            )  # the longest lets tiles spool
            if sender.poll() is not None:
                break
            struck.append(fault)
            if fault == "daemon killed":
                wire.daemon = wire.daemon._replace(port=0)
                daemon_life.close()
                start_daemon()
            elif fault == "sender killed":
                sender.kill()
                wire.cut()
                sender = start_sender()
            else:
                wire.cut()
        wire.allowance = float("inf")
        if (complaint := sender.communicate()[1]) and sender.returncode:
            raise AssertionError(f"after {struck} the sender failed: {complaint}")
    return struck


def run_faults(folder: Path, count: int, seed: int) -> Counter[str]:
    dice, room, calm = random.Random(seed), write_room(folder / "room"), folder / "calm.sqlite"
    survey_with_faults(room, calm, [], dice)
    expected = contents(calm), calm.with_suffix(".csv").read_text()
    assert expected[0][0], "the undisturbed survey has no devices"
    tally: Counter[str] = Counter()
    while (left := count - sum(tally[fault] for fault in FAULTS)) > 0:
        survey = folder / f"{tally['surveys']}.sqlite"
        faults = dice.sample(FAULTS, min(left, FAULTS_PER_SURVEY), counts=[FAULTS_PER_SURVEY // 3] * 3)
        struck = survey_with_faults(room, survey, faults, dice)
        assert (contents(survey), survey.with_suffix(".csv").read_text()) == expected, (
            f"differs after {struck}"
        )
        tally.update([*struck, "surveys"])
    return tally


def run_malformed(folder: Path, count: int, seed: int) -> str:
    dice, in_session, slowest_s, peak_mb = random.Random(seed), False, 0.0, 0.0
    with (
        serving(folder / "malformed.sqlite") as daemon,
        zmq.Context() as context,
        context.socket(zmq.DEALER) as peer,
    ):
        peer.rcvtimeo, peer.linger = 1000 * ANSWER_CAP_S, 0
        peer.connect(f"tcp://{daemon.address}")
        process = psutil.Process(daemon.process.pid)
        for handle in range(count):
            messages = malformed(dice, handle)
            started_at = time.perf_counter()
            for frames in messages if in_session else [greeting("malformed"), *messages]:
                peer.send_multipart(frames)
            while not isinstance(reply := decode_reply(peer.recv()), Refused):
                assert time.perf_counter() - started_at < ANSWER_CAP_S, f"no error for {messages}"
            assert not reply.retry, reply
            in_session = reply.handle is not None
            slowest_s = max(slowest_s, time.perf_counter() - started_at)
            peak_mb = max(peak_mb, process.memory_info().rss / 1e6)
            assert peak_mb < MEMORY_CAP_MB
    return f"{count:,} malformed messages each got an error, within {slowest_s:.2f} s and {peak_mb:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--malformed", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(run_malformed(Path(folder), args.malformed, args.seed), flush=True)
        tally = run_faults(Path(folder), args.faults, args.seed)
    print(", ".join(f"{tally[fault]} × {fault}" for fault in FAULTS))
    print(f"All {tally['surveys']} surveys and their CSV files equal the undisturbed ones")


if __name__ == "__main__":
    main()
