"""A connected sender or monitor."""

from collections.abc import Callable
from dataclasses import dataclass, field

from protocol.messages import Hello, Reply, encode
from protocol.session import SenderSession

CREDIT_PX = 2**22


@dataclass(eq=False)
class Peer:
    hello: Hello
    transmit: Callable[[bytes], bool]
    """Never blocks. False if the peer has left, or has stopped reading."""
    heard_at: float
    session: SenderSession = field(default_factory=lambda: SenderSession(CREDIT_PX))
    owed_px: int = 0
    gone: bool = False

    def send(self, reply: Reply | bytes) -> None:
        """A peer that misses one message gets no more: it has to begin a new session."""
        self.gone = self.gone or not self.transmit(reply if isinstance(reply, bytes) else encode(reply))
