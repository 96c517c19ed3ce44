"""What commands say beside their results. It goes to standard error, so that results can be piped."""

import sys

from protocol.errors import printable

EXIT_FAILED = 1
EXIT_INTERRUPTED = 130


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def complain(problem: Exception | str) -> None:
    """One line that names the cause."""
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}"
    say(f"wallscan: {problem}")
