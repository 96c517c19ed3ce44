"""One DXF in millimetres: a plan of each storey and, under the plans, a row of elevations for each room."""

import math
import pathlib
from collections.abc import Iterable

from ezdxf import units, zoom
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.math import Vec2

from edge.exports.handover import Handover
from edge.exports.sheets.elevation import elevation
from edge.exports.sheets.plan import plans
from edge.exports.sheets.shapes import TEXT_MM, Dimension, Layer, Path, Shape, Symbol, Text, bounds
from edge.exports.sheets.symbols import KINDS, outline
from edge.review.footing import footings
from protocol.errors import printable

GAP_MM = 1500
TITLE_MM = 3 * TEXT_MM
LETTER_WIDTH = 0.8
"""As a share of the height, generously."""
UNITS = "Millimetres. Elevations are seen from inside the room, and dimensioned to the devices' centres."

_STYLE = "WALLSCAN"
_IN_PLACE = Vec2()
_TAGS = ("ID", "LABEL", "REVIEW", "ROOM", "WALL", "NOTE")


def write(handover: Handover, path: pathlib.Path) -> None:
    sheet = _Sheet()
    corner = _draw_plans(sheet, handover)
    y_mm = _draw_notes(sheet, handover, corner) - GAP_MM
    for room in handover.building.rooms:
        title = f"{room.walls[0].storey}: {room.name}"
        title += f" ({handover.wiring.rooms[room].summary})" if handover.wiring else ""
        sheet.draw([Text(title, (corner.x, y_mm), TITLE_MM)])
        floor_mm = math.floor(y_mm - 4 * TITLE_MM - max(wall.high_mm for wall in room.walls))
        x_mm = corner.x
        for wall in room.walls:
            shapes = elevation(handover, room, wall)
            remarks = ", ".join(["DRAFT"] * handover.building.draft + wall.remarks)
            shapes.append(Text(wall.name, (0, wall.high_mm + 3.5 * TEXT_MM), 1.5 * TEXT_MM))
            shapes.append(Text(remarks, (0, wall.high_mm + TEXT_MM)))
            sheet.draw(shapes, Vec2(x_mm, floor_mm))
            y_mm = min(y_mm, floor_mm + bounds(shapes)[1] - GAP_MM / 2)
            words_mm = max(1.5 * len(wall.name), len(remarks)) * LETTER_WIDTH * TEXT_MM
            x_mm += math.ceil(max(wall.width_mm, words_mm)) + GAP_MM / 2
    zoom.window(sheet.space, corner + Vec2(-GAP_MM, -8000), corner + Vec2(20_000, 8000))
    sheet.document.saveas(path)


def _draw_plans(sheet: "_Sheet", handover: Handover) -> Vec2:
    """In a row. The first keeps its scan's coordinates. Returns the row's lower left corner."""
    walls, corner, next_mm = footings(handover.building), None, 0.0
    for storey in handover.building.storeys:
        for _, shapes in plans(handover, storey, walls):
            left, low, right, high = bounds(shapes)
            if corner is None:
                corner, next_mm = Vec2(math.floor(left), math.floor(low)), left
            shift_m = [math.ceil(mm / 1000) for mm in (next_mm - left, corner.y - low)]
            moved = (
                "Moved by {} m in x and {} m in y".format(*shift_m) if any(shift_m) else "In its scan's frame"
            )
            title = f"Plan of {storey.name}" + " (DRAFT)" * handover.building.draft
            shapes += [
                Text(title, (left, high + 2.5 * TITLE_MM), TITLE_MM),
                Text(moved, (left, high + TITLE_MM), TITLE_MM / 2),
            ]
            sheet.draw(shapes, Vec2(shift_m) * 1000)
            next_mm = max(right, left + len(title) * LETTER_WIDTH * TITLE_MM) + 1000 * shift_m[0] + GAP_MM
    return corner or Vec2()


def _draw_notes(sheet: "_Sheet", handover: Handover, corner: Vec2) -> float:
    """And the legend. Returns the y of the last line."""
    x_mm, y_mm = corner.x, corner.y - GAP_MM / 2
    for line in (handover.building.name, *handover.notes, UNITS):
        sheet.draw([Text(line, (x_mm, y_mm), 2 * TEXT_MM)])
        y_mm -= 4 * TEXT_MM
    for layer in (*KINDS, Layer.UNSEEN, *[Layer.CABLE] * bool(handover.wiring)):
        box = [[(-40.0, -40.0), (40, -40), (40, 40), (-40, 40)]]
        lines = outline(layer, in_plan=False) if layer in KINDS else box
        shapes: list[Shape] = [Path(layer, line, closed=layer not in KINDS) for line in lines]
        sheet.draw([*shapes, Text(layer.meaning, (120, -35), 1.5 * TEXT_MM)], Vec2(x_mm + 40, y_mm))
        y_mm -= 3 * TEXT_MM
    return y_mm + GAP_MM / 2


