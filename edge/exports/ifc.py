"""IFC4, in metres and in the scan's frame."""

from pathlib import Path

import numpy as np
from ifcopenshell import entity_instance as Entity

from edge.exports.handover import Handover
from edge.exports.ifc_file import IfcFile
from edge.exports.rows import device_row, wall_row
from edge.review.building import Device, ReviewedRoom
from edge.review.footing import Footing, footings, outline_mm, perimeter

FACE_MM = 10
"""A scan shows only a wall's face, so walls are skins of this thickness."""
PLATE_MM, PLATE_DEPTH_MM = 70, 12
MIN_SPACE_WALLS = 3

_KINDS = {
    "socket": ("IfcOutlet", "POWEROUTLET"),
    "data outlet": ("IfcOutlet", "DATAOUTLET"),
    "switch": ("IfcSwitchingDevice", "NOTDEFINED"),
    "thermostat": ("IfcUnitaryControlElement", "THERMOSTAT"),
}


def write(handover: Handover, path: Path) -> None:
    building, walls = handover.building, footings(handover.building)
    ifc = IfcFile(building.name, " ".join(building.notes))
    site, house = (
        ifc.product(kind, kind, building.name, ifc.placement()) for kind in ("IfcSite", "IfcBuilding")
    )
    ifc.aggregate(ifc.project, [site])
    ifc.aggregate(site, [house])
    storeys = []
    for storey in building.storeys:
        floor_mm = min(_floor_mm(walls[room]) for room in storey.rooms)
        placement = ifc.placement(np.array([0, 0, floor_mm]))
        level = ifc.product(
            "IfcBuildingStorey", storey.name, storey.name, placement, Elevation=floor_mm / 1000
        )
        ifc.aggregate(level, [_space(ifc, room, walls[room]) for room in storey.rooms])
        ifc.contain(level, [_wall(ifc, footing) for room in storey.rooms for footing in walls[room]])
        storeys.append(level)
    ifc.aggregate(house, storeys)
    ifc.save(path)


def _floor_mm(walls: list[Footing]) -> float:
    return float(np.median([footing.start_mm[2] for footing in walls]))


def _space(ifc: IfcFile, room: ReviewedRoom, walls: list[Footing]) -> Entity:
    origin_mm = np.array([*walls[0].start_mm[:2], _floor_mm(walls)])
    space = ifc.product(
        "IfcSpace", room.walls[0].name, room.name, ifc.placement(origin_mm), LongName=room.name
    )
    if room.station and len(ring := perimeter(walls)) >= MIN_SPACE_WALLS:
        height_mm = max(wall.high_mm for wall in room.walls)
        space.Representation = ifc.prism(outline_mm(ring) - origin_mm[:2], 0, height_mm)
    if devices := [_device(ifc, footing, device) for footing in walls for device in footing.wall.devices]:
        ifc.contain(space, devices)
    return space


def _wall(ifc: IfcFile, footing: Footing) -> Entity:
    """Its x axis runs to the right and its y axis into the masonry."""
    wall = footing.wall
    entity = ifc.product("IfcWall", wall.name, wall.name, ifc.placement(footing.start_mm, footing.right))
    entity.Description = ", ".join(wall.remarks)
    entity.Representation = ifc.box((0, 0, wall.low_mm), (wall.width_mm, FACE_MM, wall.high_mm))
    ifc.describe(entity, wall_row(wall) | {"unseen_m2": wall.unseen_m2})
    for number, (kind, left, low, right, high) in enumerate(wall.openings):
        placement = ifc.placement(footing.start_mm, footing.right)
        opening = ifc.product("IfcOpeningElement", f"{wall.name} {number}", kind, placement)
        opening.Representation = ifc.box((left, -FACE_MM, low), (right, 2 * FACE_MM, high))
        ifc.relate(
            "IfcRelVoidsElement", opening, RelatingBuildingElement=entity, RelatedOpeningElement=opening
        )
    return entity


def _device(ifc: IfcFile, footing: Footing, device: Device) -> Entity:
    usual = "IfcOutlet" if device.label.endswith(("outlet", "socket")) else "IfcBuildingElementProxy"
    kind, predefined = _KINDS.get(device.label, (usual, "USERDEFINED"))
    entity = ifc.product(kind, device.id, device.label, ifc.placement(footing.of(device), footing.right))
    entity.Tag, entity.ObjectType, entity.PredefinedType = device.id, device.label, predefined
    entity.Description = device.note or None
    half_mm = PLATE_MM / 2
    entity.Representation = ifc.box((-half_mm, -PLATE_DEPTH_MM, -half_mm), (half_mm, 0, half_mm))
    row = device_row(footing.wall, device)
    ifc.describe(
        entity, {key: row[key] for key in ("id", "review", "score", "room", "wall", "along_mm", "height_mm")}
    )
    return entity
