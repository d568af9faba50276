"""Everything that waits for a person's decision, and the one action that settles each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from werkzeug.datastructures import MultiDict

from riskgrader.cohort.applying import clashes_of
from riskgrader.cohort.bases import add_bases, digest
from riskgrader.cohort.deciding import decide
from riskgrader.cohort.decisions import KNOWN_MISTAKE, MARK, NAMED, OVERRIDE, SECOND_MARK, SETTLED
from riskgrader.cohort.judging import Judgement, judge
from riskgrader.cohort.numbers import number_in
from riskgrader.cohort.settling import CHECKED, agree, cause_of_hold, settle, take_other_value
from riskgrader.cohort.store import NO_WORK, NOTHING_HANDED_IN, Store
from riskgrader.common.errors import UsageError
from riskgrader.desk.classroom import Classroom
from riskgrader.model.results import Result, TaskResult, WrittenAnswer, shown, total

# In the order in which they are shown. Which work counts comes first, since it can change all the rest.
TITLES = {
    "stale": "Not graded with the present settings",
    "work": "The work as a whole",
    "ungraded": "Could not be graded",
    "lateness": "When it was handed in",
    "clash": "Markers differ",
    "disputed": "The first and second marks differ",
    "changed code": "The code or its result has changed",
    "changed words": "The answer has changed",
    "doubt": "In doubt",
    "unnamed": "An unnamed wrong answer",
    "blank": "Blank answers that may be elsewhere",
    "absent": "Handed in nothing",
}


@dataclass
class Hold:
    kind: str
    results: list[Result]  # Several where one decision serves them all.
    tasks: list[TaskResult] = field(default_factory=list)  # One for each student, or one student's blank answers.
    is_optional: bool = False  # The mark stands if nobody looks.
    named_before: Mapping[str, object] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """It changes with the evidence, so a decision is never applied to something that the marker did not see."""
        work = [(result.student, result.attempt) for result in self.results]
        if self.kind == "blank":
            return digest(self.kind, work, [(task.id, task.written) for task in self.tasks])
        return digest(self.kind, work, [(task.id, task.basis, task.review, task.written) for task in self.tasks])


def holds(room: Classroom) -> list[Hold]:
    results = sorted(room.results.values(), key=lambda result: room.aliases[result.student])
    found = [hold for result in results for hold in _of_student(room.store, result)]
    found += _unnamed(room.store, results)
    if absent := [result for result in room.results.values() if _is_undecided_absence(room.store, result)]:
        found.append(Hold("absent", absent))
    return sorted(found, key=lambda hold: (hold.is_optional, list(TITLES).index(hold.kind), -len(hold.results)))


def _is_undecided_absence(store: Store, result: Result) -> bool:
    is_left = store.decisions.value(result.student, "", SETTLED, NO_WORK)
    return not result.attempt and result.score is None and not is_left


def _is_unnamed(task: TaskResult) -> bool:
    return bool(task.unnamed_values and task.unnamed_points)


def _of_student(store: Store, result: Result) -> Iterator[Hold]:
    for kind in dict.fromkeys(doubt if doubt in ("stale", "lateness") else "work" for doubt in result.doubts):
        yield Hold(kind, [result])
    if result.score is None and result.attempt:
        yield Hold("ungraded", [result])
    blanks = []
    for task in result.tasks:
        cause = cause_of_hold(store, result.student, task)
        if cause == "blank":
            blanks.append(task)
        elif cause and not (cause == "doubt" and _is_unnamed(task)):
            yield Hold(cause, [result], [task])
    if blanks:
        yield Hold("blank", [result], blanks)


def _unnamed(store: Store, results: list[Result]) -> list[Hold]:
    """Students with the same wrong values are settled together."""
    groups: dict[tuple[str, str], Hold] = {}
    for result in results:
        for task in filter(_is_unnamed, result.tasks):
            hold = groups.setdefault((task.id, task.unnamed_values), Hold("unnamed", []))
            if not (task.override or task.earlier_override):
                hold.results.append(result)
                hold.tasks.append(task)
            elif named := store.decisions.value(result.student, task.id, NAMED, task.unnamed_values):
                hold.named_before = named  # Late work should get what the others got.
    for (task_id, values), hold in groups.items():
        hold.named_before = hold.named_before or store.decisions.value("", task_id, KNOWN_MISTAKE, values) or {}
        hold.is_optional = not (hold.named_before or any(task.kit_review for task in hold.tasks))
    return [hold for hold in groups.values() if hold.results]


def known_mistakes(store: Store, task: str) -> list[str]:
    """The names that markers have given to its wrong answers, here or in a class that was carried here."""
    named = [store.decisions.latest(student, task, NAMED) for student in store.attempts]
    events = (*filter(None, named), *store.decisions.every("", task, KNOWN_MISTAKE))
    return sorted({event.value["name"] for event in events if event.value})


def settle_hold(store: Store, hold: Hold, form: MultiDict[str, str]) -> str:
    """Returns what was done. Holds on one student's whole work are settled by `decide`."""
    student, why = hold.results[0].student, form.get("why", "").strip()
    if hold.kind == "absent":
        return _settle_absent(store, hold, form, why)
    if hold.kind == "unnamed":
        return _name(store, hold, why, number_in(form.get("credit", "0")) / 100)
    if hold.kind == "blank":
        return _mark_blanks(store, hold, form)
    task, choice = hold.tasks[0], form.get("choice", "")
    for clash in clashes_of(student, task, store.decisions):
        if choice == f"take {clash.id}":
            return take_other_value(store, task, clash, why)
    if choice == "second" and task.written:
        return agree(
            store, student, task, store.decisions.value(student, task.id, SECOND_MARK, task.written.basis), why
        )
    if choice == "automatic":
        judge(store, Judgement(student, task, OVERRIDE, None, why))
        store.decisions.add(student, task.id, SETTLED, True, why, task.basis)
        return f"{task.id} has its automatic mark, {shown(task.automatic_score)}."
    return settle(store, student, task, None if choice == "keep" else number_in(form.get("mark", "")), why)


