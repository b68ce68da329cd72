"""Listening on the local network, behind a secret that is kept in the folder."""

import ipaddress
import logging
import os
import re
import secrets
import sys
from pathlib import Path
from typing import Any

import ifaddr
import segno
from waitress.server import create_server

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat_plugins import images
from jigsaw_sat_plugins.scan.serving.app import MOST_BYTES, app_for
from jigsaw_sat_plugins.scan.serving.background import BackgroundSolver
from jigsaw_sat_plugins.scan.serving.folder import Folder

PORT = 8642  # always the same, so that a phone's link survives a restart
# The private networks, with those that homes use first.
_NETWORKS = [*map(ipaddress.ip_network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12"))]
_VIRTUAL = ("docker", "br-", "virbr", "veth", "vmnet", "vbox", "tun", "utun", "wg", "bridge")


def serve(path: str, given: dict[str, Any]) -> None:
    host, port = given["host"] or private_address(), given["port"]
    if given["lid"]:
        images.read_reduced(given["lid"])
    folder = Folder(path)
    secret = _secret(folder.own / "secret")
    solver = BackgroundSolver(
        folder, given["lid"], given["rows"] and (given["rows"], given["columns"])
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = create_server(
            app_for(solver, secret),
            host=host,
            port=PORT if port is None else port,
            threads=8,
            max_request_body_size=2 * MOST_BYTES,
            asyncore_use_poll=True,
        )
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "there is no such address"
        raise js.InvalidPuzzle(
            f"can't listen on {host}: {reason}; try another --host or --port"
        ) from None
    port = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    link = f"http://{f'[{host}]' if ':' in host else host}:{port}/{secret}/"
    kit.show(link)
    if sys.stdout.isatty():
        segno.make(link).terminal(compact=True)
    sys.stdout.flush()
    kit.note("open this link on a phone that is on the same Wi-Fi; Ctrl-C stops, and loses nothing")
    server.run()


def private_address() -> str:
    """This computer's address on the local network, from its interfaces."""
    adapters = (it for it in ifaddr.get_adapters() if not it.nice_name.lower().startswith(_VIRTUAL))
    addresses = [it.ip for adapter in adapters for it in adapter.ips if isinstance(it.ip, str)]
    for network in _NETWORKS:
        for address in addresses:
            if ipaddress.ip_address(address) in network:
                return address
    raise js.InvalidPuzzle("this computer is on no local network: join the Wi-Fi, or give --host")


def _secret(path: Path) -> str:
    with open(
        path, "a+", encoding="latin-1", opener=lambda it, flags: os.open(it, flags, 0o600)
    ) as file:
        os.chmod(path, 0o600)
        file.seek(0)
        if not re.fullmatch(r"[\w-]{22,}", secret := file.read().strip(), re.ASCII):
            file.truncate(0)
            file.write(secret := secrets.token_urlsafe(16))
    return secret
