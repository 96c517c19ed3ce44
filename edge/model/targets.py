"""The platforms that a model's library can be built for."""

import platform
import sys
import sysconfig

SUFFIXES = {"linux": ".so", "macos": ".dylib", "windows": ".dll"}
TARGETS = tuple(f"{system}-{processor}" for system in SUFFIXES for processor in ("x86_64", "aarch64"))


def host_target() -> str:
    """What this Python can load."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    # Windows on Arm reports its own processor even to an emulated x86 Python.
    processor = sysconfig.get_platform().removeprefix("win-") if system == "windows" else platform.machine()
    return f"{system}-{ {'amd64': 'x86_64', 'arm64': 'aarch64'}.get(processor, processor) }"


def library_suffix(target: str) -> str:
    return SUFFIXES[target.partition("-")[0]]
