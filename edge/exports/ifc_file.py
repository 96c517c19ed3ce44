"""The bookkeeping of an IFC file. It takes millimetres and writes metres.

IfcOpenShell's higher API rewrites a storey's whole list for each element added, which takes quadratic time.
"""

import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import ifcopenshell
import ifcopenshell.guid
import numpy as np
from ifcopenshell import entity_instance as Entity

from edge.arrays import Points
from edge.exports.table import Cell

Corner: TypeAlias = tuple[float, float, float]

PROPERTY_SET = "Wallscan_Survey"


class IfcFile:
    def __init__(self, name: str, description: str) -> None:
        self._file, self._name = ifcopenshell.file(schema="IFC4"), name
        self._new = self._file.create_entity
        self._up = self._new("IfcDirection", (0.0, 0.0, 1.0))
        model = self._new(
            "IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self._axes(np.zeros(3))
        )
        self._body = self._new(
            "IfcGeometricRepresentationSubContext",
            "Body",
            "Model",
            ParentContext=model,
            TargetView="MODEL_VIEW",
        )
        names = {"LENGTHUNIT": "METRE", "AREAUNIT": "SQUARE_METRE", "PLANEANGLEUNIT": "RADIAN"}
        units = [self._new("IfcSIUnit", UnitType=kind, Name=unit) for kind, unit in names.items()]
        self.project = self._rooted("IfcProject", "", Name=name, Description=description)
        self.project.RepresentationContexts = [model]
        self.project.UnitsInContext = self._new("IfcUnitAssignment", units)

    def save(self, path: Path) -> None:
        path.write_text(self._file.to_string(), "utf-8")

    def product(self, kind: str, key: str, name: str, placement: Entity, **more: Any) -> Entity:
        return self._rooted(kind, key, Name=name, ObjectPlacement=placement, **more)

    def relate(self, kind: str, subject: Entity, **ends: Any) -> None:
        self._rooted(kind, subject.GlobalId, **ends)

    def aggregate(self, whole: Entity, parts: list[Entity]) -> None:
        self.relate("IfcRelAggregates", whole, RelatingObject=whole, RelatedObjects=parts)

    def contain(self, place: Entity, elements: list[Entity]) -> None:
        self.relate(
            "IfcRelContainedInSpatialStructure", place, RelatingStructure=place, RelatedElements=elements
        )

    def describe(self, product: Entity, values: Mapping[str, Cell]) -> None:
        properties = [
            self._new("IfcPropertySingleValue", name, None, self._value(value))
            for name, value in values.items()
            if value is not None
        ]
        group = self._rooted("IfcPropertySet", product.GlobalId, Name=PROPERTY_SET, HasProperties=properties)
        self.relate(
            "IfcRelDefinesByProperties", product, RelatedObjects=[product], RelatingPropertyDefinition=group
        )

    def placement(self, origin_mm: Points | None = None, right: Points | None = None) -> Entity:
        return self._new(
            "IfcLocalPlacement", None, self._axes(np.zeros(3) if origin_mm is None else origin_mm, right)
        )

    def box(self, low: Corner, high: Corner) -> Entity:
        outline_mm = [(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])]
        return self.prism(np.array(outline_mm), low[2], high[2])

    def prism(self, outline_mm: Points, low_mm: float, high_mm: float) -> Entity:
        points = [self._point(corner_mm) for corner_mm in outline_mm]
        profile = self._new(
            "IfcArbitraryClosedProfileDef", "AREA", None, self._new("IfcPolyline", [*points, points[0]])
        )
        base = self._axes(np.array([0, 0, low_mm]))
        solid = self._new("IfcExtrudedAreaSolid", profile, base, self._up, (high_mm - low_mm) / 1000)
        shape = self._new("IfcShapeRepresentation", self._body, "Body", "SweptSolid", [solid])
        return self._new("IfcProductDefinitionShape", None, None, [shape])

    def _rooted(self, kind: str, key: str, **attributes: Any) -> Entity:
        """The same thing has the same GlobalId in every export, so a model can be updated."""
        guid = uuid.uuid5(uuid.NAMESPACE_OID, ascii((self._name, kind, key)))
        return self._new(kind, GlobalId=ifcopenshell.guid.compress(guid.hex), **attributes)

    def _value(self, value: str | float) -> Entity:
        return self._new("IfcText", value) if isinstance(value, str) else self._new("IfcReal", float(value))

    def _axes(self, origin_mm: Points, right: Points | None = None) -> Entity:
        directions = () if right is None else (self._up, self._new("IfcDirection", right.tolist()))
        return self._new("IfcAxis2Placement3D", self._point(origin_mm), *directions)

    def _point(self, point_mm: Points) -> Entity:
        return self._new("IfcCartesianPoint", (point_mm / 1000).round(6).tolist())
