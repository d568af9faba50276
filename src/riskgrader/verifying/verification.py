"""`riskgrader verify`: tries an assignment before students do."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from riskgrader.grader import Grader
from riskgrader.grading.quiet import quietly
from riskgrader.hosting.starters import starter
from riskgrader.marking import stages
from riskgrader.marking.answers import Answer
from riskgrader.marking.cases import as_column
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.fields import laid_out
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.recipes import Slip, apply, slips_of
from riskgrader.marking.scene import Scene
from riskgrader.marking.verdicts import Verdict
from riskgrader.marking.words import WordAnswer
from riskgrader.marking.work import NoWork
from riskgrader.model.market import Market
from riskgrader.model.results import shown
from riskgrader.runner.documents import read_document
from riskgrader.runner.execution import Outcome
from riskgrader.runner.plain import Signature
from riskgrader.runner.program import Rewriting, Submission
from riskgrader.runner.requests import function_key
from riskgrader.runner.worker import Worker


@dataclass(frozen=True)
class Trial:
    text: str
    is_fault: bool = False


class _Staged(NoWork):
    """A student who gives one answer: the reference's, with these slips."""

    def __init__(self, criterion: Criterion, slips: Sequence[Slip], context: Context) -> None:
        super().__init__()
        self._criterion, self._slips, self._settings = criterion, slips, context.settings
        self.run.steps_done = 1  # Otherwise a replay would seem to have stopped before the answer.
        name = criterion.called(context.settings)
        if isinstance(criterion, FunctionAnswer):
            self.run.hold(function_key(name), Signature(criterion.parameters, len(criterion.parameters), False, ()), 0)
        elif isinstance(criterion, WordAnswer):
            word = next(iter(criterion.right(context)))
            self.run.hold(name, {criterion.row: word} if criterion.row else word, 0)
        elif isinstance(criterion, Answer) and (recipe := apply(slips, criterion.recipes(context)[0])):
            outer = (name, *filter(None, [criterion.row_label(context.settings)]))
            self.run.hold(name, laid_out(criterion.fields, recipe.values(), outer).get(name), 0)

    def replay(self, market: Market, steps: int | None, rewriting: Rewriting) -> "_Staged":
        return _Staged(self._criterion, self._slips, Context(market, self._settings, NoWork()))

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome:
        assert isinstance(self._criterion, FunctionAnswer)
        given = (
            as_column(pd.Series(each)) if hasattr(each, "tolist") or isinstance(each, list) else each
            for each in arguments
        )
        reference = next(iter(self._criterion.right(**dict(zip(self._criterion.parameters, given, strict=True)))))
        recipe = apply(self._slips, reference)
        if not (recipe and recipe.is_computable()):
            return Outcome(error="It cannot be computed")
        return Outcome(laid_out(self._criterion.fields, recipe.values(), [""]).get(""))


def verdict_on(grader: Grader, criterion: Criterion, *slips: Slip) -> Verdict:
    settings, tasks = grader.assignment.settings, grader.assignment.tasks
    with quietly():
        work = _Staged(criterion, slips, Context(grader.market, settings, NoWork()))
        context = Context(grader.market, settings, work, {}, Scene(work.run, None, tasks), grader.other_market)
        return stages.verdict_on(criterion, context)


def slips_in(grader: Grader, criterion: Answer) -> list[Slip]:
    """Every way of making each of its mistakes that can be computed."""
    with quietly():
        base = criterion.recipes(Context(grader.market, grader.assignment.settings, NoWork()))[0]
        return [s for s in slips_of(criterion.mistakes, base) if (made := apply([s], base)) and made.is_computable()]


def tried(grader: Grader, exercise: Exercise, with_mistakes: bool) -> Iterator[Trial]:
    task = next(task for task in grader.assignment.tasks if task.id == exercise.id)
    for name in (name for name in task.names if not re.search(rf"\b{name}\b", task.prompt)):
        yield Trial(f"The prompt does not tell students the name `{name}`.", is_fault=True)
    listed: dict[str, float] = {}
    for criterion in (c for c in exercise.parts if isinstance(c, Answer | FunctionAnswer | WordAnswer) and c.name):
        label, verdict = criterion.label(grader.assignment.settings), verdict_on(grader, criterion)
        if verdict.state != "right":
            fault = verdict.faults[0]
            yield Trial(f"The right {label} does not pass: it {fault.diagnosis}. {fault.detail}", is_fault=True)
            continue
        yield Trial(f"The right {label} passes.")
        costs = {m.name: grader.assignment.credit.get(m.name, m.credit) for m in criterion.catalogue()}
        if not with_mistakes and costs != listed:
            listed = costs
            yield Trial("  Its mistakes keep: " + ", ".join(f"{name} {left:.0%}" for name, left in costs.items()))
        elif with_mistakes and isinstance(criterion, Answer):
            yield from _mistakes_tried(grader, criterion, criterion)
        elif with_mistakes and isinstance(criterion, FunctionAnswer) and isinstance(exercise.answers[0], Answer):
            yield from _mistakes_tried(grader, criterion, exercise.answers[0])


def _mistakes_tried(grader: Grader, criterion: Criterion, answer: Answer) -> Iterator[Trial]:
    slips = slips_in(grader, answer)
    for mistake in answer.mistakes:
        own = [slip for slip in slips if slip.mistake is mistake]
        if not own:
            yield Trial(f"  {mistake.name} cannot be computed: the function raises with those arguments.", True)
        for slip in own:
            verdict = verdict_on(grader, criterion, slip)
            way = ", ".join(f"{step}={getattr(value, '__name__', value)}" for step, value in slip.changes.items())
            names, called = [each.mistake.name for each in verdict.slips], f"  {mistake.name} ({way})"
            if names == [mistake.name]:
                left = grader.assignment.credit.get(mistake.name, mistake.credit)
                yield Trial(f"{called} is named, and keeps {left:.0%}.")
            elif verdict.state == "right":
                yield Trial(f"{called} passes: it does not change the answer by more than the tolerance.", True)
            else:
                other = f"is called {' and '.join(names)}" if names else "is not named"
                yield Trial(f"{called} {other}: it gives the same values as another mistake, or too few.", True)


def points_tried(grader: Grader) -> Trial:
    tasks, checked = grader.assignment.tasks, {exercise.id for exercise in grader.suite.exercises}
    if unchecked := [task.id for task in tasks if task.points and task.id not in checked]:
        return Trial(f"Nothing can earn the points of {', '.join(unchecked)}.", is_fault=True)
    automatic, most = sum(task.points for task in tasks), grader.assignment.max_score
    return Trial(
        f"The points add up to {shown(most)}: {shown(automatic)} automatic, {shown(most - automatic)} written."
    )


def starter_tried(grader: Grader, worker: Worker) -> Trial:
    document = read_document("starter.py", starter(grader.assignment, "py", has_data=True).encode())
    result = grader.grade(Submission(document), worker, "starter")
    trouble = [
        *result.notes,
        *(f"{task.id} earns marks or is held." for task in result.tasks if task.score or task.review),
    ]
    return Trial(f"The starter is not clean. {' '.join(trouble)}" if trouble else "The starter runs.", bool(trouble))
