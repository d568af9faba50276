"""Whatever order things happen in, each total is what a simple model gives, and what was called saved is on disk."""

import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from unittest import mock

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from riskgrader.cohort import records, store
from riskgrader.cohort.erasing import erase
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.settling import agree
from tests.cohort.pretend import CODE, LATE, WORDS, PretendClass, files_naming, type_in, work

STUDENTS, MARKERS = st.sampled_from(["kimura", "leeson"]), st.sampled_from(["A", "B"])
KILLS = st.sampled_from([None, None, 0, 1, 2, 3, 5, 8])
# Each version's words, attachment and score. The third differs from the first by its attachment alone.
VERSIONS = [("One.", "", 4), ("Two.", "", 4), ("One.", "More.", 4), ("One.", "", 7)]
ITEM = "Half"


class KilledError(BaseException):
    pass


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
        suppress(KilledError),
    ):
        yield


@dataclass(eq=False)
class Entry:
    key: tuple  # What it is about: its kind, the student, and the work.
    value: object
    marker: str = ""  # If it was given at the desk.


class Model:
    """A list of entries, of which the last about each thing counts."""

    def __init__(self):
        self.entries, self.attempts, self.pins = [Entry(("price",), 1)], {}, {}

    def last(self, key):
        return next((entry for entry in reversed(self.entries) if entry.key == key), None)

    def value(self, key):
        return entry.value if (entry := self.last(key)) else None

    def version(self, student):
        return self.attempts[student][self.pins.get(student, 0) - 1]

    def key(self, kind, student):
        words, attachment, score = VERSIONS[self.version(student)]
        return (kind, student, attachment, score if kind == "override" else words)

    def shown(self, key):
        value = self.value(key)
        return self.value(("price",)) if value == ITEM else value

    def is_disputed(self, student):
        first, second = (self.shown(self.key(kind, student)) for kind in ("mark", "second"))
        differs = None not in (first, second) and round(abs(first - second), 2) > 0.6
        agreed, mark = (self.last(self.key(kind, student)) for kind in ("agreed", "mark"))
        return differs and not (agreed and agreed.value and self.entries.index(agreed) > self.entries.index(mark))

    def total(self, student):
        override, version = self.value(self.key("override", student)), self.version(student)
        code = VERSIONS[version][2] if override is None else override
        days_late = self.attempts[student].index(version)
        return max(round(code + (self.shown(self.key("mark", student)) or 0) - 2 * days_late, 2), 0)


