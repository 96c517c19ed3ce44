"""What a monitor hears: a snapshot, then every event after it."""

from pathlib import Path
from typing import Self

from protocol.address import DEFAULT_ADDRESS
from protocol.link import Link
from protocol.messages import Event, Snapshot, Welcome


class Feed:
    """After a gap or a broken link it starts over, with a new snapshot."""

    def __init__(self, address: str = DEFAULT_ADDRESS, *, keys: Path | None = None) -> None:
        self.link = Link(address, "monitor", keys)
        self.survey: str | None = None
        """The name of the daemon's survey file, once a daemon has answered."""
        self._next_number: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.link.close()

    def receive(self, timeout_s: float) -> Snapshot | Event | None:
        """The next news, or None after `timeout_s` at most."""
        while reply := self.link.receive(timeout_s):
            timeout_s = 0.0
            match reply:
                case Welcome():
                    self.survey, self._next_number = reply.survey, None
                case Event() if reply.number != self._next_number:
                    self.link.reset("catching up")
                case Snapshot() | Event():
                    self._next_number = reply.number + 1
                    return reply
        return None
