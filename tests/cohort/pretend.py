"""A class whose work says what it earns, so that records and the desk can be tested without running any code."""

import html
import io
import re
import shutil
import zipfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from openpyxl import load_workbook
from typer.testing import CliRunner

from riskgrader.cli.app import app
from riskgrader.cohort import pool
from riskgrader.cohort.deciding import decide
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.grading import grade_class, regrade
from riskgrader.cohort.publishing import fold_workbooks, publish
from riskgrader.cohort.settings import Given
from riskgrader.common.errors import UsageError
from riskgrader.desk.app import web_app
from riskgrader.desk.classroom import Classroom
from riskgrader.desk.state import Desk
from riskgrader.model.results import Finding, Result, TaskResult, WrittenAnswer
from riskgrader.runner.requests import Sandbox
from tests.support import SIMULATED, write_files, zipped

CODE, WORDS = "10.4", "10.ex3"  # Out of 10, and of 3.
LATE = "[late]\ndeadline = 2026-12-04T12:00:00\nper_day = 2\n"


def work(words="Words.", score=10, extra=""):
    """`extra` may have `held = 1`, `unnamed = 1` or any other code."""
    return f"score = {score}\n{extra}\n# Answer: {words}\n"


class PretendGrader:
    names = ()

    def __init__(self, assignment, *_):
        self.assignment = assignment

    def ungraded(self, student, problem):
        return Result(assignment="week10", student=student, max_score=self.assignment.max_score, problem=problem)

    def grade(self, submission, worker, student):
        document = submission.document
        text = "\n".join([document.code, *(part.text for part in document.prose if part and part.is_markdown)])
        line, words = re.search(r"score = (\d+)", text), re.search(r"Answer: *(.*)", text)[1]
        code = TaskResult(id=CODE, title="Code", status="passed", automatic_score=int(line[1]), automatic_max=10)
        code.code, code.code_places = line[0], [(None, 1)]
        if code.automatic_score < 10:
            code.status, code.findings = "failed", [Finding(kind="other", message="It is wrong.", keeps=0)]
        if "held = 1" in text:
            code.review = "The kit cannot tell."
        if "unnamed = 1" in text:
            code.unnamed_values, code.unnamed_points = "dvalues", 10 - code.automatic_score
        written = WrittenAnswer(question="Why?", text=words, max_score=3, is_markdown=document.name.endswith(".ipynb"))
        prose = TaskResult(
            id=WORDS, title="Words", status="manual", automatic_score=0, automatic_max=0, written=written
        )
        return self.ungraded(student, "").model_copy(update={"tasks": [code, prose], "file": document.name})


@contextmanager
def pretending():
    with (
        mock.patch("riskgrader.grader.Grader", PretendGrader),
        mock.patch.object(pool.Setup, "worker"),
        mock.patch.object(pool, "require_confinement"),
        mock.patch.object(pool, "gc"),
        mock.patch("riskgrader.desk.class_pages.usable_cores", lambda: 1),
        mock.patch("riskgrader.cohort.resemblance._kits_own", lambda _: ()),
    ):
        yield


