"""What the machinery is handed: a course's assignments, their checks and its data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from riskgrader.tasks import Settings

if TYPE_CHECKING:
    from riskgrader.market import Data
    from riskgrader.marking.criteria import Suite


@dataclass(frozen=True, eq=False)
class Course:
    """The checks and the data come from functions, since they are slow to import and many commands need neither."""

    weeks: Mapping[str, type[Settings]]
    suite: Callable[[str], "Suite"]
    data: Callable[[], "Data"]
    opening_code: str  # The imports at the top of a starter.
    solutions: Callable[[str], Mapping[str, Path]] = lambda _: {}  # For a week, the files that students might copy.
    folder: Path | None = None  # The instructor's own, if it adds to the course.
    digest: str = ""  # Of that folder's files.
    sealed_settings: str | None = None  # In a handout: the settings that its stored answers are for.
