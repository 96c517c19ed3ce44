"""The one kind of error that users are meant to read."""


class WallscanError(Exception):
    """Something that the user can put right. The message is one line and names the cause."""


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