class _Sheet:
    def __init__(self) -> None:
        self.document = _new_document()
        self.space = self.document.modelspace()

    def draw(self, shapes: Iterable[Shape], shift: Vec2 = _IN_PLACE) -> None:
        for shape in shapes:
            match shape:
                case Path():
                    self._path(shape, shift)
                case Text(text, at, height_mm, centred, layer, turn_deg):
                    style = {"layer": layer.code, "style": _STYLE}
                    entity = self.space.add_text(
                        _literal(text), height=height_mm, rotation=turn_deg, dxfattribs=style
                    )
                    align = TextEntityAlignment.MIDDLE_CENTER if centred else TextEntityAlignment.LEFT
                    entity.set_placement(shift + Vec2(at), align=align)
                case Symbol():
                    self._symbol(shape, shift)
                case Dimension(start, end, upright, line_mm):
                    self.space.add_linear_dim(
                        base=shift + Vec2(line_mm, line_mm),
                        p1=shift + Vec2(start),
                        p2=shift + Vec2(end),
                        angle=90 * upright,
                        dimstyle=_STYLE,
                        dxfattribs={"layer": Layer.DIMENSION.code},
                    ).render()

    def _path(self, path: Path, shift: Vec2) -> None:
        points, style = [shift + Vec2(point) for point in path.points], {"layer": path.layer.code}
        if path.layer is Layer.UNSEEN:
            hatch = self.space.add_hatch(dxfattribs=style)
            hatch.set_pattern_fill("ANSI31", color=256, definition=[[45, (0, 0), (-20, 20), []]])
            hatch.paths.add_polyline_path(points)
        else:
            self.space.add_lwpolyline(points, close=path.closed, dxfattribs=style)

    def _symbol(self, symbol: Symbol, shift: Vec2) -> None:
        wall, device, at, facing_deg, z_mm = symbol
        place, layer = (*(shift + Vec2(at)), z_mm), symbol.layer
        style = {"layer": layer.code, "rotation": facing_deg or 0}
        insert = self.space.add_blockref(_block_name(layer, facing_deg is not None), place, style)
        values = device.id, device.label, device.state, wall.room, wall.name, device.note
        for tag, value in zip(_TAGS, values, strict=True):
            insert.add_attrib(tag, _literal(value), place, {"flags": 1, "layer": layer.code})


def _new_document() -> Drawing:
    document = new("R2013", units=units.MM)
    document.styles.add(_STYLE, font="arial.ttf")
    document.linetypes.add("ESTIMATE", [75, 50, -25], description="Estimate __ __ __")
    for layer in Layer:
        linetype = "ESTIMATE" if layer is Layer.CABLE else "Continuous"
        document.layers.add(layer.code, color=layer.colour, linetype=linetype).description = layer.meaning
    measures = {"dimtxt": 0.9 * TEXT_MM, "dimtsz": 15, "dimexo": 10, "dimexe": 15, "dimgap": 10}
    words = {
        "dimtxsty": _STYLE,
        "dimdec": 0,
        "dimrnd": 1,
        "dimtad": 1,
        "dimtih": 0,
        "dimtoh": 0,
        "dimlfac": 1,
    }
    document.dimstyles.new(_STYLE, measures | words)
    for layer in KINDS:
        for in_plan in (False, True):
            block = document.blocks.new(_block_name(layer, in_plan))
            for line in outline(layer, in_plan=in_plan):
                block.add_lwpolyline(line)
            for tag in _TAGS:
                block.add_attdef(tag, dxfattribs={"flags": 1})
    return document


def _block_name(layer: Layer, in_plan: bool) -> str:
    return f"{layer.name}_{'PLAN' if in_plan else 'ELEVATION'}"


def _literal(text: str) -> str:
    """Without the sequences that CAD programs take for control characters or symbols."""
    for code, plain in (("^", "^ "), ("%%", "%%%%%%"), ("\\U+", "\\U+005CU+"), ("\\M+", "\\U+005CM+")):
        text = text.replace(code, plain)
    return printable(text)
