"""Marking one question across the class: who is handed which answer, and what each key does to it."""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from riskgrader.cohort.decisions import AT_THE_DESK, MARK
from riskgrader.cohort.judging import WHATEVER_STANDS, Judgement, Receipt, judge
from riskgrader.cohort.records import Event
from riskgrader.cohort.rubrics import Rubric
from riskgrader.desk.classroom import Classroom
from riskgrader.desk.likeness import Likeness
from riskgrader.errors import UsageError
from riskgrader.results import WrittenAnswer
from riskgrader.tasks import Task

_HANDED_FOR_SECONDS = 90  # An open page says more often than this that it is still there.
_ALIKE, _A_GUIDE = 0.6, 0.15
_UNLIKE_MARKS = 0.3  # Of the maximum.
_MOST_PAIRS = 10


@dataclass(frozen=True)
class Marked:
    student: str
    answer: WrittenAnswer
    event: Event

    @property
    def share(self) -> float:
        return (self.answer.mark or 0) / self.answer.max_score if self.answer.max_score else 0


@dataclass(frozen=True)
class Seen:
    """What was on a marker's screen."""

    student: str
    basis: str
    event_id: int  # Of the mark or the comment that it showed, or 0.


def value_seen(room: Classroom, seen: Seen, task: str, kind: str) -> tuple[Any, Any]:
    """The value that a marker changes, and what `judge` may take them to have seen.

    Their own last action may not have reached their screen yet, and is no clash.
    """
    decisions = room.store.decisions
    events = decisions.every(seen.student, task, kind, seen.basis)
    if events and events[-1].who == decisions.who and events[-1].source.startswith(AT_THE_DESK):
        return events[-1].value, WHATEVER_STANDS
    if not events or events[-1].id == seen.event_id:
        return (events[-1].value if events else None), WHATEVER_STANDS
    value = next((event.value for event in events if event.id == seen.event_id), None)
    return value, value


