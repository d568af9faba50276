"""Runs the desk on the loopback address, and keeps the class's pages and totals up to date beside it."""

import secrets
import signal
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from waitress.server import create_server

from riskgrader.cohort.folder import only_desk, open_store
from riskgrader.cohort.publishing import fold_workbooks, is_behind, publish
from riskgrader.common.errors import UsageError
from riskgrader.desk.app import web_app
from riskgrader.desk.classroom import Classroom
from riskgrader.desk.state import Desk
from riskgrader.runner.requests import Sandbox

_QUIET_SECONDS = 8  # Publishing waits for a pause, so that it never slows a marker down.
_LONGEST_WAIT_SECONDS = 120


def serve(folder: Path, port: int, opens_browser: bool, sandbox: Sandbox, say: Callable[[str], None]) -> None:
    with open_store(folder) as store:
        try:
            notices = fold_workbooks(store)
            if is_behind(store):  # The last desk may have been killed.
                publish(store)
        except UsageError as error:
            notices = [f"The workbooks were not read. {error}"]
    with only_desk(folder, "Other markers use that one's address."), open_store(folder, is_shared=True) as store:
        desk, key = Desk(Classroom(store), sandbox), secrets.token_urlsafe(24)
        try:
            server = create_server(web_app(desk, key), host="127.0.0.1", port=port, threads=8)
        except OSError as error:
            raise UsageError(f"Port {port} cannot be used. Name another with --port, or leave that out.") from error
        address = f"http://127.0.0.1:{getattr(server, 'effective_port', port)}/?key={key}"
        for line in (address, *notices, "Every action is saved at once. Press Ctrl-C to stop."):
            say(line)
        threading.Thread(target=_publish_in_pauses, args=(desk,), daemon=True).start()
        if opens_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            server.run()
        if desk.grading:
            say("New work was still being graded. Finished results are kept: add the download again to resume.")
        else:
            desk.publish()
            say(desk.unpublished or "The pages and totals are up to date.")


def _publish_in_pauses(desk: Desk) -> None:
    while desk.has_changed.wait():
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        desk.has_changed.clear()
        while desk.has_changed.wait(_QUIET_SECONDS) and time.monotonic() < deadline:
            desk.has_changed.clear()
        desk.publish()
