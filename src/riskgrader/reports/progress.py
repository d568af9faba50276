"""Where a student stands after a check of their own, and the one thing to mend next."""

from collections.abc import Collection
from dataclasses import dataclass

from riskgrader.model.results import Result, TaskResult, shown, total

_UNCONFIRMED = (
    "Unconfirmed: this sees only your variables as they are now, so a name that you have reused, or a cell that you "
    "have not run again since a change, can mislead it. `check(full=True)` runs all your code afresh, as your "
    "instructor will, and can name more mistakes."
)


@dataclass(frozen=True)
class Progress:
    result: Result
    is_quick: bool = False
    with_hints: Collection[str] = ()

    @property
    def checked(self) -> list[TaskResult]:
        return [task for task in self.result.tasks if task.status != "manual"]

    @property
    def passed(self) -> list[TaskResult]:
        return [task for task in self.checked if task.status == "passed"]

    @property
    def next_task(self) -> TaskResult | None:
        """The first that is wrong, since later answers build on it. Or else the first that is still to do."""
        left = [task for task in self.checked if task.status != "passed"]
        return next((task for task in left if task.status != "missing"), left[0] if left else None)

    @property
    def shown_in_full(self) -> list[TaskResult]:
        if len(self.result.tasks) == 1:
            return self.result.tasks
        return [self.next_task] if self.next_task else []

    @property
    def folded(self) -> list[TaskResult]:
        return [task for task in self.result.tasks if task not in self.shown_in_full]

    @property
    def headline(self) -> str:
        result = self.result
        if result.problem:
            return "It could not be checked."
        points = total(*(task.automatic_max for task in self.checked))
        earned = total(*(task.automatic_score for task in self.checked))
        if self.checked and not self.next_task:
            return f"Full marks for the code that was checked: {shown(earned)} of {shown(points)}."
        passed = f"{len(self.passed)} of {len(self.checked)} tasks pass"
        return f"{passed}, with {shown(earned)} of {shown(points)} points for code." if self.checked else ""

    @property
    def remarks(self) -> list[str]:
        """On what this check did not see."""
        result, remarks = self.result, []
        if self.is_quick and any(task.status != "missing" for task in self.checked):
            remarks.append(_UNCONFIRMED)
        if len(result.tasks) > 1 and (later := [t.id for t in result.tasks if t.status == "manual" and t.findings]):
            remarks.append(f"Not checked here, and left out of the total: {', '.join(later)}.")
        if len(result.tasks) > 1 and (written := [task for task in result.tasks if task.written]):
            remarks.append(self._on_words(written))
        return remarks

    def _on_words(self, tasks: list[TaskResult]) -> str:
        points = total(*(task.written.max_score for task in tasks if task.written))
        sentence = f"A person marks your written answers, for {shown(points)} more."
        blank = [task.id for task in tasks if task.written and not task.written.text]
        return f"{sentence} None was found for {', '.join(blank)}." if blank and not self.is_quick else sentence

    def hint_for(self, task: TaskResult) -> str:
        return f'Stuck? Run `hint("{task.id}")`.' if task.id in self.with_hints and not task.is_settled else ""
