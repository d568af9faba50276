"""What judging one answer yields."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from riskgrader.marking.cases import Form
from riskgrader.marking.fields import Field, Values
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Mistake, Recipe, Slip, Trait
from riskgrader.marking.tolerance import Value
from riskgrader.results import Kind, Plot
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Place
from riskgrader.runner.record import Run, Sighting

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


UNNAMED = Fault(
    ("other",),
    "is not right, and matches no mistake that we know",
    "Take the first value that differs, and work through how your code arrives at it.",
)


@dataclass(frozen=True)
class Own:
    """One of the student's earlier answers, for a later one to be judged by."""

    label: str
    values: Values
    is_right: bool
    recipe: Recipe | None = None  # The computation, right or wrong, that was found to give it.

    def series(self, key: str = "var") -> Column:
        series = self.values[key]
        assert isinstance(series, Column)
        return series


@dataclass(frozen=True)
class Given:
    """What is right, given an earlier answer."""

    source: Own
    recipe: Recipe


@dataclass(frozen=True, eq=False)
class Attempt:
    """Values that are taken as an answer, and where they were seen."""

    fields: Sequence[Field]
    values: Values
    label: str
    sightings: Sequence[Sighting]  # Those that it is read from.
    values_in: Callable[[Run], Values | None]  # What the same places held in another run.
    leaves: Sequence[Leaf] = ()  # If it was found by its values, everywhere that they were seen.
    is_confirmed: bool = False  # A replay has shown already that it follows the data.
    unit: float = 1.0  # What the student's values were divided by.

    @classmethod
    def of_leaves(
        cls, fields: Sequence[Field], chosen: Mapping[str, tuple[Leaf, float]], leaves: Sequence[Leaf]
    ) -> "Attempt":
        """`chosen` has a leaf and its unit for each field."""

        def converted(key: str, value: Value | None) -> Value | None:
            unit, read = chosen[key][1], next(field.read for field in fields if field.key == key)
            if isinstance(value, Column):
                return read(value if unit == 1 else value.holding(value.values / unit))
            return value if unit == 1 or value is None else float(f"{value / unit:.14g}")

        def values_in(run: Run | None) -> Values:
            found = {key: converted(key, leaf.again(run) if run else leaf.value) for key, (leaf, _) in chosen.items()}
            return {key: value for key, value in found.items() if value is not None}

        first, unit = next(iter(chosen.values()))
        sightings = [leaf.sighting for leaf, _ in chosen.values()]
        return cls(fields, values_in(None), first.label, sightings, values_in, leaves, unit=unit)

    @property
    def step(self) -> int:
        return max(sighting.step for sighting in self.sightings)


@dataclass(frozen=True)
class Verdict:
    state: State
    faults: Sequence[Fault] = ()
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
    is_junk: bool = False  # It is no real attempt, so later answers cannot follow through from it.
    recipes: Sequence[Recipe] = ()  # If it is right, every right computation that the student has.
    form: Form | None = None  # For a function that was called: how it has to be.
    is_readable: bool = True  # For a function: whether it returns what the task describes.
    doubt: str = ""  # Why a person should look. It completes "... was taken as the answer, but".
    is_inferred: bool = False  # It was not read from a variable of the task's name, nor seen as a value.
    proof: Attempt | None = None  # The later answer that it was inferred from.
    is_scored: bool = True
    is_alike: bool = True  # It resembles the right answer, or a mistake explains it.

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
        return any(Trait.OTHER_WORK in slip.mistake.traits for slip in self.slips)

    @property
    def is_beside_the_point(self) -> bool:
        """Whether it is wrong in a way that suggests that it was never meant as this answer."""
        return self.state == "wrong" and (self.is_other_work or not self.is_alike)

    @property
    def is_working(self) -> bool:
        return bool(self.slips) and all(Trait.WORKING in slip.mistake.traits for slip in self.slips)

    @property
    def is_named(self) -> bool:
        return bool(self.faults) and all(fault.mistake for fault in self.faults)

    @property
    def is_answered(self) -> bool:
        return self.state in ("right", "wrong") or self.form is not None

    @property
    def is_plainly_right(self) -> bool:
        return self.state == "right" and not self.follows

    def beside(self, right: Attempt) -> "Verdict":
        """Held, because the student has a right version too."""
        other = "another fit" if right.label == "the fit" else f"`{right.label}`"
        return replace(self, doubt=f"{other} is right, and it is unclear which is meant")

    def with_fault(self, fault: Fault) -> "Verdict":
        """Evidence of a known fault is added to that fault. A fault that leaves no marks explains an unnamed one."""
        faults = list(self.faults)
        is_same = (f.mistake is fault.mistake or "look-ahead" in set(f.kinds) & set(fault.kinds) for f in faults)
        if (at := next((at for at, same in enumerate(is_same) if same), None)) is not None:
            faults[at], is_first_changed = replace(faults[at], detail=fault.detail, example=fault.example), at == 0
        else:
            explains = bool(fault.mistake and not fault.mistake.credit)
            faults = [*(f for f in faults if not (explains and f.diagnosis == UNNAMED.diagnosis)), fault]
            is_first_changed = bool(self.faults) and faults[0] is not self.faults[0]
        if is_first_changed and fault.example:  # The difference and the plot were of another input.
            return replace(self, faults=faults, difference="", plot=None)
        return replace(self, faults=faults)

    def credit(self, credit_for: Callable[[Fault], float]) -> float:
        return math.prod(map(credit_for, self.faults)) if self.state in ("right", "wrong") else 0.0


def missing(diagnosis: str = NOT_DEFINED, hint: str = "") -> Verdict:
    return Verdict("missing", [Fault(("other",), diagnosis, hint)])
