"""Listening on the local network, and telling the user how to reach the page."""

import io
import logging
import os
import platform
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import click
import segno
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.utilities import Error

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.scan.serving.addresses import Address, local_addresses
from jigsaw_sat_plugins.vision.scan.serving.app import MOST_BYTES, app_for
from jigsaw_sat_plugins.vision.scan.serving.background import BackgroundSolver
from jigsaw_sat_plugins.vision.scan.serving.cache import Cache
from jigsaw_sat_plugins.vision.scan.serving.folder import Folder
from jigsaw_sat_plugins.vision.scan.serving.progress import Progress
from jigsaw_sat_plugins.vision.scan.serving.secret import has_secret, secret_of, serving_alone
from jigsaw_sat_plugins.vision.scan.serving.storage import Storage

PORT = 8642  # always the same, so that a phone's link survives a restart
_STOP_SECONDS = 0.5  # that Ctrl-C waits for the work in hand
_WHITE, _BLACK = 231, 16  # of the terminal's 256 colours, which no theme changes


def serve(path: str, given: dict[str, Any]) -> None:
    """Serve a folder until Ctrl-C. `given` has the command's options."""
    addresses = local_addresses()
    if not (given["host"] or (addresses and not addresses[0].is_virtual)):
        others = "".join(f", such as {it.ip} ({it.adapter})" for it in addresses[:1])
        cause = f"this computer is on no local network: join the Wi-Fi, or give --host{others}"
        raise js.InvalidPuzzle(cause)
    if given["lid"]:
        images.checked_format(given["lid"])
    port = PORT if given["port"] is None else given["port"]
    with listening(given["host"] or addresses[0].ip, port) as listener:
        storage = Storage(path)
        with serving_alone(storage):
            storage.remove_drafts()
            progress, secret = Progress(storage), secret_of(storage)
            if given["pieces"]:
                progress.set_count(given["pieces"])
            size = given["rows"] and (given["rows"], given["columns"])
            folder, cache = Folder(storage, given["lid"]), Cache(storage, secret)
            solver = BackgroundSolver(folder, progress, cache, size)
            with suppress(KeyboardInterrupt):
                server = _server(app_for(solver, secret), listener, secret)
                host, port = listener.getsockname()[:2]
                announce(host, port, secret, addresses)
                server.run()
            is_idle = False
            with suppress(KeyboardInterrupt):
                is_idle = solver.stop(_STOP_SECONDS)
            if not is_idle:  # an ordinary exit aborts while a thread is inside OpenCV
                storage.remove_drafts()
                os._exit(0)


def listening(host: str, port: int) -> socket.socket:
    """Return a listening socket. waitress's own would share a busy port on Windows."""
    try:
        family, *_, address = socket.getaddrinfo(
            "0.0.0.0" if host in ("*", "::") else host, port, type=socket.SOCK_STREAM
        )[0]
        return socket.create_server(address, family=family)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "there is no such address"
        cause = f"can't listen on {host}: {reason}; try another --host or --port"
        raise js.InvalidPuzzle(cause) from None


def announce(host: str, port: int, secret: str, addresses: list[Address]) -> None:
    """Print the link, its QR code, and what to try if the phone can't open it."""
    if is_wildcard := ip_address(host).is_unspecified:
        host = addresses[0].ip if addresses else "127.0.0.1"
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/{secret}/"
    kit.show(link)
    if sys.stdout.isatty():
        click.echo(qr_code(link))
    sys.stdout.flush()
    kit.note("open this link on a phone that is on the same Wi-Fi; Ctrl-C stops, and loses nothing")
    kit.note(f"if it does not open, let Python or port {port} through this computer's firewall")
    for other in (it for it in addresses if it.ip != host):
        advice = f"http://{other.ip}:{port}/{secret}/" if is_wildcard else f"--host {other.ip}"
        kit.note(f"or try {advice} ({other.adapter})")
    if "microsoft" in platform.release().lower():
        kit.note("a phone reaches WSL only if .wslconfig has networkingMode=mirrored")


def qr_code(link: str) -> str:
    """Return the link's QR code, in colours that don't depend on the terminal's own."""
    segno.make(link).terminal(drawn := io.StringIO(), compact=True)
    lines = drawn.getvalue().splitlines()
    return "\n".join(click.style(line, fg=_WHITE, bg=_BLACK) for line in lines)


def _server(app: Any, listener: socket.socket, secret: str) -> Any:
    """Return a server that refuses a request without the secret before it takes the body."""

    class NotFound(Error):
        code, reason = 404, "Not Found"

    class Parser(HTTPRequestParser):
        path: str

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if not has_secret(self.path, secret):
                self.error, self.body_rcv, self.expect_continue = NotFound(""), None, False
                self.content_length = 0

    class Channel(HTTPChannel):
        parser_class = Parser

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=8,
        max_request_body_size=2 * MOST_BYTES,
        asyncore_use_poll=True,
    )
    server.channel_class = Channel
    return server
