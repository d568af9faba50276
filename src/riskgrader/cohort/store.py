"""The output folder: its records, and the results, pages and totals that are made from them."""

import json
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from riskgrader.cohort.attempts import current, kept_handin, owner_of, seems_older
from riskgrader.cohort.decisions import PINNED_ATTEMPT, PINNED_FILE, REMOVED, SETTLED, Decisions, digest
from riskgrader.cohort.handins import Handin, label_of, tagged
from riskgrader.cohort.lateness import lateness
from riskgrader.cohort.migration import migrate
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.records import RECORDS_NAME, Attempt, Records
from riskgrader.cohort.roster import Roster
from riskgrader.config import Assignment, assignment_from
from riskgrader.course_folder import course_in
from riskgrader.errors import UsageError
from riskgrader.files import write_atomically
from riskgrader.results import Person, Result, Stored, shown

NOTHING_HANDED_IN = "Nothing was handed in."
_STALE = "Graded with other data, settings or kit version, and not regraded since."


class ClassRecord(Stored):
    format: Literal[1, 2] = 2
    assignment: str
    seed: int  # Private: it makes the replay data.


class Store:
    def __init__(self, folder: Path, record: ClassRecord, records: Records) -> None:
        self.folder, self.record, self.records = folder, record, records
        self.decisions = Decisions(records)
        self.workbook = folder / "marking.xlsx"

    def setting(self, name: str) -> Any:
        return self.decisions.value("", "", name)

    def remember(self, name: str, value: Any, why: str = "") -> None:
        if self.setting(name) != value:
            self.decisions.add("", "", name, value, why)
            self.forget()

    def forget(self) -> None:
        """After the attempts or the settings have changed."""
        for name in ("assignment", "roster", "attempts", "members", "absent"):
            vars(self).pop(name, None)

    def handin(self, student: str) -> Handin | None:
        """The current attempt's files, with any pin. None if the class does not have them."""
        kept = kept_handin(self.current(student), self.folder) if student in self.attempts else None
        return kept and replace(kept, pinned_file=self.decisions.value(student, "", PINNED_FILE) or "")

    @property
    def course_folder(self) -> Path | None:
        """The class's own copy of the instructor's course."""
        return self.folder / "courses" / name if (name := self.setting("course")) else None

    @cached_property
    def assignment(self) -> Assignment:
        assignment = assignment_from(
            self.record.assignment, self.setting("settings") or "", course_in(self.course_folder)
        )
        seconds = self.setting("timeout") or assignment.limits.seconds
        return replace(assignment, limits=replace(assignment.limits, seconds=seconds))

    @cached_property
    def roster(self) -> Roster:
        return Roster([Person(**person) for person in self.setting("roster") or ()])

    @cached_property
    def attempts(self) -> dict[str, list[Attempt]]:
        every = self.records.attempts().items()
        return {student: attempts for student, attempts in every if not self.decisions.value(student, "", REMOVED)}

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """Each submission's people on the roster. Two that fit one person fit nobody."""
        found = {student: self.roster.whose(owner_of(attempts[-1])) for student, attempts in self.attempts.items()}
        owners: dict[int, list[str]] = {}
        for student, people in found.items():
            for person in people:
                owners.setdefault(person, []).append(student)
        return {student: [person for person in people if len(owners[person]) == 1] for student, people in found.items()}

    @cached_property
    def absent(self) -> dict[str, Person]:
        """Those on the roster who have no work."""
        has_work = {
            person for attempts in self.attempts.values() for person in self.roster.whose(owner_of(attempts[-1]))
        }
        taken, absent = {student.casefold() for student in self.attempts}, {}
        for person in (person for at, person in enumerate(self.roster.people) if at not in has_work):
            label = label_of(Owner(person.name or person.key, person.platform, person.platform_id or person.key))
            label = tagged(label, repr(person)) if label.casefold() in taken else label
            taken.add(label.casefold())
            absent[label] = person
        return absent

    def students(self) -> list[str]:
        return sorted([*self.attempts, *self.absent], key=str.casefold)

    def student_called(self, name: str, is_deciding: bool = False) -> str:
        """By label, or else by a name or id that fits one student."""
        students = self.students()
        people = {*self.roster.whose(Owner(name))}
        fitting = [
            s
            for s in self.attempts
            if name in owner_of(self.attempts[s][-1]).__dict__.values() or people & {*self.members[s]}
        ]
        fitting += [s for s, person in self.absent.items() if name in (person.name, *person.logins)]
        if is_deciding and name not in students and len(fitting) == 1 and len(self.members.get(fitting[0], ())) > 1:
            raise UsageError(f'{name} is in a group, and a decision applies to all of it. Name "{fitting[0]}".')
        if name in students or len(fitting) == 1:
            return name if name in students else fitting[0]
        raise UsageError(f'No single student is called "{name}". Copy it from the first column of grades.csv.')

    def current(self, student: str) -> Attempt:
        return current(self.attempts[student], self.decisions)

    def found(self, attempt: Attempt) -> Result | None:
        """What the kit found, before anybody's decisions."""
        stored = self.records.result(attempt)
        return Result.model_validate_json(stored) if stored else None

    def result(self, student: str) -> Result:
        """As it stands, with all that people have decided."""
        if student in self.absent:
            person = self.absent[student]
            result = self._without_tasks(student, NOTHING_HANDED_IN)
            result.name, result.platform, result.platform_id, result.members = (
                person.name,
                person.platform,
                person.platform_id,
                [person],
            )
        else:
            attempt = self.current(student)
            result = self.found(attempt) or self._without_tasks(
                student, "Grading stopped before this work. Run `grade` again."
            )
            result.members = [self.roster.people[person] for person in self.members[student]]
            self._add_what_the_class_knows(result, attempt)
        self.decisions.apply(result)
        return result

    def results(self) -> Iterator[Result]:
        return map(self.result, self.students())

    def fingerprint(self, attempt: Attempt) -> str:
        """Of all that this attempt's marks depend on."""
        return (
            f"{self.setting('setup')}-{digest(attempt.digest, self.decisions.value(attempt.student, '', PINNED_FILE))}"
        )

    def _without_tasks(self, student: str, problem: str) -> Result:
        return Result(
            assignment=self.record.assignment, student=student, max_score=self.assignment.max_score, problem=problem
        )

    def _add_what_the_class_knows(self, result: Result, attempt: Attempt) -> None:
        attempts, student = self.attempts[attempt.student], attempt.student
        result.attempt = attempts.index(attempt) + 1
        doubts = [result.review]
        is_pinned = self.decisions.value(student, "", PINNED_ATTEMPT) == attempt.id
        if (
            result.attempt > 1
            and not is_pinned
            and (before := self.found(attempts[result.attempt - 2]))
            and not before.problem
        ):
            if result.problem or result.automatic_score < before.automatic_score:
                had = f"{before.file}, which had {shown(before.automatic_score)} automatic points"
                result.attention.append(f"This replaces the result for {had}.")
            if seems_older(attempt, attempts[result.attempt - 2]):
                doubts.append(f"Attempt {result.attempt} came last, but its files are older: pin the one that counts.")
        if self.roster.people and not result.members:
            doubts.append("This work fits no single person on the roster: mend the roster, or `decide` to settle work.")
        elif len(result.members) == 1 and not result.platform:
            result.name = result.members[0].name or result.name
        settled = self.decisions.latest(student, "", SETTLED)
        holds = [] if settled and settled.value and settled.basis == attempt.digest else doubts
        if result.fingerprint and not result.fingerprint.startswith(self.setting("setup") or ""):
            holds.append(_STALE)
        if self.assignment.late:
            result.late = lateness(self.assignment.late, attempt, self.decisions, result.members)
            holds += (
                [] if result.late.is_known else [f"{result.late.note} `decide` when it was submitted, or to waive it."]
            )
        result.review = " ".join(filter(None, holds))

    def write(self, name: str, content: str | bytes) -> None:
        write_atomically(self.folder / name, content, staging=self.folder)


