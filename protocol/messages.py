"""Every message, and its bytes. docs/protocol.md says the same to those without this code."""

from typing import Annotated, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from protocol.detections import Detection
from protocol.errors import WallscanError
from protocol.limits import MAX_HEADER_BYTES, MAX_NAME_CHARS, MAX_REASON_CHARS
from protocol.room import Failure, Room
from protocol.status import Patch, WallStatus
from protocol.wall import Rect, Wall

VERSION = 1

Count = Annotated[int, Meta(ge=0)]
Token = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_CHARS)]
Role: TypeAlias = Literal["sender", "monitor"]
Encoding: TypeAlias = Literal["bgr", "bgra", "jpeg", "png"]
Payload: TypeAlias = bytes | memoryview

RAW_CHANNELS = {"bgr": 3, "bgra": 4}


class ProtocolError(WallscanError):
    """A message that ends its session."""


class Message(Struct, frozen=True, omit_defaults=True, tag=str.lower):
    """A msgpack map whose `type` is the class's name in lower case. Unknown keys are ignored."""


class Ping(Message, frozen=True):
    """Says only that its sender is alive. Goes both ways, and gets no answer."""


class Hello(Message, frozen=True):
    version: int
    role: Role
    client: Token
    """The same after a reconnection, so that the daemon can let go of the old session at once."""


class Open(Message, frozen=True):
    handle: Count
    """Stands for the wall in this session. Larger than any before it."""
    wall: Wall
    source: Token
    """Names these very pixels. Only the source that began a wall can carry on with it."""
    replace: bool = False


class Tile(Message, frozen=True):
    """The only message with a second frame: the pixels."""

    handle: Count
    number: Count
    """0 for the first tile after `Open`, then one more each time."""
    rect: Rect
    encoding: Encoding


class End(Message, frozen=True):
    """No more tiles will come. A wall with holes is then refused as incomplete."""

    handle: Count


class Fail(Message, frozen=True):
    """A scan gave no room. An empty reason takes that back."""

    room: Token
    reason: Annotated[str, Meta(max_length=MAX_REASON_CHARS)]


class Noted(Message, frozen=True):
    """The `Fail` is on disk."""


class Welcome(Message, frozen=True):
    version: int
    survey: str
    credit_px: int


class Credit(Message, frozen=True):
    """Adds to the sender's credit."""

    credit_px: int


class Opened(Message, frozen=True):
    handle: int
    stored_px: int


class Ack(Message, frozen=True):
    """The first `tiles` tiles since `Open` are safe on disk."""

    handle: int
    tiles: int
    stored_px: int


class Found(Message, frozen=True):
    """Detections that no missing tile can change."""

    handle: int
    detections: list[Detection]


class Finished(Message, frozen=True):
    """The wall is whole and on disk. Lists all its detections, those already `Found` too."""

    handle: int
    detections: list[Detection]


class Refused(Message, frozen=True):
    """Closes a wall or, without a handle, the session."""

    reason: str
    handle: int | None = None
    retry: bool = False


class WallNews(Struct, frozen=True, omit_defaults=True):
    status: WallStatus
    detections: list[Detection] = []
    patches: list[Patch] = []
    afresh: bool = False
    """Whatever was known under this wall's name is void."""


class Snapshot(Message, frozen=True):
    """The whole survey, up to and including the event of this number."""

    number: int
    walls: list[WallNews]
    problem: str | None = None
    failures: list[Failure] = []


class Event(Message, frozen=True):
    """What one commit added."""

    number: int
    walls: list[WallNews]
    latencies_ms: list[float] = []
    """For each block just searched, the time since its last tile arrived."""
    problem: str | None = None
    failures: list[Failure] = []
    """Each takes the place of its room's last. An empty reason ends it."""
    rooms: list[Room] = []
    """Rooms that have changed, as when they are registered."""


Request: TypeAlias = Hello | Open | Tile | End | Fail | Ping
Reply: TypeAlias = (
    Welcome | Credit | Opened | Ack | Found | Finished | Refused | Noted | Ping | Snapshot | Event
)
Decoded = TypeVar("Decoded")


class _Versioned(Struct):
    version: int = VERSION


_encoder = msgspec.msgpack.Encoder(enc_hook=lambda numpy_number: numpy_number.item())
_requests = msgspec.msgpack.Decoder(Request)
_replies = msgspec.msgpack.Decoder(Reply)


def encode(message: Message) -> bytes:
    return _encoder.encode(message)


def decode_request(header: Payload) -> Request:
    if len(header) > MAX_HEADER_BYTES:
        raise ProtocolError(f"a header of {len(header):,} bytes is past the limit of {MAX_HEADER_BYTES:,}")
    return _decode(_requests, header)


def decode_reply(header: Payload) -> Reply:
    return _decode(_replies, header)


def _decode(decoder: "msgspec.msgpack.Decoder[Decoded]", header: Payload) -> Decoded:
    try:
        try:
            message = decoder.decode(header)
        except msgspec.ValidationError:
            # A newer peer's greeting may have another shape, and is still refused by name.
            _check_version(msgspec.msgpack.decode(header, type=_Versioned).version)
            raise
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ProtocolError(f"malformed message: {error}") from None
    if isinstance(message, (Hello, Welcome)):
        _check_version(message.version)
    return message


def _check_version(version: int) -> None:
    if version != VERSION:
        raise ProtocolError(f"protocol version {version} meets version {VERSION}: upgrade the older wallscan")
