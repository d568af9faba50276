"""Runs an assignment's checks on one submission and adds up the scores.

In a checkout, `python grader.py ...` is the same program as `riskgrader ...`.
"""

if __name__ == "__main__":
    import os
    import runpy
    import sys

    sys.path.append(
        os.path.join(os.path.dirname(__file__), "src")
    )  # Last, so that an installed kit is used if there is one.
    runpy.run_module("riskgrader", run_name="__main__")  # It exits.

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from riskgrader.checks import SUITES
from riskgrader.config import Assignment, refuse_unknown
from riskgrader.dataset.reading import load_market
from riskgrader.errors import UngradableError, UsageError
from riskgrader.exercises import ASSIGNMENTS
from riskgrader.exercises.model import Task
from riskgrader.marking.context import Context, Work
from riskgrader.marking.functions import Function
from riskgrader.marking.hard_coding import HARD_CODED, confirm_answers
from riskgrader.marking.look_ahead import LOOKS_AHEAD, prove_look_aheads
from riskgrader.marking.matches import UNNAMED, Matches
from riskgrader.marking.model import Check, Verdict, missing
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.scoring import Ledger
from riskgrader.marking.sources import Sources
from riskgrader.marking.work import NoWork, RunningWork
from riskgrader.marking.written import written_answers
from riskgrader.results import Result, TaskResult, WrittenAnswer, total
from riskgrader.runner.execution import Budget
from riskgrader.runner.program import Program, Submission
from riskgrader.runner.worker import Worker


def catalogue() -> dict[str, Mistake]:
    """Every mistake that can be named, by the name that results and settings use."""
    parts = (part for suite in SUITES.values() for check in suite.checks for part in check.parts)
    return {m.name: m for m in (*(m for part in parts for m in part.catalogue()), HARD_CODED, LOOKS_AHEAD)}


class Grader:
    """One assignment on one data file. Expected answers are computed when first needed, and kept."""

    def __init__(self, assignment: Assignment, data: Path, seed: int = 0) -> None:
        refuse_unknown(assignment.credit, sorted(catalogue()), "the name of a mistake (in [credit])")
        self.assignment, self.seed = assignment, seed
        self.market = load_market(data, assignment.settings.days_needed())
        self._suite = SUITES[assignment.name]
        self._checks = {check.task_id: check for check in self._suite.checks}
        self.names = tuple(dict.fromkeys(name for task in assignment.settings.tasks() for name in task.names))
        with _quietly():
            if not self._suite.is_usable(self.market, self.assignment.settings):
                raise UsageError("The data cannot support these settings: the reference's own fits do not converge.")

    def grade(self, submission: Submission, worker: Worker, student: str, only: Sequence[str] = ()) -> Result:
        tasks = self.assignment.select(only)
        program, budget = Program(submission.document), Budget(self.assignment.limits)

        def attempt(as_saved: bool) -> Result:
            work = RunningWork.start(worker, submission, program, self.market, self.names, budget, as_saved)
            with closing(work):
                return self.judge(work, tasks, student, program)

        result = attempt(as_saved=False)
        if self.market.as_saved and any(task.status != "missing" and not task.is_settled for task in result.tasks):
            # The code may be written for the data file as it was saved, and not for its clean form.
            result = max(result, attempt(as_saved=True), key=lambda attempted: attempted.automatic_score)
        if not result.automatic_score:
            self._refuse_other_weeks(program)
        return result.model_copy(update={"file": submission.document.name})

    def ungraded(self, student: str, problem: str) -> Result:
        return self._result(student, self.assignment.tasks, problem=problem)

    def judge(self, work: Work, tasks: Sequence[Task], student: str = "", program: Program | None = None) -> Result:
        """Mark work that has been run. Without a program there are no replays, and no lines to point at."""
        sources = Sources(program, work.run, self.assignment.settings)
        questions = {task.id: task.written.question for task in self.assignment.tasks if task.written}
        answers = written_answers(program.document.prose, questions) if program else {}
        result = self._marked(work, tasks, tasks, student, sources, answers)
        # A failure may be the follow-through of a task that was not asked for, or that the settings leave out.
        earlier = self.assignment.leading_to(tasks[-1])
        if len(earlier) > len(tasks) and any(task.status in ("failed", "partial") for task in result.tasks):
            result = self._marked(work, earlier, tasks, student, sources, answers)
        return result

    def answers(self) -> Iterator[tuple[Task, dict[str, Any]]]:
        context = Context(self.market, self.assignment.settings, NoWork())
        for task in (task for task in self.assignment.tasks if task.id in self._checks):
            expected: dict[str, Any] = {}
            with _quietly():
                check = self._checks[task.id]
                for part in (*(criterion.expected(context) for criterion in check.criteria), check.workings(context)):
                    for name, value in part.items():
                        expected[name] = expected.get(name, {}) | value if isinstance(value, dict) else value
            yield task, expected

    def _marked(
        self,
        work: Work,
        judged: Sequence[Task],
        reported: Sequence[Task],
        student: str,
        sources: Sources,
        answers: dict[str, str],
    ) -> Result:
        context = Context(self.market, self.assignment.settings, work)
        checks = [self._checks[task.id] for task in judged if task.id in self._checks]
        with _quietly():
            for check in checks:
                _judge_task(check, context, sources)
            confirm_answers(context, self._suite.is_well_behaved, self.seed)
            prove_look_aheads(context)
        ledger = Ledger(context.verdicts, context.settings, self.assignment.credit)
        tasks = [self._task_result(task, context, ledger, sources, answers.get(task.id, "")) for task in judged]
        tasks = [task for task in tasks if task.id in {wanted.id for wanted in reported}]
        attention = sources.missing_libraries()
        if unconfirmed := [task.id for task in tasks if task.unconfirmed]:
            attention.append(f"Unconfirmed: no replay showed that {', '.join(unconfirmed)} is computed from the data.")
        return self._result(student, reported, tasks=tasks, notes=sources.notes(), attention=attention)

    def _task_result(self, task: Task, context: Context, ledger: Ledger, sources: Sources, text: str) -> TaskResult:
        shared: dict[str, Any] = {"id": task.id, "title": task.title, "prompt": task.prompt}
        shared |= {"automatic_max": task.points, "written": _written(task, text)}
        if not (check := self._checks.get(task.id)):
            return TaskResult(status="manual", automatic_score=0, **shared)
        verdicts = {criterion: context.verdicts[criterion] for criterion in check.parts}
        places = {criterion: sources.place(criterion, verdict) for criterion, verdict in verdicts.items()}
        score = ledger.score(check, places, is_charged=task.points > 0)
        return TaskResult(
            status=score.status,
            automatic_score=total(score.share * task.points),
            findings=score.findings,
            unconfirmed=score.share > 0 and any(verdict.unconfirmed for verdict in verdicts.values()),
            code=sources.code(verdicts),
            numbers=sources.numbers([*check.criteria, *check.discusses], context) if task.written else "",
            **shared,
        )

    def _result(self, student: str, asked: Sequence[Task], **content: Any) -> Result:
        return Result(
            assignment=self.assignment.name,
            student=student,
            max_score=total(*(task.max_score for task in asked)),
            simulated_data=self.market.is_simulated,
            seed=self.seed,
            **content,
        )

    def _refuse_other_weeks(self, program: Program) -> None:
        defined = {
            name: len(program.stored_names & {n for task in settings().tasks() for n in task.names})
            for name, settings in ASSIGNMENTS.items()
        }
        likeliest = max(defined, key=defined.__getitem__)
        if defined[likeliest] > defined[self.assignment.name]:
            raise UngradableError(
                f"{program.document.name} looks like work for {likeliest}, not {self.assignment.name}: "
                f"it answers none of these tasks, and defines {likeliest}'s names."
            )


