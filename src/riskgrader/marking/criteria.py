"""What every kind of answer has."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from riskgrader.marking.context import Context
from riskgrader.marking.recipes import Changes, Mistake
from riskgrader.marking.tolerance import Tolerance
from riskgrader.marking.verdicts import Given, Verdict
from riskgrader.runner.plain import Plain
from riskgrader.runner.program import Target

FollowThrough = Callable[[Any, Context], Iterable[Given]]  # What is right for an answer, given the student's own work.


@dataclass(frozen=True, eq=False)
class Criterion:
    """One answer within a task. `compute`, with its default arguments, gives it. A mistake changes some of those."""

    name: str  # The student's variable or function.
    compute: Callable[..., Any] | None = None
    _: KW_ONLY
    inputs: Callable[[Any, Any], Mapping[str, Any]] | None = None  # Arguments, from the returns and the settings.
    uses: Mapping[str, str] | Sequence[FollowThrough] = ()  # Arguments that are earlier answers, by their names.
    accepted: Sequence[Changes] = ()  # Other arguments that earn full marks too.
    mistakes: Sequence[Mistake] = ()
    tolerance: Tolerance | None = None
    row: str | None = None  # Its label, if the variable is a table of several answers. It may name a setting in braces.
    weight: float = 1.0
    function: str = ""  # A function that the student may write in place of the variable.
    trials: Sequence[Mapping[str, Any]] = ()  # A function's arguments, in order, for at least two calls.
    proves: Sequence["Criterion"] = ()  # Earlier answers that must be right if this is.
    builds_on: Sequence[str] = ()  # The names of the earlier answers behind it, once its code has been run.
    cell: str = ""  # If it is one number or series of a larger answer, how that is indexed.

    @property
    def names(self) -> tuple[str, ...]:
        """The variables and functions that can hold it."""
        return tuple(filter(None, (self.name, self.function)))

    @property
    def whole(self) -> object:
        """The same for all the cells of one table."""
        return (self.name, self.row) if self.cell else self

    @property
    def may_be_in_prose(self) -> bool:
        """Whether a student without the task's names would give it in words."""
        return False

    @property
    def is_sought(self) -> bool:
        """Whether it is looked for by its values."""
        return False

    @property
    def is_found_anywhere(self) -> bool:
        """Whether it is a word or a function that needs no name."""
        return False

    @property
    def is_optional(self) -> bool:
        return False

    def title(self, settings: Any) -> str:
        return self.label(settings)

    def judge(self, context: Context) -> Verdict:
        raise NotImplementedError

    def expected(self, context: Context) -> dict[str, Any]:
        """The reference's answer, under the names that a student would give it."""
        return {}

    def called(self, settings: Any) -> str:
        """The name that the task asks for under these settings."""
        return str(settings.called(self.name))

    def held(self, context: Context) -> Plain:
        """The last value of that name, or else of the usual one."""
        held = context.run.last(self.called(context.settings))
        return context.run.last(self.name) if held is None else held

    def label(self, settings: Any) -> str:
        return self.called(settings)

    def targets(self, settings: Any) -> list[Target]:
        """What a statement sets if it sets this answer."""
        return [(self.called(settings), None)]

    def catalogue(self) -> Iterable[Mistake]:
        return ()
