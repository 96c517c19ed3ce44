"""Settings that users write as TOML."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from edge.tables import read_text
from protocol.errors import WallscanError

Kind = TypeVar("Kind")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WallscanError(f"{path} is not a TOML file: {error}") from None


def checked(table: Mapping[str, Any], kind: type[Kind], complaint: str) -> Kind:
    """`table` as a `kind`. If it is none, the error gives the `complaint` and then the key at fault."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise WallscanError(f"{complaint}: {error}") from None
