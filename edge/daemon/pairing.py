"""Who may reach a daemon from another machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import zmq
from filelock import FileLock

from edge.files import replacing
from edge.survey.database import OWNER_ONLY
from edge.tables import read_text
from protocol.errors import WallscanError
from protocol.keys import Credentials, Keyring


def own_credentials(keys: Path) -> Credentials:
    """Made on first use."""
    with _editing(keys) as keyring:
        if keyring.own is None:
            public_key, secret_key = _new_keypair()
            keyring.own = Credentials(public_key, public_key, secret_key)
        return keyring.own


def invite(keys: Path, device: str, pairing_file: Path) -> None:
    """Let a device in, and write the file that it needs. Its secret key is kept nowhere else."""
    daemon_key = own_credentials(keys).public_key
    with _editing(keys) as keyring:
        if device in keyring.invited:
            raise WallscanError(f"{device} is paired already: revoke it first, or choose another name")
        if pairing_file.exists():
            raise WallscanError(f"{pairing_file} exists already")
        credentials = Credentials(daemon_key, *_new_keypair())
        _write_secret(pairing_file, credentials)
        keyring.invited[device] = credentials.public_key


def accept(keys: Path, pairing_file: Path) -> None:
    try:
        credentials = msgspec.json.decode(read_text(pairing_file), type=Credentials)
    except ValueError as error:
        raise WallscanError(f"{pairing_file} is not a pairing file, or is damaged ({error})") from None
    with _editing(keys) as keyring:
        others = [old for old in keyring.accepted if old.daemon_key != credentials.daemon_key]
        keyring.accepted = [credentials, *others]


def revoke(keys: Path, device: str) -> None:
    with _editing(keys) as keyring:
        if keyring.invited.pop(device, None) is None:
            raise WallscanError(f"no device named {device} is paired: see `wallscan pair list`")


@contextmanager
def _editing(keys: Path) -> Iterator[Keyring]:
    keys.parent.mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(f"{keys}-lock", mode=OWNER_ONLY):
        keyring = Keyring.load(keys)
        yield keyring
        if keyring != Keyring.load(keys):
            _write_secret(keys, keyring)


def _new_keypair() -> tuple[str, str]:
    public_key, secret_key = zmq.curve_keypair()
    return public_key.decode(), secret_key.decode()


def _write_secret(path: Path, secret: Keyring | Credentials) -> None:
    with replacing(path) as draft:
        draft.touch(OWNER_ONLY)
        with draft.open("wb", buffering=0) as file:
            file.write(msgspec.json.format(msgspec.json.encode(secret)) + b"\n")
            os.fsync(file.fileno())
