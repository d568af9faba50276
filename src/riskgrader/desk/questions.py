"""Marking one question across the class: its rubric, who is handed which answer, and which answers are alike."""

import secrets
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from riskgrader.cohort.decisions import COMMENT, ITEMS, MARK, RUBRIC, Decisions, written_basis
from riskgrader.cohort.records import now
from riskgrader.desk.classroom import Classroom
from riskgrader.errors import UsageError
from riskgrader.results import WrittenAnswer, total
from riskgrader.tasks import Task

FULL, CHOICE, NOTHING = "full", "choice", "nothing"  # Items whose points depend on the student's own maximum.
Item = dict[str, Any]  # "id", "text" and "points".
_HELD_FOR_SECONDS = 30 * 60  # After which an answer on an abandoned screen goes to another marker.
_ALIKE, _A_GUIDE = 0.6, 0.15
_UNLIKE_MARKS = 0.3  # Of the maximum.


@dataclass(frozen=True)
class Marked:
    student: str
    answer: WrittenAnswer
    who: str


class Question:
    def __init__(self, room: Classroom, task: Task) -> None:
        self.room, self.task = room, task
        self._handed: dict[str, tuple[set[str], float]] = {}  # By marker: the students on their screen, and since when.
        self._version = -1
        self._read()

    def _read(self) -> None:
        if self._version == self.room.version:
            return
        self._version = self.room.version
        tasks = ((s, at, t) for s, result in self.room.results.items() for at, t in enumerate(result.tasks))
        mine = [(student, at, task) for student, at, task in tasks if task.id == self.task.id and task.written]
        mine.sort(key=lambda entry: self.room.aliases[entry[0]])
        self._places = {student: at for student, at, _ in mine}
        self._rows = {student: row for row, student in enumerate(self._places)}
        self._words = {student: written_basis(task) for student, _, task in mine}
        texts = [self.answer(student).text for student in self._places] or [""]
        counts = HashingVectorizer(ngram_range=(1, 2), alternate_sign=False, norm=None, n_features=2**16).transform(
            texts
        )
        self._vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts).tocsr()

    @property
    def students(self) -> list[str]:
        self._read()
        return list(self._places)

    def answer(self, student: str) -> WrittenAnswer:
        self._read()
        if student not in self._places or not (
            written := self.room.results[student].tasks[self._places[student]].written
        ):
            raise UsageError(f"That work has no written part in {self.task.id} now.")
        return written

    def waiting(self) -> list[str]:
        return [s for s in self.students if (answer := self.answer(s)).mark is None or answer.changed]

    def twins(self, student: str) -> list[str]:
        """Those with the very same words and the same mark so far, who are marked together."""
        mine = self.answer(student)
        same = (s for s in self._places if self._words[s] == self._words[student] and s != student and mine.text)
        return [
            student,
            *(s for s in same if self.answer(s).model_dump(exclude={"text"}) == mine.model_dump(exclude={"text"})),
        ]

    def holder(self, student: str, marker: str) -> str:
        """The other marker, if any, who has it on their screen."""
        fresh = time.monotonic() - _HELD_FOR_SECONDS
        return next((m for m, (held, at) in self._handed.items() if m != marker and at > fresh and student in held), "")

    def hand(self, student: str, marker: str) -> None:
        if not self.holder(student, marker):
            self._handed[marker] = set(self.twins(student)), time.monotonic()

    def release(self, marker: str) -> None:
        self._handed.pop(marker, None)

    def next_for(self, marker: str, last: str | None, skipped: Sequence[str]) -> str | None:
        """The waiting answer that is most like the last one, and that nobody else has."""
        passed = {twin for student in skipped if student in self._places for twin in self.twins(student)}
        free = [student for student in self.waiting() if not self.holder(student, marker) and student not in passed]
        likeness = self._likeness(last) if last in self._rows else np.zeros(len(self._rows))
        return max(free, key=lambda s: (bool(self.answer(s).text), likeness[self._rows[s]]), default=None)

    def _likeness(self, student: Any) -> Any:
        return self._vectors @ self._vectors[self._rows[student]].toarray().ravel()

    def marked(self) -> Iterator[Marked]:
        """By a person, so not the blanks that have 0 by default."""
        for student in self.students:
            if (mark := self._marked(student)) is not None:
                yield mark

    def _marked(self, student: str) -> Marked | None:
        decisions, answer = self.room.store.decisions, self.answer(student)
        event = decisions.items(student, self.task.id) or decisions.latest(student, self.task.id, MARK)
        return Marked(student, answer, event.who) if event and event.value is not None and not answer.changed else None

    def guide(self, student: str) -> Marked | None:
        likeness, twins, students = self._likeness(student), self.twins(student), self.students
        nearest = (students[row] for row in np.argsort(-likeness) if likeness[row] >= _A_GUIDE)
        return next(filter(None, (self._marked(other) for other in nearest if other not in twins)), None)

    def comments(self) -> list[str]:
        used = Counter(comment for student in self.students if (comment := self.answer(student).comment))
        return [comment for comment, _ in used.most_common(50)]

    def rubric(self) -> list[Item]:
        stored: list[Item] | None = self.room.store.decisions.value("", self.task.id, RUBRIC)
        written = self.task.written
        shares = (written.items or ((0.5, "Partly right"),)) if written else ()
        usual = [
            {"id": f"part{at}", "text": text, "points": total(share * written.points if written else 0)}
            for at, (share, text) in enumerate(shares)
        ]
        return usual if stored is None else stored

    def items_for(self, student: str) -> list[Item]:
        """The first is on key 1, and the last on key 0."""
        most = self.answer(student).max_score
        for_choice = total(most - (self.task.written.points if self.task.written else 0))
        choice = [{"id": CHOICE, "text": "The choice is right", "points": for_choice}] * (0 < for_choice < most)
        full, nothing = (
            {"id": FULL, "text": "Complete and right", "points": most},
            {"id": NOTHING, "text": "No credit", "points": 0},
        )
        return [full, *self.rubric(), *choice, nothing]

    def chosen(self, student: str) -> list[str]:
        items = self.room.store.decisions.items(student, self.task.id)
        return [item["id"] for item in items.value] if items and not self.answer(student).changed else []

    def stamp(self, student: str) -> str:
        """What a marker's screen showed, so that a mark is never given to other words or over another's."""
        event = self.room.store.decisions.latest(student, self.task.id, MARK)
        return f"{self._words[student]} {event.id if event else 0}"

    def toggle(self, decisions: Decisions, student: str, item: str) -> None:
        points = {each["id"]: each["points"] for each in self.items_for(student)}
        if item not in points:
            raise UsageError("The rubric has changed. Choose again.")
        chosen = [other for other in self.chosen(student) if other in points and other != item]
        if item not in self.chosen(student):
            # Full marks and part marks replace each other. A deduction alone is taken from full marks.
            rivals = {
                NOTHING,
                *([FULL] if points[item] > 0 else []),
                *(o for o in points if item == FULL and points[o] >= 0),
            }
            chosen = [other for other in chosen if other not in rivals and item != NOTHING]
            chosen = [*(chosen or [FULL] * (points[item] < 0)), item]
        for twin in self.twins(student):
            items = [each for each in self.items_for(twin) if each["id"] in chosen]
            decisions.mark(twin, self.room.task(twin, self.task.id), self._sum(twin, items) if items else None)
            decisions.add(twin, self.task.id, ITEMS, items or None)

    def _sum(self, student: str, items: Sequence[Item]) -> float:
        most, points = self.answer(student).max_score, total(*(item["points"] for item in items))
        return most if points > most - 0.015 else max(points, 0)  # Three thirds, each rounded, are the whole.

    def give(self, decisions: Decisions, student: str, mark: float | None) -> None:
        for twin in self.twins(student):
            decisions.mark(twin, self.room.task(twin, self.task.id), mark)

    def comment(self, decisions: Decisions, student: str, text: str) -> None:
        for twin in self.twins(student) if text != self.answer(student).comment else ():
            decisions.add(twin, self.task.id, COMMENT, text or None)

    def change_item(self, decisions: Decisions, item: str, text: str, points: float) -> None:
        """Adds an item if it has no id. Every mark that rests on the item follows."""
        if not text or abs(points) > self.task.max_score:
            raise UsageError(
                f"An item needs its words, and points from -{self.task.max_score:g} to {self.task.max_score:g}."
            )
        changed = {"id": item or secrets.token_hex(4), "text": text, "points": total(points)}
        rubric = {each["id"]: each for each in (*self.rubric(), changed)}
        if rubric == {each["id"]: each for each in self.rubric()}:
            return
        decisions.add("", self.task.id, RUBRIC, list(rubric.values()))
        for student in self.students:
            before, mark = decisions.items(student, self.task.id), decisions.latest(student, self.task.id, MARK)
            if before and mark and any(each["id"] == item for each in before.value):
                items = [changed if each["id"] == item else each for each in before.value]
                clashes = decisions.clashes(student, self.task.id)
                decisions.add(student, self.task.id, MARK, self._sum(student, items), "The rubric changed.", mark.basis)
                # The items are still the first marker's choice, and a clash with their mark is still open.
                for event in (replace(before, value=items, source=decisions.source, at=now()), *clashes):
                    decisions.records.add(event)
                decisions.catch_up()

    def averages(self) -> dict[str, tuple[int, float]]:
        """For each marker, how many answers they marked and the mean share of the points that they gave."""
        shares = defaultdict(list)
        for mark in self.marked():
            shares[mark.who].append((mark.answer.mark or 0) / mark.answer.max_score)
        return {who: (len(given), statistics.fmean(given)) for who, given in shares.items()}

    def unlike_marks(self) -> list[tuple[Marked, Marked]]:
        """Like answers with unlike marks, the likest first."""
        marked = list({(self._words[m.student], m.answer.mark): m for m in self.marked() if m.answer.text}.values())
        vectors = self._vectors[[self._rows[mark.student] for mark in marked]]
        likeness = np.triu((vectors @ vectors.T).toarray(), 1)
        shares = np.array([(mark.answer.mark or 0) / mark.answer.max_score for mark in marked])
        pairs = np.argwhere((likeness >= _ALIKE) & (np.abs(shares[:, None] - shares) >= _UNLIKE_MARKS))
        return [(marked[a], marked[b]) for a, b in sorted(pairs, key=lambda pair: -likeness[*pair])[:10]]
