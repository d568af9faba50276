"""What a check is made of."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from riskgrader.market import Market
from riskgrader.marking.context import Context
from riskgrader.marking.labels import Term
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.verdicts import Verdict
from riskgrader.runner.plain import Plain
from riskgrader.runner.program import Target


@dataclass(frozen=True, eq=False)
class Criterion:
    """One answer within a task."""

    name: str  # The variable or function that holds it.
    weight: float = field(default=1.0, kw_only=True)
    proves: Sequence["Criterion"] = field(default=(), kw_only=True)  # Earlier answers that must be right if this is.

    @property
    def may_be_in_prose(self) -> bool:
        """Whether a student without the task's names would give it in words."""
        return False

    @property
    def is_sought(self) -> bool:
        """Whether it is looked for by its values."""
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


@dataclass(frozen=True)
class Check:
    task_id: str
    criteria: Sequence[Criterion] = ()
    function: Criterion | None = None  # Earns full marks in place of the criteria; if both are there, both count.
    workings: Callable[[Context], dict[str, Any]] | None = None  # Other figures for `riskgrader answers`.
    discusses: Sequence[Criterion] = ()  # Earlier answers to show beside the written one.
    extras: Sequence[Criterion] = ()  # Judged only under the student's own names, and only if they are there.
    beside: Sequence[Criterion] = ()  # Earlier answers that the task compares its own with.
    one_is_enough: bool = False  # Under the student's own names, any one of the criteria.
    signs: str = ""  # A regular expression for code that attempts this task alone. It may name a setting in braces.

    def has_signs(self, code: str, settings: Any) -> bool:
        bare = re.sub(r"(?m)#.*|^\s*(from|import) .*", "", code)
        return bool(self.signs and re.search(self.signs.format(**dict(settings)), bare, re.IGNORECASE))

    @property
    def parts(self) -> list[Criterion]:
        return [*self.criteria, *self.extras, *filter(None, [self.function])]


@dataclass(frozen=True, eq=False)
class Suite:
    """The checks of one assignment, in the order in which mistakes are charged."""

    checks: Sequence[Check]
    is_usable: Callable[[Market, Any], bool]  # Whether the reference has an answer on this data.
    is_well_behaved: Callable[[Market, Any], bool]  # Whether right work would run cleanly on this replay data.
    replays: Sequence[Market] = ()  # The data for replays, where that is fixed and not simulated afresh.
    terms: Callable[[Market, Any], Sequence[Term]] | None = (
        None  # How students' labels name its securities and methods.
    )