def _judge_task(check: Check, context: Context, sources: Sources) -> None:
    verdicts, made_before = context.verdicts, context.made_before
    for criterion in check.parts:
        verdicts[criterion] = sources.with_errors(criterion, criterion.judge(context))
    _drop_uncorroborated([verdicts[criterion] for criterion in check.criteria], made_before)
    if isinstance(check.function, Function):
        _settle_forms(check.function, [c for c in check.criteria if isinstance(c, Matches)], context)


def _drop_uncorroborated(rows: list[Verdict], made_before: set[str]) -> None:
    times = Counter([*(slip.diagnosis for row in rows for slip in row.slips), *made_before])
    for row in rows:
        if any(slip.mistake.needs_corroboration and times[slip.diagnosis] < 2 for slip in row.slips):
            row.faults, row.slips, row.recipe = [UNNAMED], (), None


def _settle_forms(function: Function, variables: list[Matches], context: Context) -> None:
    """Where a task takes variables or a function, one of the two may only share a name with the answer."""
    verdicts = context.verdicts
    if verdicts[function].state == "right":
        for variable in (variable for variable in variables if verdicts[variable].state == "wrong"):
            if not verdicts[variable].values or any(slip.mistake.is_other_work for slip in verdicts[variable].slips):
                verdicts[variable] = missing("holds other work")
        return
    states = {verdicts[variable].state for variable in variables if verdicts[variable].is_answered}
    is_unusable = verdicts[function].state == "error"
    if function.has_own_names(context) and (states == {"right"} or (states and is_unusable)):
        verdicts[function] = missing("is left alone as your own helper")


def _written(task: Task, text: str) -> WrittenAnswer | None:
    if not (part := task.written):
        return None
    is_flagged = part.forbidden_phrase and part.forbidden_phrase in re.sub(r"\W+", " ", text.lower())
    flag = f'Uses the forbidden phrase "{part.forbidden_phrase}".' if is_flagged else ""
    return WrittenAnswer(question=part.question, text=text, max_score=part.points, mark=None if text else 0, flag=flag)


@contextmanager
def _quietly() -> Iterator[None]:
    """Wrong answers overflow and divide by zero as a matter of course."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
