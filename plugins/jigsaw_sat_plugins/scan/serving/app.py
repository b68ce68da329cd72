"""The addresses that the page uses. Each lies below the secret, and none names a file."""

import hmac
import html
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

import jigsaw_sat as js
from jigsaw_sat_plugins.scan.serving.background import BackgroundSolver
from jigsaw_sat_plugins.scan.serving.folder import BACK, FRONT, LID
from jigsaw_sat_plugins.scan.showing import guide

MOST_BYTES = 100_000_000  # of one picture
_KINDS = {"front": FRONT, "back": BACK, "lid": LID}


def app_for(solver: BackgroundSolver, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES

    @app.url_value_preprocessor
    def take_secret(_: str | None, values: dict[str, Any] | None) -> None:
        g.secret = (values or {}).pop("secret", request.path.strip("/"))

    @app.before_request
    def require_secret() -> None:
        if not hmac.compare_digest(g.secret.encode(), secret.encode()):
            abort(404)

    @app.after_request
    def keep_private(response: Response) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
        return response

    @app.get("/<secret>/")
    def page() -> str:
        script = files(__package__).joinpath("taking.js").read_text("utf-8")
        picture = solver.guide and html.escape(solver.guide["board"]["picture"])
        image = f'<img alt="The puzzle" loading="lazy" src="{picture}">' if picture else ""
        return guide.page(
            None, solver.summary, image, f"const MOST_BYTES = {MOST_BYTES};\n{script}"
        )

    @app.get("/<secret>/state")
    def state() -> ResponseReturnValue:
        return solver.state()

    @app.get("/<secret>/guide")
    def whole() -> ResponseReturnValue:
        return solver.pictures() | {"guide": solver.guide}

    @app.get("/<secret>/pictures/<name>.jpg")
    def picture(name: str) -> Response:
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(solver.jpegs.get(name) or abort(404), 200, headers, "image/jpeg")

    @app.post("/<secret>/pictures/<any(front, back, lid):kind>")
    def take(kind: str) -> ResponseReturnValue:
        solver.add(_KINDS[kind], request.stream, request.args.get("instead-of"))
        return solver.pictures()

    @app.delete("/<secret>/pictures/<any(front, back, lid):kind>")
    def leave_out(kind: str) -> ResponseReturnValue:
        solver.leave_out(_KINDS[kind], request.args["file"])
        return solver.pictures()

    @app.post("/<secret>/pictures/piece")
    def look_up() -> ResponseReturnValue:
        return solver.look_up(request.stream)

    @app.post("/<secret>/ticks")
    def tick() -> ResponseReturnValue:
        match request.get_json():
            case {"piece": str(name), "laid": bool(laid)} if len(name) < 500:
                solver.ticks.tick(name, laid)
            case {"turns": int(turns)}:
                solver.ticks.turn_to(turns)
            case _:
                abort(400)
        return solver.state()

    @app.errorhandler(js.InvalidPuzzle)
    def refuse(error: js.InvalidPuzzle) -> ResponseReturnValue:
        return {"error": error.cause}, 422

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> ResponseReturnValue:
        too_large = f"it is larger than {MOST_BYTES // 10**6} MB"
        return {"error": too_large if error.code == 413 else error.name}, error.code or 500

    return app
