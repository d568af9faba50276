"""The explanations that have mistakes, from the simplest to the least likely."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations

from riskgrader.marking.explanations import Explanation, OfAVariant, Tier
from riskgrader.marking.fields import Field, has_series
from riskgrader.marking.general_slips import alterations, alterations_in_pairs
from riskgrader.marking.recipes import Evidence, Mistake, Slip, SlipKey, Trait
from riskgrader.marking.sieve import Sieve
from riskgrader.marking.variants import Variants, variants_of

Together = tuple[Slip, ...]

_MOST_REPEATED = 8
_MOST_BESIDE = 6  # Of the ways of repeating earlier mistakes, so many are tried beside a new one.
_NOT_IN_PAIRS = Trait.ALONE | Trait.GENERATED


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
        unpaired = Trait.GENERATED | (Trait.ALONE if has_series(self._evidence.got) else Trait.NONE)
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
                    yield OfAVariant(variant, ways.base)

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
