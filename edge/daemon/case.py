"""An open wall, and who is sending it."""

from dataclasses import dataclass

from edge.daemon.intake import Intake
from edge.daemon.peer import Peer
from edge.daemon.receipt import Receipt
from protocol.messages import Finished, Refused


@dataclass(eq=False)
class Case:
    receipt: Receipt
    intake: Intake | None
    """None for a wall that is finished already, whose tiles are only compared with the survey."""
    sender: Peer | None = None
    """None once the sender has left. What it sent is still searched and stored."""
    handle: int = 0
    claims_name: bool = True
    """False while it would take the place of a namesake, which stays until there is something to store."""
    ended: bool = False
    dropped: bool = False
    """Its workers' results are no longer wanted."""
    jobs: int = 0
    acknowledged: int = 0

    @property
    def idle(self) -> bool:
        """Nothing more will happen to it."""
        return self.dropped or (not self.jobs and (self.ended or self.sender is None))

    def dismiss(self, reply: Finished | Refused) -> None:
        """Give the sender, if there is one, the last word on this wall."""
        if self.sender:
            self.sender.session.close(self.handle)
            self.sender.send(reply)
            self.sender = None
