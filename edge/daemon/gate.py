"""Keeps strangers out. CURVE alone would encrypt, and let in anyone who knew the daemon's public key."""

from contextlib import suppress
from pathlib import Path

import zmq
from zmq.utils import z85

from edge.daemon.pairing import own_credentials
from protocol.errors import WallscanError
from protocol.keys import Keyring


class Gate:
    """A ZAP handler (ZeroMQ RFC 27), answered from the daemon's own loop. Make it before `router` binds."""

    def __init__(self, router: "zmq.Socket[bytes]", keys: Path) -> None:
        own = own_credentials(keys)
        self._keys, self._own_key = keys, own.public_key
        self.requests: zmq.Socket[bytes] = router.context.socket(zmq.REP)
        self.requests.bind("inproc://zeromq.zap.01")
        router.zap_domain = b"wallscan"
        router.curve_secretkey = own.secret_key.encode()
        router.curve_server = True

    def admitted_keys(self) -> set[str]:
        """Read afresh each time, so that pairing and revoking need no restart."""
        with suppress(WallscanError, OSError):
            return {self._own_key, *Keyring.load(self._keys).invited.values()}
        return {self._own_key}

    def answer(self) -> None:
        """The key becomes the `User-Id` of every message on that connection."""
        version, request_id, _domain, _address, _route, mechanism, *secrets = self.requests.recv_multipart()
        key = z85.encode(secrets[0]) if mechanism == b"CURVE" else b""
        status = b"200" if key.decode() in self.admitted_keys() else b"400"
        self.requests.send_multipart([version, request_id, status, b"", key, b""])
