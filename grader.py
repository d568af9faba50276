"""Runs an assignment's checks on one submission and adds up the scores.

In a checkout, `python grader.py ...` is the same program as `riskgrader ...`.
"""

if __name__ == "__main__":
    import runpy
    import shutil
    import sys
    import tempfile
    from pathlib import Path

    home = Path(__file__).parent / "src"
    if not (home / "riskgrader" / "checks").is_dir():  # Git wrote each link as a text file, as it does on Windows.
        scratch = tempfile.TemporaryDirectory()
        linked = ("checks", "exercises", "reference", "grader.py")
        package = shutil.copytree(home / "riskgrader", Path(scratch.name, "riskgrader"), ignore=lambda *_: linked)
        for source in (home.parent / name for name in linked):
            shutil.copytree(source, package / source.name) if source.is_dir() else shutil.copy(source, package)
        home = package.parent
    sys.path.append(str(home))  # Last, so that an installed kit is used if there is one.
    runpy.run_module("riskgrader", run_name="__main__")  # It exits.

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from riskgrader.checks import SUITES
from riskgrader.config import Assignment, assignment_from, refuse_unknown
from riskgrader.dataset.market import Market
from riskgrader.dataset.reading import load_market
from riskgrader.errors import UngradableError, UsageError
from riskgrader.exercises import ASSIGNMENTS
from riskgrader.exercises.model import Task
from riskgrader.marking.beginners import SLIPS
from riskgrader.marking.context import Context, Work
from riskgrader.marking.finding import Finder, defer_to_prose, infer_proved, knows_the_names
from riskgrader.marking.hard_coding import HARD_CODED, confirm_answers, replay_market, replayed
from riskgrader.marking.holds import reviews
from riskgrader.marking.look_ahead import LOOKS_AHEAD, prove_look_aheads
from riskgrader.marking.outline import Outline
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.scene import Scene
from riskgrader.marking.scoring import Ledger
from riskgrader.marking.sources import Sources
from riskgrader.marking.work import NoWork, RunningWork
from riskgrader.marking.written import Words, marked_answers, placed
from riskgrader.results import Result, TaskResult, WrittenAnswer, shown, total
from riskgrader.runner.execution import Budget
from riskgrader.runner.optima import fits_remembered
from riskgrader.runner.program import Program, Submission
from riskgrader.runner.record import Run
from riskgrader.runner.worker import Worker
from riskgrader.second_stack import Terms, reconsidered


