"""Turns one submission's verdicts into each task's score and feedback."""

from collections.abc import Mapping
from typing import Any

from riskgrader.grading.evidence import what_was_checked, wrong_values
from riskgrader.marking import accounts
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.excerpts import Excerpts
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.scoring import Ledger
from riskgrader.marking.stages import Marking
from riskgrader.marking.verdicts import Fault
from riskgrader.prose.written import written_answer
from riskgrader.results import Finding, Part, TaskResult, total
from riskgrader.runner.documents import Place
from riskgrader.runner.program import Program
from riskgrader.tasks import Task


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
        self._ledger = Ledger(marking.verdicts, context.settings, credit, context.knows_the_names)
        self._excerpts = Excerpts(program, context, marking.errors.causes) if program else None

    def result(self, task: Task, exercise: Exercise | None) -> TaskResult:
        context, marking, excerpts = self._context, self._marking, self._excerpts
        words, context.task = marking.words, task.id
        shared: dict[str, Any] = {"id": task.id, "title": task.title, "prompt": task.prompt}
        if not exercise:
            written = written_answer(task, words, 0, is_computed=False)
            later = [Finding(kind="other", message="This task is checked at grading.")] if task.points else []
            return TaskResult(
                status="manual", automatic_score=0, automatic_max=0, written=written, findings=later, **shared
            )
        verdicts = {criterion: marking.verdicts[criterion] for criterion in exercise.parts}

        def place(fault: Fault, criterion: Criterion) -> Place | None:
            return excerpts.place(fault, criterion, verdicts[criterion]) if excerpts else fault.place

        score = self._ledger.score(exercise, place, is_charged=task.points > 0)
        for_marker = total(score.in_prose * task.points)
        written = written_answer(task, words, for_marker, is_computed=score.status not in ("missing", "manual"))
        points, hold = task.points - for_marker, marking.holds.get(task.id, "")
        lines = excerpts.lines(exercise, verdicts, is_held=bool(hold)) if excerpts else {}
        beside = [*exercise.answers, *exercise.extras, *exercise.beside, *exercise.discusses]
        is_marked_here = not self._is_a_handout  # A marker's figures include expected ones.
        return TaskResult(
            status=score.status,
            automatic_score=total(score.share * points),
            automatic_max=total(points),
            written=written,
            found=accounts.found(verdicts, context),
            rivals=accounts.rivals(verdicts, context) if hold else [],
            considered=accounts.considered(verdicts, context),
            is_blank=any(verdict.is_blank for verdict in verdicts.values()),
            findings=score.findings,
            unconfirmed=score.share > 0 and any(verdict.unconfirmed for verdict in verdicts.values()),
            code="\n".join(lines.values()),
            code_places=list(lines),
            parts=[
                Part(label=label, score=total(got * points), max_score=total(most * points))
                for label, got, most in score.parts
            ],
            checked=what_was_checked(verdicts, context.settings),
            wrong_values=wrong_values(verdicts.values()),
            unnamed_values=" ".join(wrong_values(v for v in verdicts.values() if not v.is_diagnosed)),
            unnamed_points=total(score.unnamed * points),
            numbers=accounts.numbers(beside, marking.verdicts, context) if written and is_marked_here else "",
            review=hold,
            **shared,
        )
