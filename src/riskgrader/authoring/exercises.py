"""What an instructor's course folder is written with: exercises whose answers are plain Python functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from riskgrader.marking.recipes import Changes, Mistake
from riskgrader.marking.tolerance import Tolerance
from riskgrader.tasks import Written


@dataclass(frozen=True, eq=False)
class Answer:
    """`compute`, with its default arguments, gives the right answer. A mistake changes some of those arguments."""

    name: str  # The student's variable.
    compute: Callable[..., Any]
    _: KW_ONLY
    inputs: Callable[[Any, Any], Mapping[str, Any]] | None = None  # Arguments, from the returns and the settings.
    uses: Mapping[str, str] = field(default_factory=dict)  # Arguments that are earlier answers, by their names.
    accepted: Sequence[Changes] = ()  # Other arguments that earn full marks too.
    mistakes: Sequence[Mistake] = ()
    tolerance: Tolerance = field(default_factory=lambda: Tolerance(rel=1e-4, decimals=4))
    row: str | None = None  # Its label, if the variable is a table of several answers.
    weight: float = 1.0
    function: str = ""  # A function that the student may write in place of the variable.
    trials: Sequence[Mapping[str, Any]] = ()  # That function's arguments, in order, for at least two calls.


@dataclass(frozen=True, eq=False, kw_only=True)
class SeriesAnswer(Answer):
    """`compute` returns a pandas Series with dates. Its leading NaNs are not judged."""

    is_forecast: bool = False  # Then the student's is tested for look-ahead.


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberAnswer(Answer):
    labels: Sequence[str] = ()  # If `compute` returns a dict of numbers, its keys.


@dataclass(frozen=True, eq=False, kw_only=True)
class WordAnswer(Answer):
    """`compute` returns one of the options."""

    options: Sequence[str]
    hint: str = ""  # For a student who chose another.


@dataclass(frozen=True)
class Exercise:
    id: str  # Such as "10.es". The number is the week.
    title: str
    points: float
    prompt: str  # Markdown. `{p}` stands for the setting of that name.
    answers: Sequence[Answer] = ()
    written: Written | None = None


@dataclass(frozen=True)
class Week:
    """A week that the kit does not have."""

    number: int
    title: str
    security: str = "JPM"
    days: int = 1000  # The fewest returns that the security must have.
    settings: Mapping[str, Any] = field(default_factory=dict)  # With their defaults, which riskgrader.toml can change.
