"""Whatever order things happen in, no typed mark or comment is lost, and none reaches another student."""

import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from openpyxl import load_workbook

from riskgrader.cohort import grading, records, store
from riskgrader.cohort.publishing import fold_workbooks, publish
from riskgrader.results import Result, TaskResult, WrittenAnswer
from riskgrader.runner.requests import Sandbox
from tests.support import SIMULATED, zipped

STUDENTS = ["Lee", "lee", "Kim"]
KILLS = st.sampled_from([None, None, 0, 1, 2, 3, 5, 8, 13])


class KilledError(BaseException):
    pass


def graded_in_memory(setup, work, jobs):
    for handin, fingerprint in work:
        written = WrittenAnswer(question="", text=handin.files[0][1].read().decode(), max_score=3)
        task = TaskResult(id="10.ex3", title="", status="manual", automatic_score=0, automatic_max=0, written=written)
        yield Result(assignment="week10", student=handin.student, max_score=100, tasks=[task], fingerprint=fingerprint)


@contextmanager
def killed_after(writes):
    """At a write to the records or to a file."""
    left = [float("inf") if writes is None else writes]

    def fatal(original):
        def write(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise KilledError
            return original(*arguments, **options)

        return write

    with (
        mock.patch.object(store, "write_atomically", fatal(store.write_atomically)),
        mock.patch.object(records.Records, "add", fatal(records.Records.add)),
        mock.patch.object(records.Records, "note_published", fatal(records.Records.note_published)),
        mock.patch.object(grading, "graded", graded_in_memory),
        mock.patch("riskgrader.grader.Grader"),
        suppress(KilledError),
    ):
        yield


class Marking(RuleBasedStateMachine):
    @initialize()
    def grade_the_class(self):
        self.folder = Path(tempfile.mkdtemp())
        self.out, self.copies, self.typed, self.count = self.folder / "out", [], {}, 0
        self.folded, self.latest, self.seen = [], {}, set()
        self.grade({"Lee": 0, "Kim": 0}, None)

    @rule(versions=st.dictionaries(st.sampled_from(STUDENTS), st.integers(0, 2), min_size=1), kill=KILLS)
    def grade(self, versions, kill):
        (path := self.folder / "in.zip").write_bytes(zipped({f"{who}.py": f"{who} {v}" for who, v in versions.items()}))
        for writes in (kill, None):
            with killed_after(writes):
                grading.grade_class("week10", path, self.out, grading.Given(SIMULATED), 1, Sandbox.NONE)
        self.latest |= {who: version for who, version in versions.items() if (who, version) not in self.seen}
        self.seen |= versions.items()
        self.folded += self.typed.pop(self.out / "marking.xlsx", {}).values()

    @rule()
    def take_a_copy(self):
        if self.out / "marking.xlsx" not in self.typed:
            self.copies.append(Path(shutil.copy(self.out / "marking.xlsx", self.folder / f"{len(self.copies)}.xlsx")))

    @rule(which=st.integers(0, 5), line=st.integers(0, 2), is_comment=st.booleans())
    def type_in(self, which, line, is_comment):
        path = [self.out / "marking.xlsx", *self.copies][which % (len(self.copies) + 1)]
        book, self.count = load_workbook(path), self.count + 1
        lines = list(book["10.ex3"].iter_rows(min_row=7))
        row, value = lines[line % len(lines)], f"c{self.count}" if is_comment else self.count / 100
        row[3 + is_comment].value = value
        book.save(path)
        self.typed.setdefault(path, {})[row[0].value, is_comment] = (row[2].value.split()[0], value)

    @precondition(lambda self: self.typed)
    @rule(chosen=st.sets(st.integers(0, 3)), kill=KILLS)
    def fold(self, chosen, kill):
        paths = [path for at, path in enumerate(self.copies) if at in chosen]
        for writes in (kill, None):
            with killed_after(writes), store.open_store(self.out) as opened:
                publish(opened, fold_workbooks(opened, paths))
        for path in (self.out / "marking.xlsx", *paths):
            self.folded += self.typed.pop(path, {}).values()

    @invariant()
    def nothing_is_lost_or_misplaced(self):
        with store.open_store(self.out) as opened:
            results = {result.tasks[0].written.text.split()[0]: result for result in opened.results()}
            history = {who: opened.records.events(result.student) for who, result in results.items()}
        assert {who: int(result.tasks[0].written.text[-1]) for who, result in results.items()} == self.latest
        for who, events in history.items():
            values = {event.value["value"] if event.kind == "clash" else event.value for event in events}
            assert values == {value for owner, value in self.folded if owner == who}
            task = results[who].tasks[0]
            for kind, now in (("mark", task.written.mark), ("comment", task.written.comment)):
                taken = [event.value for event in events if event.kind == kind]
                assert not taken or now == taken[-1]
            assert task.review or not events or events[-1].kind != "clash"

    def teardown(self):
        shutil.rmtree(getattr(self, "folder", ""), ignore_errors=True)


TestMarking = Marking.TestCase
TestMarking.settings = settings(max_examples=20, stateful_step_count=14, suppress_health_check=list(HealthCheck))
