"""ElecDetec's ini file."""

import configparser
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from edge.model.manifest import Probability, Settings
from edge.tables import read_text
from edge.textures import images_in
from edge.vision.thesis.picture import WINDOW_PX
from protocol.errors import WallscanError

Label = Annotated[int, Meta(ge=0, le=9)]
Name = Annotated[str, Meta(min_length=1)]

_LISTS = {"detection_label_thresholds", "detection_labels", "file_extentions"}


class DetectionSettings(Settings, frozen=True):
    result_directory_name: str = "results"
    write_probability_maps: bool = False
    filename_result_suffix: str = "-result"
    prob_map_result_suffix: str = "-probmap"
    max_boundingbox_overlap: Probability = 0.7
    detection_default_threshold: Probability = 0.5
    detection_label_thresholds: tuple[Probability, ...] = ()
    detection_labels: tuple[Label, ...] = ()

    def __post_init__(self) -> None:
        if len(self.detection_labels) != len(self.detection_label_thresholds):
            raise ValueError("detection_labels and detection_label_thresholds differ in length")

    def threshold(self, label: int) -> float:
        listed = dict(zip(self.detection_labels, self.detection_label_thresholds, strict=True))
        return listed.get(label, self.detection_default_threshold)


class TrainingSettings(Settings, frozen=True):
    label_delimiter: Name = "_"
    max_bootstrap_stages: Annotated[int, Meta(ge=1, le=100)] = 7


class CommonSettings(Settings, frozen=True):
    patch_window_size: int = 128
    file_extentions: tuple[Name, ...] = ("jpg", "jpeg", "png")
    background_label: Label = 0

    def __post_init__(self) -> None:
        if self.patch_window_size != WINDOW_PX:
            raise ValueError(f"patch_window_size must be {WINDOW_PX}")

    def pictures_in(self, folder: Path) -> list[Path]:
        if not folder.is_dir():
            raise WallscanError(f"{folder}: no such folder")
        pictures = [path for path in images_in(folder) if path.suffix[1:] in self.file_extentions]
        if not pictures:
            raise WallscanError(f"{folder} holds no files that end in {', '.join(self.file_extentions)}")
        return pictures


class Ini(Settings, frozen=True):
    """A key that the file leaves out takes ElecDetec's built-in value."""

    detection: DetectionSettings = DetectionSettings()
    training: TrainingSettings = TrainingSettings()
    common: CommonSettings = CommonSettings()


def default_ini(threshold: float = 0.5) -> Ini:
    """The ini that ElecDetec ships, but for its thresholds, which were tuned to its own model."""
    return Ini(
        detection=DetectionSettings(write_probability_maps=True, detection_default_threshold=threshold),
        training=TrainingSettings(max_bootstrap_stages=10),
    )


def read_ini(path: Path) -> Ini:
    if not path.is_file():
        raise WallscanError(f"{path}: no such ini file")
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        # Indented lines would otherwise continue the value above them.
        parser.read_file(map(str.strip, read_text(path).splitlines()), path.name)
        sections = {
            name.strip().lower(): {key: _value(key, text.strip('"')) for key, text in parser[name].items()}
            for name in parser.sections()
        }
        return msgspec.convert(sections, Ini, strict=False)
    except (configparser.Error, msgspec.ValidationError) as error:
        raise WallscanError(f"{path}: {' '.join(str(error).split())}") from None


def _value(key: str, text: str) -> str | bool | list[str]:
    if key in _LISTS:
        return [item.strip() for item in text.split(",") if item.strip()]
    if key == "write_probability_maps":
        return configparser.ConfigParser.BOOLEAN_STATES.get(text.lower(), text)
    return text
