"""Libraries built on first use and kept in the user's cache folder."""

import hashlib
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import platformdirs

from compiler.native.toolchain import require_target
from edge.model.forest import Forests
from edge.model.library import digest_of, load_library, read_label
from edge.model.targets import host_target, library_suffix
from protocol.errors import WallscanError


def cache_folder() -> Path:
    return Path(os.environ.get("WALLSCAN_CACHE") or platformdirs.user_cache_dir("wallscan", appauthor=False))


def cache_path(forests_digest: str, target: str) -> Path:
    """Named after all that decides a library's code. The flags are among this package's own sources."""
    key = hashlib.sha256(f"{forests_digest} {version('tl2cgen')} {version('ziglang')}".encode())
    for name in ("source.py", "toolchain.py"):
        key.update(Path(__file__).with_name(name).read_bytes())
    return cache_folder() / f"{key.hexdigest()[:24]}-{target}{library_suffix(target)}"


def cached_library(forests: Mapping[str, bytes], target: str) -> Path:
    """The library's path, after building it if need be. Of several callers at once, one builds."""
    from filelock import FileLock  # These two are not needed, so not imported, on a warm start.

    from compiler.native.build import build_library

    path = cache_path(digest_of(forests), target)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        try:
            read_label(path)
        except WallscanError:
            build_library(forests, target, path)
    return path


def compile_forests(forests: Mapping[str, bytes]) -> Forests:
    """Treelite checkpoints as native functions for this machine."""
    digest, target = digest_of(forests), host_target()
    require_target(target)
    try:
        return load_library(cache_path(digest, target), digest)
    except WallscanError:
        return load_library(cached_library(forests, target), digest)
