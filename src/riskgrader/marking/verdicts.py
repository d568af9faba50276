"""What judging one answer yields."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from riskgrader.marking.cases import Form
from riskgrader.marking.fields import Field, Values, has_series
from riskgrader.marking.leaves import Distinct, Leaf
from riskgrader.marking.recipes import Mistake, Recipe, Slip, SlipKey, Trait
from riskgrader.model.results import Kind, Plot
from riskgrader.runner.documents import Place
from riskgrader.runner.plain import DAILY, Column
from riskgrader.runner.record import Run, Sighting

State = Literal["right", "wrong", "missing", "error", "unseen", "in prose"]
NOT_DEFINED = "is not defined"
DEPENDS = "cannot be judged until the answer that it depends on is right"


@dataclass(frozen=True)
class Fault:
    kinds: tuple[Kind, ...]
    diagnosis: str  # Completes a sentence about the answer.
    hint: str = ""
    detail: str = ""
    mistake: Mistake | None = None
    example: str = ""
    place: Place | None = None  # The line that it is known to be on.

    @property
    def key(self) -> SlipKey:
        return self.mistake.name if self.mistake else "", self.diagnosis

    @classmethod
    def of(cls, made: Mistake | Slip, detail: str = "", example: str = "") -> "Fault":
        mistake = made.mistake if isinstance(made, Slip) else made
        kinds = (mistake.kinds,) if isinstance(mistake.kinds, str) else mistake.kinds
        if isinstance(made, Slip) and made.field and not detail:
            detail = f"that is so of its {made.field}"
        return cls(kinds, made.diagnosis, mistake.hint, detail, mistake, example)


UNNAMED = Fault(
    ("other",),
    "is not right, and matches no mistake that we know",
    "Print the result of each step, and look for the first one that is not what you expect.",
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
class Candidate:
    """Values that may be an answer, and where they were seen."""

    fields: Sequence[Field]
    values: Values
    label: str  # The student's code for it.
    sightings: Sequence[Sighting]  # Those that it is read from.
    values_in: Callable[[Run], Values | None]  # What the same places held in another run.
    leaves: Sequence[Leaf] = ()  # If it is not under the task's name, everywhere that it was seen.
    distinct: Sequence[Distinct] = ()  # The values that those leaves hold.
    is_confirmed: bool = False  # A replay has shown already that it follows the data.
    unit: float = 1.0  # What the student's values were divided by.

    @property
    def is_named(self) -> bool:
        return not self.leaves

    @property
    def has_series(self) -> bool:
        return has_series(self.values)

    @property
    def is_daily(self) -> bool:
        return any(isinstance(value, Column) and len(value) >= DAILY for value in self.values.values())

    @property
    def step(self) -> int:
        return max(sighting.step for sighting in self.sightings)


@dataclass(frozen=True)
class Considered:
    """One version of an answer, as a person is told of it."""

    candidate: Candidate
    judged: str  # Such as "is right".
    reason: str = ""  # Why it was chosen, if it was.
    is_rival: bool = False  # The task is held because of it.


@dataclass(frozen=True)
class Verdict:
    state: State
    faults: Sequence[Fault] = ()
    follows: str = ""  # The earlier wrong answer that it was judged by.
    attempt: Candidate | None = None
    recipe: Recipe | None = None
    slips: tuple[Slip, ...] = ()
    difference: str = ""
    plot: Plot | None = None
    unconfirmed: bool = False
    is_blank: bool = False  # It has the right form, and no values.
    follows_the_data: bool = False  # A replay moved it.
    is_junk: bool = False  # It is no real attempt, so later answers cannot follow through from it.
    recipes: Sequence[Recipe] = ()  # If it is right, every right computation that the student has.
    form: Form | None = None  # For a function that was called: how it has to be.
    is_readable: bool = True  # For a function: whether it returns what the task describes.
    doubt: str = ""  # Why a person should look. It completes "We took ... as the answer, but".
    hold: str = ""  # Any other reason to look, as a whole sentence.
    is_inferred: bool = False  # It was not read from a variable of the task's name, nor seen as a value.
    proof: Candidate | None = None  # The later answer that it was inferred from.
    is_scored: bool = True
    is_borrowed: bool = False  # Other work computes the same values.
    evidence: Sequence[Sighting] = ()  # What it was judged by, if that is no candidate.
    considered: Sequence["Considered"] = ()  # Each version of the answer, with the chosen one first.

    @property
    def values(self) -> Values:
        return self.attempt.values if self.attempt else {}

    @property
    def leaves(self) -> Sequence[Leaf]:
        return self.attempt.leaves if self.attempt else ()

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
    def is_diagnosed(self) -> bool:
        return bool(self.faults) and all(fault.mistake for fault in self.faults)

    @property
    def is_answered(self) -> bool:
        return self.state in ("right", "wrong") or self.form is not None

    @property
    def is_plainly_right(self) -> bool:
        return self.state == "right" and not self.follows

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


def slips_made(verdicts: Iterable[Verdict]) -> set[SlipKey]:
    return {slip.key for verdict in verdicts for slip in verdict.slips}


def missing(diagnosis: str = NOT_DEFINED, hint: str = "") -> Verdict:
    return Verdict("missing", [Fault(("other",), diagnosis, hint)])
