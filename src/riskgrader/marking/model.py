"""What a check is made of, and what judging one criterion yields."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from riskgrader.marking.cases import Form
from riskgrader.marking.fields import Values
from riskgrader.marking.recipes import Mistake, Recipe, Slip
from riskgrader.results import Kind, Plot
from riskgrader.runner.program import Place, Target

if TYPE_CHECKING:
    from riskgrader.dataset.market import Market
    from riskgrader.marking.context import Context

State = Literal["right", "wrong", "missing", "error", "unseen"]
NOT_DEFINED = "is not defined"
DEPENDS = "cannot be judged until the answer that it depends on is right"


@dataclass(frozen=True)
class Fault:
    kinds: tuple[Kind, ...]
    diagnosis: str  # Completes a sentence about the answer. For a named mistake it also identifies a repeat.
    hint: str = ""
    detail: str = ""
    mistake: Mistake | None = None
    example: str = ""
    place: Place | None = None

    @classmethod
    def of(cls, made: Mistake | Slip, detail: str = "", example: str = "") -> "Fault":
        mistake = made.mistake if isinstance(made, Slip) else made
        kinds = (mistake.kinds,) if isinstance(mistake.kinds, str) else mistake.kinds
        return cls(kinds, made.diagnosis, mistake.hint, detail, mistake, example)


@dataclass(frozen=True)
class Own:
    """One of the student's earlier answers, for a later one to be judged by."""

    label: str
    values: Values
    is_right: bool
    recipe: Recipe | None = None  # The computation, right or wrong, that was found to give it.


@dataclass(frozen=True)
class Given:
    """What is right, given an earlier answer."""

    source: Own
    recipe: Recipe


@dataclass
class Verdict:
    state: State
    faults: list[Fault] = field(default_factory=list)
    follows: str = ""  # The earlier wrong answer that it was judged by.
    values: Values = field(default_factory=dict)
    steps: Sequence[int] = ()  # The steps at whose end the name held those values.
    recipe: Recipe | None = None
    slips: tuple[Slip, ...] = ()
    difference: str = ""
    plot: Plot | None = None
    unconfirmed: bool = False
    is_junk: bool = False  # Nothing follows through from it.
    attempts: Sequence[Values] = ()  # All that the name held.
    form: Form | None = None  # For a function that was called: how it has to be.

    @property
    def is_named(self) -> bool:
        return bool(self.faults) and all(fault.mistake for fault in self.faults)

    @property
    def is_answered(self) -> bool:
        return self.state in ("right", "wrong") or self.form is not None

    @property
    def is_plainly_right(self) -> bool:
        return self.state == "right" and not self.follows

    def credit(self, credit_for: Callable[[Fault], float]) -> float:
        return math.prod(map(credit_for, self.faults)) if self.state in ("right", "wrong") else 0.0


def missing(diagnosis: str = NOT_DEFINED, hint: str = "") -> Verdict:
    return Verdict("missing", [Fault(("other",), diagnosis, hint)])


@dataclass(frozen=True, eq=False)
class Criterion:
    """One answer within a task."""

    name: str  # The variable or function that holds it.
    weight: float = field(default=1.0, kw_only=True)

    def judge(self, context: "Context") -> Verdict:
        raise NotImplementedError

    def expected(self, context: "Context") -> dict[str, Any]:
        """The reference's answer, under the names that a student would give it."""
        return {}

    def label(self, settings: Any) -> str:
        return self.name

    def targets(self, settings: Any) -> list[Target]:
        """What a statement sets if it sets this answer."""
        return [(self.name, None)]

    def catalogue(self) -> Iterable[Mistake]:
        return ()


@dataclass(frozen=True)
class Check:
    task_id: str
    criteria: Sequence[Criterion] = ()
    function: Criterion | None = None  # Earns full marks in place of the criteria; if both are there, both count.
    workings: Callable[["Context"], dict[str, Any]] = lambda _: {}  # Other figures for `riskgrader answers`.
    discusses: Sequence[Criterion] = ()  # Earlier answers to show beside the written one.

    @property
    def parts(self) -> list[Criterion]:
        return [*self.criteria, *filter(None, [self.function])]


@dataclass(frozen=True)
class Suite:
    """The checks of one assignment, in the order in which mistakes are charged."""

    checks: Sequence[Check]
    is_usable: Callable[["Market", Any], bool]  # Whether the reference has an answer on this data.
    is_well_behaved: Callable[["Market", Any], bool]  # Whether right work would run cleanly on this replay data.
