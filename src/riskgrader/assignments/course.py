"""What the machinery is handed: a course's assignments, their exercises and their data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from riskgrader.model.tasks import Settings, Task

if TYPE_CHECKING:
    from riskgrader.marking.exercises import Exercise, Suite
    from riskgrader.model.market import Data


@dataclass(frozen=True, eq=False)
class Course:
    """Suites and data come from functions of the assignment's name, since they are slow to import."""

    weeks: Mapping[str, type[Settings]]  # Every assignment, by name.
    suite: Callable[[str], "Suite"]
    data: Callable[[str], "Data"]
    opening_code: str  # The imports at the top of a starter.
    solutions: Callable[[str], Mapping[str, Path]] = lambda _: {}  # For a week, the files that students might copy.
    folder: Path | None = None  # The instructor's own, if it adds to the course.
    digest: str = ""  # Of that folder's files.
    sealed_settings: str | None = None  # In a handout: the settings that its stored answers are for.
    # Whether another handout was installed since this one loaded.
    has_been_replaced: Callable[[], bool] = lambda: False


def asking(base: type[Settings], exercises: Callable[[], Sequence["Exercise"]]) -> type[Settings]:
    """The same settings, with a task for each of these exercises after any that they have."""

    def tasks(settings: Settings) -> tuple[Task, ...]:
        return (*base.tasks(settings), *settings.with_fitting_names(each.task(settings) for each in exercises()))

    return type(base.__name__, (base,), {"tasks": tasks, "__module__": __name__})
