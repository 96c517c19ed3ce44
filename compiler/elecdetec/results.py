"""What detection writes for each picture: an XML file, a marked copy and probability maps."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from compiler.elecdetec.labels import labels_of
from compiler.elecdetec.settings import DetectionSettings
from edge.engine.batch import Searched
from edge.engine.detector import Detector
from edge.exports.drawing import draw_detections
from edge.files import replacing
from edge.textures import write_image
from edge.vision.thesis.picture import WINDOW_PX
from edge.vision.thesis.response import response_maps
from protocol.detections import Detection, Detections
from protocol.errors import WallscanError, printable


class ResultWriter:
    """`detector` must report everything down to the lowest threshold of `settings`."""

    def __init__(self, folder: Path, settings: DetectionSettings, detector: Detector) -> None:
        self.folder = folder / settings.result_directory_name
        if self.folder.resolve() == folder.resolve():
            raise WallscanError("result_directory_name must name another folder than that of the pictures")
        self._settings, self._detector = settings, detector
        self._labels = labels_of(detector.model.manifest.classes)
        self._sources: dict[str, Path] = {}

    def write(self, source: Path, searched: Searched) -> int:
        """Gives the number of objects."""
        stem = source.stem.replace(".", "") + self._settings.filename_result_suffix
        if (earlier := self._sources.setdefault(stem.casefold(), source)) != source:
            raise WallscanError(f"{source} would overwrite the results of {earlier.name}: rename it")
        wall, pixels, detections = searched
        objects = self.objects(detections)
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / f"{stem}.xml") as draft:
            self.document(source, objects).write(draft, "UTF-8", xml_declaration=True)
        write_image(self.folder / f"{stem}{source.suffix}", draw_detections(wall, pixels, objects))
        if self._settings.write_probability_maps:
            for name, picture in response_maps(self._detector, wall, pixels).items():
                suffix = f"{self._settings.prob_map_result_suffix}{self._labels[name]}{source.suffix}"
                write_image(self.folder / f"{stem}{suffix}", picture)
        return len(objects)

    def objects(self, detections: Detections) -> Detections:
        """Those that reach their label's threshold and overlap no stronger one, scored by weight."""
        weighted = []
        for found in detections:
            if found.score >= (threshold := self._settings.threshold(self._labels[found.label])):
                excess = (found.score - threshold) / (1 - threshold) if threshold < 1 else 1
                weighted.append(found._replace(score=0.5 + 0.5 * excess, doubtful=False))
        kept: list[Detection] = []
        for found in sorted(weighted, key=lambda found: -found.score):
            if all(_overlap(found, other) <= self._settings.max_boundingbox_overlap for other in kept):
                kept.append(found)
        return Detections.of(kept)

    def document(self, source: Path, objects: Detections) -> "ElementTree.ElementTree[ElementTree.Element]":
        root, side = ElementTree.Element("Image", file=printable(str(source))), str(WINDOW_PX)
        for number, found in enumerate(objects):
            x, y = round(found.x_px), round(found.y_px)
            element = ElementTree.SubElement(root, "Object", id=str(number))
            ElementTree.SubElement(element, "label").text = str(self._labels[found.label])
            ElementTree.SubElement(element, "weight").text = f"{found.score:.8f}"
            left, top = x - WINDOW_PX // 2, y - WINDOW_PX // 2
            ElementTree.SubElement(element, "boundingbox", x=str(left), y=str(top), w=side, h=side)
            ElementTree.SubElement(element, "centerpoint", x=str(x), y=str(y))
        ElementTree.indent(root, "    ")
        return ElementTree.ElementTree(root)


def _overlap(first: Detection, second: Detection) -> float:
    """Of two windows: their intersection over the rectangle that encloses both."""
    apart_px = np.abs([first.x_px - second.x_px, first.y_px - second.y_px])
    return float(((WINDOW_PX - apart_px).clip(min=0) / (WINDOW_PX + apart_px)).prod())