@contextmanager
def open_store(folder: Path, assignment: str | None = None, is_shared: bool = False) -> Iterator[Store]:
    """With an assignment, the folder is made if need be. One command at a time may write its files."""
    if not assignment and not (folder / "class.json").is_file():
        raise UsageError(f"{folder} is not a folder that `riskgrader grade` wrote.")
    folder.mkdir(parents=True, exist_ok=True)
    with writing_to(folder) as lock:
        record = _class_record(folder) or ClassRecord(assignment=assignment or "", seed=secrets.randbelow(2**31))
        if assignment not in (None, record.assignment):
            raise UsageError(f"{folder} holds the results of {record.assignment}. Choose another folder with --out.")
        database = folder / RECORDS_NAME
        has_records = database.exists() and database.stat().st_size > 0
        if record.format == 2 and (folder / "class.json").exists() and not has_records:
            raise UsageError(f"{database} is missing or empty, and it holds the class's marks. Restore it from a copy.")
        with closing(Records(database)) as records:
            if record.format == 1:
                migrate(folder, json.loads((folder / "class.json").read_text("utf-8-sig")), records)
            store = Store(folder, record.model_copy(update={"format": 2}), records)
            if record.format == 1 or not (folder / "class.json").exists():
                store.write("class.json", store.record.model_dump_json(indent=1))
            _notice_removals(store)
            if is_shared:
                lock.release()
            yield store


@contextmanager
def writing_to(folder: Path) -> Iterator[FileLock]:
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=5)
    except Timeout as error:
        raise UsageError(f"Another riskgrader command is using {folder}. Wait for it to finish.") from error
    try:
        yield lock
    finally:
        lock.release()


def _notice_removals(store: Store) -> None:
    """Deleting a student's file in `results/` takes them out of the class. Their records stay."""
    published = store.records.published()
    # Copying a folder to or from macOS can change how an accent is stored.
    there = {unicodedata.normalize("NFC", path.name) for path in (store.folder / "results").glob("*.json")}
    gone = [
        student for student in store.attempts if f"results/{student}" in published and f"{student}.json" not in there
    ]
    with store.records.together():
        for student in gone if (store.folder / "results").is_dir() else ():
            store.decisions.add(student, "", REMOVED, True, "Their file in results/ was deleted.")
            store.records.note_published({f"results/{student}": None})
    store.forget()


def _class_record(folder: Path) -> ClassRecord | None:
    try:
        return ClassRecord.model_validate_json((folder / "class.json").read_text("utf-8-sig"))
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise UsageError(f"{folder / 'class.json'} is damaged, or is from a newer riskgrader. Restore it.") from error
