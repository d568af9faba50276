"""Recipes, which compute an answer, and mistakes, which are changes to a recipe. So mistakes compose."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from itertools import chain, combinations
from typing import Any, Self, TypeVar

from riskgrader.marking.fields import Field, Values
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.results import Kind
from riskgrader.runner.plain import Column
from riskgrader.runner.record import Run

Changes = Mapping[str, Any]
SomeRecipe = TypeVar("SomeRecipe", bound="Recipe")

# A recipe built on a student's own values, or changed by mistakes, may be one that cannot be computed.
UNCOMPUTABLE = (ValueError, IndexError, ArithmeticError)
_EXACT = Tolerance(rel=1e-7, decimals=4)


Comparison = Callable[[Field, Value, Value, bool], bool]  # Of the student's value, the expected one and `naming`.


def within_tolerance(field: Field, got: Value, want: Value, naming: bool) -> bool:
    return field.tolerance.recognises(got, want) if naming else field.tolerance.accepts(got, want)


@dataclass(frozen=True)
class Recipe:
    """One way of computing an answer. Its fields are the steps that a mistake can change."""

    def values(self) -> Values:
        raise NotImplementedError

    def changed(self, changes: Changes) -> Self | None:
        """None if this recipe has no such step to get wrong."""
        if not changes.keys() <= vars(self).keys():
            return None
        vars(changed := object.__new__(type(self))).update(vars(self), **changes)  # Five times as quick as `replace`.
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

    def may_be_in(self, run: Run) -> bool:
        """False if the run plainly did not compute this, which saves computing it to compare."""
        return True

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
        return all(agrees(f, got[f.key], want[f.key], naming) if f.key in want else f.optional for f in compared)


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
    HABIT = auto()  # Once it has been made, a value that shows it again is not other work.
    WORKING = auto()  # Right work has this value too, on its way to the answer.
    PRESENTATION = auto()  # If it is made after the right answer was kept, it only shows that in other units.
    ONLY_REPEATED = auto()  # It could match by luck, so it is named only if an earlier task showed it.
    IN_TWO_ROWS = auto()  # It could match by luck, so it is named only if two rows of the table show it.
    CHARGED_EACH_TIME = auto()  # Its words can describe different slips, so a second one is not a repeat.


@dataclass(frozen=True, eq=False)
class Mistake:
    """A wrong answer that can be computed. Two slips whose diagnoses read the same are charged once."""

    name: str
    kinds: Kind | tuple[Kind, ...]
    diagnosis: str  # Follows the answer's name. `{window}` is a step's wrong value, `{asked[window]}` its right one.
    hint: str
    ways: Sequence[Changes] | Callable[[Any], Iterable[Changes]] = ()  # Each changes some steps of the recipe.
    credit: float = 0.0  # The share of the marks that is left.
    excused_by: str = ""  # It costs nothing after the earlier mistake of this name.
    traits: Trait = Trait.NONE
    fitted: Callable[[Any, "Evidence"], Iterable[Changes]] | None = None  # Ways that are read off the student's work.

    def also(self, trait: Trait) -> "Mistake":
        return dataclasses.replace(self, traits=self.traits | trait)


@dataclass(frozen=True)
class Slip:
    """One way of making a mistake."""

    mistake: Mistake
    changes: Changes
    asked: Changes | None = None

    @property
    def diagnosis(self) -> str:
        return self.mistake.diagnosis.format(**self.changes, asked=self.asked)

    def repeated(self) -> "Slip":
        if Trait.HABIT not in (traits := self.mistake.traits):
            return self
        return dataclasses.replace(self, mistake=dataclasses.replace(self.mistake, traits=traits & ~Trait.OTHER_WORK))


@dataclass(frozen=True)
class Evidence:
    """What a student got, and the recipes that would have been right."""

    got: Values
    bases: Sequence[Recipe]
    run: Run | None = None  # The one that it was seen in.


def slips_of(mistakes: Iterable[Mistake], base: Recipe, evidence: Evidence | None = None) -> list[Slip]:
    slips = []
    for mistake in mistakes:
        ways = [*(mistake.ways(base) if callable(mistake.ways) else mistake.ways)]
        ways += mistake.fitted(base, evidence) if mistake.fitted and evidence and base.is_computable() else ()
        slips += [Slip(mistake, way, {step: base.step(step) for step in way}) for way in ways if base.changed(way)]
    return slips


def apply(slips: Iterable[Slip], base: SomeRecipe) -> SomeRecipe | None:
    """None if two of the slips change the same step."""
    steps = [step for slip in slips for step in slip.changes.items()]
    return base.changed(dict(steps)) if len(dict(steps)) == len(steps) else None


def explain(
    evidence: Sequence[Evidence],
    fields: Sequence[Field],
    mistakes: Iterable[Mistake],
    made_before: set[str],
    depth: int,
) -> tuple[tuple[Slip, ...], Recipe] | None:
    """The fewest mistakes that reproduce all the evidence, and the recipe that then gives the first piece.

    A few numbers can fit two explanations by luck. Then neither is given: a wrong diagnosis is worse than none.
    """
    if not (base := next((base for base in evidence[0].bases if not isinstance(base, Known)), None)):
        return None
    slips = slips_of(mistakes, base, evidence[0])
    is_numbers = all(isinstance(value, float) for value in evidence[0].got.values())
    for candidates in simplest_first(slips, made_before, depth):
        found = (
            (combination, recipe)
            for combination in candidates
            if (recipe := _reproducing(combination, evidence[0], fields))
            and all(_reproducing(combination, piece, fields) for piece in evidence[1:])
        )
        if first := next(found, None):
            is_loose = all(Trait.HIDES_MORE in slip.mistake.traits or slip.mistake.fitted for slip in first[0])
            if is_loose and not is_numbers and first[1].preview() is first[1]:  # It gives way to an exact one.
                return next(
                    (each for each in chain([first], found) if _is_exact(each[1], first[1], evidence[0].got)), first
                )
            stories = ({slip.diagnosis for slip in combination} for combination, _ in found if is_numbers)
            is_new = any(slip.diagnosis not in made_before for slip in first[0])
            contested = is_numbers and is_new and any(story != {s.diagnosis for s in first[0]} for story in stories)
            return None if contested else first
    return None


def _is_exact(recipe: Recipe, rival: Recipe, got: Values) -> bool:
    """On as many days as its rival explains."""
    want, other = recipe.values(), rival.values()
    sizes = (
        (len(a), len(b))
        for a, b in zip(want.values(), other.values(), strict=False)
        if isinstance(a, Column) and isinstance(b, Column)
    )
    return all(a >= b for a, b in sizes) and all(_EXACT.recognises(got[key], want[key]) for key in got.keys() & want)


def simplest_first(
    slips: list[Slip], made_before: set[str], depth: int, is_quick: bool = False
) -> Iterator[list[tuple[Slip, ...]]]:
    """Mistakes that the student has made already come first, and do not count towards the depth."""
    old = [slip.repeated() for slip in slips if slip.diagnosis in made_before]
    new = [
        slip for slip in slips if slip.diagnosis not in made_before and Trait.ONLY_REPEATED not in slip.mistake.traits
    ]
    repeats = [combination for size in (1, 2, 3) for combination in combinations(old[:8], size)]
    yield repeats
    yield [(slip,) for slip in new]
    yield [
        (*repeat, slip) for repeat in repeats[:6] for slip in new if is_quick or Trait.ALONE not in slip.mistake.traits
    ]
    if depth > 1:
        yield list(combinations([slip for slip in new if Trait.ALONE not in slip.mistake.traits], 2))
        yield list(combinations([slip for slip in slips if Trait.COMMON in slip.mistake.traits], 3))


def _reproducing(slips: tuple[Slip, ...], evidence: Evidence, fields: Sequence[Field]) -> Recipe | None:
    if len({slip.mistake.name for slip in slips}) < len(slips):
        return None
    for base in evidence.bases:
        if (recipe := apply(slips, base)) and (not evidence.run or recipe.may_be_in(evidence.run)):
            stages = {id(stage): stage for stage in (recipe.glimpse(), recipe.preview(), recipe)}.values()
            if all(stage.gives(fields, evidence.got, naming=True) for stage in stages):
                return recipe
    return None
