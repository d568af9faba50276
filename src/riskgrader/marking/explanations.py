"""The ways in which a value can have come about, from the simplest to the least likely."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, combinations

import numpy as np

from riskgrader.marking.chance import how_many_like
from riskgrader.marking.fields import Field, Values, is_flat
from riskgrader.marking.general_slips import alterations, alterations_in_pairs
from riskgrader.marking.recipes import Evidence, Mistake, Recipe, Slip, SlipKey, Trait, apply
from riskgrader.marking.tolerance import Tolerance, are_equal, most_rounding
from riskgrader.marking.variants import Brief, Sieve, Variant, Variants, first_number, values_of, variants_of
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.plain import Column, Floats

_EXACT = Tolerance(rel=1e-7, decimals=4)
_MOST_REPEATED = 8
_MOST_BESIDE = 6  # Of the ways of repeating earlier mistakes, so many are tried beside a new one.
_NOT_IN_PAIRS = Trait.ALONE | Trait.GENERATED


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
        return self._brief

    @cached_property
    def _brief(self) -> Brief:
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


class _OfAVariant(Explanation):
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
Together = tuple[Slip, ...]


class Table:
    """A tier whose numbers can be looked up."""

    def __init__(self, explanations: Sequence[Explanation]) -> None:
        self.explanations = explanations
        self._columns: dict[str, Floats] = {}
        self._distinct: dict[str, Floats] = {}

    def numbers(self, key: str) -> Floats:
        """Each once."""
        if key not in self._distinct:
            self._distinct[key] = np.array([each for each in set(self.column(key).tolist()) if math.isfinite(each)])
        return self._distinct[key]

    def near(self, candidate: Candidate) -> tuple[Tier, int]:
        """The explanations that may give it, and how many could as well have matched."""
        if not self.explanations:
            return (), 1
        field = next(field for field in candidate.fields if field.key in candidate.values)
        value, wanted = first_number(candidate.values[field.key]), self.column(field.key)
        if len(candidate.values) > 1 or not math.isfinite(value):
            return self.explanations, how_many_like(value, self.numbers(field.key))
        (places,) = (np.abs(wanted - value) <= 2 * field.tolerance.reach(value) + most_rounding(value)).nonzero()
        if not len(places):
            return (), 1
        return [self.explanations[at] for at in places.tolist()], how_many_like(value, self.numbers(field.key))

    @cached_property
    def _first_numbers(self) -> list[dict[str, float]]:
        return [explanation.brief().first_numbers for explanation in self.explanations]

    def column(self, key: str) -> Floats:
        if key not in self._columns:
            self._columns[key] = np.array([numbers.get(key, math.nan) for numbers in self._first_numbers])
        return self._columns[key]


class _Ways:
    """The slips that can be made in one explanation. They are listed only if a tier is reached that needs them."""

    def __init__(
        self, base: Explanation, mistakes: Sequence[Mistake], evidence: Evidence, made_before: Collection[SlipKey]
    ) -> None:
        self.base, self._mistakes, self._evidence, self._made_before = base, mistakes, evidence, made_before

    @cached_property
    def variants(self) -> Variants:
        return variants_of(self.base.recipe)

    def _slips(self, mistakes: Iterable[Mistake]) -> list[Slip]:
        in_the_base = {slip.mistake.name for slip in self.base.slips}
        return self.variants.slips((each for each in mistakes if each.name not in in_the_base), self._evidence)

    @cached_property
    def _all(self) -> list[Slip]:
        return self._slips(self._mistakes)

    @cached_property
    def _new(self) -> list[Slip]:
        return [slip for slip in self._all if slip.key not in self._made_before]

    @cached_property
    def _repeats(self) -> list[Together]:
        names = {name for name, _ in self._made_before}
        mistakes = [mistake for mistake in self._mistakes if mistake.name in names]
        old = [slip for slip in self._slips(mistakes) if slip.key in self._made_before] if mistakes else []
        return [together for size in (1, 2, 3) for together in combinations(old[:_MOST_REPEATED], size)]

    def repeats(self) -> Iterable[Together]:
        return self._repeats

    def singly(self) -> Iterable[Together]:
        return combinations(self._new, 1)

    def beside_repeats(self) -> Iterable[Together]:
        if not self._repeats:
            return ()
        unpaired = Trait.GENERATED | (Trait.ALONE if _has_series(self._evidence.got) else Trait.NONE)
        pairable = _without(unpaired, self._new)
        return ((*repeat, slip) for repeat in self._repeats[:_MOST_BESIDE] for slip in pairable)

    def in_pairs(self) -> Iterable[Together]:
        return combinations(_without(_NOT_IN_PAIRS, self._new), 2)

    def in_threes(self) -> Iterable[Together]:
        return combinations([slip for slip in self._all if Trait.COMMON in slip.mistake.traits], 3)


def mistaken(
    bases: Sequence[Explanation],
    mistakes: Sequence[Mistake],
    fields: Sequence[Field],
    evidence: Evidence,
    made_before: Collection[SlipKey],
    depth: int,
) -> Iterator[Tier]:
    """Tiers of explanations with at most `depth` new mistakes. Those that were made before do not count as new."""
    every_ways = [_Ways(base, mistakes, evidence, made_before) for base in bases if base.recipe.has_steps]
    sieve = Sieve(fields, evidence)

    def tier(made: Callable[[_Ways], Iterable[Together]]) -> Tier:
        for ways in every_ways:
            for together in made(ways):
                if (variant := ways.variants.made_by(together)) and sieve.lets_through(variant):
                    yield _OfAVariant(variant, ways.base)

    from_own_fits = [base for base in bases if base.slips and evidence.may_show(base.recipe)]
    repeated = [base for base in from_own_fits if base.keys.issubset(made_before)]
    yield chain(repeated, tier(_Ways.repeats))
    if depth < 1:
        return
    yield (base for base in from_own_fits if base not in repeated)
    yield tier(_Ways.singly)
    yield tier(_Ways.beside_repeats)
    yield altered(bases, fields, evidence)
    if depth < 2:
        return
    yield tier(_Ways.in_pairs)
    yield tier(_Ways.in_threes)
    yield _altered_twice(bases, fields, evidence)


def _without(traits: Trait, slips: Iterable[Slip]) -> list[Slip]:
    return [slip for slip in slips if not slip.mistake.traits & traits]


def altered(bases: Sequence[Explanation], fields: Sequence[Field], evidence: Evidence) -> Tier:
    for base, key in _alterable(bases, fields, evidence):
        for slip, alteration in alterations(key, base.values[key], evidence.got.get(key)):
            located = replace(slip, field=key) if len(fields) > 1 else slip
            yield from filter(None, [base.changed([located], alteration)])


def _altered_twice(bases: Sequence[Explanation], fields: Sequence[Field], evidence: Evidence) -> Tier:
    for base, key in _alterable(bases, fields, evidence):
        for slips, alteration in alterations_in_pairs(key, base.values[key], evidence.got.get(key)):
            yield from filter(None, [base.changed(slips, alteration)])


def _alterable(
    bases: Sequence[Explanation], fields: Sequence[Field], evidence: Evidence
) -> Iterator[tuple[Explanation, str]]:
    for base in bases if fields else ():
        if evidence.may_show(base.recipe):
            yield from ((base, field.key) for field in fields if field.judged and field.key in base.values)


def simplest(tier: Tier, got: Values) -> Explanation | None:
    """The first of these, which all give the values. One that fits a series only loosely yields to an exact one."""
    found = iter(tier)
    if not (first := next(found, None)):
        return None
    if any(Trait.GENERATED in slip.mistake.traits for slip in first.slips) and not _has_series(got):
        return min(chain([first], found), key=lambda each: _distance(each, got))
    if _leaves_out_days(first, got):
        return next((each for each in found if not _leaves_out_days(each, got)), first)
    is_loose = all(Trait.HIDES_MORE in slip.mistake.traits or slip.mistake.fitted for slip in first.slips)
    is_quick = first.recipe.preview() is first.recipe
    if first.slips and is_loose and is_quick and _has_series(got):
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


def _has_series(values: Values) -> bool:
    return any(isinstance(value, Column) for value in values.values())


def _is_exact(explanation: Explanation, rival: Explanation, got: Values) -> bool:
    """On as many days as its rival explains."""
    for key in got.keys() & explanation.values.keys():
        mine, theirs = explanation.values[key], rival.values.get(key)
        is_shorter = isinstance(mine, Column) and isinstance(theirs, Column) and len(mine) < len(theirs)
        if is_shorter or not _EXACT.recognises(got[key], mine):
            return False
    return True
