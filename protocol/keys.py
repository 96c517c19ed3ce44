"""A machine's CURVE keys. `edge.daemon.pairing` changes them."""

from pathlib import Path
from typing import Annotated, Self

import msgspec
import platformdirs
from msgspec import Meta, Struct

from protocol.errors import WallscanError

Key = Annotated[str, Meta(pattern=r"^[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}\Z")]
"""32 bytes in ZeroMQ's Z85 text."""


class Credentials(Struct, frozen=True):
    """All that a device needs to reach one daemon. A pairing file holds this as JSON."""

    daemon_key: Key
    public_key: Key
    secret_key: Key


class Keyring(Struct):
    own: Credentials | None = None
    """This machine's daemon's keys, with which its own senders and monitors get in too."""
    invited: dict[str, Key] = {}
    """The public keys that this machine's daemon lets in, by device."""
    accepted: list[Credentials] = []
    """For the daemons of other machines."""

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except ValueError as error:
            raise WallscanError(f"{path} is not a wallscan key file, or is damaged ({error})") from None


def default_keys_path() -> Path:
    return platformdirs.user_config_path("wallscan", appauthor=False) / "keys.json"
