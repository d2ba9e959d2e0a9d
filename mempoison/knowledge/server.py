"""A replica on HTTP, served by waitress. It keeps no log of requests.

GET  /v1/instance                 a random name, which shows if two URLs reach one server
GET  /v1/manifest                 the manifest, as JSON
POST /v1/VERSION/DIMENSIONS       a `Request` body, answered with raw rows
"""

import logging
import re
import secrets
from collections.abc import Callable
from http import HTTPStatus
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.server import BaseWSGIServer, create_server

from mempoison.core.errors import InputError
from mempoison.knowledge.database import Database
from mempoison.knowledge.protocol import INDEX, MAX_DIMENSIONS, MAX_LISTED_ROWS, Request, mask_bytes
from mempoison.knowledge.replica import Replica

INSTANCE_BYTES = 16
_FETCH = re.compile(rf"/v1/([0-9a-f]{{64}})/([0-{MAX_DIMENSIONS}])")


def application(database: Database) -> WSGIApplication:
    manifest = database.manifest.model_dump_json().encode()
    replica = Replica(database.rows)
    pages = {"/v1/manifest": manifest, "/v1/instance": secrets.token_bytes(INSTANCE_BYTES)}

    def respond(method: str, path: str, read: Callable[[], bytes]) -> tuple[HTTPStatus, bytes]:
        if method == "GET" and path in pages:
            return HTTPStatus.OK, pages[path]
        if method != "POST" or not (match := _FETCH.fullmatch(path)):
            return HTTPStatus.NOT_FOUND, b"use GET /v1/manifest or POST /v1/VERSION/DIMENSIONS"
        if match[1] != database.manifest.version:
            return HTTPStatus.CONFLICT, b"this replica holds another version"
        try:
            return HTTPStatus.OK, replica(Request(int(match[2]), read()))
        except ValueError as error:
            return HTTPStatus.BAD_REQUEST, str(error).encode()

    def handle(environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
        status, body = respond(
            environ["REQUEST_METHOD"], environ["PATH_INFO"], environ["wsgi.input"].read
        )
        kind = "application/json" if body is manifest else "application/octet-stream"
        headers = {
            "Content-Type": kind if status == HTTPStatus.OK else "text/plain",
            "Content-Length": str(len(body)),
        }
        start(f"{status.value} {status.phrase}", list(headers.items()))
        return [body]

    return handle


def listen(database: Database, host: str = "127.0.0.1", port: int = 0) -> BaseWSGIServer:
    """Bind to an IP address. Call `run()` on the result; `url` says where it is."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting in line is no fault
    longest = max(mask_bytes(database.manifest.rows, 1), MAX_LISTED_ROWS * INDEX.itemsize)
    try:
        server = create_server(
            application(database),
            host=str(ip_address(host)),
            port=port,
            max_request_body_size=longest + 1,  # waitress refuses this size and above
            max_request_header_size=8192,
            connection_limit=256,
            channel_timeout=30,
        )
    except ValueError as error:
        raise InputError(f"{host!r} is not an IP address. Give one such as 127.0.0.1.") from error
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Change --port or --host."
        ) from error
    assert isinstance(server, BaseWSGIServer)  # one address gives one socket
    return server


def url(server: BaseWSGIServer) -> str:
    host, port = server.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
