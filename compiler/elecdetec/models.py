"""The file that `-c` names."""

from pathlib import Path

from edge.model.file import Model
from protocol.errors import WallscanError


def model_path(given: Path) -> Path:
    """ElecDetec adds `.xml`. A name that ends in `.model` is wallscan's own, and stays."""
    return given if given.suffix in (".xml", ".model") else given.with_name(f"{given.name}.xml")


def load_model(path: Path) -> Model:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
                raise WallscanError(
                    f"{path} is an original ElecDetec model, which wallscan cannot read: leave out -c to use "
                    "the built-in model, or retrain with `wallscan elecdetec -m train -d PATCHES -c NEW_NAME`"
                )
    return Model.load(path)
