"""What a running desk holds: the class, its questions, and the work that goes on beside the pages."""

import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from flask import current_app, g, url_for
from jinja2 import FileSystemLoader

from riskgrader.cohort.decisions import SECOND_MARKING
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.grading import regrade
from riskgrader.cohort.publishing import publish
from riskgrader.common.errors import UsageError
from riskgrader.desk.classroom import Classroom
from riskgrader.desk.questions import Question, SecondQuestion
from riskgrader.model.tasks import Task
from riskgrader.reports import pages
from riskgrader.runner.requests import Sandbox
from riskgrader.viewing import rendering

_FOLDERS = [Path(__file__).parent / "templates", Path(pages.__file__).parent / "templates"]
_PAGES = pages.PAGES.overlay(loader=FileSystemLoader(_FOLDERS))
View = Callable[..., Any]


class Desk:
    def __init__(self, room: Classroom, sandbox: Sandbox) -> None:
        self.room, self.sandbox, self.folder = room, sandbox, room.store.folder
        self.lock = threading.RLock()  # For the class in memory.
        self.writing = threading.Lock()  # For the folder's files.
        self.has_changed = threading.Event()
        self.unpublished = ""  # Why the pages and totals are behind, if they are.
        self.said: dict[str, str] = {}  # By marker, for their next page.
        self.grading = ""  # How far the grading of new work has got, while it runs.
        self.graded: list[str] = []  # What there was to say when it last ended.
        self.gradebooks: dict[str, tuple[bytes, str | None]] = {}  # Each marker's last, and its column.
        self._questions: dict[tuple[type[Question], Task], Question] = {}
        self.questions()

    def questions(self) -> dict[str, Question]:
        """By their keys. Those for second marks come last, if there are any."""
        store = self.room.store
        rounds = (Question, SecondQuestion) if store.decisions.latest("", "", SECOND_MARKING) else (Question,)
        wanted = [(kind, task) for kind in rounds for task in store.assignment.tasks if task.written or task.choice]
        self._questions = {
            (kind, task): self._questions.get((kind, task)) or kind(self.room, task) for kind, task in wanted
        }
        return {question.key: question for question in self._questions.values() if question.students}

    def regrade(self, student: str) -> None:
        """After another file or attempt was chosen."""
        regrade(self.room.store, 1, self.sandbox, only=student)
        self.room.catch_up()

    def refuse_while_grading(self) -> None:
        if self.grading:
            raise UsageError("New work is being graded. Try again when that has finished.")

    def publish(self) -> None:
        try:
            with self.writing, open_store(self.folder) as store:
                publish(store)
            self.unpublished = ""
        except (UsageError, OSError) as error:
            self.unpublished = f"Your marks are saved, but the class's other files may be behind. {error}"


def the_desk() -> Desk:
    desk: Desk = current_app.config["DESK"]
    return desk


def in_turn(view: View) -> View:
    """One request at a time, each on the class as it now is."""

    @wraps(view)
    def locked(**values: Any) -> Any:
        with the_desk().lock:
            the_desk().room.catch_up()
            return view(the_desk(), **values)

    return locked


def page(template: str, **values: Any) -> str:
    desk = the_desk()
    shared = {"desk": desk, "room": desk.room, "marker": g.marker, "key": g.key}
    shared |= {"url": url_for, "words": rendering.words, "markdown": rendering.markdown}
    return _PAGES.get_template(template).render(shared | {"said": desk.said.pop(g.marker, "")} | values)