class PretendClass:
    def __init__(self, folder):
        self.folder, self.out, self.stack, self._desk = Path(folder), Path(folder, "out"), ExitStack(), None
        self.desk_stack = ExitStack()
        self.stack.enter_context(pretending())

    def stop_desk(self):
        self.desk_stack.close()
        self._desk = None

    def close(self):
        self.stop_desk()
        self.stack.close()

    def grade(self, files, roster=None, settings=None, data=SIMULATED):
        """Returns the notices."""
        texts = {"in.zip": zipped(files), "roster.csv": roster or "", "settings.toml": settings or ""}
        write_files(self.folder, texts)
        given = Given(data, settings and self.folder / "settings.toml", None, roster and self.folder / "roster.csv")
        return " ".join(grade_class("week10", self.folder / "in.zip", self.out, given, 1, Sandbox.NONE)[0].notices)

    def decide(self, student, what, value, why="Agreed.", who=""):
        with open_store(self.out) as store:
            with store.acting(who):
                sentence = decide(store, student, what, str(value), why)
            regrade(store, 1, Sandbox.NONE)
            publish(store)
        return sentence

    def fold(self, *paths):
        with open_store(self.out) as store:
            return " ".join(publish(store, fold_workbooks(store, paths)).notices)

    def copy(self, name):
        """Of the workbook, brought up to date."""
        self.fold()
        return Path(shutil.copy(self.out / "marking.xlsx", self.folder / f"{name}.xlsx"))

    def results(self):
        """As they are on disk."""
        with open_store(self.out) as store:
            return {result.student: result for result in store.results()}

    def words(self, student):
        return self.results()[student].tasks[1].written

    def standing(self, student):
        result = self.results()[student]
        return result.score, result.standing

    @property
    def desk(self):
        if not self._desk:
            store = self.desk_stack.enter_context(open_store(self.out, is_shared=True))
            self._desk = Desk(Classroom(store), Sandbox.NONE)
            self.app = web_app(self._desk, "key")
        return self._desk

    def marker(self, name, is_second=False):
        return Marker(self, name, f"/mark/second:{WORDS}" if is_second else f"/mark/{WORDS}")

    def run(self, command, *arguments, status=0, **options):
        """A command on this class, in this process. Returns what it said."""
        outcome = CliRunner().invoke(app, [command, str(self.out), *map(str, arguments)], **options)
        if isinstance(outcome.exception, UsageError):
            assert status == 2, outcome.exception
            return str(outcome.exception)
        assert outcome.exit_code == status, (outcome.output, outcome.exception)
        return " ".join(outcome.output.split())


def files_naming(folder, *traces):
    """Whatever their case, in names and contents, and inside zips and workbooks."""

    def has_a_trace(content):
        if any(trace.encode().lower() in content.lower() for trace in traces):
            return True
        if not zipfile.is_zipfile(io.BytesIO(content)):
            return False
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(has_a_trace(name.encode()) or has_a_trace(archive.read(name)) for name in archive.namelist())

    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return [
        name
        for name, path in paths.items()
        if has_a_trace(name.encode()) or (path.is_file() and has_a_trace(path.read_bytes()))
    ]


def type_in(path, student, mark=None, comment=None, items=None, sheet=WORDS):
    book = load_workbook(path)
    row = next(row for row in book[sheet].iter_rows() if row[0].value == student)
    for cell, value in zip(row[3:], (mark, comment, None, items), strict=False):
        cell.value = cell.value if value is None else value
    book.save(path)
    return path


class Marker:
    """Sends what the marking screen would, from the screen that it was last given."""

    def __init__(self, pretend, name, path):
        self.room, self.client, self.name = pretend.desk.room, pretend.app.test_client(), name
        self.screen, self.path = "", path

    def request(self, path, data=None, **query):
        query = {"key": "key", "as": self.name, **query}
        reply = self.client.open(path, method="GET" if data is None else "POST", data=data, query_string=query)
        assert reply.status_code in (200, 303, 409), reply.text
        return reply

    def code(self, student):
        self.room.catch_up()
        return self.room.aliases[student]

    def open(self, student, **query):
        self.screen = self.request(self.path, student=self.code(student), **query).text
        return self

    def do(self, action, **fields):
        """Returns the message."""
        opened = re.search(r'<p class="muted" id="open"([^>]*)>', self.screen)
        shown = dict(re.findall(r'data-(\w+)="([^"]*)"', opened[1])) if opened else {}
        if action == "undo" and (source := re.search(r'data-source="([^"]*)"', self.screen)):
            fields.setdefault("source", source[1])
        reply = self.request(self.path, {"item": "", **shown, "do": action, **fields})
        if reply.status_code == 409:
            return "Not saved."
        self.screen = reply.text
        return html.unescape(re.search(r'id="message"[^>]*>(.*?)</p>', self.screen, re.DOTALL)[1])

    def item(self, text):
        return re.search(rf'data-item="(\w+)"[^>]*>(<kbd>\d</kbd>)?<span>{text}', self.screen)[1]

    def toggle(self, text):
        return self.do("toggle", item=self.item(text))

    def price(self, text, points):
        is_new = f"<span>{text}" not in self.screen
        return self.do("item", item="" if is_new else self.item(text), text=text, points=str(points))
