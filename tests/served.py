"""A served folder in the tests' own process, with no browser."""

from pathlib import Path

from jigsaw_sat_plugins.vision.scan.serving.app import app_for
from jigsaw_sat_plugins.vision.scan.serving.background import BackgroundSolver
from jigsaw_sat_plugins.vision.scan.serving.cache import Cache
from jigsaw_sat_plugins.vision.scan.serving.folder import Folder
from jigsaw_sat_plugins.vision.scan.serving.progress import Progress
from jigsaw_sat_plugins.vision.scan.serving.secret import secret_of
from jigsaw_sat_plugins.vision.scan.serving.storage import Storage
from tests.helpers import wait_until


class Served:
    """The folder `box`, served in this process. Making another is a restart."""

    def __init__(self, is_patient=True, size=None):
        storage = Storage("box")
        cache = Cache(storage, secret_of(storage))
        self.solver = BackgroundSolver(Folder(storage), Progress(storage), cache, size)
        self.app = app_for(self.solver, "right")
        self.client = self.app.test_client()
        if is_patient:
            self.wait()

    def wait(self):
        wait_until(lambda: not self.get("state")["is_busy"], 240)

    def get(self, address):
        return self.client.get(f"/right/{address}").json

    def send(self, address, *files, method="POST"):
        for file in files or [None]:
            content = file and Path(file).read_bytes()
            reply = self.client.open(f"/right/pictures/{address}", method=method, data=content)
        self.wait()
        return reply

    def tick(self, *pieces):
        ticks = ({"piece": piece["name"], "laid": True} for piece in pieces)
        return [self.client.post("/right/ticks", json=tick) for tick in ticks][-1]

    @property
    def guide(self):
        return self.get("guide")["guide"]

    @property
    def pieces(self):
        return self.guide["pieces"]

    def laid(self):
        names = self.get("state")["laid"]
        return {piece["name"]: piece for piece in self.pieces if piece["name"] in names}

    def poses(self):
        """Return the group's number and the laying angle of each sure piece, by its name."""
        guide = self.guide
        return {
            it["name"]: (
                guide["groups"][it["place"][0] - 1]["number"],
                it["degrees"] + 90 * guide["turns"],
            )
            for it in guide["pieces"]
            if it["kind"] == "sure" and it["place"]
        }

    def cards(self):
        return {card["title"]: card for card in self.get("cards")["cards"]}
