"""Marking one question across the class: who is handed which answer, and what each key does to it."""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from riskgrader.cohort.decisions import AT_THE_DESK, COMMENT, COMMENT_BANK, MARK, SECOND_COMMENT, SECOND_MARK
from riskgrader.cohort.judging import WHATEVER_STANDS, Judgement, Receipt, judge
from riskgrader.cohort.records import Event
from riskgrader.cohort.rubrics import Rubric
from riskgrader.common.errors import UsageError
from riskgrader.desk.classroom import Classroom
from riskgrader.desk.likeness import Likeness
from riskgrader.model.results import SecondMarking, WrittenAnswer
from riskgrader.model.tasks import Task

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
    """For its first marks."""

    mark_kind, comment_kind, is_second = MARK, COMMENT, False

    def __init__(self, room: Classroom, task: Task) -> None:
        self.room, self.task = room, task
        self._handed: dict[str, tuple[set[str], float]] = {}  # By marker: the students on their screen, and when.
        self._version = -1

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
        self._likeness = Likeness({student: self._written(student).text for student in self._places})

    @property
    def key(self) -> str:
        """In its pages' addresses."""
        return self.task.id

    @property
    def rubric(self) -> Rubric:
        return self.room.store.rubric(self.task.id)

    @property
    def students(self) -> list[str]:
        self._read()
        return list(self._places)

    def answer(self, student: str) -> WrittenAnswer:
        return self._written(student)

    def anonymous(self, student: str) -> WrittenAnswer:
        answer = self.answer(student)
        return answer.model_copy(update={"text": self.room.mask(student)(answer.text)})

    def is_barred(self, student: str, marker: str) -> bool:
        """Whether they gave its other mark."""
        return self._other_marker(student).casefold() == marker.casefold()

    def is_hidden(self, student: str, marker: str) -> bool:
        """Whether it has a mark that they must not see, since they may be its second marker."""
        second = self._written(student).second
        return bool(second and second.mark is None and second.first_by not in ("", marker))

    def _written(self, student: str) -> WrittenAnswer:
        self._read()
        written = self.room.results[student].tasks[self._places[student]].written if student in self._places else None
        if not written:
            raise UsageError(f"That work has no written part in {self.task.id} now.")
        return written

    def event(self, student: str, kind: str = "") -> Event | None:
        basis = self._written(student).basis
        return self.room.store.decisions.latest(student, self.task.id, kind or self.mark_kind, basis)

    def given(self, student: str) -> Any:
        event = self.event(student)
        return event.value if event else None

    def waiting(self, marker: str = "") -> list[str]:
        """With a marker, those that they may mark."""
        unmarked = [student for student in self.students if self.answer(student).mark is None]
        return [student for student in unmarked if not (marker and self.is_barred(student, marker))]

    def twins(self, student: str) -> list[str]:
        """The student, and those with the very same words and the same mark so far. They are marked together."""
        mine = self.answer(student)
        if not mine.text:
            return [student]
        same_words = (other for other in self.students if other != student and self._written(other).basis == mine.basis)
        return [student, *(other for other in same_words if self._state(other) == self._state(student))]

    def _state(self, student: str) -> tuple[object, ...]:
        answer = self.answer(student)
        clashes = self.room.store.decisions.clashes(student, self.task.id, answer.basis)
        return self.given(student), answer.comment, answer.earlier_mark, clashes, self._other_marker(student)

    def _other_marker(self, student: str) -> str:
        second = self._written(student).second
        return second.by if second else ""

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
        waiting = self.waiting(marker)
        passed = {twin for student in skipped for twin in self.twins(student)}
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

    def guide(self, student: str, marker: str) -> Marked | None:
        twins, likeness = self.twins(student), self._likeness.to(student)
        near = (other for other in self.students if likeness[other] >= _A_GUIDE and other not in twins)
        shown = (
            other for other in sorted(near, key=lambda other: -likeness[other]) if not self.is_hidden(other, marker)
        )
        return next(filter(None, map(self._marked, shown)), None)

    def comments(self, marker: str) -> list[str]:
        shown = (student for student in self.students if not self.is_hidden(student, marker))
        used = Counter(comment for student in shown if (comment := self.answer(student).comment))
        carried = self.room.store.decisions.value("", self.task.id, COMMENT_BANK) or []
        return list(dict.fromkeys([*(comment for comment, _ in used.most_common(50)), *carried]))

    def toggle(self, seen: Seen, item: str) -> Receipt:
        before, _ = value_seen(self.room, seen, self.task.id, self.mark_kind)
        return self.give(seen, self.mark_kind, self.rubric.toggled(before, item, self.answer(seen.student).max_score))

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
            second = mark.answer.second
            if second and second.is_agreed:  # It is still the first marker's answer.
                shares[second.first_by].append((second.first_mark or 0) / mark.answer.max_score)
            else:
                shares[mark.event.who].append(mark.share)
        return {who: (len(given), statistics.fmean(given)) for who, given in shares.items()}

    def unlike_marks(self) -> list[tuple[Marked, Marked]]:
        """Like answers with unlike marks, the likest first."""
        shown = (mark for mark in self.marked() if mark.answer.text and not self.is_hidden(mark.student, ""))
        distinct = {(mark.answer.basis, mark.answer.mark): mark for mark in shown}
        marks = {mark.student: mark for mark in distinct.values()}
        pairs = ((marks[first], marks[second]) for first, second in self._likeness.pairs(list(marks), _ALIKE))
        return list(
            islice((pair for pair in pairs if abs(pair[0].share - pair[1].share) >= _UNLIKE_MARKS), _MOST_PAIRS)
        )


class SecondQuestion(Question):
    """The same question, for its second marks. Nothing here gives a first mark away."""

    mark_kind, comment_kind, is_second = SECOND_MARK, SECOND_COMMENT, True

    @property
    def key(self) -> str:
        return f"second:{self.task.id}"

    @property
    def students(self) -> list[str]:
        return [student for student in super().students if self._written(student).second]

    def answer(self, student: str) -> WrittenAnswer:
        written = self._written(student)
        second = written.second or SecondMarking()
        own = {"mark": second.mark, "items": second.items, "comment": second.comment}
        return written.model_copy(update=own | {"changed": False, "earlier_mark": None, "second": None})

    def is_hidden(self, student: str, marker: str) -> bool:
        """From its first marker, until they have given their own."""
        second = self._written(student).second
        return bool(second and second.first_mark is None and second.by not in ("", marker))

    def _other_marker(self, student: str) -> str:
        second = self._written(student).second
        return second.first_by if second else ""
