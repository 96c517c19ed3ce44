"""Reads CSV files as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from protocol.errors import WallscanError

MAX_TABLE_BYTES = 64 * 2**20
FORMULA = re.compile(r"'*[-=+@\t\r]")
"""What a spreadsheet would run. wallscan writes one more apostrophe before it, and reads one fewer."""

_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([.,]\d+)?") for mark in ".,"}
_NO_VALUE = {"", "-", "na", "n/a", "#n/a", "null", "none"}


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]
    delimiter: str
    overflows: bool
    """Has values beyond the header's last column, as when a decimal comma splits a number."""

    @property
    def place(self) -> str:
        return f"{self.path}, row {self.line}"

    def error(self, problem: str) -> WallscanError:
        return WallscanError(f"{self.place}: {problem}")

    def text(self, column: str) -> str:
        text = self.cells.get(column, "")
        return text.removeprefix("'") if FORMULA.match(text) else text

    def number(self, column: str, low: float, high: float) -> float:
        value = self.optional_number(column, low, high)
        if value is None:
            raise self.error(f"{column} is empty")
        return value

    def optional_number(self, column: str, low: float, high: float) -> float | None:
        if self.overflows:
            raise self.error("there are more values than columns: write decimals with a point")
        text = self.text(column)
        if text.casefold() in _NO_VALUE:
            return None
        readings = set(self._readings(text))
        if not readings:
            raise self.error(f"{column} is {text!r}, which is not a number")
        possible = sorted(value for value in readings if low <= value <= high)
        if not possible:
            raise self.error(f"{column} is {text}, which is not between {low:g} and {high:g}")
        if len(possible) > 1:
            raise self.error(
                f"{column} is {text}, which could be {possible[0]:g} or {possible[1]:g}: "
                "write it without a thousands separator, or with fewer decimals"
            )
        return possible[0]

    def _readings(self, text: str) -> Iterator[float]:
        """What a number could mean, in any country that writes such a file."""
        text = re.sub(r"[\s'\u2019](?=\d{3}\b)", "", text.replace("−", "-"))
        thousands_marks = ".," if self.delimiter == ";" or "," in text else ""
        spellings = [text.replace(mark, "") for mark in thousands_marks if _GROUPED[mark].fullmatch(text)]
        for spelling in (text, *spellings):
            try:
                yield float(spelling.replace(",", "."))
            except ValueError:
                continue


def read_text(path: Path) -> str:
    """A small text file that a user wrote."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise WallscanError(f"{path} is larger than the limit of {MAX_TABLE_BYTES >> 20} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WallscanError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first line that names every `required` column, without the empty ones."""
    text = read_text(path)
    try:
        for delimiter in ",;\t|":
            lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for cells in lines:
                header = [re.sub(r"[\s-]+", "_", cell.strip().casefold()) for cell in cells]
                if set(required) <= set(header):
                    if twice := [name for name in required if header.count(name) > 1]:
                        raise WallscanError(f"{path} has two columns named {twice[0]}")
                    return [
                        _row(path, lines.line_num, header, values, delimiter)
                        for values in lines
                        if "".join(values).strip() and values != cells
                    ]
    except csv.Error as error:
        raise WallscanError(f"{path} is not a CSV file ({error})") from None
    raise WallscanError(f"{path} needs a header row with the columns {', '.join(required)}")


def _row(path: Path, line: int, header: list[str], values: list[str], delimiter: str) -> Row:
    cells = dict(zip(header, map(str.strip, values), strict=False))
    return Row(path, line, cells, delimiter, overflows=bool("".join(values[len(header) :]).strip()))
