"""`hint()`: one more step each time that it is asked."""

from collections import Counter
from pathlib import Path
from typing import Any

from riskgrader.common.errors import UsageError
from riskgrader.model.tasks import Task
from riskgrader.notebook.asking import folders_of, meant
from riskgrader.notebook.checking import show
from riskgrader.reports.pages import PAGES

_given: Counter[tuple[str, str]] = Counter()  # How many have been, by assignment and task.


def hint_namespace(what: str, step: int | None, namespace: dict[str, Any], course: str | None) -> None:
    try:
        assignment, tasks = meant(str(what), namespace, folders_of(namespace), Path(course) if course else None)
        if not tasks or not isinstance(step, int | None):
            raise UsageError(f'Name a task, as in hint("{assignment.tasks[0].id}").')
    except UsageError as error:
        show(f"riskgrader: {error}")
        return
    (task,) = assignment.select(tasks)
    _given[assignment.name, task.id] = step = max(step or _given[assignment.name, task.id] + 1, 1)
    *steps, ending = hint_lines(task, step, f'ask again, or run `hint("{task.id}", {step + 1})`')
    html = PAGES.get_template("hints.html").render(task=task, hints=task.hints[:step], ending=ending)
    show("\n".join([*steps, ending]), html)


def hint_lines(task: Task, step: int, for_the_next: str) -> list[str]:
    steps = [f"{number}. {hint}" for number, hint in enumerate(task.hints[:step], 1)]
    return [*steps, _ending(task, step, for_the_next)]


def _ending(task: Task, step: int, for_the_next: str) -> str:
    if not task.hints:
        return f"{task.id} has no hints."
    if step >= len(task.hints):
        return f"Those are all the hints for {task.id}."
    return f"That is {step} of {len(task.hints)}. For the next, {for_the_next}."
