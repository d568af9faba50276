"""What slips make of a recipe. That is the same for every student, so a little of each result is remembered."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar, cast

from riskgrader.marking.fields import Values
from riskgrader.marking.recipes import (
    UNCOMPUTABLE,
    Evidence,
    Mistake,
    Need,
    Recipe,
    Slip,
    apply,
    read_off,
    slips_of,
)
from riskgrader.marking.tolerance import Value
from riskgrader.runner.plain import Column

Shared = TypeVar("Shared", bound=Hashable)

_MOST_RECIPES = 600


class Day(NamedTuple):
    date: int | None
    from_the_end: int  # -1 is the last. A series with no dates is matched by this.


def first_number(value: Value | None) -> float:
    """A series is looked up by its first value."""
    if isinstance(value, Column):
        return float(value.values[0]) if len(value) else math.nan
    return math.nan if value is None else float(value)


def values_of(recipe: Recipe) -> Values:
    try:
        return recipe.values()
    except UNCOMPUTABLE:
        return {}


class SampledDays(NamedTuple):
    """A series' values on a few days."""

    key: str
    days: tuple[Day, ...] = ()
    values: tuple[float, ...] = ()


class Brief(NamedTuple):
    """A recipe's values, with each series cut down to its first."""

    first_numbers: dict[str, float]
    series_keys: frozenset[str]

    @classmethod
    def of(cls, values: Values) -> "Brief":
        series_keys = frozenset(key for key, value in values.items() if isinstance(value, Column))
        return cls({key: first_number(value) for key, value in values.items()}, shared(series_keys))


@dataclass(eq=False, slots=True)
class Variant:
    """A recipe with slips, and enough of its values to rule it out. There are very many, so it holds little."""

    base: Recipe
    slips: tuple[Slip, ...]
    need: Need | None
    brief: Brief | None = None
    sample: SampledDays | None = None  # Of its unscaled recipe.
    scale: float = 1.0

    def recipe(self) -> Recipe:
        recipe = apply(self.slips, self.base)
        assert recipe
        return recipe


@lru_cache(maxsize=2000)
def _equal_to(value: Hashable) -> Any:
    return value


def shared(value: Shared) -> Shared:
    """One object for all that are equal."""
    return cast(Shared, _equal_to(value))


class Variants:
    """Of one recipe."""

    def __init__(self, base: Recipe) -> None:
        self._base = base
        self._listed: dict[Mistake, list[Slip]] = {}
        self._is_listed: set[Slip] = set()
        self._made: dict[tuple[Slip, ...], Variant | None] = {}

    def slips(self, mistakes: Iterable[Mistake], evidence: Evidence) -> list[Slip]:
        slips = []
        for mistake in mistakes:
            if mistake not in self._listed:
                self._listed[mistake] = slips_of([mistake], self._base)
                self._is_listed.update(self._listed[mistake])
            slips += self._listed[mistake]
            if mistake.fitted:
                slips += read_off(mistake, self._base, evidence)
        return slips

    def made_by(self, slips: tuple[Slip, ...]) -> Variant | None:
        """None if they cannot be made together."""
        if slips in self._made:
            return self._made[slips]
        are_different_mistakes = len({slip.mistake.name for slip in slips}) == len(slips)
        recipe = apply(slips, self._base) if are_different_mistakes else None
        variant = Variant(self._base, slips, shared(recipe.need())) if recipe else None
        if self._is_listed.issuperset(slips):  # One that was read off a student's work will not come again.
            self._made[slips] = variant
        return variant


variants_of = lru_cache(maxsize=_MOST_RECIPES)(Variants)