def catalogue() -> dict[str, Mistake]:
    """Every mistake that can be named, by the name that results and settings use."""
    parts = (part for suite in SUITES.values() for check in suite.checks for part in check.parts)
    return {m.name: m for m in (*(m for part in parts for m in part.catalogue()), HARD_CODED, LOOKS_AHEAD, *SLIPS)}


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
        result, run = self.grade_here(submission, worker, student, only)
        is_newer = not pd.__version__.startswith("2.")
        signs = [sign for sign in run.version_signs if is_newer or sign.text.startswith("SyntaxError")]
        # An error in a function may be only the kit trying another kind of argument.
        has_lost = any(task.status in ("error", "failed", "partial") for task in result.tasks) or any(
            sign.text == failure.text for sign in signs for failure in run.failures
        )
        is_blank = is_newer and any(task.is_blank for task in result.tasks)  # pandas 3 may drop writes to a column.
        if result.all_passed or not (is_blank or (signs and (has_lost or signs[0].text.startswith("Chained")))):
            return result
        data, assignment = self.market.as_saved or self.market.clean, self.assignment
        terms = Terms(
            assignment.name, assignment.source, assignment.limits, data, self.seed, worker.sandbox, worker.hidden
        )
        return reconsidered(result, signs, terms, submission, only)

    def grade_here(
        self, submission: Submission, worker: Worker, student: str, only: Sequence[str]
    ) -> tuple[Result, Run]:
        """On this process's own Python and libraries."""
        submission = submission.without_data(self.market.tickers)
        tasks = self.assignment.select(only)
        program, budget = Program(submission.document), Budget(self.assignment.limits)

        def attempt(as_saved: bool) -> tuple[Result, Run]:
            work = RunningWork.start(worker, submission, program, self.market, self.names, budget, as_saved)
            with closing(work):
                return self.judge(work, tasks, student, program), work.run

        result, run = attempt(as_saved=False)
        if self.market.as_saved and any(task.status != "missing" and not task.is_settled for task in result.tasks):
            # The code may be written for the data file as it was saved, and not for its clean form.
            result, run = max((result, run), attempt(as_saved=True), key=lambda pair: pair[0].automatic_score)
        return result.model_copy(update={"file": submission.document.name}), run

    def ungraded(self, student: str, problem: str) -> Result:
        return self._result(student, self.assignment.tasks, problem=problem)

    def judge(self, work: Work, tasks: Sequence[Task], student: str = "", program: Program | None = None) -> Result:
        """Mark work that has been run. Without a program there are no replays, and no lines to point at."""
        every = self.assignment.with_left_out()
        checks = [self._checks[task.id] for task in every if task.id in self._checks]
        # A failure may be the follow-through of an earlier task that was not asked for, or that the settings leave out.
        judged = every[: [task.id for task in every].index(tasks[-1].id) + 1]
        with _quietly(), ExitStack() as replays:
            context = self._context(work, program, every, replays)
            assert context.scene
            questions = {task.id: task.written.question for task in every if task.written}
            marked = marked_answers(program.document.prose, questions) if program else {}
            context.knows_the_names = knows_the_names(checks, context, bool(marked))
            finder, sources = Finder(checks, context), Sources(context.scene, work.run, context.settings)
            if len(finder.tasks_recognised) < 2:
                self._refuse_other_weeks(work, program)
            words = placed(context.scene.outline, marked, every)
            checks = [self._checks[task.id] for task in judged if task.id in self._checks]
            for check in checks:
                is_skipped = context.scene.outline.is_skipped(check.task_id)
                finder.judge(check, is_mentioned=check.task_id in words.sections and not is_skipped)
                for criterion in check.parts:
                    verdict = context.verdicts[criterion]
                    context.verdicts[criterion] = sources.with_errors(criterion, verdict, context)
            confirm_answers(context, self._replay_market)
            prove_look_aheads(context)
            infer_proved(checks, context)
            for check in checks:
                defer_to_prose(check, context, has_prose=bool(words.answers.get(check.task_id) or words.unplaced))
            ledger, held = (
                Ledger(context.verdicts, context.settings, self.assignment.credit),
                reviews(checks, context, words.sections) | sources.wants(checks),
            )
            results = [self._task_result(task, context, ledger, sources, words) for task in judged]
        results = [
            r.model_copy(update={"review": held.get(r.id, "")}) for r in results if r.id in {t.id for t in tasks}
        ]
        notes, attention = sources.notes(), sources.missing_libraries()
        return self._result(
            student,
            tasks,
            tasks=results,
            notes=notes,
            attention=attention,
            unplaced=words.unplaced,
            missing_modules=sources.missing_modules(),
        )

    def _replay_market(self, number: int) -> Market:
        return replay_market(self.market, self.assignment.settings, self._suite.is_well_behaved, self.seed, number)

    def _context(self, work: Work, program: Program | None, tasks: Sequence[Task], replays: ExitStack) -> Context:
        boilerplate = [text for task in tasks for text in (task.prompt, task.written.question if task.written else "")]
        scene = Scene(work.run, program, Outline(program, tasks, boilerplate), tasks)

        @cache
        def replay() -> Context | None:
            if program and (other := replayed(context, self._replay_market(0))):
                replays.callback(other.work.close)
                return other
            return None

        context = Context(self.market, self.assignment.settings, work, scene=scene, replay=replay)
        return context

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

    def _task_result(self, task: Task, context: Context, ledger: Ledger, sources: Sources, words: Words) -> TaskResult:
        shared: dict[str, Any] = {"id": task.id, "title": task.title, "prompt": task.prompt}
        if not (check := self._checks.get(task.id)):
            written = _written(task, words, 0, is_computed=False)
            return TaskResult(status="manual", automatic_score=0, automatic_max=0, written=written, **shared)
        verdicts = {criterion: context.verdicts[criterion] for criterion in check.parts}
        places = {criterion: sources.place(criterion, verdict) for criterion, verdict in verdicts.items()}
        score = ledger.score(check, places, is_charged=task.points > 0)
        for_marker = total(score.in_prose * task.points)
        written = _written(task, words, for_marker, is_computed=score.status not in ("missing", "manual"))
        return TaskResult(
            status=score.status,
            automatic_score=total(score.share * (task.points - for_marker)),
            automatic_max=total(task.points - for_marker),
            written=written,
            found=sources.found(verdicts),
            is_blank=any(verdict.is_blank for verdict in verdicts.values()),
            findings=score.findings,
            unconfirmed=score.share > 0 and any(verdict.unconfirmed for verdict in verdicts.values()),
            code=sources.code(verdicts),
            numbers=sources.numbers([*check.criteria, *check.extras, *check.beside, *check.discusses], context)
            if written
            else "",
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

    def _refuse_other_weeks(self, work: Work, program: Program | None) -> None:
        """For work that answers next to nothing here, and computes the series of another assignment."""
        for name in (name for name in ASSIGNMENTS if program and name != self.assignment.name):
            other = assignment_from(name, self.assignment.source)
            needed = other.settings.days_needed().items()
            if any(ticker not in self.market.tickers or len(self.market.returns(ticker)) < n for ticker, n in needed):
                continue
            scene = Scene(work.run, None, Outline(None, other.tasks), other.tasks)
            context = Context(self.market, other.settings, work, scene=scene)
            names = {name for task in other.tasks for name in task.names if len(name) > 2} - {*self.names}
            is_named = bool(program and len(names & program.stored_names) >= 2)
            if program and len(Finder(SUITES[name].checks, context).tasks_recognised) >= 2 - is_named:
                raise UngradableError(
                    f"{program.document.name} looks like work for {name}, not {self.assignment.name}: "
                    f"it computes {name}'s answers, and next to none of these."
                )


def _written(task: Task, words: Words, for_choices: float, is_computed: bool) -> WrittenAnswer | None:
    """`for_choices` are the points of choices that the student made in words."""
    part, text = task.written, words.answers.get(task.id, "")
    if not (part or for_choices):
        return None
    is_flagged = part and part.forbidden_phrase and part.forbidden_phrase in re.sub(r"\W+", " ", text.lower())
    question = [part.question if part else "", f"{task.choice} ({shown(for_choices)} points)" if for_choices else ""]
    may_be_elsewhere = bool(words.unplaced or (for_choices and is_computed))
    return WrittenAnswer(
        question=" ".join(filter(None, question)),
        text=text,
        max_score=total(part.points if part else 0, for_choices),
        mark=None if text or may_be_elsewhere else 0,
        flag=f'Uses the forbidden phrase "{part.forbidden_phrase}".' if part and is_flagged else "",
        may_be_elsewhere=may_be_elsewhere,
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """Wrong answers overflow and divide by zero as a matter of course."""
    with warnings.catch_warnings(), fits_remembered():
        warnings.simplefilter("ignore")
        yield
