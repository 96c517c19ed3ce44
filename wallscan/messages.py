"""What commands print. Only results go to standard output, so that they can be piped."""

import sys

from protocol.errors import printable

EXIT_FAILED = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130


def print_table(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), end="")


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def complain(problem: Exception | str) -> None:
    """One line that names the cause."""
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}"
    say(f"wallscan: {problem}")
