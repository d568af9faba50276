"""The desk's addresses. Each page is rendered here, and `desk.js` only sends keys and swaps in what comes back."""

import hmac
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, redirect, request, send_file, url_for
from jinja2 import FileSystemLoader

from riskgrader.cohort import appeals
from riskgrader.cohort.choosing import Opened
from riskgrader.cohort.grading import regrade, setup_of
from riskgrader.cohort.records import user
from riskgrader.desk import holds, rendering
from riskgrader.desk.classroom import Classroom
from riskgrader.desk.questions import Question
from riskgrader.desk.work import opened_work, pictures_of
from riskgrader.errors import UngradableError, UsageError
from riskgrader.reports import pages
from riskgrader.reports.text import log_safe
from riskgrader.runner.requests import Sandbox

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_FOLDERS = [Path(__file__).parent / "templates", Path(pages.__file__).parent / "templates"]
_PAGES = pages.PAGES.overlay(loader=FileSystemLoader(_FOLDERS))
_HOLDS_SHOWN = 20
View = Callable[..., Any]
Route = Callable[..., Callable[[View], View]]


class Desk:
    def __init__(self, room: Classroom, sandbox: Sandbox) -> None:
        self.room, self.sandbox, self.lock = room, sandbox, threading.RLock()
        self.has_changed, self.unpublished = threading.Event(), ""
        self._questions: dict[Any, Question] = {}
        self.questions()

    def questions(self) -> dict[str, Question]:
        tasks = [task for task in self.room.store.assignment.tasks if task.written or task.choice]
        self._questions = {task: self._questions.get(task) or Question(self.room, task) for task in tasks}
        return {task.id: question for task, question in self._questions.items() if question.students}

    def page(self, template: str, **values: Any) -> str:
        shared = {"room": self.room, "marker": g.marker, "url": url_for, "markdown": rendering.markdown}
        shared |= {"notice": self.unpublished, "key": request.args["key"]}
        return _PAGES.get_template(template).render(shared | values)

    def regrade(self) -> None:
        """After another file or attempt was pinned."""
        self.room.store.forget()
        regrade(self.room.store, 1, self.sandbox)
        self.room.catch_up()


