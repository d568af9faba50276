"""Recipes, which compute an answer, and mistakes, which are changes to a recipe. So mistakes compose."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

from riskgrader.marking.fields import Field, Values
from riskgrader.marking.tolerance import Value, is_rounded_from
from riskgrader.model.results import Kind
from riskgrader.runner.record import Run
from riskgrader.runner.remembering import remembered_for_the_submission

Changes = Mapping[str, Any]
SlipKey = tuple[str, str]  # Slips with the same key are one mistake, and are charged once.
SomeRecipe = TypeVar("SomeRecipe", bound="Recipe")

# A recipe built on a student's own values, or changed by mistakes, may be one that cannot be computed.
UNCOMPUTABLE = (ValueError, IndexError, ArithmeticError)
_TWO_DECIMALS = 0.005


Comparison = Callable[[Field, Value, Value, bool], bool]  # Of the student's value, the expected one and `naming`.


def within_tolerance(field: Field, got: Value, want: Value, naming: bool) -> bool:
    return field.tolerance.recognises(got, want) if naming else field.tolerance.accepts(got, want)


class Need(Protocol):
    """Something that a run may have done, such as to make a fit. Equal needs must compare equal."""

    def is_met_by(self, run: Run) -> bool: ...

    def __hash__(self) -> int: ...


@remembered_for_the_submission
def meets(run: Run, need: Need) -> bool:
    return need.is_met_by(run)


@dataclass(frozen=True, eq=False)
class Recipe:
    """One way of computing an answer. Its fields are the steps that a mistake can change."""

    @property
    def is_from_counts(self) -> bool:
        """Then two computations can agree to every digit by chance."""
        return False

    def values(self) -> Values:
        raise NotImplementedError

    def changed(self, changes: Changes) -> Self | None:
        """None if this recipe has no such step to get wrong."""
        return self.but(**changes) if changes.keys() <= vars(self).keys() else None

    def but(self, **steps: Any) -> Self:
        """As `dataclasses.replace`, and five times as quick."""
        vars(changed := object.__new__(type(self))).update(vars(self), **steps)
        return changed

    def step(self, name: str) -> Any:
        return getattr(self, name, None)

    def preview(self) -> Self:
        """A recipe for the first few values alone, if the whole is slow."""
        return self

    def glimpse(self) -> Self:
        """A recipe for still fewer values, by which most wrong guesses can be ruled out."""
        return self

    def sketch(self) -> "Recipe":
        """A quick recipe whose values are like these, if these are slow."""
        return self

    def unscaled(self, key: str) -> tuple[Self, float]:
        """This recipe without the steps that leave one series as it is or only multiply it, and their product."""
        return self, 1.0

    def need(self) -> Need | None:
        """What a run must have done to have computed this."""
        return None

    def may_be_in(self, run: Run) -> bool:
        """False if the run plainly did not compute this, which saves computing it to compare."""
        return not (need := self.need()) or meets(run, need)

    @property
    def has_steps(self) -> bool:
        return not isinstance(self, Known)

    def is_computable(self) -> bool:
        return self.gives([], {})

    def comparison(self) -> Comparison:
        return within_tolerance

    def gives(self, fields: Iterable[Field], got: Values, *, naming: bool = False) -> bool:
        try:
            want = self.values()
        except UNCOMPUTABLE:
            return False
        compared = [field for field in fields if field.judged and field.key in got]
        agrees = self.comparison()
        rounded = 0
        for field in compared:
            if field.key not in want:
                if not field.optional:
                    return False
            elif not agrees(field, got[field.key], want[field.key], naming):
                mine, theirs = got[field.key], want[field.key]
                are_numbers = isinstance(mine, float) and isinstance(theirs, float)
                if not (are_numbers and is_rounded_from(mine, theirs, _TWO_DECIMALS)):  # type: ignore[arg-type]
                    return False
                rounded += 1
        # A number may be rounded further if one beside it still tells right from wrong.
        return not rounded or rounded < sum(not field.optional for field in compared)


@dataclass(frozen=True, eq=False)
class Known(Recipe):
    """Values that are given, such as those that the student's own code produced."""

    known: Values

    def values(self) -> Values:
        return self.known