class Question:
    def __init__(self, room: Classroom, task: Task) -> None:
        self.room, self.task = room, task
        self._handed: dict[str, tuple[set[str], float]] = {}  # By marker: the students on their screen, and when.
        self._version = -1
        self._read()

    def _read(self) -> None:
        if self._version == self.room.version:
            return
        self._version = self.room.version
        self._places = {
            student: at
            for student in sorted(self.room.results, key=self.room.aliases.__getitem__)
            for at, task in enumerate(self.room.results[student].tasks)
            if task.id == self.task.id and task.written
        }
        self._likeness = Likeness({student: self.answer(student).text for student in self._places})

    @property
    def rubric(self) -> Rubric:
        return self.room.store.rubric(self.task.id)

    @property
    def students(self) -> list[str]:
        self._read()
        return list(self._places)

    def answer(self, student: str) -> WrittenAnswer:
        self._read()
        written = self.room.results[student].tasks[self._places[student]].written if student in self._places else None
        if not written:
            raise UsageError(f"That work has no written part in {self.task.id} now.")
        return written

    def event(self, student: str, kind: str = MARK) -> Event | None:
        return self.room.store.decisions.latest(student, self.task.id, kind, self.answer(student).basis)

    def given(self, student: str, kind: str = MARK) -> Any:
        event = self.event(student, kind)
        return event.value if event else None

    def waiting(self) -> list[str]:
        return [student for student in self.students if self.answer(student).mark is None]

    def twins(self, student: str) -> list[str]:
        """The student, and those with the very same words and the same mark so far. They are marked together."""
        mine = self.answer(student)
        if not mine.text:
            return [student]
        same_words = (other for other in self._places if other != student and self.answer(other).basis == mine.basis)
        return [student, *(other for other in same_words if self._state(other) == self._state(student))]

    def _state(self, student: str) -> tuple[object, ...]:
        answer = self.answer(student)
        clashes = self.room.store.decisions.clashes(student, self.task.id, answer.basis)
        return self.given(student), answer.comment, answer.earlier_mark, clashes

    def holder(self, student: str, marker: str) -> str:
        """The other marker, if any, who has it on their screen."""
        lately = time.monotonic() - _HANDED_FOR_SECONDS
        others = (other for other, (held, at) in self._handed.items() if at > lately and student in held)
        return next((other for other in others if other != marker), "")

    def hand(self, student: str, marker: str) -> None:
        self._handed[marker] = set(self.twins(student)), time.monotonic()

    def release(self, marker: str) -> None:
        self._handed.pop(marker, None)

    def next_for(self, marker: str, last: str | None, skipped: Sequence[str]) -> str | None:
        """The waiting answer that is most like the last one, and that nobody else has."""
        waiting = self.waiting()
        passed = {twin for student in skipped if student in self._places for twin in self.twins(student)}
        free = [student for student in waiting if student not in passed and not self.holder(student, marker)]
        likeness = self._likeness.to(last)
        return max(free, key=lambda student: (bool(self.answer(student).text), likeness[student]), default=None)

    def marked_before(self, marker: str, student: str | None) -> str | None:
        """The answer that this marker marked before that one, or else their last."""
        own = sorted((mark for mark in self.marked() if mark.event.who == marker), key=lambda mark: mark.event.id)
        students = [mark.student for mark in own]
        if student in students:
            twins = self.twins(student)
            students = [other for other in students[: students.index(student)] if other not in twins]
        return students[-1] if students else None

    def marked(self) -> Iterator[Marked]:
        """By a person, so not the blanks that have 0 by default."""
        return filter(None, map(self._marked, self.students))

    def _marked(self, student: str) -> Marked | None:
        answer, event = self.answer(student), self.event(student)
        is_marked = event and event.value is not None and answer.mark is not None
        return Marked(student, answer, event) if event and is_marked else None

    def guide(self, student: str) -> Marked | None:
        twins, likeness = self.twins(student), self._likeness.to(student)
        near = (other for other in likeness if likeness[other] >= _A_GUIDE and other not in twins)
        return next(filter(None, map(self._marked, sorted(near, key=lambda other: -likeness[other]))), None)

    def comments(self) -> list[str]:
        used = Counter(comment for student in self.students if (comment := self.answer(student).comment))
        return [comment for comment, _ in used.most_common(50)]

    def toggle(self, seen: Seen, item: str) -> Receipt:
        before, _ = value_seen(self.room, seen, self.task.id, MARK)
        return self.give(seen, MARK, self.rubric.toggled(before, item, self.answer(seen.student).max_score))

    def give(self, seen: Seen, kind: str, value: Any) -> Receipt:
        _, replaces = value_seen(self.room, seen, self.task.id, kind)
        is_up_to_date = replaces is WHATEVER_STANDS and seen.basis == self.answer(seen.student).basis
        receipts = []
        for student in self.twins(seen.student) if is_up_to_date else [seen.student]:
            task = self.room.task(student, self.task.id)
            receipts.append(judge(self.room.store, Judgement(student, task, kind, value, "", seen.basis, replaces)))
        return receipts[0]

    def averages(self) -> dict[str, tuple[int, float]]:
        """For each marker, how many answers they marked and the mean share of the points that they gave."""
        shares = defaultdict(list)
        for mark in self.marked():
            shares[mark.event.who].append(mark.share)
        return {who: (len(given), statistics.fmean(given)) for who, given in shares.items()}

    def unlike_marks(self) -> list[tuple[Marked, Marked]]:
        """Like answers with unlike marks, the likest first."""
        distinct = {(mark.answer.basis, mark.answer.mark): mark for mark in self.marked() if mark.answer.text}
        marks = {mark.student: mark for mark in distinct.values()}
        pairs = ((marks[first], marks[second]) for first, second in self._likeness.pairs(list(marks), _ALIKE))
        return list(
            islice((pair for pair in pairs if abs(pair[0].share - pair[1].share) >= _UNLIKE_MARKS), _MOST_PAIRS)
        )
