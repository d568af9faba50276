"""The decisions that a person makes about one student, as `decide` and the desk's forms name them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from riskgrader.cohort import decisions as kinds
from riskgrader.cohort.intake import carry_decisions
from riskgrader.cohort.judging import Judgement, judge
from riskgrader.cohort.lateness import on_time_basis
from riskgrader.cohort.numbers import checked, number_in
from riskgrader.cohort.roster import Roster
from riskgrader.cohort.settling import settle
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.model.results import Person, Result, TaskResult, shown, total

NONE = "none"
CHANGE_WHAT_IS_GRADED = ("pin-attempt", "pin-file", "withdraw")


@dataclass(frozen=True)
class _Request:
    store: Store
    result: Result
    text: str | None  # None takes the decision back.
    why: str

    def add(self, kind: str, value: object, basis: str = "", task: str = "") -> None:
        self.store.decisions.add(self.result.student, task, kind, value, self.why, basis)

    def task_and_mark(self, needs_mark: bool = True) -> tuple[TaskResult, float | None]:
        task_id, _, mark = (self.text or "").partition("=")
        if needs_mark and not mark:
            raise UsageError(f"Give the mark, as in {task_id}=2, or {task_id}={NONE} to clear it.")
        return task_in(self.result, task_id), None if mark.casefold() in ("", NONE) else number_in(mark)


@dataclass(frozen=True)
class _Decision:
    make: Callable[[_Request], str]
    needs_reason: bool = False
    needs_work: bool = True


def decide(store: Store, student: str, what: str, value: str, why: str) -> str:
    """Returns what was done. A value of "none" takes a decision back, and both stay in the history."""
    refuse_unknown([what], list(DECISIONS), "a decision")
    decision, result = DECISIONS[what], store.result(student)
    is_taken_back = value.casefold().rpartition("=")[2] == NONE
    if decision.needs_reason and not (why or is_taken_back):
        raise UsageError("That needs a reason, which the student sees.")
    if decision.needs_work and not result.attempt:
        raise UsageError(f"{student} has handed in nothing.")
    sentence = decision.make(_Request(store, result, None if value.casefold() == NONE else value, why))
    store.forget()
    return sentence


def withdraw_member(store: Store, name: str, value: str, why: str) -> str | None:
    """From their group, which keeps its work and its marks. None if the name is not that of a group's member."""
    group = store.student_called(name)
    people = [store.roster.people[person] for person in store.fitting.get(group, ())]
    named = [people[at] for at in Roster(people).find(Person(name=name, logins=[name]))]
    named = named or [person for person in people if person.key == name]
    if len(people) < 2 or not named:
        return None
    has_left = _is_yes(None if value.casefold() == NONE else value)
    store.decisions.add(group, named[0].key, kinds.WITHDRAWN, has_left, why)
    store.forget()
    return f"{named[0].name or name} is {'withdrawn from' if has_left else 'a member of'} {group}."


def task_in(result: Result, task_id: str) -> TaskResult:
    for task in result.tasks:
        if task.id == task_id:
            return task
    raise UsageError(f'There is no task "{task_id}" in this work.')


def _settle(request: _Request) -> str:
    store, result = request.store, request.result
    if request.text not in ("work", "lateness"):
        task, mark = request.task_and_mark(needs_mark=False)
        return settle(store, result.student, task, mark, request.why)
    is_about_the_work = bool(result.doubts.keys() - {"lateness", "stale"}) or not result.attempt
    if request.text == "work" and is_about_the_work:
        request.add(kinds.SETTLED, True, store.work_basis(result.student))
        return "The work is kept as it was graded." if result.attempt else "They are left without a mark."
    if "lateness" in result.doubts:
        request.add(kinds.SETTLED, True, on_time_basis(store.current(result.student)))
        return "The work is taken as on time."
    raise UsageError("It has to be graded again." if result.doubts else "The work is not held for that.")


def _give(kind: str, request: _Request) -> str:
    task, mark = request.task_and_mark()
    return judge(request.store, Judgement(request.result.student, task, kind, mark, request.why)).sentence


def _pin_attempt(request: _Request) -> str:
    attempts, text = request.store.all_attempts[request.result.student], request.text
    if text is None:
        request.add(kinds.PINNED_ATTEMPT, None)
        return "The latest attempt counts."
    if not (text.isdecimal() and 1 <= int(text) <= len(attempts)):
        raise UsageError(f"The attempts are numbered 1 to {len(attempts)}.")
    request.add(kinds.PINNED_ATTEMPT, attempts[int(text) - 1].id)
    return f"Attempt {text} counts."


