"""A client's connection, which makes itself again whenever it breaks."""

import math
import secrets
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import zmq
from zmq.utils.monitor import recv_monitor_message

from protocol.address import Address
from protocol.errors import WallscanError
from protocol.keys import Credentials, Keyring, default_keys_path
from protocol.messages import (
    VERSION,
    Hello,
    Payload,
    Ping,
    Refused,
    Reply,
    Request,
    Role,
    Welcome,
    decode_reply,
    encode,
)

PING_S = 1.0
SILENCE_S = 10.0
"""A daemon pings twice a second, so this much silence means that the link is cut."""
RECONNECT_S = 0.05
RETRY_S = 1.0

_LAST, _MORE = int(zmq.DONTWAIT), int(zmq.DONTWAIT | zmq.SNDMORE)  # combining enums costs as much as sending
_REJECTIONS = zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL


class Link:
    """Every `Welcome` that `receive` returns begins a new session, of which the daemon knows nothing yet."""

    def __init__(self, address: str, role: Role, keys: Path | None = None) -> None:
        self.address = Address.parse(address)
        self._hello = Hello(VERSION, role, secrets.token_hex(8))
        self._credentials = _credentials_for(self.address, Keyring.load(keys or default_keys_path()))
        self._context = zmq.Context()
        self._socket: zmq.Socket[bytes] | None = None
        self._connect_at = 0.0
        self._rejected: set[Credentials | None] = set()
        self.connected = False
        self.problem = self._no_daemon
        """Why the link is not connected."""

    @property
    def turned_away(self) -> bool:
        """The daemon has rejected every key that this device has."""
        return self._rejected.issuperset(self._credentials)

    def send(self, request: Request, payload: Payload | None = None) -> None:
        """Never blocks: credit is what bounds the queue. Without a connection the message is dropped."""
        if self._socket is None:
            return
        self._sent_at = time.monotonic()
        # After a refused handshake ZeroMQ stops reconnecting, and a plain send would wait for ever.
        with suppress(zmq.Again):
            self._socket.send(encode(request), _LAST if payload is None else _MORE)
            if payload is not None:
                self._socket.send(payload, _LAST, copy=False)

    def receive(self, timeout_s: float) -> Reply | None:
        """The next message, or None after `timeout_s` at most. Pings and reconnects on the way."""
        now = time.monotonic()
        if self._socket is None:
            if now < self._connect_at:
                time.sleep(min(self._connect_at - now, timeout_s))
                return None
            self._socket = self._connect()
            self.send(self._hello)
        elif self.connected and now - self._sent_at > PING_S:
            self.send(Ping())
        ready = dict(self._poller.poll(math.ceil(1000 * min(timeout_s, PING_S))))
        if self._socket in ready:
            return self._take(decode_reply(self._socket.recv()))
        if self._events in ready:
            self._broke(recv_monitor_message(self._events)["event"])
        elif time.monotonic() - self._heard_at > SILENCE_S:
            self.reset(f"the daemon at {self.address} does not answer" if self.connected else self.problem)
        return None

    def reset(self, problem: str, pause_s: float = RECONNECT_S) -> None:
        """Leave the session. A new socket is the only way to be rid of what the old one has queued."""
        if self._socket is not None:
            self._socket.disable_monitor()
            self._events.close(linger=0)
            self._socket.close(linger=0)
        self._socket, self.connected, self.problem = None, False, problem
        self._connect_at = time.monotonic() + pause_s

    def close(self) -> None:
        self.reset("closed")
        self._context.destroy(linger=0)

    @property
    def _no_daemon(self) -> str:
        return f"no daemon at {self.address} (start one with `wallscan serve`)"

    def _connect(self) -> "zmq.Socket[bytes]":
        socket = self._context.socket(zmq.DEALER)
        socket.sndhwm, socket.ipv6 = 0, self.address.is_ipv6
        if credentials := self._credentials[0]:
            socket.curve_serverkey = credentials.daemon_key.encode()
            socket.curve_publickey = credentials.public_key.encode()
            socket.curve_secretkey = credentials.secret_key.encode()
        events = zmq.EVENT_DISCONNECTED | _REJECTIONS
        self._events = socket.get_monitor_socket(events, f"inproc://{secrets.token_hex(8)}")
        self._poller = zmq.Poller()
        self._poller.register(socket, zmq.POLLIN)
        self._poller.register(self._events, zmq.POLLIN)
        try:
            socket.connect(f"tcp://{self.address}")
        except zmq.ZMQError as error:
            raise WallscanError(f"cannot connect to {self.address}: {error.strerror}") from None
        self._sent_at = self._heard_at = time.monotonic()
        return socket

    def _take(self, reply: Reply) -> Reply | None:
        self._heard_at = time.monotonic()
        if isinstance(reply, Welcome):
            self.connected = True
            self._rejected.clear()
        elif isinstance(reply, Refused) and reply.handle is None:
            problem = f"the daemon at {self.address} says: {reply.reason}"
            self.reset(problem, RETRY_S)
            if not reply.retry:
                raise WallscanError(problem)
            return None
        return reply

    def _broke(self, event: int) -> None:
        if self.connected:
            self.reset(self._no_daemon)
            return
        if event & _REJECTIONS:
            self._rejected.add(self._credentials[0])
        self._credentials.rotate(-1)
        self.reset(f"{self.address} does not let this device in: is it paired? See `wallscan pair`")


def _credentials_for(address: Address, keyring: Keyring) -> deque[Credentials | None]:
    """In the order in which to try them. Only loopback is ever spoken to in the clear."""
    keys: list[Credentials | None] = [*keyring.accepted, *filter(None, [keyring.own])]
    if address.is_loopback:
        return deque([None, *keys])
    if not keys:
        raise WallscanError(f"this device is not paired with the daemon at {address}: see `wallscan pair`")
    return deque(keys)
