import os
import socket

import pytest
import zmq
from msgspec import json

from edge.daemon import pairing
from protocol.address import Address
from protocol.client import Client
from protocol.errors import WallscanError
from protocol.feed import Feed
from protocol.keys import Credentials, Keyring
from protocol.link import Link, _credentials_for
from protocol.messages import Snapshot
from tests.daemon.rig import running, until
from tests.daemon.spots import spotted_wall
from wallscan.cli import main


@pytest.fixture
def laptop(survey_path):
    with running(survey_path, encrypt=True) as daemon:
        yield str(daemon.address)


@pytest.fixture
def tablet(tmp_path):
    """The keys of a device that was paired by command."""
    file, keys = str(tmp_path / "tablet.pairing"), tmp_path / "tablet" / "keys.json"
    assert main(["pair", "invite", "tablet", "--out", file, "--keys", str(tmp_path / "keys.json")]) == 0
    assert main(["pair", "accept", file, "--keys", str(keys)]) == 0
    return keys


def send(address, keys):
    with Client(address, keys=keys) as client:
        return client.send(*spotted_wall())


def test_a_paired_device_and_the_laptop_itself_get_in(laptop, tablet, tmp_path):
    assert len(send(laptop, tablet))
    with Feed(laptop, keys=tmp_path / "keys.json") as feed:
        assert until(lambda: feed.receive(0.1)).walls[0].status.finished


def test_strangers_are_kept_out_even_with_the_daemons_public_key(laptop, tmp_path):
    public_key, secret_key = (key.decode() for key in zmq.curve_keypair())
    guess = Credentials(Keyring.load(tmp_path / "keys.json").own.public_key, public_key, secret_key)
    (tmp_path / "stranger.json").write_bytes(json.encode(Keyring(accepted=[guess])))
    for keys in (tmp_path / "none.json", tmp_path / "stranger.json"):
        with pytest.raises(WallscanError, match=r"^127.* does not let this device in"):
            send(laptop, keys)
        with Feed(laptop, keys=keys) as feed:
            assert until(lambda feed=feed: feed.receive(0.1) or feed.link.turned_away) is True


def test_a_stranger_who_is_refused_before_saying_hello_does_not_hang(laptop, tmp_path, monkeypatch):
    connect = Link._connect

    def slow_connect(link):
        connection = connect(link)
        link._events.poll(5000)
        connection.poll(50)
        return connection

    monkeypatch.setattr(Link, "_connect", slow_connect)
    with pytest.raises(WallscanError, match="does not let this device in"):
        send(laptop, tmp_path / "none.json")


def test_revoking_cuts_a_live_session(laptop, tablet, tmp_path):
    with Feed(laptop, keys=tablet) as feed:
        assert isinstance(until(lambda: feed.receive(0.1)), Snapshot)
        assert main(["pair", "revoke", "tablet", "--keys", str(tmp_path / "keys.json")]) == 0
        with pytest.raises(WallscanError, match="revoked"):
            until(lambda: feed.receive(0.1))
    with pytest.raises(WallscanError, match="does not let this device in"):
        send(laptop, tablet)


def test_an_address_beyond_loopback_is_always_encrypted(survey_path, monkeypatch):
    """Loopback plays the part, so that the test opens no other port."""
    monkeypatch.setattr(Address, "is_loopback", False)
    with running(survey_path) as daemon, socket.create_connection(daemon.address, timeout=30) as plain:
        plain.sendall(b"\xff" + bytes(8) + b"\x7f\x03")
        assert b"CURVE" in plain.makefile("rb").read(64)
    own = pairing.own_credentials(survey_path.with_name("keys.json"))
    assert list(_credentials_for(daemon.address, Keyring(own))) == [own]
    with pytest.raises(WallscanError, match="not paired"):
        _credentials_for(daemon.address, Keyring())


@pytest.mark.skipif(os.name == "nt", reason="Windows has access lists instead")
def test_keys_and_surveys_are_for_their_owner_alone(laptop, tablet, tmp_path):
    send(laptop, tablet)
    assert main(["backup", str(tmp_path / "survey.sqlite"), str(tmp_path / "copy.sqlite")]) == 0
    modes = {path.name: path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")}
    assert {
        "keys.json",
        "tablet.pairing",
        "survey.sqlite",
        "survey.sqlite-wal",
        "copy.sqlite",
    } <= modes.keys()
    assert set(modes.values()) == {0}


def test_pairing_mistakes_get_one_line(tablet, tmp_path, capsys):
    keys = tmp_path / "keys.json"
    before = keys.read_bytes()
    (tmp_path / "cut.pairing").write_bytes((tmp_path / "tablet.pairing").read_bytes()[:90])
    for arguments, message in (
        (["invite", "tablet", "--out", tmp_path / "again"], "paired already"),
        (["invite", "phone", "--out", keys], "exists already"),
        (["invite", "phone", "--out", tmp_path / "no" / "file"], "no folder"),
        (["accept", tmp_path / "cut.pairing"], "not a pairing file"),
        (["accept", tmp_path / "missing"], "No such file"),
        (["revoke", "phone"], "no device named phone"),
    ):
        assert main(["pair", *map(str, arguments), "--keys", str(keys)]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
    assert keys.read_bytes() == before
