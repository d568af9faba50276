"""Everything that waits for a person's decision, and the one action that settles each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from riskgrader.cohort.decisions import CLASH_SETTLED, COMMENT, NAMED, Decisions, digest, typed_number
from riskgrader.desk.classroom import Classroom
from riskgrader.errors import UsageError
from riskgrader.results import Result, TaskResult, total

Kind = Literal["work", "clash", "doubt", "changed", "blanks", "unnamed"]


@dataclass
class Hold:
    kind: Kind
    results: list[Result]  # Several only where students have the same unnamed wrong answer.
    tasks: list[TaskResult] = field(default_factory=list)  # One for each student, or one student's blank answers.
    is_optional: bool = False  # The mark stands if nobody looks.
    named_before: Mapping[str, object] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """It changes with the evidence, so a decision is never applied to something that the marker did not see."""
        seen = [(task.id, task.review, task.score, task.written) for task in self.tasks]
        return digest(self.kind, [(result.student, result.attempt, result.review) for result in self.results], seen)


def holds(room: Classroom) -> list[Hold]:
    found: list[Hold] = []
    unnamed: dict[tuple[str, str], Hold] = {}
    named: dict[tuple[str, str], Mapping[str, object]] = defaultdict(dict)
    for student, result in sorted(room.results.items(), key=lambda item: room.aliases[item[0]]):
        found += _of_student(room.store.decisions, result)
        for task in (task for task in result.tasks if task.unnamed_values and task.unnamed_points):
            key = task.id, task.unnamed_values
            if not task.override:
                hold = unnamed.setdefault(key, Hold("unnamed", [], is_optional=True))
                hold.results.append(result)
                hold.tasks.append(task)
                hold.is_optional &= not task.kit_review
            elif given := room.store.decisions.value(student, task.id, NAMED):
                named[key] = given
    for key, hold in unnamed.items():
        hold.named_before = named[key]
        hold.is_optional &= not named[key]  # Late work should get what the others got.
    return sorted(
        [*found, *unnamed.values()], key=lambda hold: (hold.is_optional, hold.kind != "work", -len(hold.results))
    )


def _of_student(decisions: Decisions, result: Result) -> Iterator[Hold]:
    if result.review or (result.score is None and result.attempt):
        yield Hold("work", [result])
    for task in result.tasks:
        if decisions.clashes(result.student, task.id):
            yield Hold("clash", [result], [task])
        elif task.kit_review and not (task.unnamed_values and task.unnamed_points and not task.override):
            yield Hold("doubt", [result], [task])
        elif task.has_changed:
            yield Hold("changed", [result], [task])
    if blanks := [task for task in result.tasks if task.unmarked and task.written and not task.written.text]:
        yield Hold("blanks", [result], blanks)


def settle(decisions: Decisions, hold: Hold, form: Mapping[str, str]) -> None:
    """Holds on the work as a whole are settled by `appeals.decide`."""
    student, why = hold.results[0].student, form.get("why", "").strip()
    if hold.kind == "blanks":
        for task in hold.tasks:
            decisions.mark(student, task, number_in(form.get(f"mark {task.id}", "0")))
    elif hold.kind == "unnamed":
        _name(decisions, hold, why, number_in(form.get("credit", "0")) / 100)
    elif "other" in form:
        task, clash = hold.tasks[0], decisions.clashes(student, hold.tasks[0].id)[int(form["other"])]
        decisions.add(student, task.id, CLASH_SETTLED, True, why)
        reason = "" if clash.value["kind"] == COMMENT else why or "Checked by a marker."
        decisions.add(student, task.id, clash.value["kind"], clash.value["value"], reason, clash.basis)
    else:
        mark = None if "keep" in form else number_in(form.get("mark", ""))
        decisions.settle(student, hold.tasks[0], mark, why)


def _name(decisions: Decisions, hold: Hold, name: str, credit: float) -> None:
    if not 0 <= credit <= 1 or (credit and not name):
        raise UsageError("Give a credit from 0 to 100%, and say what the mistake is. The students see it.")
    for result, task in zip(hold.results, hold.tasks, strict=True):
        mark = min(total(task.automatic_score + credit * task.unnamed_points), task.automatic_max)
        decisions.override(result.student, task, mark, name or "Checked by a marker.")
        if name:
            decisions.add(result.student, task.id, NAMED, {"name": name, "credit": credit}, basis=task.unnamed_values)


def number_in(text: str) -> float:
    if (number := typed_number(text)) is None:
        raise UsageError(f'"{text}" is not a number.' if text else "Type the mark first.")
    return number