def _pin_file(request: _Request) -> str:
    files, text = request.result.files, request.text
    if text is None:
        request.add(kinds.PINNED_FILE, None)
        return "The kit chooses the file."
    fitting = [text] if text in files else [path for path in files if text == path.rpartition("/")[2]]
    if len(fitting) != 1:
        raise UsageError(f"Name one of their files: {', '.join(files) or 'there are none to choose from'}.")
    request.add(kinds.PINNED_FILE, fitting[0])
    return f"{fitting[0]} is graded."


def _owner(request: _Request) -> str:
    store = request.store
    if request.text is None:
        request.add(kinds.OWNER, None)
        return "The work is matched to the roster by its name."
    if not (person := store.absent.get(store.student_called(request.text))):
        raise UsageError(f"{request.text} has other work already.")
    awaited = dict(store.absent)
    request.add(kinds.OWNER, person.model_dump())
    store.forget()
    return " ".join([f"The work belongs to {person.name or person.key}.", *carry_decisions(store, awaited)])


def _submitted(request: _Request) -> str:
    moment = _moment(request.text)
    request.add(kinds.SUBMITTED, moment, task=str(request.store.current(request.result.student).id))
    return f"It was handed in at {moment.replace('T', ' ')}." if moment else "The typed time is taken back."


def _extend(request: _Request) -> str:
    request.add(kinds.EXTENSION, moment := _moment(request.text))
    return f"The deadline is extended to {moment.replace('T', ' ')}." if moment else "The extension is taken back."


def _waive(request: _Request) -> str:
    request.add(kinds.WAIVER, is_waived := _is_yes(request.text))
    return "Any late penalty is waived." if is_waived else "Lateness is not waived."


def _withdraw(request: _Request) -> str:
    request.add(kinds.WITHDRAWN, is_withdrawn := _is_yes(request.text))
    return "They are withdrawn. Their records stay." if is_withdrawn else "They are in the class."


def _adjust(request: _Request) -> str:
    points = None if request.text is None else total(number_in(request.text))
    request.add(kinds.ADJUSTMENT, points)
    return f"The total is adjusted by {shown(points)}." if points else "The total is not adjusted."


def _whole_mark(request: _Request) -> str:
    result = request.result
    if not result.problem:
        raise UsageError("This work was graded. Use an override or an adjustment instead.")
    mark = None if request.text is None else checked(number_in(request.text), result.max_score)
    request.add(kinds.WHOLE_MARK, mark, request.store.work_basis(result.student))
    return "The whole mark is taken back." if mark is None else f"The whole mark is {shown(mark)}."


def _is_yes(text: str | None) -> bool:
    answer = "no" if text is None else text.casefold()
    refuse_unknown([answer], ["yes", "no"], "an answer")
    return answer == "yes"


def _moment(text: str | None) -> str | None:
    """A date alone means the end of that day."""
    if text is None:
        return None
    is_date_alone = len(text) == len("2026-12-06")
    try:
        return datetime.fromisoformat(f"{text}T23:59:59" if is_date_alone else text).isoformat()
    except ValueError as error:
        raise UsageError(f'"{text}" is not a time. Write it as 2026-12-06T12:00.') from error


DECISIONS = {
    "settle": _Decision(_settle, needs_work=False),
    "override": _Decision(partial(_give, kinds.OVERRIDE), needs_reason=True),
    "mark": _Decision(partial(_give, kinds.MARK)),
    "second-mark": _Decision(partial(_give, kinds.SECOND_MARK)),
    "pin-attempt": _Decision(_pin_attempt),
    "pin-file": _Decision(_pin_file),
    "owner": _Decision(_owner),
    "submitted": _Decision(_submitted),
    "extend": _Decision(_extend, needs_reason=True, needs_work=False),
    "waive": _Decision(_waive, needs_reason=True, needs_work=False),
    "adjust": _Decision(_adjust, needs_reason=True, needs_work=False),
    "whole-mark": _Decision(_whole_mark, needs_reason=True, needs_work=False),
    "withdraw": _Decision(_withdraw, needs_work=False),
}
