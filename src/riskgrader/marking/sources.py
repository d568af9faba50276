"""Connects answers to the student's code: the line that set each, and the error that stopped it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.marking.drawings import Drawing
from riskgrader.marking.fields import is_flat
from riskgrader.marking.matches import Matches
from riskgrader.marking.model import Criterion, Fault, Verdict
from riskgrader.marking.tolerance import Value, figure
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Place, Program, Statement, Step
from riskgrader.runner.record import Blame, Failure, Run, overlaps

_MOST_NOTES = 10
_MOST_CODE = 6000


class Sources:
    def __init__(self, program: Program | None, run: Run, settings: Any) -> None:
        self._steps = program.steps if program else []
        self._run, self._settings, self._is_live = run, settings, program is None
        self._blame = Blame(program.statements if program else [], run)
        self._causes: dict[Criterion, Failure] = {}

    def with_errors(self, criterion: Criterion, verdict: Verdict) -> Verdict:
        """An answer that is absent, half made or unusable because of an error is reported as that error."""
        if self._is_live and verdict.state == "missing" and isinstance(criterion, Drawing):
            return Verdict(
                "unseen", [Fault(("other",), "can be seen only by the full check, once its figure is closed")]
            )
        if verdict.state == "right" or verdict.slips:
            return verdict
        if verdict.form is not None and verdict.state != "error":
            return verdict
        targets = criterion.targets(self._settings)
        if not (cause := self._blame.cause(targets, direct=verdict.state == "wrong" and not is_flat(verdict.values))):
            return verdict
        self._causes[criterion] = cause
        hint = "Mend this first: later errors follow from it. Then restart and run everything from the top."
        fault = Fault(("other",), f"was not computed, because of {cause}", hint, place=cause.place)
        return Verdict(
            "error", [fault], values=verdict.values, steps=verdict.steps, form=verdict.form, is_junk=verdict.is_junk
        )

    def place(self, criterion: Criterion, verdict: Verdict) -> Place | None:
        found = self._setter(criterion, verdict)
        return found[1].place if found else None

    def code(self, verdicts: Mapping[Criterion, Verdict]) -> str:
        """The cells behind a task's answers."""
        setters = filter(None, (self._setter(criterion, verdict) for criterion, verdict in verdicts.items()))
        failed = {self._causes[criterion].statement for criterion in verdicts if criterion in self._causes}
        wanted = failed | {statement.number for _, statement in setters}
        steps = [step for step in self._steps if any(statement.number in wanted for statement in step.statements)]
        return "\n\n".join(step.source.strip("\n") for step in steps)[:_MOST_CODE]

    def notes(self) -> list[str]:
        notes = [f"Error at {failure}" for failure in self._blame.real_errors]
        asserts = [f"An assertion failed, and the code went on, at {failure}" for failure in self._run.failed_asserts]
        return notes[:_MOST_NOTES] + asserts[:_MOST_NOTES]

    def missing_libraries(self) -> list[str]:
        texts = {cause.text for cause in self._causes.values() if cause.text.startswith("ModuleNotFoundError")}
        return [
            f"Marks were lost to a module that was not handed in or installed here. {text}" for text in sorted(texts)
        ]

    def numbers(self, criteria: Iterable[Criterion], context: Context) -> str:
        lines = []
        for criterion in criteria:
            if isinstance(criterion, Matches) and (verdict := context.verdicts.get(criterion)) and verdict.values:
                fields = [field for field in criterion.fields if field.judged and field.key in verdict.values]
                shown = ", ".join(f"{field.title} {_summary(verdict.values[field.key])}".strip() for field in fields)
                lines.append(f"{criterion.label(self._settings)}: {shown}")
            elif isinstance(words := self._run.last(criterion.name), str | float):
                lines.append(f"{criterion.name}: {figure(words) if isinstance(words, float) else words}")
            elif isinstance(words, dict) and all(isinstance(word, str) for word in words.values()):
                lines.append(f"{criterion.name}: " + ", ".join(f"{key} {word}" for key, word in words.items())[:300])
        return "\n".join(dict.fromkeys(lines))

    def _setter(self, criterion: Criterion, verdict: Verdict) -> tuple[Step, Statement] | None:
        """The last statement that sets the answer, up to the step that first held it."""
        if not verdict.is_answered:
            return None
        targets = criterion.targets(self._settings)
        steps = self._steps[: verdict.steps[0] + 1] if verdict.steps else self._steps
        for step in reversed(steps):
            for statement in reversed(step.statements):
                if any(overlaps(target, targets) for target in statement.stores):
                    return step, statement
        return (steps[-1], steps[-1].statements[0]) if verdict.steps and steps else None


def _summary(value: Value) -> str:
    if not isinstance(value, Column):
        return figure(value)
    finite = value.values[np.isfinite(value.values)]
    return f"mean {finite.mean():.4g}, from {finite.min():.4g} to {finite.max():.4g}" if len(finite) else "no values"
