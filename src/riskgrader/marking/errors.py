"""Connects answers that are absent or unusable to the error that stopped them."""

import re
from collections.abc import Iterable, Mapping

from riskgrader.marking.answers import Answer
from riskgrader.marking.beginners import with_slip_named
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.fields import is_flat
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.recipes import Mistake, Trait
from riskgrader.marking.verdicts import Fault, Verdict, missing
from riskgrader.runner.program import Target
from riskgrader.runner.record import Blame, Failure

RAISES = Mistake(
    "stopped-by-an-error",
    "other",
    "was not computed, because your code stopped with an error",
    "Mend this error first, since later ones may follow from it. Then restart and run everything from the top.",
    traits=Trait.CHARGED_EACH_TIME,
)
_MOST_NOTES = 10
_NOT_HERE = re.compile(
    r"^(ModuleNotFound|Import)Error|was removed|deprecated|valid package style|style library|get_cmap"
    r"|(DataFrame|Series)' object has no attribute '(append|iteritems|ix|as_matrix|mad|lookup)'"
    r"|Styler' object has no attribute '(set_precision|hide_index|render)'|scipy\S* has no attribute 'binom_test'"
)


class Errors:
    def __init__(self, context: Context) -> None:
        self._context, self._run, self._program = context, context.run, context.program
        self._blame = Blame(self._program.statements if self._program else [], self._run)
        self.causes: dict[Criterion, Failure] = {}

    def unless_blank(self, criterion: Criterion, verdict: Verdict) -> Verdict:
        """An answer that a slip left empty under its name is wrong, even if the right values were there on the way."""
        if isinstance(criterion, Answer) and verdict.is_by_value and criterion.is_blank(self._context):
            blank = Verdict("missing", is_blank=True, faults=missing().faults)
            slipped = with_slip_named(criterion, blank, None, self._context)
            return slipped if slipped.state == "wrong" else verdict
        return verdict

    def reported(self, exercise: Exercise, verdicts: Mapping[Criterion, Verdict]) -> dict[Criterion, Verdict]:
        """An answer that is absent, half made or unusable because of an error is reported as that error."""
        found = {}
        for criterion, verdict in verdicts.items():
            if not self._program and verdict.state == "missing" and isinstance(criterion, FigureAnswer):
                diagnosis = "was not checked: only `check(full=True)` sees the figures of earlier cells"
                verdict = Verdict("unseen", [Fault(("other",), diagnosis)])
            elif cause := self._cause(exercise, criterion, verdict, verdicts):
                self.causes[criterion] = cause
                fault = Fault(("other",), RAISES.diagnosis, RAISES.hint, f"at {cause}", RAISES, place=cause.place)
                attempt = verdict.attempt if verdict.is_by_name else None
                verdict = Verdict("error", [fault], attempt=attempt, form=verdict.form, is_junk=verdict.is_junk)
            found[criterion] = with_slip_named(criterion, verdict, self.causes.get(criterion), self._context)
        return found

    def _cause(
        self, exercise: Exercise, criterion: Criterion, verdict: Verdict, verdicts: Mapping[Criterion, Verdict]
    ) -> Failure | None:
        targets = criterion.targets(self._context.settings)
        if verdict.is_by_value:
            return self._cause_if_found_by_value(exercise, targets, verdict)
        if verdict.state == "right" or verdict.slips or (verdict.form is not None and verdict.state != "error"):
            return None
        if cause := self._blame.cause(targets, direct=verdict.state == "wrong" and not is_flat(verdict.values)):
            return cause
        is_wanted = criterion in exercise.answers and not criterion.may_be_in_prose
        is_proved = any(criterion in other.proves and verdicts[other].is_answered for other in exercise.parts)
        return self._in(exercise) if verdict.state == "missing" and is_wanted and not is_proved else None

    def _cause_if_found_by_value(self, exercise: Exercise, targets: list[Target], verdict: Verdict) -> Failure | None:
        """What was found may be only what the failed line would have started from."""
        fields = verdict.attempt.fields if verdict.attempt else ()
        lacks_a_field = any(field.judged and field.key not in verdict.values for field in fields)
        if (verdict.is_other_work or lacks_a_field) and (cause := self._blame.cause(targets)):
            return cause
        is_no_attempt = verdict.state == "wrong" and not verdict.slips and verdict.is_junk
        return self._in(exercise) if is_no_attempt else None

    def _in(self, exercise: Exercise) -> Failure | None:
        """The first real error behind any that stopped this task's code."""
        scene, program = self._context.scene, self._program
        if not (scene and program):
            return None
        for failure in self._run.failures:
            for statement in (program.statements[number] for number in failure.skipped):
                tasks = scene.outline.tasks_at(statement.start)
                is_its_code = not tasks and exercise.has_telltale_code(
                    program.text_of(statement), self._context.settings
                )
                if exercise.id in tasks or (is_its_code and scene.suits(statement.start, exercise.id)):
                    return self._blame.root(failure)
        return None

    def notes(self) -> list[str]:
        notes = [f"Error at {failure}" for failure in self._blame.real_errors]
        asserts = [f"An assertion failed, and the code went on, at {failure}" for failure in self._run.failed_asserts]
        ahead = [f"This works here, but may fail on newer libraries, at {warning}" for warning in self._run.warnings]
        return notes[:_MOST_NOTES] + asserts[:_MOST_NOTES] + ahead

    def holds(self, exercises: Iterable[Exercise]) -> dict[str, str]:
        """For the tasks that failed on something that the student's own Python may have had."""
        causes = ((exercise.id, self.causes.get(criterion)) for exercise in exercises for criterion in exercise.parts)
        return {
            task: f"It fails on a library or a name that is not here, so mark it by reading: {cause}"
            for task, cause in causes
            if cause and _NOT_HERE.search(cause.text)
        }

    def missing_modules(self) -> list[str]:
        texts = (cause.text for cause in self._blame.real_errors)
        found = (re.match(r"ModuleNotFoundError: No module named '(\w+)", text) for text in texts)
        return sorted({match[1] for match in found if match})

    def missing_libraries(self) -> list[str]:
        texts = {cause.text for cause in self.causes.values() if cause.text.startswith("ModuleNotFoundError")}
        return [
            f"Marks were lost to a module that was not handed in or installed here. {text}" for text in sorted(texts)
        ]
