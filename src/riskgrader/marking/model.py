"""What a check is made of, and what judging one criterion yields."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from riskgrader.marking.cases import Form
from riskgrader.marking.fields import Values
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Mistake, Recipe, Slip
from riskgrader.marking.tolerance import Value
from riskgrader.results import Kind, Plot
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Place, Target
from riskgrader.runner.record import Run, Sighting

if TYPE_CHECKING:
    from riskgrader.dataset.market import Market
    from riskgrader.marking.context import Context
    from riskgrader.marking.matches import Matches

State = Literal["right", "wrong", "missing", "error", "unseen", "in prose"]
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


@dataclass(frozen=True, eq=False)
class Attempt:
    """Values that are taken as an answer, and where they were seen."""

    criterion: "Matches"
    values: Values
    label: str
    sightings: Sequence[Sighting]  # Those that it is read from.
    values_in: Callable[[Run], Values | None]  # What the same places held in another run.
    leaves: Sequence[Leaf] = ()  # If it was found by its values, everywhere that they were seen.
    is_confirmed: bool = False  # A replay has shown already that it follows the data.
    unit: float = 1.0  # What the student's values were divided by.

    @classmethod
    def of_leaves(
        cls, criterion: "Matches", chosen: Mapping[str, tuple[Leaf, float]], leaves: Sequence[Leaf]
    ) -> "Attempt":
        """`chosen` has a leaf and its unit for each field."""

        def converted(key: str, value: Value | None) -> Value | None:
            unit, read = chosen[key][1], next(field.read for field in criterion.fields if field.key == key)
            if isinstance(value, Column):
                return read(value if unit == 1 else value.holding(value.values / unit))
            return value if unit == 1 or value is None else float(f"{value / unit:.14g}")

        def values_in(run: Run | None) -> Values:
            found = {key: converted(key, leaf.again(run) if run else leaf.value) for key, (leaf, _) in chosen.items()}
            return {key: value for key, value in found.items() if value is not None}

        first, unit = next(iter(chosen.values()))
        sightings = [leaf.sighting for leaf, _ in chosen.values()]
        return cls(criterion, values_in(None), first.label, sightings, values_in, leaves, unit=unit)

    @property
    def step(self) -> int:
        return max(sighting.step for sighting in self.sightings)


@dataclass
class Verdict:
    state: State
    faults: list[Fault] = field(default_factory=list)
    follows: str = ""  # The earlier wrong answer that it was judged by.
    attempt: Attempt | None = None
    recipe: Recipe | None = None
    slips: tuple[Slip, ...] = ()
    difference: str = ""
    plot: Plot | None = None
    unconfirmed: bool = False
    is_blank: bool = False  # It has the right form, and no values.
    follows_the_data: bool = False  # A replay moved it.
    is_close: bool = False  # It is wrong, but by little.
    is_junk: bool = False  # Nothing follows through from it.
    recipes: Sequence[Recipe] = ()  # If it is right, every right computation that the student has.
    form: Form | None = None  # For a function that was called: how it has to be.
    is_readable: bool = True  # For a function: whether it returns what the task describes.
    doubt: str = ""  # Why a person should look. It completes "... was taken as the answer, but".
    is_inferred: bool = False  # It was not read from a variable of the task's name, nor seen as a value.
    proof: Attempt | None = None  # The later answer that it was inferred from.
    is_scored: bool = True
    is_alike: bool = True  # To the right answer, or a mistake explains it.

    @property
    def values(self) -> Values:
        return self.attempt.values if self.attempt else {}

    @property
    def is_by_value(self) -> bool:
        return self.is_inferred or bool(self.attempt and self.attempt.leaves)

    @property
    def is_by_name(self) -> bool:
        return bool(self.attempt and not self.attempt.leaves)

    @property
    def is_other_work(self) -> bool:
        return any(slip.mistake.is_other_work for slip in self.slips)

    @property
    def is_beside_the_point(self) -> bool:
        """Whether it is wrong in a way that suggests that it was never meant as this answer."""
        return self.state == "wrong" and (self.is_other_work or not self.is_alike)

    @property
    def is_working(self) -> bool:
        return bool(self.slips) and all(slip.mistake.is_working for slip in self.slips)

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
    extras: Sequence[Criterion] = ()  # Judged only under the student's own names, and only if they are there.
    beside: Sequence[Criterion] = ()  # Earlier answers that the task compares its own with.
    one_is_enough: bool = False  # Under the student's own names, any one of the criteria.
    doubt: Callable[["Context"], str] = lambda _: ""  # Why answers that were found by their values may not be meant.
    signs: Callable[[Any], str] = lambda _: ""  # A regular expression for code that attempts this task and no other.

    @property
    def parts(self) -> list[Criterion]:
        return [*self.criteria, *self.extras, *filter(None, [self.function])]


@dataclass(frozen=True)
class Suite:
    """The checks of one assignment, in the order in which mistakes are charged."""

    checks: Sequence[Check]
    is_usable: Callable[["Market", Any], bool]  # Whether the reference has an answer on this data.
    is_well_behaved: Callable[["Market", Any], bool]  # Whether right work would run cleanly on this replay data.
