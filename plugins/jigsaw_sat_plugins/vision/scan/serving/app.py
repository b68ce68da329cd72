"""The addresses that the page uses. Each lies below the secret, and none names a file."""

import html
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.names import POSITION
from jigsaw_sat_plugins.vision.scan.output import guide
from jigsaw_sat_plugins.vision.scan.serving.background import BackgroundSolver
from jigsaw_sat_plugins.vision.scan.serving.folder import BACK, FRONT, LID
from jigsaw_sat_plugins.vision.scan.serving.progress import Seam, is_count, seams_in
from jigsaw_sat_plugins.vision.scan.serving.secret import has_secret

MOST_BYTES = 100_000_000  # of one picture


def app_for(solver: BackgroundSolver, secret: str) -> Flask:
    """Return the Flask app that serves the solver's page and data, only below the secret."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES

    @app.url_value_preprocessor
    def drop_secret(_: str | None, values: dict[str, Any] | None) -> None:
        (values or {}).pop("secret", None)

    @app.before_request
    def require_secret() -> None:
        if not has_secret(request.path, secret):
            abort(404)

    @app.after_request
    def keep_private(response: Response) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
        return response

    @app.get("/<secret>/")
    def page() -> str:
        script = f"const MOST_BYTES = {MOST_BYTES}, IS_SIZE_GIVEN = {int(bool(solver.size))};\n"
        for name in ("syncing.js", "taking.js", "finding.js"):
            script += files(__package__).joinpath(name).read_text("utf-8")
        picture = solver.guide and html.escape(solver.guide["board"]["picture"])
        image = f'<img alt="The puzzle" loading="lazy" src="{picture}">' if picture else ""
        return guide.page(None, solver.summary, image, script)

    @app.get("/<secret>/state")
    def state() -> ResponseReturnValue:
        return solver.state()

    @app.get("/<secret>/cards")
    def cards() -> ResponseReturnValue:
        return {"revision": solver.cards.revision, "cards": solver.cards.listed()}

    @app.get("/<secret>/guide")
    def whole() -> ResponseReturnValue:
        return {"summary": solver.summary, "guide": solver.guide}

    @app.get("/<secret>/pictures/<name>.jpg")
    def picture(name: str) -> Response:
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(solver.jpegs.get(name) or abort(404), 200, headers, "image/jpeg")

    @app.post("/<secret>/pictures/<any(front, back, lid):role>")
    def take(role: str) -> ResponseReturnValue:
        solver.folder.add(role, request.stream, request.args.get("instead-of"))
        solver.ask()
        return cards()

    @app.delete("/<secret>/pictures/<any(front, back, lid):role>")
    def leave_out(role: str) -> ResponseReturnValue:
        solver.folder.leave_out(role, request.args["file"])
        solver.ask()
        return cards()

    @app.put("/<secret>/pictures/<any(front, back, lid):role>")
    def use(role: str) -> ResponseReturnValue:
        """Put a replaced picture back; or with the parameter `as`, change a picture's role."""
        if (new_role := request.args.get("as")) in {FRONT, BACK, LID} - {role}:
            solver.folder.change_role(role, request.args["file"], new_role)
        else:
            solver.folder.put_back(role, request.args["file"])
        solver.ask()
        return cards()

    @app.post("/<secret>/pictures/piece")
    def look_up() -> ResponseReturnValue:
        return solver.look_up(request.stream)

    @app.put("/<secret>/count")
    def count() -> ResponseReturnValue:
        match request.get_json():
            case {"count": None as count} | {"count": int(count)} if is_count(count):
                solver.progress.set_count(count)
            case _:
                abort(400)
        solver.ask()
        return solver.state()

    @app.post("/<secret>/ticks")
    def tick() -> ResponseReturnValue:
        match change := request.get_json():
            case {"piece": str(name), "laid": bool(laid)} if POSITION.fullmatch(name):
                solver.tick(name, laid, _seams(change.get("seams", [])))
            case {"seams": seams, "misfit": bool(is_out)}:
                solver.progress.rule_out(_seams(seams), is_out)
            case {"turns": int(turns)}:
                solver.progress.turn_to(turns)
            case _:
                abort(400)
        if change.get("is_news"):  # the guide did not foresee it
            solver.ask()
        return solver.state()

    @app.errorhandler(js.InvalidPuzzle)
    def refuse(error: js.InvalidPuzzle) -> ResponseReturnValue:
        return {"error": error.cause}, 422

    @app.errorhandler(OSError)
    def fail_to_save(error: OSError) -> ResponseReturnValue:
        return {"error": f"the computer can't write to its folder: {error.strerror}"}, 507

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> ResponseReturnValue:
        too_large = f"it is larger than {MOST_BYTES // 10**6} MB"
        return {"error": too_large if error.code == 413 else error.name}, error.code or 500

    return app


def _seams(value: Any) -> tuple[Seam, ...]:
    """Return the seams in a request's JSON, or end the request as a bad one."""
    try:
        return seams_in(value)
    except (TypeError, ValueError):
        abort(400)