def _mark_blanks(store: Store, hold: Hold, form: MultiDict[str, str]) -> str:
    """An empty box gives no mark, unless the marker asks for zeros."""
    unless_typed = "0" if form.get("choice") == "zero" else ""
    typed = [(task, form.get(f"mark {task.id}", "").strip() or unless_typed) for task in hold.tasks]
    marks = [Judgement(hold.results[0].student, task, MARK, number_in(text)) for task, text in typed if text]
    if not marks:
        raise UsageError("Type at least one mark.")
    return " ".join(judge(store, mark).sentence for mark in marks)


def earlier_words(store: Store, student: str, task: TaskResult) -> WrittenAnswer | None:
    """The version of a changed answer that had the mark, if the class still has it."""
    mark = task.written and store.decisions.earlier(student, task.id, MARK, task.written.basis)
    for result in filter(None, map(store.found, store.all_attempts[student])):
        add_bases(result)
        for written in (each.written for each in result.tasks if each.id == task.id):
            if mark and written and written.basis == mark.basis:
                return store.mask(store.result(student)).throughout(written)
    return None


def _settle_absent(store: Store, hold: Hold, form: MultiDict[str, str], why: str) -> str:
    students = [result.student for result in hold.results if result.student in form.getlist("student")]
    if not students:
        raise UsageError("Tick at least one student.")
    decisions = {"zero": ("whole-mark", "0"), "leave": ("settle", "work"), "withdraw": ("withdraw", "yes")}
    what, value = decisions.get(form.get("choice", ""), decisions["leave"])
    for student in students:
        sentence = decide(store, student, what, value, why or NOTHING_HANDED_IN)
    return f"For {', '.join(students[:20])}: {sentence}"


def _name(store: Store, hold: Hold, name: str, credit: float) -> str:
    if not 0 <= credit <= 1 or (credit and not name):
        raise UsageError("Give a credit from 0 to 100%, and say what the mistake is. The students see it.")
    for result, task in zip(hold.results, hold.tasks, strict=True):
        if name:
            named = {"name": name, "credit": credit}
            store.decisions.add(result.student, task.id, NAMED, named, basis=task.unnamed_values)
        mark = min(total(task.automatic_score + credit * task.unnamed_points), task.automatic_max)
        judge(store, Judgement(result.student, task, OVERRIDE, mark, name or CHECKED))
    return f"That answer to {hold.tasks[0].id} keeps {credit:.0%} of its marks."
