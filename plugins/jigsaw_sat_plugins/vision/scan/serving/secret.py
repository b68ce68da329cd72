"""The secret in the link. It holds for one user, computer and folder, so a copy gets another."""

import base64
import hashlib
import hmac
import os
import platform
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.serving.storage import Storage


def secret_of(storage: Storage) -> str:
    """Return the folder's secret: a digest of its path and its salt, under the user's own key."""
    if not (salt := storage.read("secret")):
        storage.write("secret", salt := secrets.token_urlsafe(16).encode())
    where = os.fsencode(f"{platform.node()}\0{storage.root.resolve()}\0")
    return base64.urlsafe_b64encode(hmac.digest(_user_key(), where + salt, "sha256")[:18]).decode()


def has_secret(path: str, secret: str) -> bool:
    """Return whether the first part of a request's path is the secret."""
    return hmac.compare_digest(path.removeprefix("/").partition("/")[0].encode(), secret.encode())


@contextmanager
def serving_alone(storage: Storage) -> Iterator[None]:
    """Hold a lock on the folder, or raise InvalidPuzzle if another server holds it.

    Two servers would overwrite each other's ticks.
    """
    name = hashlib.sha256(os.fsencode(storage.root.resolve())).hexdigest()[:16]
    with closing(sqlite3.connect(_user_folder() / f"{name}.lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")  # which the system releases if we are killed
        except sqlite3.OperationalError:
            raise js.InvalidPuzzle("it is being served already", source=str(storage.root)) from None
        yield


def _user_folder() -> Path:
    """Return the user's own configuration folder for jigsaw-sat, and create it if it is new."""
    (folder := Path(click.get_app_dir("jigsaw-sat"))).mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _user_key() -> bytes:
    """Return the user's random key, from a private file that is written on first use."""
    path = _user_folder() / "key"
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if not file.tell():
            file.write(secrets.token_bytes(32))
        file.seek(0)
        return file.read(32)
