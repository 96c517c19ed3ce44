"""The dashboard's layout. Outside text is always `Text`, never markup."""

from collections.abc import Iterator
from itertools import chain, islice

from rich import box
from rich.align import Align
from rich.console import RenderableType
from rich.layout import Layout
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from edge.counting import plural, tally
from edge.dashboard import words
from edge.dashboard.board import Board, WallState
from edge.dashboard.picture import DOUBT_MARK, MARKS, WallPicture, mark_of
from edge.dashboard.rooms import RoomReport
from edge.scans.advice import Coverage
from protocol.errors import printable
from protocol.feed import Feed

BAR_WIDTH = 10
WALLS_WIDTH = 34
ROOMS_WIDTH = 40
MAX_ADVICE = 3
VERDICT_STYLES = {"done": "green", "searching": "blue", "scan again": "black on yellow"}
ALARM_STYLE = "bold white on red"


def draw(board: Board, feed: Feed, width: int, height: int, caption: str = "") -> RenderableType:
    problem = board.problem if feed.link.connected else feed.link.problem
    notice = _line(printable(problem), ALARM_STYLE) if problem else _line(printable(caption), "yellow")
    rooms = board.rooms
    wanting = [room for room in reversed(rooms) if room.verdict not in ("done", "searching")][:MAX_ADVICE]
    advice = [line for room in wanting for line in _advice(room)][: max(height - 14, 0)]
    rest = max(height - 3 - len(advice), 6)
    lower = max(rest * 2 // 5, 3)
    upper = rest - lower
    list_width = ROOMS_WIDTH if rooms else WALLS_WIDTH
    picture = Layout(_picture(board.current))
    walls = Layout(_walls(board, rooms, upper - 2), size=max(min(list_width, width // 2), width // 3))
    (side_by_side := Layout(size=upper)).split_row(picture, walls)
    (screen := Layout()).split_column(
        Layout(_header(feed), size=1),
        *(Layout(line, size=1) for line in (notice, *advice)),
        side_by_side,
        Layout(_newest(board, lower - 3), size=lower),
        Layout(_footer(board), size=1),
    )
    return screen


def _line(text: str, style: str = "") -> Text:
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def _panel(content: RenderableType, title: str, subtitle: Text | None = None, padding: int = 1) -> Panel:
    heading = Text(title, "bold not dim")
    return Panel(
        content,
        box.ROUNDED,
        title=heading,
        title_align="left",
        subtitle=subtitle,
        border_style="dim",
        padding=(0, padding),
    )


def _ends(left: Text, right: Text) -> Table:
    line = Table.grid(Column(ratio=1, no_wrap=True), Column(no_wrap=True), padding=(0, 1), expand=True)
    line.add_row(left, right)
    return line


def _header(feed: Feed) -> Table:
    state = ("● connected", "green") if feed.link.connected else ("○ no link", "bold red")
    return _ends(
        Text.assemble(("wallscan  ", "bold"), printable(feed.survey or "")),
        Text.assemble(state, (f" {feed.link.address}", "dim")),
    )


def _footer(board: Board) -> Table:
    area_m2 = sum(state.status.searched * state.status.wall.area_m2 for state in board.walls.values())
    rate, latency_ms = board.m2_per_s, board.latency_ms
    figures = [f"{area_m2:.0f} m²"]
    figures += [] if rate is None else [f"{rate:.0f} m²/s" if rate >= 10 else f"{rate:.1f} m²/s"]
    figures += [] if latency_ms is None else [f"latency {latency_ms:.0f} ms"]
    return _ends(Text(tally(board.detections), "bold"), Text(" · ".join(figures)))


def _picture(state: WallState | None) -> Panel:
    if state is None:
        return _panel(Align.center(Text("Waiting for a wall", "dim"), vertical="middle"), "Wall")
    wall = state.status.wall
    size = " × ".join(f"{side * wall.mm_per_px / 1000:.1f}" for side in (wall.width_px, wall.height_px))
    keys = {**MARKS, "check this": DOUBT_MARK}.items()
    legend = Text("  ").join(Text(f"{symbol} {name}", f"not dim {colour}") for name, (symbol, colour) in keys)
    return _panel(WallPicture(state), f"{printable(wall.name)}  {size} m", legend, padding=0)


def _badge(room: RoomReport) -> Text:
    return Text(f" {room.verdict} ", VERDICT_STYLES.get(room.verdict, ALARM_STYLE))


def _advice(room: RoomReport) -> Iterator[Text]:
    yield _line("").append_text(_badge(room)).append(printable(f" {room.name}: {room.why}"))
    if room.stand:
        yield _line(printable(f"   → {room.stand}"), "bold")


def _walls(board: Board, rooms: list[RoomReport], rows: int) -> Panel:
    """Those in progress first, then those with holes, then the latest to be finished."""
    states = list(board.walls.values())
    loose = [state for state in states if not state.status.wall.room]
    arriving = [state for state in loose if state.status.arriving]
    finished = [state for state in reversed(loose) if state.status.finished]
    holed = [state for state in loose if not state.status.arriving and not state.status.finished]
    table = Table.grid(Column(ratio=1, no_wrap=True), Column(justify="right"), padding=(0, 1), expand=True)
    before, after = (
        [(_line(printable(state.status.wall.name)), _progress(state)) for state in part[:rows]]
        for part in ([*arriving, *holed], finished)
    )
    for cells in islice(chain(before, _room_rows(board, rooms, rows), after), rows):
        table.add_row(*cells)
    warning = Text(f"{len(holed)} INCOMPLETE", "bold not dim red") if holed else None
    if rooms:
        return _panel(
            table, f"Rooms  {sum(room.verdict == 'done' for room in rooms)} of {len(rooms)} done", warning
        )
    return _panel(table, f"Walls  {len(finished)} of {len(states)} done", warning)


def _room_rows(board: Board, rooms: list[RoomReport], rows: int) -> Iterator[tuple[Text, Text]]:
    """The room in hand, then the latest. Their walls are listed as long as every room gets a row."""
    in_hand = board.current and board.current.status.wall.room
    ordered = sorted(rooms, key=lambda room: bool(in_hand and room.name == in_hand.name))[::-1]
    spare = rows - len(rooms)
    for room in ordered:
        yield _line(printable(room.name), "bold"), _badge(room)
        spare -= len(room.walls)
        for wall, coverage in room.walls if spare >= 0 or room is ordered[0] else ():
            yield _line(printable(f" {wall.label}")), _progress(board.walls[wall.name], coverage)


def _progress(state: WallState, coverage: Coverage | None = None) -> Text:
    status = state.status
    if status.finished:
        devices = plural(sum(not found.doubtful for found in state.detections), "device")
        if coverage and coverage.unseen:
            return _line(devices, "green").append(f" {words.share(coverage.unseen):>4} unseen", "yellow")
        return _line(f"{devices} ✓", "green")
    if not status.arriving:
        return _line(status.shortfall, "bold red")
    done = int(status.searched * BAR_WIDTH)
    return Text.assemble(("━" * done, "blue"), ("─" * (BAR_WIDTH - done), "dim"), f"{status.searched:5.0%}")


def _newest(board: Board, rows: int) -> Panel:
    numbers = (Column(name, justify="right", no_wrap=True, width=7) for name in ("along", "height", "score"))
    names = (Column(name, ratio=1, no_wrap=True) for name in ("device", "wall"))
    table = Table(*names, *numbers, box=None, expand=True, pad_edge=False, header_style="dim")
    newest = list(islice(_newest_rows(board), max(rows, 0)))
    if any(cells[-1] for cells in newest):
        table.add_column("x, y, z in m", justify="right", no_wrap=True)
    for cells in newest:
        table.add_row(*cells[: len(table.columns)])
    return _panel(table, "Newest")


def _newest_rows(board: Board) -> Iterator[list[Text]]:
    for wall, found in reversed(board.newest):
        symbol, colour = mark_of(found)
        label = printable(found.label) + (", check this" if found.doubtful else "")
        cells = (
            printable(wall.name),
            words.along(wall, found),
            words.height(wall, found),
            f"{found.score:.2f}",
            words.position(wall, found),
        )
        yield [Text(f"{symbol} {label}", colour), *map(Text, cells)]
