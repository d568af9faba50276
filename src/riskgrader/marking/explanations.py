"""A way in which a value can have come about, and which to prefer when several give it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import chain

import numpy as np

from riskgrader.marking.fields import Field, Values, has_series, is_flat
from riskgrader.marking.recipes import Recipe, Slip, SlipKey, Trait, apply
from riskgrader.marking.tolerance import Tolerance, are_equal
from riskgrader.marking.variants import Brief, Variant, values_of
from riskgrader.runner.plain import Column

_EXACT = Tolerance(rel=1e-7, decimals=4)


class Explanation:
    def __init__(
        self,
        recipe: Recipe,
        follows: str = "",
        slips: tuple[Slip, ...] = (),
        base: "Explanation | None" = None,
        remake: Callable[[Recipe], Recipe | None] | None = None,
    ) -> None:
        self._recipe = recipe
        self.follows = follows  # The student's own wrong answer that it starts from.
        self.slips = slips
        self.base = base  # What it is without its latest slips.
        self.remake = remake  # Makes those slips in another recipe.

    @property
    def recipe(self) -> Recipe:
        return self._recipe

    @cached_property
    def values(self) -> Values:
        return values_of(self.recipe)

    def brief(self) -> Brief:
        return Brief.of(self.values)

    def values_for(self, keys: Iterable[str]) -> Values:
        """Those under any other key may be left out, or cut short."""
        return self.values

    @cached_property
    def keys(self) -> frozenset[SlipKey]:
        return frozenset(slip.key for slip in self.slips)

    def changed(self, slips: Sequence[Slip], remake: Callable[[Recipe], Recipe | None]) -> "Explanation | None":
        recipe = remake(self.recipe)
        return Explanation(recipe, self.follows, (*self.slips, *slips), self, remake) if recipe else None

    def changes_nothing(self, keys: Sequence[str]) -> bool:
        """Whether its slips are in steps that these values do not depend on."""
        base = self.base
        if not (base and all(slip.changes for slip in self.slips)):
            return False
        values = self.values_for(keys)
        return all(are_equal(values.get(key, 0.0), base.values.get(key, 0.0)) for key in keys)

    def gives(self, fields: Sequence[Field], got: Values) -> bool:
        if not self.slips:
            return self.recipe.gives(fields, got)
        stages = {id(stage): stage for stage in (self.recipe.glimpse(), self.recipe.preview(), self.recipe)}
        if not all(stage.gives(fields, got, naming=True) for stage in stages.values()):
            return False
        if any(Trait.GENERATED in slip.mistake.traits for slip in self.slips) and _has_broken_down(self.values, got):
            return False
        # A constant is honest work only if the mistake gives one, as a quantile of the whole sample does.
        return not is_flat(got) or is_flat({key: self.values.get(key, 0.0) for key in got})


class OfAVariant(Explanation):
    """Most are ruled out by what is remembered from earlier students, so their recipes are never made."""

    def __init__(self, variant: Variant, base: Explanation) -> None:
        self._variant, self.base, self.follows = variant, base, base.follows
        self.slips, self.remake = base.slips + variant.slips, partial(apply, variant.slips)

    @cached_property
    def _recipe(self) -> Recipe:  # type: ignore[override]
        return self._variant.recipe()

    def brief(self) -> Brief:
        if not self._variant.brief:
            self._variant.brief = Brief.of(values_of(self.recipe))
        return self._variant.brief

    def values_for(self, keys: Iterable[str]) -> Values:
        brief = self._variant.brief
        return brief.first_numbers if brief and brief.series_keys.isdisjoint(keys) else self.values


Tier = Iterable[Explanation]


def simplest(tier: Tier, got: Values) -> Explanation | None:
    """The first of these, which all give the values. One that fits a series only loosely yields to an exact one."""
    found = iter(tier)
    if not (first := next(found, None)):
        return None
    if any(Trait.GENERATED in slip.mistake.traits for slip in first.slips) and not has_series(got):
        return min(chain([first], found), key=lambda each: _distance(each, got))
    if _leaves_out_days(first, got):
        return next((each for each in found if not _leaves_out_days(each, got)), first)
    is_loose = all(Trait.HIDES_MORE in slip.mistake.traits or slip.mistake.fitted for slip in first.slips)
    is_quick = first.recipe.preview() is first.recipe
    if first.slips and is_loose and is_quick and has_series(got):
        return next((each for each in chain([first], found) if _is_exact(each, first, got)), first)
    return first


def _has_broken_down(values: Values, got: Values) -> bool:
    """Whether an edit has left too few days with values to explain the student's series."""
    pairs = ((mine, values.get(key)) for key, mine in got.items())
    series = [(mine, theirs) for mine, theirs in pairs if isinstance(mine, Column) and isinstance(theirs, Column)]
    return any(np.isfinite(theirs.values).sum() < np.isfinite(mine.values).sum() / 10 for mine, theirs in series)


def _distance(explanation: Explanation, got: Values) -> float:
    """Among many small edits, several may come within the tolerance. All that is exact counts as equal."""
    pairs = ((mine, explanation.values.get(key)) for key, mine in got.items())
    gaps = (abs(a - b) / abs(a or 1) for a, b in pairs if isinstance(a, float) and isinstance(b, float))
    return max([1e-9, *gaps])


def _leaves_out_days(explanation: Explanation, got: Values) -> bool:
    """Whether its slips drop days from the answer that the student has values for."""
    for key, asked in explanation.base.values.items() if explanation.base else ():
        mine, explained = got.get(key), explanation.values.get(key)
        if isinstance(asked, Column) and isinstance(mine, Column) and isinstance(explained, Column):
            has_every_day = np.isfinite(mine.on_days_of(asked)).all()
            if has_every_day and len(explained) < len(asked):
                return True
    return False


def _is_exact(explanation: Explanation, rival: Explanation, got: Values) -> bool:
    """On as many days as its rival explains."""
    for key in got.keys() & explanation.values.keys():
        mine, theirs = explanation.values[key], rival.values.get(key)
        is_shorter = isinstance(mine, Column) and isinstance(theirs, Column) and len(mine) < len(theirs)
        if is_shorter or not _EXACT.recognises(got[key], mine):
            return False
    return True
