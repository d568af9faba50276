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
        linked = ("checks", "examples", "exercises", "reference", "grader.py")
        package = shutil.copytree(home / "riskgrader", Path(scratch.name, "riskgrader"), ignore=lambda *_: linked)
        for source in (home.parent / name for name in linked):
            shutil.copytree(source, package / source.name) if source.is_dir() else shutil.copy(source, package)
        home = package.parent
    sys.path.append(str(home))  # Last, so that an installed kit is used if there is one.
    runpy.run_module("riskgrader", run_name="__main__")  # It exits.

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from riskgrader.assignments.config import Assignment
from riskgrader.common.errors import UsageError
from riskgrader.grading.catalogue import refuse_unknown_credit
from riskgrader.grading.other_weeks import refuse_other_weeks
from riskgrader.grading.quiet import quietly
from riskgrader.grading.second_stack import Terms, may_do_better, reconsidered
from riskgrader.grading.task_results import Scorer
from riskgrader.marking.context import Context, Work
from riskgrader.marking.excerpts import listing
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.hard_coding import replay_market
from riskgrader.marking.scene import Scene
from riskgrader.marking.stages import mark
from riskgrader.marking.work import RunningWork
from riskgrader.model.results import Result, total
from riskgrader.model.tasks import Task
from riskgrader.prose.outline import Outline
from riskgrader.runner.execution import Budget
from riskgrader.runner.program import Program, Submission
from riskgrader.runner.record import Run
from riskgrader.runner.requests import DATA_NAME, MARKS
from riskgrader.runner.worker import Worker
from riskgrader.sealed.following import note_what_may_follow


class Grader:
    """One assignment on one data file. Expected answers are computed when first needed, and kept."""

    def __init__(self, assignment: Assignment, data: Path, seed: int = 0, has_spare_core: bool = False) -> None:
        course, settings = assignment.course, assignment.settings
        self.assignment, self.seed = assignment, seed
        self._is_a_handout = course.sealed_settings is not None
        self._data = course.data(assignment.name)
        with quietly():
            self.market = self._data.load(data, settings.days_needed())
            self.suite = course.suite(assignment.name).on(self.market, settings, self._data)
        if assignment.credit and not self._is_a_handout:
            refuse_unknown_credit(assignment, self.suite)
        self.is_simulated = self._data.is_sample(self.market.frame)
        self.other_market = partial(replay_market, self.market, settings, self.suite, self._data, seed)
        # A worked solution is run to choose that data, and cannot be run beside anything else in this process.
        can_replay_ahead = has_spare_core and settings.own_data() is None
        self._replay_ahead = partial(self.other_market, 0) if can_replay_ahead else None
        self._exercises = {exercise.id: exercise for exercise in self.suite.exercises}
        judges_figures = any(isinstance(part, FigureAnswer) and part.right for part in self.suite.parts)
        self.names = (*settings.watched_names(), *([MARKS] if judges_figures else []))
        self._seeks_functions = any(
            isinstance(part, FunctionAnswer) and part.may_have_any_name for part in self.suite.parts
        )
        with quietly():
            if not self.suite.is_usable(self.market, settings):
                raise UsageError("The data cannot support these settings: the reference's own fits do not converge.")

    def grade(self, submission: Submission, worker: Worker, student: str, only: Sequence[str] = ()) -> Result:
        result, run = self.grade_here(submission, worker, student, only)
        if not may_do_better(result, run):
            return result
        data = (self.market.files_as_saved or self.market.files).get(DATA_NAME, b"")
        terms = Terms.of(self.assignment, data, self.seed, worker)
        return reconsidered(result, run, terms, submission, only, asks_first=self._is_a_handout)

    def grade_here(
        self, submission: Submission, worker: Worker, student: str, only: Sequence[str]
    ) -> tuple[Result, Run]:
        """On this process's own Python and libraries."""
        submission = submission.without_data(self.market.original_of)
        tasks = self.assignment.select(only)
        program, budget = Program(submission.document), Budget(self.assignment.limits)
        own_functions = [each.name for each in program.functions] if self._seeks_functions else []
        names = tuple(dict.fromkeys([*self.names, *own_functions]))

        def attempt(as_saved: bool) -> tuple[Result, Run]:
            terms = (self.market, names, budget, as_saved, self._replay_ahead)
            with quietly(), closing(RunningWork.start(worker, submission, program, *terms)) as work:
                return self.judge(work, tasks, student, program), work.run

        result, run = attempt(as_saved=False)
        if self.market.files_as_saved and any(
            task.status != "missing" and not task.is_settled for task in result.tasks
        ):
            # The code may be written for the data file as it was saved, and not for its clean form.
            result, run = max((result, run), attempt(as_saved=True), key=lambda pair: pair[0].automatic_score)
        return result.model_copy(update={"file": submission.document.name}), run

    def ungraded(self, student: str, problem: str) -> Result:
        return self._result(student, self.assignment.tasks, problem=problem)

    def judge(self, work: Work, tasks: Sequence[Task], student: str = "", program: Program | None = None) -> Result:
        """Mark work that has been run. Without a program there are no replays, and no lines to point at."""
        every = self.assignment.with_left_out()
        # A failure may be the follow-through of an earlier task that was not asked for, or that the settings leave out.
        judged = every[: [task.id for task in every].index(tasks[-1].id) + 1]
        boilerplate = [text for task in every for text in (task.prompt, task.written.question if task.written else "")]
        boilerplate += self.assignment.settings.introduction().split("\n\n")
        context = Context(
            self.market, self.assignment.settings, work, other_market=self.other_market if program else None
        )
        context.scene = Scene(work.run, program, every, Outline(program, every, boilerplate), context.replayed_run)
        with quietly(), closing(context):
            wanted = [self._exercises[task.id] for task in judged if task.id in self._exercises]
            marking = mark(context, self.suite, every, wanted, self._data)
            if program and len(marking.recognised) < 2:
                refuse_other_weeks(self.assignment, self.market, work, program)
            scorer = Scorer(context, marking, program, self.assignment.credit, self._is_a_handout)
            results = {task.id: scorer.result(task, self._exercises.get(task.id)) for task in judged}
        on_the_file = program.document.notes if program else []
        if self._is_a_handout:
            note_what_may_follow(results, self.suite.follows_from, context.knows_the_names)
        return self._result(
            student,
            tasks,
            tasks=[results[task.id] for task in tasks],
            notes=[*on_the_file, *marking.errors.notes()],
            attention=[*on_the_file, *marking.errors.missing_libraries()],
            unplaced=marking.words.unplaced,
            missing_modules=marking.errors.missing_modules(),
            listing=listing(program) if program else [],
        )

    def _result(self, student: str, asked: Sequence[Task], **content: Any) -> Result:
        return Result(
            assignment=self.assignment.name,
            student=student,
            max_score=total(*(task.max_score for task in asked)),
            simulated_data=self.is_simulated,
            seed=self.seed,
            **content,
        )
