"""From Treelite checkpoints to a native library: TL2cgen writes the C and Zig compiles it."""

from compiler.native.cache import compile_forests

__all__ = ["compile_forests"]
