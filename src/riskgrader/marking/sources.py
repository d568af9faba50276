"""Connects answers to the student's code: the line that set each, and the error that stopped it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from riskgrader.marking.beginners import with_slip_named
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Check, Criterion
from riskgrader.marking.drawings import Drawing
from riskgrader.marking.fields import is_flat
from riskgrader.marking.leaves import DAILY, column
from riskgrader.marking.scene import Scene
from riskgrader.marking.tolerance import Value, figure
from riskgrader.marking.verdicts import Attempt, Fault, Verdict, missing
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Place
from riskgrader.runner.record import Blame, Failure, Run, Sighting, overlaps

_MOST_NOTES = 10
_NOT_HERE = re.compile(
    r"^(ModuleNotFound|Import)Error|was removed|deprecated|valid package style|style library|get_cmap"
    r"|(DataFrame|Series)' object has no attribute '(append|iteritems|ix|as_matrix|mad|lookup)'"
    r"|Styler' object has no attribute '(set_precision|hide_index|render)'|scipy\S* has no attribute 'binom_test'"
)


class Sources:
    def __init__(self, scene: Scene, run: Run, settings: Any) -> None:
        self._scene, self._program = scene, (program := scene.program)
        self._run, self._settings, self._is_live = run, settings, program is None
        self._blame = Blame(program.statements if program else [], run)
        self._causes: dict[Criterion, Failure] = {}

    def with_errors(self, criterion: Criterion, verdict: Verdict, context: Context) -> Verdict:
        verdict = self._with_error(criterion, verdict, context.task)
        return with_slip_named(criterion, verdict, self._causes.get(criterion), context)

    def _with_error(self, criterion: Criterion, verdict: Verdict, task: str) -> Verdict:
        """An answer that is absent, half made or unusable because of an error is reported as that error."""
        if self._is_live and verdict.state == "missing" and isinstance(criterion, Drawing):
            return Verdict(
                "unseen", [Fault(("other",), "can be seen only by the full check, once its figure is closed")]
            )
        fields = verdict.attempt.fields if verdict.attempt else ()
        is_less = verdict.is_other_work or any(f.judged and f.key not in verdict.values for f in fields)
        if verdict.is_by_value and is_less and self._was_not_set(criterion):
            verdict = missing()  # What was found is only what the failed line would have started from.
        if verdict.is_by_value and criterion.is_optional and any(map(self._was_not_set, criterion.proves)):
            return missing()  # Its series was never computed, so this count matches only by chance.
        if verdict.state == "right" or verdict.slips or verdict.is_by_value:
            return verdict
        if verdict.form is not None and verdict.state != "error":
            return verdict
        targets = criterion.targets(self._settings)
        cause = self._blame.cause(targets, direct=verdict.state == "wrong" and not is_flat(verdict.values))
        if not cause and verdict.state == "missing" and criterion.is_sought:
            cause = self._error_in(task)
        if not cause:
            return verdict
        self._causes[criterion] = cause
        hint = "Mend this first: later errors follow from it. Then restart and run everything from the top."
        fault = Fault(("other",), f"was not computed, because of {cause}", hint, place=cause.place)
        return Verdict("error", [fault], attempt=verdict.attempt, form=verdict.form, is_junk=verdict.is_junk)

    def _was_not_set(self, criterion: Criterion) -> bool:
        return bool(self._blame.cause(criterion.targets(self._settings)))

    def _error_in(self, task: str) -> Failure | None:
        """The first real error behind any in the task's own section."""
        statements = self._program.statements if self._program else []
        here = (f for f in self._run.failures if task in self._scene.outline.tasks_at(statements[f.statement].start))
        return next((self._blame.root(failure) for failure in here), None)

    def place(self, criterion: Criterion, verdict: Verdict) -> Place | None:
        return next(iter(self._origins(criterion, verdict)), (0, None))[1]

    def found(self, verdicts: Mapping[Criterion, Verdict]) -> list[str]:
        """What was taken as each answer that was not under the task's own name, and where."""
        lines = []
        for criterion, verdict in verdicts.items():
            attempt = verdict.attempt or verdict.proof
            title = criterion.title(self._settings).replace("the ", "Your ", 1)
            if attempt and verdict.is_by_value and verdict.is_scored:
                what = f"on {attempt.label}" if attempt.label == "the figure" else f"`{attempt.label}`"
                what = "from a fit" if attempt.label == "the fit" else what
                where = f", {self._seen_at(attempt.sightings[0])}" if self._program else ""
                lines.append(f"{title} is {'shown by ' * (not verdict.attempt)}{what}{where}.")
        return lines

    def origins(self, verdicts: Mapping[Criterion, Verdict]) -> list[tuple[int, Place]]:
        """The statements that computed a task's answers, or that failed to."""
        failed = [(cause.statement, cause.place) for c in verdicts if (cause := self._causes.get(c))]
        return failed + [origin for pair in verdicts.items() if pair[1].is_scored for origin in self._origins(*pair)]

    def notes(self) -> list[str]:
        notes = [f"Error at {failure}" for failure in self._blame.real_errors]
        asserts = [f"An assertion failed, and the code went on, at {failure}" for failure in self._run.failed_asserts]
        ahead = [f"This works here, but may fail on newer libraries, at {warning}" for warning in self._run.warnings]
        return notes[:_MOST_NOTES] + asserts[:_MOST_NOTES] + ahead

    def wants(self, checks: Iterable[Check]) -> dict[str, str]:
        """Holds for the tasks that failed on something that the student's own Python may have had."""
        causes = ((check.task_id, self._causes.get(criterion)) for check in checks for criterion in check.parts)
        return {
            task: f"It fails on a library or a name that is not here, so mark it by reading: {cause}"
            for task, cause in causes
            if cause and _NOT_HERE.search(cause.text)
        }

    def missing_modules(self) -> list[str]:
        found = (
            re.match(r"ModuleNotFoundError: No module named '(\w+)", cause.text) for cause in self._blame.real_errors
        )
        return sorted({match[1] for match in found if match})

    def missing_libraries(self) -> list[str]:
        texts = {cause.text for cause in self._causes.values() if cause.text.startswith("ModuleNotFoundError")}
        return [
            f"Marks were lost to a module that was not handed in or installed here. {text}" for text in sorted(texts)
        ]

    def numbers(self, criteria: Iterable[Criterion], context: Context) -> str:
        lines = []
        for criterion in criteria:
            verdict, words = context.verdicts.get(criterion), criterion.held(context)
            if verdict and verdict.state == "in prose":
                expected = criterion.expected(context)
                lines += [f"Expected for {name}: {_words(value)}" for name, value in expected.items()]
            elif verdict and verdict.attempt:
                fields = [field for field in verdict.attempt.fields if field.judged and field.key in verdict.values]
                shown = ", ".join(f"{field.title} {_summary(verdict.values[field.key])}".strip() for field in fields)
                called = criterion.title if verdict.is_by_value else criterion.label
                lines.append(f"{called(self._settings).removeprefix('the ')}: {shown}")
            elif isinstance(words, str | float) or (isinstance(words, dict) and {*map(type, words.values())} <= {str}):
                lines.append(f"{criterion.called(self._settings)}: {_words(words)[:300]}")
        return "\n".join(dict.fromkeys(lines))

    def _seen_at(self, sighting: Sighting) -> Place:
        assert self._program
        statement = self._program.statements[sighting.spot.statement]
        cells = self._program.document.cells
        own = [self._program.place(cell, line) for cell, line in sighting.lines if 0 <= cell < len(cells)]
        return own[-1] if own else statement.place

    def _origins(self, criterion: Criterion, verdict: Verdict) -> list[tuple[int, Place]]:
        """The statement that computed the answer and the line within it, and then any function that it called."""
        if not (self._program and verdict.is_answered):
            return []
        statements = self._program.statements
        if attempt := verdict.attempt or verdict.proof:
            first = self._first_seen(attempt)
            called = [
                max((s for s in statements if s.start <= line), key=lambda s: s.start, default=None)
                for line in first.lines
            ]
            numbers = [first.spot.statement, *(statement.number for statement in called if statement)]
            return [(number, self._seen_at(first)) for number in numbers]
        targets = criterion.targets(self._settings)
        setters = [s for s in statements if any(overlaps(target, targets) for target in s.stores)]
        return [(statement.number, statement.place) for statement in setters[-1:]]

    def _first_seen(self, attempt: Attempt) -> Sighting:
        """Later lines may only copy, slice or mask a series, so it is looked for wherever it ends the same."""
        seen = [*attempt.sightings, *(leaf.sighting for leaf in attempt.leaves)]
        for series in (value for value in attempt.values.values() if isinstance(value, Column)):
            ending = series.values[-DAILY:] * attempt.unit
            firsts = [leaves[0] for leaves in self._scene.leaves.daily] if len(ending) == DAILY else []
            seen += [leaf.sighting for leaf in firsts if np.allclose(column(leaf).values[-DAILY:], ending, 1e-12, 0)]
        return min(seen, key=lambda sighting: sighting.order)


def _words(expected: Any) -> str:
    if isinstance(expected, dict):
        return ", ".join(f"{key} {_words(value)}" for key, value in expected.items())
    return figure(expected) if isinstance(expected, float) else str(expected)


def _summary(value: Value) -> str:
    if not isinstance(value, Column):
        return figure(value)
    finite = value.values[np.isfinite(value.values)]
    return f"mean {finite.mean():.4g}, from {finite.min():.4g} to {finite.max():.4g}" if len(finite) else "no values"
