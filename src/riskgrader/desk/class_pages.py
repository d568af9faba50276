"""The pages about the whole class: where it stands, new work coming in, and marks going out."""

import shutil
import tempfile
import threading
from pathlib import Path

from flask import Blueprint, abort, g, redirect, request, send_from_directory, url_for
from werkzeug import Response
from werkzeug.utils import secure_filename

from riskgrader.cohort.export import export_class
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.gradebooks import WhichColumnError
from riskgrader.cohort.grading import grade_and_publish, usable_cores
from riskgrader.cohort.intake import take_in_class
from riskgrader.cohort.publishing import fold_workbooks
from riskgrader.cohort.settings import Given, take_settings
from riskgrader.desk.holds import holds
from riskgrader.desk.state import Desk, in_turn, page, the_desk
from riskgrader.errors import UsageError

pages = Blueprint("class", __name__)
_DOWNLOADS = (
    "grades.csv",
    "moodle-feedback.zip",
    "moodle-upload.csv",
    "canvas-upload.csv",
    "blackboard-upload.csv",
    "sample.zip",
)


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
    desk.refuse_while_grading()
    if upload:
        desk.gradebooks[g.marker] = upload.read()
    if g.marker not in desk.gradebooks:
        raise UsageError("Choose the gradebook first.")
    exported, columns = None, []
    with tempfile.TemporaryDirectory() as scratch, desk.writing:
        (gradebook := Path(scratch, "The gradebook")).write_bytes(desk.gradebooks[g.marker])
        try:
            exported = export_class(desk.folder, gradebook, request.form.get("column"))
            del desk.gradebooks[g.marker]
        except WhichColumnError as error:
            columns = error.choices
        except UsageError as error:
            raise UsageError(_without_folder(error, Path(scratch))) from error
    with desk.lock:
        desk.room.catch_up()
        return page("export.html", exported=exported, columns=columns)


@pages.get("/download/<name>")
def download(name: str) -> Response:
    desk = the_desk()
    if name not in _DOWNLOADS:
        abort(404)
    if name == "grades.csv" and not desk.grading:
        desk.publish()
    return send_from_directory(desk.folder.resolve(), name, as_attachment=True)


@pages.get("/add")
def add_work() -> str:
    return page("add.html")


@pages.post("/add")
def take_work() -> Response:
    desk, scratch = the_desk(), Path(tempfile.mkdtemp())
    try:
        desk.refuse_while_grading()
        submissions, roster = _saved("download", scratch), _saved("roster", scratch)
        if not (submissions or roster):
            raise UsageError("Choose a download, a roster or both.")
        if submissions and submissions.suffix.lower() != ".zip":
            submissions = submissions.parent  # One student's file.
        with desk.writing, open_store(desk.folder) as store:
            notices = fold_workbooks(store)
            with store.acting(g.marker):
                notices += [*take_settings(store, Given(folders=())), *take_in_class(store, submissions, roster)]
    except UsageError as error:
        raise UsageError(_without_folder(error, scratch / "download", scratch / "roster")) from error
    finally:
        shutil.rmtree(scratch)
    desk.grading, desk.graded = "Grading is about to start.", []
    threading.Thread(target=_grade, args=(desk, notices), daemon=True).start()
    return redirect(url_for(".add_work"), 303)


def _saved(field: str, scratch: Path) -> Path | None:
    if not (upload := request.files.get(field)):
        return None
    # A plain file's name says whose it is, so it is changed only if it is not a plain name.
    name = upload.filename or ""
    name = name if Path(name).name == name and not name.startswith(".") else secure_filename(name)
    (scratch / field).mkdir()
    upload.save(path := scratch / field / (name or field))
    return path


def _grade(desk: Desk, notices: list[str]) -> None:
    def advance(done: int, to_do: int) -> None:
        desk.grading = f"Graded {done} of {to_do}."

    try:
        with desk.writing, open_store(desk.folder) as store:
            overview, count = grade_and_publish(store, notices, usable_cores(), desk.sandbox, advance)
        desk.graded = [f"Graded {count}. The class has {len(overview.rows)}.", *overview.notices]
    except (UsageError, OSError) as error:
        desk.graded = [f"The work is kept, but grading stopped. {error}"]
    finally:
        desk.grading = ""


def _without_folder(error: UsageError, *folders: Path) -> str:
    message = str(error)
    for folder in folders:
        message = message.replace(f"{folder}/", "").replace(f"{folder}\\", "")
    return message
