"""The shape of an assignment: what is asked, for how many points, and which settings it has."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

Ticker = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, min_length=1)]


@dataclass(frozen=True)
class Written:
    """The part of a task that a person marks."""

    points: float
    question: str
    rubric: str
    model_answer: str
    forbidden_phrase: str = ""
    items: tuple[tuple[float, str], ...] = ()  # The rubric for the desk: a share of the points, and what earns it.


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    points: float  # For the automatic part.
    prompt: str  # Markdown.
    names: tuple[str, ...] = ()  # The variables and functions that can hold the answer.
    written: Written | None = None
    group: str = ""  # The heading that the notes print an exercise under. Students number exercises by it.
    topic: str = ""  # A regular expression for prose that is about this task.
    choice: str = ""  # What a marker looks for in the prose, when the typed choice is not there.
    is_the_instructors: bool = False  # The notes lack it, so only its marker shows where its answer is.
    hints: tuple[str, ...] = ()
    setup: str = ""  # Code for the top of the starter.

    @property
    def is_automatic(self) -> bool:
        return bool(self.names or self.points) or not self.written

    @property
    def max_score(self) -> float:
        return self.points + (self.written.points if self.written else 0)


class Settings(BaseModel):
    """The numbers and securities of one assignment. Prompts, starters and checks all read them from here."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def title(self) -> str:
        raise NotImplementedError

    def tasks(self) -> tuple[Task, ...]:
        return ()

    def introduction(self) -> str:
        """Markdown for the top of a starter."""
        return ""

    def own_data(self) -> tuple[str, ...] | None:
        """The files that come with a worked solution. None if the assignment is set on Returns.csv."""
        return None

    def days_needed(self) -> Mapping[str, int]:
        """The securities that the data must have, and the fewest returns for each."""
        raise NotImplementedError

    def renamed(self) -> Mapping[str, str]:
        """For each answer name that quotes a setting, the name that fits these settings: `hs_240` for `hs_500`."""
        return {}

    def watched_names(self) -> tuple[str, ...]:
        """Every name that may hold an answer: those that the tasks ask for, and the usual ones."""
        return tuple(dict.fromkeys([*(name for task in self.tasks() for name in task.names), *self.renamed()]))

    def called(self, name: str) -> str:
        return self.renamed().get(name, name)

    def with_fitting_names(self, tasks: Iterable[Task]) -> tuple[Task, ...]:
        return tuple(
            replace(
                task,
                prompt=re.sub(r"(?<=`)\w+(?=`)", lambda name: self.called(name[0]), task.prompt),
                names=tuple(map(self.called, task.names)),
            )
            for task in tasks
        )
