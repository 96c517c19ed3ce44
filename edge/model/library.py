"""Loads the native library that holds a model's forests."""

import ctypes
import hashlib
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
from llvmlite.binding import get_host_cpu_features

from edge.arrays import Floats
from edge.model.forest import Forests
from edge.model.targets import host_target
from protocol.errors import WallscanError

LIBRARY_VERSION = 1
LABEL_PREFIX = b"wallscan-library:"
MAX_LIBRARY_BYTES = 2**30


class Entry(msgspec.Struct, frozen=True):
    """A forest's `void symbol(const float *rows, int64_t count, float *out)`."""

    symbol: str
    quicker: dict[str, str]
    """Symbols that give the same answers sooner, by the processor feature that each needs. Quickest first."""
    features: int
    outputs: int


class Label(msgspec.Struct, frozen=True):
    """What a library is. It lies in the file as text, so a wrong library is refused without being run."""

    version: int
    target: str
    forests_digest: str
    forests: dict[str, Entry]

    def encode(self, file_bytes: int) -> bytes:
        """The size gives away a copy that was cut short, which would crash whoever loaded it."""
        return LABEL_PREFIX + f"{file_bytes:016x}{msgspec.json.encode(self).hex()}\0".encode()


class NativeForest:
    """A `Forest`. ctypes releases the GIL for the call, and the loop over rows is in the library."""

    def __init__(self, library: ctypes.CDLL, entry: Entry, processor: Collection[str]) -> None:
        self._entry = entry
        usable = (symbol for feature, symbol in entry.quicker.items() if feature in processor)
        self._predict = library[next(usable, entry.symbol)]
        self._predict.argtypes = ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p
        self._predict.restype = None

    def __call__(self, rows: Floats) -> Floats:
        rows = np.ascontiguousarray(rows, np.float32)
        if rows.shape[1:] != (self._entry.features,):
            raise WallscanError(
                f"the model is damaged: a forest of {self._entry.features} features was given {rows.shape}"
            )
        out = np.zeros((len(rows), self._entry.outputs), np.float32)
        self._predict(rows.ctypes.data, len(rows), out.ctypes.data)
        return out


def digest_of(forests: Mapping[str, bytes]) -> str:
    """Identifies the checkpoints that a library is built from."""
    return hashlib.sha256(msgspec.msgpack.encode(sorted(forests.items()))).hexdigest()


def processor_features() -> set[str]:
    return {feature for feature, present in get_host_cpu_features().items() if present}


def read_label(path: Path) -> Label:
    if not path.is_file():
        raise WallscanError(f"{path}: no such library")
    data = path.read_bytes() if path.stat().st_size <= MAX_LIBRARY_BYTES else b""
    found = re.search(LABEL_PREFIX + rb"([0-9a-f]{16})([0-9a-f]+)\0", data)
    with suppress(ValueError):
        if found and len(data) >= int(found[1], 16):  # signing makes a library longer
            return msgspec.json.decode(bytes.fromhex(found[2].decode()), type=Label)
    raise WallscanError(f"{path} is not a wallscan library, or is damaged")


def load_library(path: Path, forests_digest: str, processor: Collection[str] | None = None) -> Forests:
    """The forests in the library at `path`, which must be for this platform and for that digest."""
    label = read_label(path)
    remedy = "build another with `wallscan compile-model`"
    if label.version != LIBRARY_VERSION:
        raise WallscanError(f"{path} is a version {label.version} library, not {LIBRARY_VERSION}: {remedy}")
    if label.target != host_target():
        raise WallscanError(f"{path} was built for {label.target}, but this is {host_target()}: {remedy}")
    if label.forests_digest != forests_digest:
        raise WallscanError(
            f"{path} was built from model {label.forests_digest[:12]}, not {forests_digest[:12]}: {remedy}"
        )
    try:
        library = ctypes.CDLL(str(path.resolve()))
    except OSError as error:
        raise WallscanError(f"cannot load {path} ({error}): {remedy}") from None
    processor = processor_features() if processor is None else processor
    return {name: NativeForest(library, entry, processor) for name, entry in label.forests.items()}
