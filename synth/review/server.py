"""Serve the page to this machine's user, and to no other site that their browser has open."""

import gc
import json
import secrets
import signal
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pydantic import BaseModel, ValidationError

from synth.dataset.content import collector_paused
from synth.dataset.spellings import Notice
from synth.errors import InputError
from synth.review.requests import Addition, Edit, Lookup, Query, Undo, Verdict
from synth.review.saver import Saver
from synth.review.session import OutOfDateError, Reply, Session

LARGEST_REQUEST = 20_000_000

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_Route = tuple[type[BaseModel], Callable[[Session, Any], Reply]]
_READS: dict[str, _Route] = {
    "/api/overview": (Query, lambda session, _: session.overview()),
    "/api/list": (Query, Session.listing),
    "/api/golden": (Lookup, Session.golden),
    "/api/today": (Lookup, Session.today),
}
_ACTIONS: dict[str, _Route] = {
    "/api/judge": (Verdict, Session.judge),
    "/api/edit": (Edit, Session.edit),
    "/api/add": (Addition, Session.add),
    "/api/undo": (Undo, Session.undo),
}


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int, session: Session, saver: Saver) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.session = session
        self.saver = saver
        self.token = secrets.token_urlsafe(24)
        self.page = {f"/{file.name}": file for file in files("synth.review").joinpath("page").iterdir()}


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab was closed
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        path = "/index.html" if url.path == "/" else url.path
        # The page's scripts and styles are the same for everyone, and are asked for without the token.
        is_public = path in self.server.page and path != "/index.html"
        if not self._is_local() or not (is_public or self._is_token(parse_qs(url.query).get("token", [""])[0])):
            self._refuse()
        elif file := self.server.page.get(path):
            self._send(HTTPStatus.OK, file.read_bytes(), _TYPES[path.rpartition(".")[2]])
        else:
            self._fail(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not self._is_local() or not self._is_token(self.headers.get("X-Synth-Token", "")):
            self._refuse()
        elif not (route := (_READS | _ACTIONS).get(self.path)):
            self._fail(HTTPStatus.NOT_FOUND, "There is no such page.")
        elif not length.isdecimal() or len(length) > 12 or int(length) > LARGEST_REQUEST:
            self._fail(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too much text for one golden.")
        else:
            self._answer(route, self.rfile.read(int(length)))
            if self.path in _ACTIONS:
                self.server.saver.soon()

    def log_message(self, format: str, *args: Any) -> None:
        """A log of requests would hold the token."""

    def _answer(self, route: _Route, body: bytes) -> None:
        shape, work = route
        try:
            reply = work(self.server.session, shape.model_validate_json(body))
        except ValidationError as error:
            self._fail(HTTPStatus.BAD_REQUEST, f"That request is not valid: {error.errors()[0]['msg']}.")
        except InputError as error:
            self._fail(HTTPStatus.CONFLICT if isinstance(error, OutOfDateError) else HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            self._fail(HTTPStatus.INTERNAL_SERVER_ERROR, f"Nothing was saved: {error.strerror or error}.")
        else:
            self._send(HTTPStatus.OK, json.dumps(reply).encode(), "application/json")

    def _is_local(self) -> bool:
        """Another site can reach loopback under a name of its own, or send a request from its own page.

        Any port passes, since a tunnel may put the page on another.
        """
        host = self.headers.get("Host", "")
        is_ours = host.partition(":")[0].lower() in ("127.0.0.1", "localhost")
        return is_ours and self.headers.get("Origin") in (None, f"http://{host}")

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self.server.token.encode())

    def _refuse(self) -> None:
        self._fail(HTTPStatus.FORBIDDEN, "Open the address that synth review printed. It changes with each start.")

    def _fail(self, status: HTTPStatus, message: str) -> None:
        self._send(status, message.encode(errors="replace"), "text/plain")

    def _send(self, status: HTTPStatus, body: bytes, kind: str) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def serve(session: Session, port: int, announce: Callable[[str], None], notice: Notice, *, open_browser: bool) -> None:
    """Until Ctrl-C or a request to end."""
    with collector_paused():
        session.overview()  # a file that cannot be read is refused before there is a page
        gc.freeze()  # or an action would now and then wait while every golden is looked over
    saver = Saver(session.file, notice)
    try:
        server = _Server(port, session, saver)
    except OSError as error:
        raise InputError(f"Cannot use port {port} ({error.strerror}). Name another, or leave out --port.") from error
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, saver, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{server.server_port}/?token={server.token}"
        announce(address)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
