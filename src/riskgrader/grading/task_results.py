"""Turns one submission's verdicts into each task's score and feedback."""

from collections.abc import Mapping
from typing import Any

from riskgrader.grading.evidence import what_was_checked, wrong_values
from riskgrader.grading.points import drops_a_choice, points_for_marker, scored
from riskgrader.marking import accounts
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.excerpts import Excerpts
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.scoring import Ledger
from riskgrader.marking.stages import Marking
from riskgrader.marking.verdicts import Fault
from riskgrader.model.results import Finding, Tally, TaskResult
from riskgrader.model.tasks import Task
from riskgrader.prose.written import written_answer
from riskgrader.runner.documents import Place
from riskgrader.runner.program import Program


class Scorer:
    """Ask for the tasks in order: a mistake is charged in the first one that has it."""

    def __init__(
        self,
        context: Context,
        marking: Marking,
        program: Program | None,
        credit: Mapping[str, float],
        is_a_handout: bool,
    ) -> None:
        self._context, self._marking, self._is_a_handout = context, marking, is_a_handout
        self._ledger, self._credit = Ledger(marking.verdicts, context.settings, context.knows_the_names), credit
        self._excerpts = Excerpts(program, context, marking.errors.causes) if program else None

    def result(self, task: Task, exercise: Exercise | None) -> TaskResult:
        self._context.task = task.id
        shared: dict[str, Any] = {"id": task.id, "title": task.title, "prompt": task.prompt}
        shared |= {"status": "manual", "automatic_score": 0, "automatic_max": 0}  # Until it is scored.
        if exercise:
            tally, result = self._unscored(task, exercise, shared)
        else:
            written = written_answer(task, self._marking.words, 0, is_computed=False)
            if task.points:
                later = Finding(kind="other", message="This task is checked at grading.")
                return TaskResult(written=written, findings=[later], **shared)
            tally, result = Tally(), TaskResult(written=written, **shared)
        if not (self._may_be_one_of_two_runs(result) or drops_a_choice(tally, task)):
            result.tally = tally
        return scored(result, tally, task, self._credit)

    def _may_be_one_of_two_runs(self, result: TaskResult) -> bool:
        """The scores decide whether work is also run on the data as saved or the second stack, and which run counts."""
        return bool(self._context.market.files_as_saved or self._context.run.version_signs or result.is_blank)

    def _unscored(self, task: Task, exercise: Exercise, shared: Mapping[str, Any]) -> tuple[Tally, TaskResult]:
        context, marking, excerpts = self._context, self._marking, self._excerpts
        verdicts = {criterion: marking.verdicts[criterion] for criterion in exercise.parts}

        def place(fault: Fault, criterion: Criterion) -> Place | None:
            return excerpts.place(fault, criterion, verdicts[criterion]) if excerpts else fault.place

        tally, findings = self._ledger.tally(exercise, place, is_charged=task.points > 0)
        is_computed = tally.status_at_zero not in ("missing", "manual")
        written = written_answer(task, marking.words, points_for_marker(tally, task), is_computed)
        hold = marking.holds.get(task.id, "")
        lines = excerpts.lines(exercise, verdicts, is_held=bool(hold)) if excerpts else {}
        beside = [*exercise.answers, *exercise.extras, *exercise.beside, *exercise.discusses]
        is_marked_here = not self._is_a_handout  # A marker's figures include expected ones.
        return tally, TaskResult(
            written=written,
            found=accounts.found(verdicts, context),
            rivals=accounts.rivals(verdicts, context) if hold else [],
            considered=accounts.considered(verdicts, context),
            is_blank=any(verdict.is_blank for verdict in verdicts.values()),
            findings=findings,
            code="\n".join(lines.values()),
            code_places=list(lines),
            checked=what_was_checked(verdicts, context.settings),
            wrong_values=wrong_values(verdicts.values()),
            unnamed_values=" ".join(wrong_values(v for v in verdicts.values() if not v.is_diagnosed)),
            numbers=accounts.numbers(beside, marking.verdicts, context) if written and is_marked_here else "",
            review=hold,
            **shared,
        )
