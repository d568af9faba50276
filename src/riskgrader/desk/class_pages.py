"""The pages about the whole class: where it stands, new work coming in, and marks going out."""

import os
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from flask import Blueprint, abort, g, redirect, request, send_from_directory, url_for
from werkzeug import Response

from riskgrader.cohort.attachments import free_name
from riskgrader.cohort.decisions import TOTAL
from riskgrader.cohort.export import Exported, export_class
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.gradebooks import WhichColumnError
from riskgrader.cohort.grading import grade_and_publish, usable_cores
from riskgrader.cohort.history import described_move
from riskgrader.cohort.intake import take_in_class, take_in_for
from riskgrader.cohort.publishing import fold_workbooks
from riskgrader.cohort.settings import Given, take_settings
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError
from riskgrader.desk.holds import holds
from riskgrader.desk.state import Desk, in_turn, page, the_desk
from riskgrader.reports.text import listed
from riskgrader.viewing.sample import SAMPLE_NAME

pages = Blueprint("class", __name__)
_MOST_LISTED = 30


@pages.get("/")
@in_turn
def home(desk: Desk) -> str:
    held = [hold for hold in holds(desk.room) if not hold.is_optional]
    return page("home.html", questions=desk.questions(), held=len(held), address=f"{request.host_url}?key={g.key}")


@pages.get("/pages/<key>/<path:name>")
def written_page(key: str, name: str) -> Response:
    """The key is in the path, so that these pages' links to each other keep it."""
    desk = the_desk()
    if name not in ("index.html", "similarity.html") and not (name.startswith("feedback/") and name.count("/") == 1):
        abort(404)
    if not desk.grading:
        desk.publish()
    response = send_from_directory(desk.folder.resolve(), name)
    # Each says for itself whether it has a script.
    response.headers["Content-Security-Policy"] = "default-src 'unsafe-inline'; frame-ancestors 'none'"
    return response


@pages.get("/export")
@in_turn
def export(desk: Desk) -> str:
    return page("export.html", exported=None, columns=[])


@pages.post("/export")
def fill_in() -> str:
    desk, upload = the_desk(), request.files.get("gradebook")
    if not (upload or g.marker in desk.gradebooks):
        raise UsageError("Choose the gradebook first.")
    desk.gradebooks[g.marker] = upload.read() if upload else desk.gradebooks[g.marker][0], request.form.get("column")
    exported, columns = None, []
    try:
        exported = _exported(desk)
    except WhichColumnError as error:
        columns = error.choices
    with desk.lock:
        desk.room.catch_up()
        return page("export.html", exported=exported, columns=columns)


def _exported(desk: Desk) -> Exported:
    desk.refuse_while_grading()
    content, column = desk.gradebooks[g.marker]
    with _scratch_folder() as scratch, desk.writing:
        (gradebook := scratch / "The gradebook").write_bytes(content)
        return export_class(desk.folder, gradebook, column)


@pages.get("/download/<name>")
def download(name: str) -> Response:
    """Marks may have changed since the link was shown, so the file is made again."""
    desk = the_desk()
    if name == "grades.csv" and not desk.grading:
        desk.publish()
    elif name not in ("grades.csv", SAMPLE_NAME) and not (
        g.marker in desk.gradebooks and name in _exported(desk).written
    ):
        abort(404)
    return send_from_directory(desk.folder.resolve(), name, as_attachment=True)


@pages.get("/add")
@in_turn
def add_work(desk: Desk) -> str:
    return page("add.html")


@pages.post("/add")
def take_work() -> Response:
    desk = the_desk()
    desk.refuse_while_grading()
    with _scratch_folder() as scratch, desk.writing, open_store(desk.folder) as store:
        notices, before = fold_workbooks(store), dict(store.all_attempts)
        with store.acting(g.marker):
            notices += [*take_settings(store, Given(folders=())), *_taken_in(store, scratch)]
        new = [student for student, attempts in store.all_attempts.items() if attempts != before.get(student)]
    notices.insert(0, f"New work came from {_listed(new)}." if new else "There was no new work.")
    desk.grading, desk.graded = "Grading is about to start.", []
    threading.Thread(target=_grade, args=(desk, notices), daemon=True).start()
    return redirect(url_for(".add_work"), 303)


def _taken_in(store: Store, scratch: Path) -> list[str]:
    if student := request.form.get("student"):
        (own := scratch / "files").mkdir()
        _saved("files", own)
        return take_in_for(store, store.student_called(student), own)
    download, roster = (next(iter(_saved(field, scratch)), None) for field in ("download", "roster"))
    if not (download or roster):
        raise UsageError("Choose a download, a roster or both.")
    if download and not zipfile.is_zipfile(download):
        raise UsageError(
            f"{download.name} is not a zip. If it is one student's file, add it below, and say whose it is."
        )
    return take_in_class(store, download, roster)


def _saved(field: str, folder: Path) -> list[Path]:
    paths: list[Path] = []
    for upload in filter(None, request.files.getlist(field)):
        paths.append(
            folder / free_name(PurePosixPath(upload.filename or field), {path.name.casefold() for path in paths})
        )
        upload.save(paths[-1])
    return paths


def _grade(desk: Desk, notices: list[str]) -> None:
    def advance(done: int, to_do: int) -> None:
        desk.grading = f"Graded {done} of {to_do}."

    try:
        with desk.writing, open_store(desk.folder) as store:
            last_id = store.decisions.last_id
            overview, _ = grade_and_publish(store, notices, usable_cores(), desk.sandbox, advance)
            totals = (event for event in store.records.events(after=last_id) if event.kind == TOTAL)
            moves = [f"{event.student} {described_move(event)}" for event in totals]
        desk.graded = [*overview.notices, f"Totals that moved: {_listed(moves)}." if moves else "No total moved."]
    except (UsageError, OSError) as error:
        desk.graded = [f"The work is kept, but grading stopped. {error}"]
    finally:
        desk.grading = ""


def _listed(items: list[str]) -> str:
    return listed(items, _MOST_LISTED, ", ", before_the_rest=" ")


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """For uploads. Its path would mean nothing to the marker, so it is left out of any refusal."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Path(scratch)
        except UsageError as error:
            error.args = (str(error).replace(f"{scratch}{os.sep}", ""),)
            raise
