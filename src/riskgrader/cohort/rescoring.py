"""Scores a stored result again under new points and credit, without running the work."""

from dataclasses import replace

from riskgrader.cohort.records import Attempt
from riskgrader.cohort.settings import setup_digest
from riskgrader.cohort.store import Store
from riskgrader.grading.points import drops_a_choice, scored
from riskgrader.model.results import Result, Tally
from riskgrader.model.tasks import Task


class _Tallied(Result):
    """A result as the records hold it. Whatever reads it as a plain result skips the rest."""

    tallies: tuple[Tally, ...] = ()  # One for each task.
    tallies_fingerprint: str = ""  # Of all that they depend on. Empty if there are none.


def tallies_setup(store: Store) -> str:
    """The class's setup, less what can change without changing what is found, or where it is charged."""
    assignment = replace(store.assignment, tasks=tuple(map(_without_amounts, store.assignment.tasks)), credit={})
    return setup_digest(assignment, store.setting("data"))


def _without_amounts(task: Task) -> Task:
    """Whether it has any points still matters, since a task with none pays for no mistake."""
    written = task.written and replace(task.written, points=1)
    return replace(task, points=1 if task.points else 0, written=written)


def with_tallies(result: Result, tallies_fingerprint: str) -> Result:
    """For the records. A result from the second stack has come without them."""
    tallies = tuple(task.tally for task in result.tasks if task.tally)
    if not result.fingerprint or len(tallies) < len(result.tasks):
        return result
    return _Tallied(**dict(result), tallies=tallies, tallies_fingerprint=tallies_fingerprint)


def rescored(store: Store, attempt: Attempt, tallies_fingerprint: str) -> Result | None:
    """What grading it now would give, or None if only grading it can tell."""
    stored = store.records.result(attempt)
    result = _Tallied.model_validate_json(stored) if stored else None
    if not result or result.tallies_fingerprint != tallies_fingerprint:
        return None
    assignment, tasks = store.assignment, []
    settings_of = {task.id: task for task in assignment.tasks}
    for task, tally in zip(result.tasks, result.tallies, strict=True):
        if drops_a_choice(tally, settings_of[task.id]):
            return None
        tasks.append(scored(task, tally, settings_of[task.id], assignment.credit))
    update = {"tasks": tasks, "max_score": assignment.max_score, "fingerprint": store.fingerprint(attempt)}
    return result.model_copy(update=update)
