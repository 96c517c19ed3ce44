import msgpack
import numpy as np
import pytest

from protocol.address import Address
from protocol.errors import WallscanError
from protocol.messages import Open, ProtocolError, decode_reply, decode_request, encode
from protocol.wall import Wall


def test_a_header_is_a_plain_map_and_unknown_keys_are_ignored():
    wall = Wall("Küche", np.int64(30), 20, np.float64(1.5))
    fields = msgpack.unpackb(encode(Open(3, wall, "abc")))
    assert (fields["type"], fields["handle"], fields["wall"]["width_px"]) == ("open", 3, 30)
    assert decode_request(msgpack.packb(fields | {"vendor": [1, {"a": 2}]})) == Open(3, wall, "abc")


@pytest.mark.parametrize(
    ("decode", "fields"),
    [
        (decode_request, {"type": "hello", "version": 2, "role": "sender", "client": "a"}),
        (decode_request, {"type": "hello", "version": 2, "role": ["another shape"]}),
        (decode_reply, {"type": "welcome", "version": 2}),
    ],
)
def test_a_newer_version_is_refused_by_name(decode, fields):
    with pytest.raises(ProtocolError, match="protocol version 2 meets version 1"):
        decode(msgpack.packb(fields))


def test_deep_nesting_is_refused():
    with pytest.raises(ProtocolError, match="malformed"):
        decode_request(b"\x82\xa4type\xa4ping\xa1x" + b"\x91" * 4000)


@pytest.mark.parametrize(
    ("text", "address", "loopback"),
    [
        ("127.0.0.1:80", "127.0.0.1:80", True),
        (" tcp://LocalHost:0", "127.0.0.1:0", True),
        ("[::1]:80", "[::1]:80", True),
        ("*:80", "0.0.0.0:80", False),
        ("[::]:80", "[::]:80", False),
        ("192.0.2.1:80", "192.0.2.1:80", False),
        ("127.0.0.1.example:80", "127.0.0.1.example:80", False),
    ],
)
def test_addresses(text, address, loopback):
    assert (str(Address.parse(text)), Address.parse(text).is_loopback) == (address, loopback)


@pytest.mark.parametrize("text", ["", "laptop", "7150", ":7150", "a:65536", "a:1;b:2", "ipc:///x", "a:-1"])
def test_what_is_no_address(text):
    with pytest.raises(WallscanError, match="write HOST:PORT"):
        Address.parse(text)