class Marking(RuleBasedStateMachine):
    @initialize()
    def grade_the_class(self):
        self.patch = mock.patch.object(records, "WAIT_SECONDS", 0.01)
        self.patch.start()
        self.pretend, self.model = PretendClass(tempfile.mkdtemp()), Model()
        self.count, self.saved, self.copies, self.screens = 0, [], [], {}
        for student in ("kimura", "leeson"):
            self.hand_in(student, 0, None)
        (leader := self.pretend.marker("Leader").open("kimura")).price(ITEM, 1)
        self.item = leader.item(ITEM)
        self.pretend.run("second-marking")

    def fresh(self, kind):
        """A value that nobody has given before."""
        self.count += 1
        return f"c{self.count}" if kind == "comment" else self.count / 50 + 0.01

    def fresh_mark(self):
        return round(self.fresh("mark"), 2)

    def roster(self, student, version):
        """Each attempt comes a day after the last."""
        day = 4 + self.model.attempts[student].index(version)
        return "id,submitted\n" + "".join(
            f"{who},{f'2026-12-{day:02} 11:00' if who == student else ''}\n" for who in self.model.attempts
        )

    def grade(self, student, version, roster, kill=None):
        words, attachment, score = VERSIONS[version]
        files = {f"{student}/w.py": work(f"{student} {words}", score)}
        files |= {f"{student}/more.txt": attachment} if attachment else {}
        for writes in (kill, None):
            with killed_after(writes):
                self.pretend.grade(files, roster, LATE)

    @rule(student=STUDENTS, version=st.integers(0, 3), kill=KILLS)
    def hand_in(self, student, version, kill):
        if version not in (attempts := self.model.attempts.setdefault(student, [])):
            attempts.append(version)
        self.grade(student, version, self.roster(student, version), kill)

    @rule(student=STUDENTS, download=st.integers(0, 3), worksheet=st.integers(0, 3))
    def grade_with_another_attempts_worksheet(self, student, download, worksheet):
        attempts = self.model.attempts[student]
        self.grade(
            student, attempts[download % len(attempts)], self.roster(student, attempts[worksheet % len(attempts)])
        )

    @rule(student=STUDENTS, number=st.integers(0, 4))
    def pin(self, student, number):
        self.model.pins[student] = number % (len(self.model.attempts[student]) + 1)
        self.pretend.decide(student, "pin-attempt", self.model.pins[student] or "none")

    @rule(student=STUDENTS, kind=st.sampled_from(["mark", "override"]))
    def decide(self, student, kind):
        self.pretend.decide(student, kind, f"{WORDS if kind == 'mark' else CODE}={(mark := self.fresh_mark())}")
        self.give(self.model.key(kind, student), mark)

    def give(self, key, value, marker="", is_stale=False):
        """A value that the person had not seen is never replaced."""
        self.saved.append((key[1], value))
        if not (is_stale and self.model.value(key) is not None):
            self.model.entries.append(Entry(key, value, marker))
        elif marker:
            self.model.entries.append(Entry(("clash", *key), value, marker))

    @rule(marker=MARKERS, student=STUDENTS)
    def look(self, marker, student):
        keys = {kind: self.model.key(kind, student) for kind in ("mark", "comment")}
        seen = {kind: (key, self.model.last(key)) for kind, key in keys.items()}
        self.screens[marker] = self.pretend.marker(marker).open(student), seen

    @rule(marker=MARKERS, student=STUDENTS, kind=st.sampled_from(["mark", "comment"]), is_locked=st.booleans())
    def type_at_the_desk(self, marker, student, kind, is_locked):
        """On the screen that they last looked at, however old it is."""
        if marker not in self.screens:
            self.look(marker, student)
        (screen, seen), value = self.screens.pop(marker), self.fresh_mark() if kind == "mark" else self.fresh(kind)
        with closing(sqlite3.connect(self.pretend.out / "records.sqlite")) as reader:
            if is_locked:
                reader.execute("BEGIN").execute("SELECT * FROM events").fetchall()
            message = screen.do("give" if kind == "mark" else kind, **{kind: str(value)})
        assert message.startswith("Not saved") == is_locked
        key, entry = seen[kind]
        last = self.model.last(key)
        if not is_locked:
            self.give(key, value, marker, is_stale=last is not entry and last is not None and last.marker != marker)

    @rule(marker=MARKERS, student=STUDENTS)
    def choose_the_item(self, marker, student):
        screen = self.pretend.marker(marker).open(student)
        assert not screen.do("toggle", item=self.item).startswith("Not saved")
        key = self.model.key("mark", student)
        self.model.entries.append(Entry(key, None if self.model.value(key) == ITEM else ITEM, marker))

    @rule(marker=MARKERS)
    def reprice(self, marker):
        self.pretend.marker(marker).do("item", item=self.item, text=ITEM, points=str(price := self.fresh_mark()))
        self.model.entries.append(Entry(("price",), price, marker))

    @rule(marker=MARKERS)
    def undo(self, marker):
        """Their last action that nobody has built on."""
        own = [entry for entry in self.model.entries if entry.marker == marker and self.model.last(entry.key) is entry]
        assert self.pretend.marker(marker).open("kimura").do("undo").startswith("Undone") == bool(own)
        if own:
            self.model.entries.remove(own[-1])

    @rule(student=STUDENTS, kind=st.sampled_from(["mark", "comment"]))
    def type_in_a_workbook(self, student, kind):
        value, key = self.fresh_mark() if kind == "mark" else self.fresh(kind), self.model.key(kind, student)
        path = type_in(self.pretend.copy(self.count), student, **{kind: value})
        self.copies.append((path, key, value, self.model.shown(key)))

    @precondition(lambda self: self.copies)
    @rule(which=st.integers(0, 3), kill=KILLS)
    def fold(self, which, kill):
        path, key, value, shown = self.copies.pop(which % len(self.copies))
        for writes in (kill, None):
            with killed_after(writes):
                self.pretend.fold(path)
        self.give(key, value, is_stale=shown != self.model.shown(key))

    @rule(student=STUDENTS, mark=st.sampled_from([0, 0.5, 3]))
    def second_mark(self, student, mark):
        screen = self.pretend.marker("C", is_second=True).open(student)
        assert not screen.do("give", mark=str(mark))
        if self.model.value(key := self.model.key("second", student)) != mark:
            self.model.entries += [Entry(key, mark), Entry(self.model.key("agreed", student), False)]
            self.saved.append((student, mark))

    @precondition(lambda self: any(map(self.model.is_disputed, self.model.attempts)))
    @rule()
    def agree(self):
        for student in filter(self.model.is_disputed, self.model.attempts):
            with open_store(self.pretend.out) as opened, opened.acting():
                agree(opened, student, opened.result(student).tasks[1], mark := self.fresh_mark())
            self.give(self.model.key("mark", student), mark)
            self.model.entries.append(Entry(self.model.key("agreed", student), True))

    @rule(student=STUDENTS, kill=st.sampled_from([None, 0, 1, 2, 3, 4, 6, 9]))
    def erase_and_hand_in_afresh(self, student, kill):
        self.pretend.stop_desk()
        with killed_after(kill):
            erase(self.pretend.out, student, lambda _: None)
        with open_store(self.pretend.out) as opened:
            was_killed = student in opened.all_attempts
        if was_killed:
            erase(self.pretend.out, student, lambda _: None)
        assert not files_naming(self.pretend.out, student)
        self.model.entries = [entry for entry in self.model.entries if student not in entry.key]
        self.model.attempts[student], self.model.pins[student], self.screens = [], 0, {}
        self.saved = [entry for entry in self.saved if entry[0] != student]
        self.copies = [copy for copy in self.copies if student not in copy[1]]
        self.hand_in(student, 0, None)

    @invariant()
    def the_disk_agrees_with_the_model(self):
        with open_store(self.pretend.out) as opened:
            results = {result.student: result for result in opened.results()}
            events = opened.records.events()
        assert {student: result.score for student, result in results.items()} == {
            student: self.model.total(student) for student in self.model.attempts
        }
        for student, result in results.items():
            second = result.tasks[1].written.second
            assert (second.mark, second.is_disputed) == (
                self.model.value(self.model.key("second", student)),
                self.model.is_disputed(student),
            )
            assert (result.tasks[1].written.comment or None) == self.model.value(self.model.key("comment", student))
        on_disk = [(event.student, event.value["value"] if event.kind == "clash" else event.value) for event in events]
        assert all(value in on_disk for value in self.saved)
        self.pretend.desk.room.catch_up()
        assert self.pretend.desk.room.results == results

    def teardown(self):
        if hasattr(self, "pretend"):
            self.pretend.close()
            self.patch.stop()
            shutil.rmtree(self.pretend.folder, ignore_errors=True)


TestMarking = Marking.TestCase
TestMarking.settings = settings(max_examples=15, stateful_step_count=30, suppress_health_check=list(HealthCheck))
