"""A class as its records give it: its settings, its students, and each one's result."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from riskgrader.assignments.config import Assignment, assignment_from
from riskgrader.cohort.anonymity import Mask, mask_of
from riskgrader.cohort.applying import apply_decisions
from riskgrader.cohort.attempts import current, kept_handin, owner_of, seems_older
from riskgrader.cohort.bases import digest
from riskgrader.cohort.decisions import OWNER, PINNED_ATTEMPT, PINNED_FILE, SETTLED, TOTAL, WITHDRAWN, Decisions
from riskgrader.cohort.handins import Handin, label_of, tagged
from riskgrader.cohort.lateness import lateness
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.records import Attempt, Event, Records, user
from riskgrader.cohort.roster import Roster
from riskgrader.cohort.rubrics import Rubric
from riskgrader.common.errors import UsageError
from riskgrader.common.files import write_atomically
from riskgrader.courses.folder import course_in
from riskgrader.model.results import Doubt, Person, Result, Stored, shown
from riskgrader.model.tasks import Task

NOTHING_HANDED_IN = "Nothing was handed in."
NOT_YET_GRADED = "Grading stopped before it reached this work."
NO_WORK = "no work"  # The basis of a decision about someone who has handed in nothing.


class ClassRecord(Stored):
    format: Literal[1, 2, 3] = 3
    assignment: str
    seed: int  # Private: it makes the replay data.


class Store:
    def __init__(self, folder: Path, record: ClassRecord, records: Records) -> None:
        self.folder, self.record, self.records = folder, record, records
        self.decisions = Decisions(records)
        self.workbook = folder / "marking.xlsx"

    @contextmanager
    def acting(self, who: str = "", source: str = "") -> Iterator[None]:
        """All that is decided within it is saved together when it ends, or none of it is."""
        try:
            with self.records.together():
                self.decisions.catch_up()
                self.decisions.who, self.decisions.source = who or user(), source
                yield
        except BaseException:
            self.decisions.start_again()
            self.forget()
            raise
        finally:
            self.decisions.who, self.decisions.source = user(), ""

    def setting(self, name: str) -> Any:
        return self.decisions.value("", "", name)

    def remember(self, name: str, value: Any, why: str = "") -> None:
        if self.setting(name) != value:
            self.decisions.add("", "", name, value, why)
            self.forget()

    def forget(self) -> None:
        """After the attempts, the settings or who is in the class have changed."""
        for name in [name for name, member in vars(Store).items() if isinstance(member, cached_property)]:
            vars(self).pop(name, None)

    def write(self, name: str, content: str | bytes) -> None:
        write_atomically(self.folder / name, content, staging=self.folder)

    @property
    def course_folder(self) -> Path | None:
        """The class's own copy of the instructor's course."""
        return self.folder / "courses" / name if (name := self.setting("course")) else None

    @cached_property
    def assignment(self) -> Assignment:
        course = course_in(self.course_folder)
        assignment = assignment_from(self.record.assignment, self.setting("settings") or "", course)
        seconds = self.setting("timeout") or assignment.limits.seconds
        return replace(assignment, limits=replace(assignment.limits, seconds=seconds))

    def rubric(self, task_id: str) -> Rubric:
        # A result that has not been regraded may have a task that the settings have since left out.
        task = next((task for task in self.assignment.tasks if task.id == task_id), None)
        return Rubric(task or Task(task_id, "", 0, ""), self.decisions)

    def mask(self, result: Result) -> Mask:
        """What hides whose work this is."""
        return mask_of(result, self.course_words)

    @cached_property
    def course_words(self) -> set[str]:
        return set(re.findall(r"[^\W\d_]+", f"{self.assignment.tasks} {self.assignment.course.opening_code}"))

    def note_totals(self, totals: Mapping[str, float | None]) -> None:
        """Those that have moved, so that the history can say what each change did."""
        for student, now in totals.items():
            last = self.decisions.value(student, "", TOTAL)
            if now != (before := last["to"] if last else None):
                self.records.add(Event(student, "", TOTAL, {"from": before, "to": now}, who=self.decisions.who))
        self.decisions.catch_up()

    @cached_property
    def roster(self) -> Roster:
        return Roster([Person(**person) for person in self.setting("roster") or ()])

    def is_withdrawn(self, student: str) -> bool:
        return bool(self.decisions.value(student, "", WITHDRAWN))

    def has_left(self, group: str, member: Person) -> bool:
        return bool(self.decisions.value(group, member.key, WITHDRAWN))

    @cached_property
    def all_attempts(self) -> dict[str, list[Attempt]]:
        return self.records.attempts()

    @cached_property
    def attempts(self) -> dict[str, list[Attempt]]:
        """Of those who have not been withdrawn."""
        return {student: each for student, each in self.all_attempts.items() if not self.is_withdrawn(student)}

    @cached_property
    def fitting(self) -> dict[str, list[int]]:
        """The people on the roster whom each submission fits."""
        found = {}
        for student, attempts in self.all_attempts.items():
            decided = self.decisions.value(student, "", OWNER)
            found[student] = (
                self.roster.find(Person(**decided)) if decided else self.roster.whose(owner_of(attempts[-1]))
            )
        return found

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """Each submission's people on the roster. Two that fit one person fit nobody, unless one is withdrawn."""
        owners: dict[int, set[str]] = {}
        for student in self.attempts:
            for person in self.fitting[student]:
                owners.setdefault(person, set()).add(student)
        return {
            student: [
                person
                for person in people
                if owners.get(person, set()) <= {student} and not self.has_left(student, self.roster.people[person])
            ]
            for student, people in self.fitting.items()
        }

    @cached_property
    def all_absent(self) -> dict[str, Person]:
        """Those on the roster who have no work."""
        has_work = {person for people in self.fitting.values() for person in people}
        taken, absent = {student.casefold() for student in self.all_attempts}, {}
        for person in (person for at, person in enumerate(self.roster.people) if at not in has_work):
            label = label_of(Owner(person.name or person.key, person.platform, person.platform_id or person.key))
            label = tagged(label, repr(person)) if label.casefold() in taken else label
            taken.add(label.casefold())
            absent[label] = person
        return absent

    @cached_property
    def absent(self) -> dict[str, Person]:
        return {student: person for student, person in self.all_absent.items() if not self.is_withdrawn(student)}

    def students(self) -> list[str]:
        return sorted([*self.attempts, *self.absent], key=str.casefold)

    def withdrawn(self) -> list[str]:
        return sorted(filter(self.is_withdrawn, [*self.all_attempts, *self.all_absent]), key=str.casefold)

    def student_called(self, name: str, is_deciding: bool = False) -> str:
        """By label, or else by a name or id that fits one student."""
        if name in self.all_attempts or name in self.all_absent:
            return name
        people = set(self.roster.whose(Owner(name)))
        fitting = [
            student
            for student, attempts in self.all_attempts.items()
            if name in vars(owner_of(attempts[-1])).values() or people.intersection(self.fitting[student])
        ]
        fitting += [student for student, person in self.all_absent.items() if name in (person.name, *person.logins)]
        if len(fitting) != 1:
            raise UsageError(f'No single student is called "{name}". Copy it from the first column of grades.csv.')
        if is_deciding and len(self.fitting.get(fitting[0], ())) > 1:
            raise UsageError(f'{name} is in a group, and a decision applies to all of it. Name "{fitting[0]}".')
        return fitting[0]

    def current(self, student: str) -> Attempt:
        return current(self.all_attempts[student], self.decisions)

    def work_basis(self, student: str) -> str:
        """What a decision about the whole submission is stored against."""
        return self.current(student).digest if student in self.all_attempts else NO_WORK

    def handin(self, student: str, attempt: Attempt | None = None) -> Handin | None:
        """An attempt's files, with any pin. None if the class does not have them."""
        if student not in self.all_attempts:
            return None
        kept = kept_handin(attempt or self.current(student), self.folder)
        return kept and replace(kept, pinned_file=self.decisions.value(student, "", PINNED_FILE) or "")

    def fingerprint(self, attempt: Attempt, setup: str = "") -> str:
        """Of all that this attempt's marks depend on, under the class's setup unless another is given."""
        pinned = self.decisions.value(attempt.student, "", PINNED_FILE)
        return f"{setup or self.setting('setup')}-{digest(attempt.digest, pinned)}"

    def found(self, attempt: Attempt) -> Result | None:
        """What the kit found, before anybody's decisions."""
        stored = self.records.result(attempt)
        return Result.model_validate_json(stored) if stored else None

    def result(self, student: str) -> Result:
        """As it stands, with all that people have decided."""
        if student in self.all_absent:
            person = self.all_absent[student]
            result = self._without_tasks(student, NOTHING_HANDED_IN)
            result.name, result.platform, result.platform_id = person.name, person.platform, person.platform_id
            result.members = [person]
        else:
            attempt = self.current(student)
            result = self.found(attempt) or self._without_tasks(student, NOT_YET_GRADED)
            self._add_what_the_class_knows(result, attempt)
        apply_decisions(result, self.work_basis(student), self.decisions, self.rubric)
        return result

    def results(self) -> Iterator[Result]:
        return map(self.result, self.students())

    def _without_tasks(self, student: str, problem: str) -> Result:
        name, most = self.record.assignment, self.assignment.max_score
        return Result(assignment=name, student=student, max_score=most, problem=problem)

    def _add_what_the_class_knows(self, result: Result, attempt: Attempt) -> None:
        student, attempts = attempt.student, self.all_attempts[attempt.student]
        result.attempt = attempts.index(attempt) + 1
        result.members = [self.roster.people[person] for person in self.members[student]]
        if len(result.members) == 1 and not (result.platform or result.is_a_group):
            result.name = result.members[0].name or result.name
        if self.decisions.value(student, "", PINNED_FILE):  # A person has seen to the choice.
            result.attention = [note for note in result.attention if not note.startswith("Graded ")]
        doubts: dict[Doubt, str] = {"file": result.review, "attempt": self._compare_with_last_attempt(result, attempt)}
        if self.roster.people and not (result.members or self._have_all_left(student)):
            doubts["owner"] = "This work fits no single person on the roster."
        if self.decisions.value(student, "", SETTLED, attempt.digest):
            doubts = {}
        if result.fingerprint and not result.fingerprint.startswith(self.setting("setup") or ""):
            doubts["stale"] = "Graded with other data, settings or kit version, and not regraded since."
        if self.assignment.late:
            result.late = lateness(self.assignment.late, attempt, attempts, self.decisions, result.members)
            doubts["lateness"] = "" if result.late.is_known else result.late.note
        result.doubts = {doubt: sentence for doubt, sentence in doubts.items() if sentence}
        result.review = " ".join(result.doubts.values())

    def _have_all_left(self, student: str) -> bool:
        people = [self.roster.people[person] for person in self.fitting[student]]
        return bool(people) and all(self.has_left(student, person) for person in people)

    def _compare_with_last_attempt(self, result: Result, attempt: Attempt) -> str:
        """Notes a worse result, and returns any doubt that this attempt is the later one."""
        if result.attempt == 1 or self.decisions.value(attempt.student, "", PINNED_ATTEMPT) == attempt.id:
            return ""
        last = self.all_attempts[attempt.student][result.attempt - 2]
        if not (before := self.found(last)) or before.problem:
            return ""
        if result.problem or result.automatic_score < before.automatic_score:
            had = f"{before.file}, which had {shown(before.automatic_score)} automatic points"
            result.attention.append(f"This replaces the result for {had}.")
        if seems_older(attempt, last):
            return f"Attempt {result.attempt} came last, but its files are older."
        return ""
