"""Serves the review page on loopback, to a browser that has the token."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from socketserver import TCPServer
from urllib.parse import parse_qsl, urlsplit

import msgspec

from edge.review.reading import Reader, one_moment
from edge.review.steps import Step
from edge.review.views import wall_details, wall_summary
from edge.survey import Survey
from edge.survey.album import Album
from edge.survey.decisions import record_step, undo_step
from protocol.errors import WallscanError

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 2**20
MAX_PHOTO_PX = 8000

_JSON = "application/json"
_FILES = {
    "": ("index.html", "text/html; charset=utf-8"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
    "draw.js": ("draw.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # no pictures of a home are left in the browser's cache
}

Reply = tuple[str, bytes]
"""A media type and a body."""


class ReviewServer(ThreadingHTTPServer):
    allow_reuse_address = False  # on Windows it would let another program share the port
    request_queue_size = 64  # a browser opens more connections at once than the usual 5

    def __init__(self, survey: Survey, port: int = 0) -> None:
        self.token = secrets.token_urlsafe(24)
        self.lock = threading.Lock()
        """Held while the survey's one connection is in use."""
        self._survey, self._album = survey, Album(survey)
        self._read: tuple[int, Reader] | None = None
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise WallscanError(f"cannot listen on port {port}: {error.strerror}") from None

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # `HTTPServer` would look up its own name, which can stall offline

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_address[1]}/{self.token}/"

    def get(self, route: str, query: dict[str, str]) -> Reply | None:
        if route in _FILES:
            name, kind = _FILES[route]
            return kind, (files("edge.review") / "page" / name).read_bytes()
        with self.lock, one_moment(self._survey):
            reader, name = self._reader(), query.get("wall", "")
            if route == "walls":
                walls = reader.walls()
                labels = sorted({device.label for wall in walls for device in wall.devices})
                summaries = [wall_summary(wall) for wall in walls]
                return _json({"survey": self._survey.path.name, "labels": labels, "walls": summaries})
            if name not in reader.statuses:
                return None
            if route == "wall":
                return _json(wall_details(reader.wall(name)))
            wall = reader.statuses[name].wall
            if route == "photo":
                return "image/jpeg", self._album.whole(wall, MAX_PHOTO_PX)
            if route == "crop":
                x_mm, y_mm = msgspec.json.decode(query.get("at", ""), type=tuple[int, int])
                if 0 <= min(x_mm, y_mm) <= max(x_mm, y_mm) <= max(wall.size_mm) + 1:
                    return "image/jpeg", self._album.crop(wall, x_mm, y_mm)
        return None

    def post(self, route: str, body: bytes) -> Reply | None:
        """Answers with the wall that changed, once the change is on disk."""
        with self.lock:
            if route == "undo":
                name = undo_step(self._survey)
            elif route == "step":
                step: Step = msgspec.json.Decoder(Step).decode(body)
                with one_moment(self._survey):
                    decisions = step.decisions(self._reader().wall(name := step.wall))
                record_step(self._survey, name, decisions)
            else:
                return None
        return self.get("wall", {"wall": name})

    def _reader(self) -> Reader:
        """Made anew only when another program has written to the survey."""
        (version,) = self._survey.database.execute("PRAGMA data_version").fetchone()
        if not self._read or self._read[0] != version:
            self._read = version, Reader(self._survey)
        return self._read[1]


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer(lambda route: self.server.get(route, dict(parse_qsl(urlsplit(self.path).query))))

    def do_POST(self) -> None:
        self._answer(lambda route: self.server.post(route, self._body()))

    def log_message(self, format: str, *args: object) -> None:
        """Every line would hold the token."""

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= MAX_REQUEST_BYTES):
            raise WallscanError(f"a request may have at most {MAX_REQUEST_BYTES} bytes")
        return self.rfile.read(int(length))

    def _answer(self, respond: Callable[[str], Reply | None]) -> None:
        token, slash, route = self.path.partition("?")[0].removeprefix("/").partition("/")
        if not (slash and secrets.compare_digest(token.encode(), self.server.token.encode())):
            return self._refuse(HTTPStatus.FORBIDDEN, "open the address that `wallscan review` printed")
        try:
            reply = respond(route)
        except (WallscanError, msgspec.DecodeError, UnicodeDecodeError) as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        if reply is None:
            return self._refuse(HTTPStatus.NOT_FOUND, "there is no such wall or page")
        return self._send(HTTPStatus.OK, *reply)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, "text/plain; charset=utf-8", reason.encode(errors="replace"))

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the page has moved on to another wall
            self.end_headers()
            self.wfile.write(body)


def _json(value: object) -> Reply:
    return _JSON, msgspec.json.encode(value)
