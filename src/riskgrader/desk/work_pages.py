"""The pages that show a student's own files. They may be slow, so they hold the desk only to fetch the files."""

import io
from pathlib import PurePosixPath

from flask import Blueprint, abort, request, send_file
from werkzeug import Response

from riskgrader.cohort.anonymity import Mask, mask_of_people, people_of
from riskgrader.cohort.grading import setup_of
from riskgrader.desk.state import page, the_desk
from riskgrader.viewing import rendering
from riskgrader.viewing.previews import Preview, Wanted, preview
from riskgrader.viewing.shelves import File, Shelf, pictures_of, shelf_of

pages = Blueprint("work", __name__)
_MOST_AT_ONCE = 8


@pages.get("/work/<code>")
def work(code: str) -> str:
    shelf = _shelf(code)
    file = shelf.file(request.args.get("file", None, int))
    shown = _preview(code, file, request.args.get("page", 1, int)) if file else None
    is_graded = bool(file and shelf.opened and file.content == shelf.opened.content)
    return page(
        "work.html",
        mask=_mask(code),
        code=code,
        shelf=shelf,
        file=file,
        shown=shown,
        is_graded=is_graded,
        attempts=_attempts(code),
    )


@pages.get("/compare/<code>")
def compare(code: str) -> str:
    """Two attempts, or two files of one."""
    shelves = [_shelf(code, f"{side}_attempt") for side in ("left", "right")]
    files = [
        shelf.file(request.args.get(side, None, int)) for shelf, side in zip(shelves, ("left", "right"), strict=True)
    ]
    if "other" in request.args:
        files[1] = shelves[1].candidate(request.args.get("other", 0, int))
    shown = [
        _preview(code, file, beside=other) if file else None for file, other in zip(files, files[::-1], strict=True)
    ]
    return page("compare.html", mask=_mask(code), code=code, sides=list(zip(shelves, files, shown, strict=True)))


@pages.get("/attachments/<code>")
def attachments(code: str) -> str:
    shelf = _shelf(code)
    files = [file for file in shelf.files if file.is_attachment]
    shown = [(file, _preview(code, file) if at < _MOST_AT_ONCE else None) for at, file in enumerate(files)]
    return page("attachments.html", mask=_mask(code), code=code, shelf=shelf, files=shown)


@pages.get("/pasted/<code>")
def pasted(code: str) -> str:
    files = [file for file in _shelf(code).files if file.is_pasted]
    shown = "".join(
        f"<p>{file.name.partition('.')[0].capitalize()}:</p>{_preview(code, file).html}"
        for file in files[:_MOST_AT_ONCE]
    )
    if files[_MOST_AT_ONCE:]:
        shown += "<p>More pictures are among their attachments.</p>"
    return shown or "<p>The picture is not within the notebook. It may be among their attachments.</p>"


@pages.get("/figures/<code>")
def figures(code: str) -> str:
    desk, opened = the_desk(), _shelf(code).opened
    with desk.lock:
        setup = setup_of(desk.room.store, desk.sandbox)
        names = mask_of_people(people_of(desk.room.result(desk.room.student(code))))
    drawn = pictures_of(opened.submission, setup, names) if opened else []
    return "".join(map(rendering.picture, drawn)) or "<p>The code draws no figure.</p>"


@pages.get("/file/<code>/<int:number>")
def download(code: str, number: int) -> Response:
    """A PDF or an HTML file can hold script, so the file itself is never shown here."""
    file = _shelf(code).file(number) or abort(404)
    suffix = PurePosixPath(file.name).suffix
    name = f"{code}-{number + 1}{suffix if suffix[1:].isalnum() else ''}"
    return send_file(io.BytesIO(file.content), "application/octet-stream", as_attachment=True, download_name=name)


def _shelf(code: str, attempt: str = "attempt") -> Shelf:
    desk = the_desk()
    with desk.lock:
        desk.room.catch_up()
        return shelf_of(desk.room.store, desk.room.student(code), request.args.get(attempt, None, int))


def _attempts(code: str) -> int:
    desk = the_desk()
    with desk.lock:
        return len(desk.room.store.all_attempts[desk.room.student(code)])


def _preview(code: str, file: File, first_page: int = 1, beside: File | None = None) -> Preview:
    other = (beside.name, beside.content) if beside else None
    return preview(Wanted(file.name, file.content, max(first_page, 1), other, _mask(code)))


def _mask(code: str) -> Mask:
    desk = the_desk()
    with desk.lock:
        return desk.room.mask(desk.room.student(code))
