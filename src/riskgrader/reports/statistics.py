"""Which questions worked: each task's spread, and how well it separates strong work from weak."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from riskgrader.model.tasks import Task

FEWEST = 5  # Students, for a correlation to mean anything.
_WEAK, _NEARLY_ALL = 0.2, 0.9


@dataclass(frozen=True)
class TaskStatistics:
    task: Task
    percentages: list[float]  # Of those whose mark for it is settled.
    separation: float | None  # Its correlation with the rest of each one's work.

    @property
    def mean(self) -> float:
        return statistics.fmean(self.percentages)

    @property
    def deviation(self) -> float:
        return statistics.pstdev(self.percentages)

    @property
    def quartiles(self) -> list[float]:
        if len(self.percentages) == 1:
            return self.percentages * 3
        return statistics.quantiles(self.percentages, method="inclusive")

    def share_with(self, percentage: float) -> float:
        return self.percentages.count(percentage) / len(self.percentages)

    @property
    def remark(self) -> str:
        if len(self.percentages) < FEWEST:
            return "Too few marks to tell"
        if self.share_with(100) >= _NEARLY_ALL:
            return "Nearly everyone has full marks"
        if self.share_with(0) >= _NEARLY_ALL:
            return "Nearly everyone has none"
        if self.separation is None:
            return "The marks do not vary"
        if self.separation < 0:
            return "Weaker students did better"
        return "Separates little" if self.separation < _WEAK else "Separates well"


def task_statistics(tasks: Sequence[Task], students: Sequence[Mapping[str, float]]) -> list[TaskStatistics]:
    """Each student has their settled marks, by task. One that is unmarked or held is left out, and is not a zero."""
    most = {task.id: task.max_score for task in tasks if task.max_score}
    sums = [(sum(marks.get(task, 0) for task in most), sum(most.get(task, 0) for task in marks)) for marks in students]
    found = []
    for task in (task for task in tasks if task.id in most):
        percentages, pairs = [], []
        for marks, (earned, possible) in zip(students, sums, strict=True):
            if task.id not in marks:
                continue
            percentages.append(round(100 * marks[task.id] / task.max_score, 6))
            if (rest := possible - task.max_score) > 1e-9:
                pairs.append((percentages[-1], round((earned - marks[task.id]) / rest, 9)))
        found.append(TaskStatistics(task, percentages, _correlation(pairs)))
    return found


def _correlation(pairs: Sequence[tuple[float, float]]) -> float | None:
    own, rest = [first for first, _ in pairs], [second for _, second in pairs]
    if len(pairs) < FEWEST or len(set(own)) == 1 or len(set(rest)) == 1:
        return None
    return statistics.correlation(own, rest)