def web_app(desk: Desk, key: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 2**20

    @app.before_request
    def guard() -> None:
        """The key is in every address and in no cookie, which a browser would send to other local ports too."""
        is_here = urlsplit(f"//{request.headers.get('Host', '')}").hostname in ("127.0.0.1", "localhost")
        is_ours = request.headers.get("Origin", f"http://{request.host}") == f"http://{request.host}"
        if not (is_here and is_ours and hmac.compare_digest(request.args.get("key", "").encode(), key.encode())):
            abort(403, "Use the whole address that `riskgrader review` printed.")
        g.marker = log_safe(request.args.get("as", ""))[:40] or user()

    @app.url_defaults
    def keep_key(_: str, values: dict[str, Any]) -> None:
        values.update({"key": key, "as": g.marker})

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.method == "POST" and response.status_code < 400:
            desk.has_changed.set()
        return response

    @app.errorhandler(UsageError)
    @app.errorhandler(UngradableError)
    def explain(error: Exception) -> tuple[str, int]:
        return desk.page("refusal.html", message=str(error)), 409

    def route(rule: str, method: str = "GET") -> Callable[[View], View]:
        """One request at a time, each on the class as it now is."""

        def add(view: View) -> View:
            @wraps(view)
            def locked(**values: Any) -> Any:
                with desk.lock:
                    desk.room.catch_up()
                    return view(**values)

            return app.route(rule, methods=[method])(locked)

        return add

    _add_marking(desk, route)
    _add_deciding(desk, route)
    _add_work(desk, app)
    return app


def _add_marking(desk: Desk, route: Route) -> None:
    room = desk.room

    def question_called(task: str) -> Question:
        return desk.questions().get(task) or abort(404)

    def screen(question: Question, student: str | None, template: str = "answer.html", message: str = "") -> str:
        for other in desk.questions().values():
            other.release(g.marker)
        if student:
            question.hand(student, g.marker)
        return desk.page(template, question=question, student=student, message=message, questions=desk.questions())

    @route("/")
    def home() -> str:
        held = [hold for hold in holds.holds(room) if not hold.is_optional]
        return desk.page("home.html", questions=desk.questions(), held=len(held))

    @route("/moderation")
    def moderation() -> str:
        return desk.page("moderation.html", questions=desk.questions())

    @route("/mark/<task>")
    def mark(task: str) -> str:
        question, code = question_called(task), request.args.get("student")
        return screen(question, room.student(code) if code else question.next_for(g.marker, None, ()), "mark.html")

    @route("/mark/<task>", "POST")
    def act(task: str) -> str:
        question, form = question_called(task), request.form
        student = room.student(form["student"]) if form.get("student") else None
        try:
            if form["do"] == "undo":
                if (undone := room.last_action(g.marker)) and undone[0].task != task:
                    raise UsageError("Your last action was not on this question. Undo it on the page where you did it.")
                student = room.undo(g.marker)[0].student or student
            elif form["do"] == "next":
                skipped = [room.student(code) for code in form.get("skipped", "").split()]
                student = question.next_for(g.marker, student, skipped)
            elif form["do"] != "show":
                _change(room, question, student)
        except UsageError as error:
            return screen(question, student, message=f"Not saved: {error}")
        return screen(question, student, message="Undone." * (form["do"] == "undo"))


def _change(room: Classroom, question: Question, student: str | None) -> None:
    form = request.form
    with room.acting(g.marker) as decisions:
        if form["do"] == "item":
            return question.change_item(decisions, form["item"], form["text"].strip(), holds.number_in(form["points"]))
        if not student:
            raise UsageError("no answer is open.")
        if form["do"] == "comment":
            return question.comment(decisions, student, form["comment"].strip())
        if holder := question.holder(student, g.marker):
            raise UsageError(f"{holder} has this answer open.")
        if form["stamp"] != question.stamp(student):
            raise UsageError("this answer or its mark has just changed. This is how it stands now.")
        if form["do"] == "toggle":
            return question.toggle(decisions, student, form["item"])
        return question.give(decisions, student, holds.number_in(form["mark"]) if form["mark"].strip() else None)


def _add_deciding(desk: Desk, route: Route) -> None:
    room = desk.room

    def back() -> Any:
        code = request.form.get("back")
        return redirect(url_for("student", code=code) if code else url_for("held"), 303)

    @route("/held")
    def held() -> str:
        every, start = holds.holds(room), max(request.args.get("start", 0, int), 0)
        shown = every[start : start + _HOLDS_SHOWN]
        return desk.page("held.html", every=every, shown=shown, start=start, questions=desk.questions())

    @route("/held/<hold_id>", "POST")
    def settle(hold_id: str) -> Any:
        with room.acting(g.marker) as decisions:
            if not (hold := next((hold for hold in holds.holds(room) if hold.id == hold_id), None)):
                raise UsageError("That has been settled already, or the work has changed. Nothing was saved.")
            holds.settle(decisions, hold, request.form)
        return back()

    @route("/undo", "POST")
    def undo() -> Any:
        if any(event.kind.startswith("pinned") for event in room.undo(g.marker)):
            desk.regrade()
        return back()

    @route("/students")
    def students() -> str:
        return desk.page("students.html")

    @route("/student/<code>")
    def student(code: str) -> str:
        name = room.student(code)
        lines = {
            "attempts": appeals.attempt_lines(room.store, name),
            "history": appeals.history_lines(room.store, name),
        }
        return desk.page("student.html", result=room.results[name], **{key: list(each) for key, each in lines.items()})

    @route("/student/<code>", "POST")
    def decide(code: str) -> Any:
        what, task, value = (request.form.get(name, "").strip() for name in ("what", "task", "value"))
        with room.acting(g.marker):
            appeals.decide(
                room.store,
                room.student(code),
                what,
                f"{task}={value}" if task else value,
                request.form.get("why", "").strip(),
            )
        if what.startswith("pin"):
            desk.regrade()
        return back()


def _add_work(desk: Desk, app: Flask) -> None:
    """These may be slow, so they hold the lock only while they look the student up."""
    room = desk.room

    def attached(code: str) -> list[Path]:
        with desk.lock:
            student = room.student(code)
            return [
                room.store.folder.resolve() / "attachments" / student / n for n in room.results[student].attachments
            ]

    def opened(code: str) -> Opened:
        with desk.lock:
            return opened_work(room.store, room.student(code))

    @app.get("/work/<code>")
    def work(code: str) -> str:
        found = opened(code)
        blocks = list(rendering.whole_work(found.submission.document, found.read()))
        return desk.page("work.html", code=code, blocks=blocks, has_figures=any("<img" in block for block in blocks))

    @app.get("/figures/<code>")
    def figures(code: str) -> str:
        with desk.lock:
            setup = setup_of(room.store, desk.sandbox)
        drawn = pictures_of(opened(code).submission, setup)
        return "".join(map(rendering.picture, drawn)) or "<p>The code draws no figure.</p>"

    @app.get("/attachments/<code>")
    def attachments(code: str) -> str:
        return desk.page(
            "attachments.html", code=code, files=[(p.suffix, rendering.attachment(p)) for p in attached(code)]
        )

    @app.get("/attachments/<code>/<int:number>")
    def download(code: str, number: int) -> Response:
        path = next(iter(attached(code)[number:]), None) or abort(404)
        return send_file(
            path, "application/octet-stream", as_attachment=True, download_name=f"{code}-{number + 1}{path.suffix}"
        )
