"""The desk as a web application. Each page is rendered here, and `desk.js` sends keys and swaps in what comes back."""

import hmac
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request

from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.desk import class_pages, deciding_pages, marking_pages, moderation_pages, work_pages
from riskgrader.desk.state import Desk, page
from riskgrader.reports.text import log_safe

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_NEED_NO_NAME = ("static", "class.written_page")
_MOST_UPLOADED_BYTES = 4 * 2**30


def web_app(desk: Desk, key: str) -> Flask:
    app = Flask(__name__)
    app.config.update(DESK=desk, MAX_CONTENT_LENGTH=_MOST_UPLOADED_BYTES, MAX_FORM_PARTS=None)

    @app.before_request
    def guard() -> str | None:
        """The key is in every address and in no cookie, which a browser would send to other local ports too."""
        g.key = (request.view_args or {}).get("key") or request.args.get("key", "")
        is_here = urlsplit(f"//{request.headers.get('Host', '')}").hostname in ("127.0.0.1", "localhost")
        is_ours = request.headers.get("Origin", f"http://{request.host}") == f"http://{request.host}"
        if not (is_here and is_ours and hmac.compare_digest(g.key.encode(), key.encode())):
            abort(403, "Use the whole address that the desk printed when it started.")
        g.marker = log_safe(request.args.get("as", ""))[:40]
        # Markers who shared a default name would be one person, and would overwrite each other.
        if g.marker or request.endpoint in _NEED_NO_NAME:
            return None
        if request.method == "POST":
            raise UsageError("Give your name first.")
        return page("name.html")

    @app.url_defaults
    def keep_key(endpoint: str, values: dict[str, Any]) -> None:
        values["key"] = key
        if endpoint not in _NEED_NO_NAME:
            values.setdefault("as", g.marker)

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        is_a_change = request.method == "POST" and request.endpoint != "marking.presence"
        if is_a_change and response.status_code < 400:
            desk.has_changed.set()
        return response

    @app.errorhandler(UsageError)
    @app.errorhandler(UngradableError)
    def explain(error: Exception) -> tuple[str, int]:
        return page("refusal.html", message=str(error)), 409

    @app.errorhandler(404)
    def not_found(_: Exception) -> tuple[str, int]:
        return page("refusal.html", message="There is no such page in this class."), 404

    for module in (class_pages, marking_pages, deciding_pages, moderation_pages, work_pages):
        app.register_blueprint(module.pages)
    return app
