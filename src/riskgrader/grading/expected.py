"""The right answers, laid out as a student would hold them."""

from collections.abc import Iterator
from typing import Any

from riskgrader.assignments.config import Assignment
from riskgrader.grading.quiet import quietly
from riskgrader.marking.context import Context
from riskgrader.marking.exercises import Suite
from riskgrader.model.market import Market
from riskgrader.model.tasks import Task


def expected_answers(assignment: Assignment, suite: Suite, market: Market) -> Iterator[tuple[Task, dict[str, Any]]]:
    context = Context.without_work(market, assignment.settings)
    exercises = {exercise.id: exercise for exercise in suite.exercises}
    for task in assignment.tasks:
        if not (exercise := exercises.get(task.id)):
            continue
        with quietly():
            parts = [criterion.expected(context) for criterion in exercise.answers]
            parts += [exercise.workings(context)] if exercise.workings else []
        expected: dict[str, Any] = {}
        for part in parts:
            expected = _merged(expected, part)
        yield task, expected


def _merged(table: Any, more: Any) -> Any:
    if not (isinstance(table, dict) and isinstance(more, dict)):
        return more
    return table | {label: _merged(table.get(label), value) for label, value in more.items()}
