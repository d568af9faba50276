"""The marks and comments that people have typed. They are stored apart from results, which a regrade replaces."""

import hashlib
from typing import Literal

from riskgrader.results import Override, Result, Stored, TaskResult


class Typed(Stored):
    """One that has been cleared is kept, empty, so that an older copy of the workbook does not bring it back."""

    mark: float | None = None
    comment: str = ""
    basis: str = ""  # A digest of what the marker was looking at.

    @property
    def is_empty(self) -> bool:
        return self.mark is None and not self.comment

    def digest(self) -> str:
        return "" if self.is_empty else _digest(self.mark, self.comment)


class Marks(Stored):
    """Both tables are by student, then by task."""

    format: Literal[1] = 1
    written: dict[str, dict[str, Typed]] = {}
    overrides: dict[str, dict[str, Typed]] = {}

    def applied_to(self, result: Result) -> Result:
        marked = result.model_copy(deep=True)
        for task in marked.tasks:
            if written := task.written:
                typed = self.written.get(result.student, {}).get(task.id, Typed())
                blank_mark = None if written.text or written.may_be_elsewhere else 0
                written.mark = blank_mark if typed.mark is None else min(typed.mark, written.max_score)
                written.comment = typed.comment
                written.changed = bool(typed.basis) and typed.basis != written_basis(task)
            task.override = None
            if (override := self.overrides.get(result.student, {}).get(task.id)) and override.mark is not None:
                mark, changed = min(override.mark, task.automatic_max), override.basis != override_basis(task)
                task.override = Override(mark=mark, reason=override.comment, changed=changed)
        return marked


def typed_number(text: str) -> float | None:
    """With a decimal point or comma. None if it is not a number."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _digest(*parts: object) -> str:
    return "d" + hashlib.sha256(repr(parts).encode()).hexdigest()[:16]  # The letter keeps it text in a spreadsheet.


def written_basis(task: TaskResult) -> str:
    return _digest(task.written.text.split(), task.written.max_score) if task.written else ""


def override_basis(task: TaskResult) -> str:
    return _digest(task.automatic_score, task.automatic_max, task.code)