class Trait(Flag):
    """What the search for a diagnosis should know of a mistake. Most mistakes need none."""

    NONE = 0
    ALONE = auto()  # It has too many ways, or is too slow, to try in pairs.
    COMMON = auto()  # It is worth trying in threes.
    HIDES_MORE = auto()  # It is recognised from part of the answer, so a look-ahead may lie behind it.
    OTHER_WORK = auto()  # A later exercise asks for just this, so the value may not be meant as this answer.
    MAY_BE_EXTRA = auto()  # Beside a right answer, it is an extra that the student chose to add.
    HABIT = auto()  # Once it has been made, a value that shows it again is not other work.
    WORKING = auto()  # Right work has this value too, on its way to the answer.
    PRESENTATION = auto()  # If it is made after the right answer was kept, it only shows that in other units.
    GENERATED = auto()  # It is one of many small edits to a worked solution, so its place must bear it out.
    CHARGED_EACH_TIME = auto()  # Its words can describe different slips, so a second one is not a repeat.


@dataclass(frozen=True, eq=False)
class Mistake:
    """A wrong answer that can be computed. Made again with the same diagnosis, it is charged once."""

    name: str
    kinds: Kind | tuple[Kind, ...]
    diagnosis: str  # Follows the answer's name. `{window}` is a step's wrong value, `{asked[window]}` its right one.
    hint: str
    ways: Sequence[Changes] | Callable[[Any], Iterable[Changes]] = ()  # Each changes some steps of the recipe.
    credit: float = 0.0  # The share of the marks that is left.
    excused_by: str = ""  # It costs nothing after the earlier mistake of this name.
    traits: Trait = Trait.NONE
    fitted: Callable[[Any, "Evidence"], Iterable[Changes]] | None = None  # Ways that are read off the student's work.
    # For one that is known by a symptom, and not reproduced: given a right recipe and what the student got, the words
    # for its diagnosis, or None. It is tried only on an answer that nothing else explains.
    shows_in: Callable[[Any, "Evidence"], Changes | None] | None = None
    where: str = ""  # A regular expression for the line that makes it. It is marked if only one line fits.

    @property
    def can_be_repeated(self) -> bool:
        """Whether a second one with the same diagnosis is the same mistake. One symptom can have two causes."""
        return Trait.CHARGED_EACH_TIME not in self.traits and not self.shows_in

    def also(self, trait: Trait) -> "Mistake":
        return dataclasses.replace(self, traits=self.traits | trait)


@dataclass(frozen=True, eq=False)
class Slip:
    """One way of making a mistake."""

    mistake: Mistake
    changes: Changes
    asked: Changes | None = None
    field: str = ""  # The one that it is in, if the diagnosis does not say.

    @property
    def diagnosis(self) -> str:
        return self.mistake.diagnosis.format(**self.changes, asked=self.asked)

    @cached_property
    def key(self) -> SlipKey:
        return self.mistake.name, self.diagnosis


@dataclass(frozen=True)
class Evidence:
    """What a student got, and the recipes that would have been right."""

    got: Values
    bases: Sequence[Recipe]
    run: Run | None = None  # The one that it was seen in.

    def may_show(self, recipe: Recipe) -> bool:
        return not self.run or recipe.may_be_in(self.run)


def slips_of(mistakes: Iterable[Mistake], base: Recipe) -> list[Slip]:
    """Those that the mistakes list."""
    listed = ((mistake, mistake.ways(base) if callable(mistake.ways) else mistake.ways) for mistake in mistakes)
    return [slip for mistake, ways in listed for slip in _possible(mistake, ways, base)]


def read_off(mistake: Mistake, base: Recipe, evidence: Evidence) -> list[Slip]:
    """The slips that the student's own work suggests."""
    if not (mistake.fitted and evidence.may_show(base) and base.is_computable()):
        return []
    return _possible(mistake, mistake.fitted(base, evidence), base)


def _possible(mistake: Mistake, ways: Iterable[Changes], base: Recipe) -> list[Slip]:
    return [Slip(mistake, way, {step: base.step(step) for step in way}) for way in ways if base.changed(way)]


def apply(slips: Iterable[Slip], base: SomeRecipe) -> SomeRecipe | None:
    """None if two of the slips change the same step."""
    changes: dict[str, Any] = {}
    count = 0
    for slip in slips:
        changes.update(slip.changes)
        count += len(slip.changes)
    return base.changed(changes) if len(changes) == count else None
