import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from protocol.errors import WallscanError
from protocol.limits import MAX_TILE_PX, MAX_WALLS_PER_SENDER
from protocol.messages import End, Open, ProtocolError, Tile
from protocol.session import SenderSession, tile_cost_px
from protocol.wall import Rect, Wall

WALL = Wall("wall", 100, 100, 2.0)
WINDOW_PX = 20_000
offsets = st.sampled_from([0, 0, 0, 0, 1, 1, 2, -1])


def verdict(call, *arguments):
    try:
        return "ignored" if call(*arguments) is False else "taken"
    except ProtocolError:
        return "session ends"
    except WallscanError:
        return "wall ends"


class Rules(RuleBasedStateMachine):
    """Judges each message from the history of the session alone, as docs/protocol.md words the rules."""

    def __init__(self):
        super().__init__()
        self.begin()

    def begin(self):
        self.session, self.history, self.granted_px, self.spent_px = (
            SenderSession(WINDOW_PX),
            [],
            WINDOW_PX,
            0,
        )

    @property
    def last(self):
        return max((handle for what, handle in self.history if what == "open"), default=-1)

    def state(self, handle):
        if handle > self.last:
            return "session ends"
        if ("open", handle) not in self.history or ("closed", handle) in self.history:
            return "ignored"
        return "session ends" if ("end", handle) in self.history else "taken"

    def conclude(self, what, handle, got, expected):
        assert got == expected
        if got != "ignored":
            self.history.append((what, handle))
        if got == "wall ends":
            self.close(self.last - handle)
        if got == "session ends":
            self.begin()

    @rule(step=st.sampled_from([1, 1, 1, 3, 0]), scale=st.sampled_from([2.0, 2.0, 2.0, 0.0]))
    def open(self, step, scale):
        handle = self.last + step
        expected = "session ends" if not step else "taken" if scale else "wall ends"
        request = Open(handle, Wall("wall", 100, 100, scale), "source")
        self.conclude("open", handle, verdict(self.session.open, request), expected)

    @rule(
        back=offsets, skip=st.sampled_from([0] * 6 + [1, -1]), left=st.integers(-1, 52), short=st.booleans()
    )
    def tile(self, back, skip, left, short):
        handle, rect = self.last - back, Rect(left, 0, left + 50, 100)
        expected = self.state(handle) if self.spent_px < self.granted_px else "session ends"
        if expected == "taken":
            expected = "session ends" if skip else "wall ends" if short or not 0 <= left <= 50 else "taken"
        tile = Tile(handle, self.history.count(("tile", handle)) + skip, rect, "bgr")
        self.spent_px += 5000

        def send():
            self.session.spend(tile_cost_px(rect, 15_000 - short))
            return self.session.tile(tile, 15_000 - short)

        self.conclude("tile", handle, verdict(send), expected)

    @rule(back=offsets)
    def end(self, back):
        handle = self.last - back
        self.conclude("end", handle, verdict(self.session.end, End(handle)), self.state(handle))

    @rule(back=st.integers(0, 2))
    def close(self, back):
        self.session.close(self.last - back)
        self.history.append(("closed", self.last - back))

    @rule()
    def grant(self):
        self.session.credit_px += 2500
        self.granted_px += 2500

    @invariant()
    def credit_is_overdrawn_by_less_than_a_tile(self):
        assert -5000 < self.session.credit_px == self.granted_px - self.spent_px


TestRules = Rules.TestCase
TestRules.settings = settings(max_examples=60, stateful_step_count=25)


def test_open_walls_are_limited_until_one_closes():
    session = SenderSession(WINDOW_PX)
    for handle in range(MAX_WALLS_PER_SENDER):
        session.open(Open(handle, WALL, "source"))
    assert verdict(session.open, Open(100, WALL, "source")) == "wall ends"
    session.close(0)
    assert verdict(session.open, Open(101, WALL, "source")) == "taken"


def test_a_huge_tile_is_refused_from_its_header():
    session = SenderSession(WINDOW_PX)
    session.open(Open(0, Wall("wall", 10_000, 10_000, 1.0), "source"))
    with pytest.raises(WallscanError, match=f"past the limit of {MAX_TILE_PX:,}"):
        session.tile(Tile(0, 0, Rect(0, 0, 10_000, 10_000), "png"), 100)


@pytest.mark.parametrize(
    "wall",
    [
        Wall("", 1, 1, 1.0),
        Wall("x" * 256, 1, 1, 1.0),
        Wall("wall", 0, 1, 1.0),
        Wall("wall", -5, -5, 1.0),
        Wall("wall", 1, 1, float("nan")),
        Wall("wall", 1, 1, 1.0, float("inf")),
        Wall("wall", 500_001, 1, 1.0),
        Wall("wall", 10_000, 10_000, 5.0),
        Wall("wall", 50_000, 50_000, 0.1),
    ],
)
def test_walls_past_the_limits(wall):
    assert verdict(SenderSession(1).open, Open(0, wall, "source")) == "wall ends"
