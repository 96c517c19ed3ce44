"""What goes to the client, and which writer each file's name calls for."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from edge.exports.table import require_table_path
from edge.files import replacing, require_writable
from edge.review.building import Building
from edge.survey.album import Album
from protocol.errors import WallscanError

if TYPE_CHECKING:
    from edge.cables.routes import Wiring

_WRITERS = {
    ".csv": "rows:write_csv",
    ".wiregen.json": "wiregen:write",
    ".json": "rows:write_json",
    ".dxf": "dxf:write",
    ".ifc": "ifc:write",
    ".html": "report:write",
}
"""By name, since some are slow to import and one needs an extra."""


@dataclass(frozen=True)
class Handover:
    building: Building
    album: Album
    wiring: "Wiring | None" = None
    photos: bool = False
    """Whether whole walls may be shown."""

    @property
    def notes(self) -> list[str]:
        return self.building.notes + (self.wiring.notes if self.wiring else [])


Writer: TypeAlias = Callable[[Handover, Path], None]


def writer_for(path: Path) -> Writer:
    """Refuses at once a file that could not be written."""
    require_writable(path)
    suffix = next((suffix for suffix in _WRITERS if path.name.lower().endswith(suffix)), None)
    if suffix is None:
        raise WallscanError(f"cannot write {path}: the name must end in one of {', '.join(_WRITERS)}")
    if suffix == ".csv":
        require_table_path(path)
    return pkgutil.resolve_name(f"{__package__}.{_WRITERS[suffix]}")


def export(handover: Handover, path: Path) -> None:
    with replacing(path) as draft:
        writer_for(path)(handover, draft)
