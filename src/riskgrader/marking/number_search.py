"""Finds numbers by their values.

One number proves little: 51 may be the right count, or another one. So a number is taken as an answer, right or
mistaken, only if the same place in the code has the matching value on the replay's data too.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, Values, number
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.matches import Matches
from riskgrader.marking.recipes import Evidence, Recipe, Slip, Trait, apply, simplest_first, slips_of
from riskgrader.marking.scene import Rank, Version, prevailing
from riskgrader.marking.tolerance import Value
from riskgrader.marking.verdicts import UNNAMED, Attempt, Verdict
from riskgrader.runner.plain import Column
from riskgrader.runner.record import Run

_MOST_BASES = 14
_TELLING_DIGITS = 4  # A number with so many significant digits is not there by chance.


@dataclass
class _Reading:
    """The places where the values of one computation were seen, by field, each with its unit."""

    recipe: Recipe
    source: str = ""
    slips: tuple[Slip, ...] = ()
    found: dict[str, dict[Leaf, float]] = field(default_factory=dict)

    def leaves(self, keys: Iterable[str] | None = None) -> list[Leaf]:
        return [leaf for key in (self.found if keys is None else keys) for leaf in self.found.get(key, ())]


class NumberSearch:
    def __init__(self, criterion: Matches, context: Context, task: str) -> None:
        assert criterion.search and context.scene
        self.owner, self.context, self.task, self.scene = criterion, context, task, context.scene
        self.criterion, self.search = criterion.as_searched, criterion.search
        self.fields = [field for field in self.criterion.fields if field.judged]
        self._enough = set(self.search.enough or (field.key for field in self.fields))

    def right(self) -> list[Leaf]:
        return [leaf for reading in self._readings(self._references) for leaf in reading.leaves()]

    def verdict(self) -> Verdict | None:
        readings = self._readings(self._references)
        if not any(self._enough & reading.found.keys() for reading in readings) or self._follows_a_mistake():
            readings = self._readings(self.criterion.accepted)
        ranks = {id(reading): self._version(reading.leaves()).rank for reading in readings}
        nearest = [reading for reading in readings if ranks[id(reading)] == max(ranks.values())]
        best = max(
            nearest, key=lambda reading: (bool(self._enough & reading.found.keys()), len(reading.found)), default=None
        )
        is_enough = bool(best and self._enough & best.found.keys())
        if not (best and is_enough):
            return self._typed() or self._mistaken(readings, is_enough)
        if mistaken := self._mistaken(readings, is_enough):
            return mistaken
        # The right number may only lie in a fit's result, while the one that is reported was typed.
        replay = None if self._version(best.leaves()).is_used else self.context.replayed
        if replay and (typed := self._mistyped([best], replay.run)):
            return typed
        return Verdict(
            "right",
            follows=best.source,
            attempt=self._attempt(best),
            recipe=best.recipe,
            recipes=[reading.recipe for reading in nearest if not reading.source],
            doubt="" if best.source else self._stray(readings, best),
        )

    def _follows_a_mistake(self) -> bool:
        return any(verdict.state == "wrong" for verdict in self.context.verdicts.values())

    def _version(self, leaves: Sequence[Leaf]) -> Version:
        return Version.of(leaves, self.scene, self.task)

    def _attempt(self, reading: _Reading) -> Attempt:
        chosen = {}
        for key, units in reading.found.items():
            leaves = self._version(list(units)).leaves
            leaf = max(leaves, key=lambda leaf: (bool(leaf.sighting.site.name), leaf.is_used, -leaf.order))
            chosen[key] = leaf, units[leaf]
        replay = self.context.replayed
        has_moved = bool(replay) and any(
            replay and leaf.again(replay.run) != leaf.value and not self._is_literal(leaf)
            for leaf, _ in chosen.values()
        )
        return replace(Attempt.of_leaves(self.criterion.fields, chosen, reading.leaves()), is_confirmed=has_moved)

    def _holding(self, field: Field, want: Value, naming: bool = False) -> Iterator[tuple[Leaf, float]]:
        """The leaves that have this value on the course's data."""
        if isinstance(want, Column):
            agreeing = (same for same in self.scene.leaves.short if _agrees(field, same[0].value, 1, want, naming))
            places = [(leaf, 1.0) for same in agreeing for leaf in same]
        else:
            reach = field.tolerance.reach(want)
            near = (
                (leaf, unit) for unit in field.units for leaf in self.scene.leaves.near(want * unit, reach * abs(unit))
            )
            places = [(leaf, unit) for leaf, unit in near if _agrees(field, leaf.value, unit, want, naming)]
        return ((leaf, unit) for leaf, unit in places if self.search.allows(leaf, self.context))

    def _readings(self, recipes: Callable[[Context], Iterable[tuple[str, Recipe]]]) -> list[_Reading]:
        there = self._on_replay(lambda replay: (recipe for _, recipe in recipes(replay)))
        readings = (self._read(_Reading(recipe, source), there) for source, recipe in recipes(self.context))
        return [reading for reading in readings if reading.found]

    def _read(
        self, reading: _Reading, there: Callable[[], Sequence[Values]], among: Mapping[str, set[Leaf]] | None = None
    ) -> _Reading:
        """`there` has what such recipes give on the replay's data. For a mistake, only leaves `among` are looked at."""
        if not (reading.recipe.may_be_in(self.context.run) and reading.recipe.is_computable()):
            return reading
        values, replay, naming = reading.recipe.values(), self.context.replayed, among is not None
        for field_ in (field_ for field_ in self.fields if field_.key in values):
            stands_out = _stands_out(field_, values[field_.key], naming)
            for leaf, unit in self._holding(field_, values[field_.key], naming) if stands_out or not naming else ():
                is_presented = bool(reading.source) and self._is_presented_as(leaf, field_.key)
                is_doubtful = reading.source and (not stands_out or self.scene.is_anothers(leaf, self.owner))
                if leaf not in among[field_.key] if among else is_doubtful and not is_presented:
                    continue
                if not replay:
                    is_confirmed = _is_telling(leaf.value) or not naming
                elif (again := leaf.again(replay.run)) is None or (
                    again == leaf.value and self._is_constant(leaf) and not is_presented
                ):
                    is_confirmed = False
                else:
                    is_confirmed = any(_agrees(field_, again, unit, want.get(field_.key), naming) for want in there())
                if is_confirmed:
                    reading.found.setdefault(field_.key, {})[leaf] = unit
        if not replay and len(reading.found) < 2 and not any(_is_telling(leaf.value) for leaf in reading.leaves()):
            reading.found.clear()
        return reading

    def _on_replay(self, recipes: Callable[[Context], Iterable[Recipe | None]]) -> Callable[[], list[Values]]:
        @cache
        def there() -> list[Values]:
            replay = self.context.replayed or self.context
            return [r.values() for r in recipes(replay) if r and r.may_be_in(replay.run) and r.is_computable()]

        return there

    def _is_constant(self, leaf: Leaf) -> bool:
        return self._is_literal(leaf) or (isinstance(leaf.value, float) and leaf.value % 100 in (0, 1, 99))

    def _is_literal(self, leaf: Leaf) -> bool:
        return bool(self.scene.program and leaf.value in self.scene.program.numbers)

    def _mistaken(self, readings: Sequence[_Reading], is_enough: bool) -> Verdict | None:
        among = {field_.key: self._suspects(field_, readings, is_enough) for field_ in self.fields}
        if not any(among.values()):
            return None
        accepted = self._accepted(self.context)
        bases = list(dict.fromkeys([*(reading.recipe for reading in readings), *(recipe for _, recipe in accepted)]))
        bases = sorted(
            (base for base in bases if base.has_steps), key=lambda base: not base.may_be_in(self.context.run)
        )
        del bases[_MOST_BASES:]
        evidence = Evidence({}, bases, self.context.run)
        slips = {(s.mistake, str(s.changes)): s for b in bases for s in slips_of(self.criterion.mistakes, b, evidence)}
        on_replay = cache(lambda: [recipe for _, recipe in self._accepted(self.context.replayed or self.context)])
        for combinations in simplest_first(list(slips.values()), self.context.made_before, depth=1, is_quick=True):
            options: list[tuple[tuple[object, ...], _Reading, bool]] = []
            for made in combinations:
                there = self._on_replay(lambda _: (apply(made, recipe) for recipe in on_replay()))  # noqa: B023
                for base, recipe in ((base, recipe) for base in bases if (recipe := apply(made, base))):
                    reading = self._read(_Reading(recipe, slips=made), there, among)
                    # A number that the mistake leaves as it was is no evidence of the mistake.
                    if any(recipe.values()[key] != base.values().get(key) for key in reading.found):
                        options += filter(None, [self._as_meant(reading, readings)])
            if options:
                _, reading, is_unclear = max(options, key=lambda option: option[0])
                verdict = self.criterion.mistaken(self._attempt(reading), reading.slips, reading.recipe, accepted)
                return verdict.beside(self._attempt(readings[0])) if is_unclear else verdict
        return None

    def _references(self, context: Context) -> list[tuple[str, Recipe]]:
        return [("", recipe) for recipe in self.criterion.recipes(context)]

    def _accepted(self, context: Context) -> list[tuple[str, Recipe]]:
        return list(self.criterion.accepted(context)) if self._follows_a_mistake() else self._references(context)

    def _suspects(self, field_: Field, readings: Sequence[_Reading], is_enough: bool) -> set[Leaf]:
        """The leaves that could be a mistaken value of this field."""
        scene, right = self.scene, [leaf for reading in readings for leaf in reading.leaves([field_.key])]
        is_right = dict.fromkeys(leaf for reading in readings for leaf in reading.leaves())
        version = self._version(right or list(is_right)) if readings else None
        sites = {(leaf.sighting.spot.site, leaf.path) for leaf in right}

        lowest = version.rank if version and is_enough else Rank.BEFORE_THE_EXERCISES

        def is_suspect(leaf: Leaf, rank: Rank) -> bool:
            is_own_exercise = rank == Rank.OWN and self.task in scene.exercises
            if leaf in is_right or (scene.is_anothers(leaf, self.owner) and not (is_own_exercise and leaf.is_used)):
                return False
            if not (version and is_enough):
                return True
            if rank > version.rank:
                return leaf.is_used
            if not (leaf.is_used or leaf.sighting.site.name):
                return False
            if right:  # Beside a right value, it takes a later one that goes by the same name.
                return leaf.order > version.last and (
                    self._is_called(leaf, field_.key)
                    or self._is_cued(leaf)
                    or (leaf.sighting.spot.site, leaf.path) in sites
                )
            return any(scene.are_together(leaf.sighting, other.sighting) for other in version.leaves[:20])

        is_series = field_.read is not number
        ranked = scene.ranked(self.task, is_series)
        return {leaf for rank, leaves in ranked.items() if rank >= lowest for leaf in leaves if is_suspect(leaf, rank)}

    def _as_meant(
        self, reading: _Reading, right: Sequence[_Reading]
    ) -> tuple[tuple[object, ...], _Reading, bool] | None:
        """How well it is borne out and whether it is unclear, if the student means this mistake as the answer."""
        mistakes = [slip.mistake for slip in reading.slips]
        is_other_work = any(Trait.OTHER_WORK in mistake.traits for mistake in mistakes)
        is_new = any(slip.diagnosis not in self.context.made_before for slip in reading.slips)
        complete = [other for other in right if self._enough & other.found.keys()]
        outcomes = {}
        for key, units in list(reading.found.items()):
            leaves = [
                leaf
                for leaf in units
                if is_other_work or not self.scene.is_anothers(leaf, self.owner) or self._is_called(leaf, key)
            ]
            if any(Trait.WORKING in m.traits for m in mistakes):  # Right work has such a number too, by another name.
                leaves = [leaf for leaf in leaves if self._is_called(leaf, key)]
            del reading.found[key]
            if not leaves:
                continue
            version, rivals = self._version(leaves), [leaf for other in right for leaf in other.leaves([key])]
            reading.found[key] = {leaf: units[leaf] for leaf in version.leaves}
            beside = self._version([leaf for other in complete for leaf in other.leaves()]) if complete else None
            if is_other_work:
                is_own = version.rank == Rank.OWN and self.task in self.scene.exercises
                is_meant = (
                    (is_own and beside.rank < Rank.OWN)
                    if beside
                    else version.rank >= (Rank.UNLABELLED if self.task in self.scene.exercises else Rank.OWN)
                )
                is_meant &= (version.is_used or not is_new) and (key in self._enough or bool(right))
                is_meant &= version.is_labelled or not beside or version.last > beside.last
                is_cued = beside and version.last > beside.last and any(map(self._is_cued, version.leaves))
                outcomes[key] = "mistaken" if is_meant else "unclear" if is_cued else "right"
            elif beside and (rivals or version.rank != beside.rank):
                outcomes[key] = prevailing(self._version(rivals) if rivals else beside, version)
            else:
                outcomes[key] = "mistaken" if (version.is_used if beside else key in self._enough or right) else "right"
        if not (meant := [key for key, outcome in outcomes.items() if outcome != "right"]):
            return None
        version = self._version(reading.leaves(meant))
        is_claimed = all(self.scene.is_anothers(leaf, self.owner) for leaf in version.leaves)
        owners = {owner for leaf in version.leaves for owner in self.scene.owners(leaf)} - {self.owner}
        is_another_row = any(getattr(owner, "name", "") == self.owner.name for owner in owners)
        strength = (version.rank, not is_claimed, not is_another_row, len(reading.found), version.is_used, version.last)
        return strength, reading, "mistaken" not in outcomes.values()

    def _is_called(self, leaf: Leaf, key: str) -> bool:
        words = next(field.words for field in self.fields if field.key == key)
        names = leaf.path or [leaf.sighting.captions[0] or leaf.sighting.site.label]
        return bool(words) and any(re.search(words, str(name), re.IGNORECASE) for name in names)

    def _is_presented_as(self, leaf: Leaf, key: str) -> bool:
        """Shown by that name in the task's own section. Then even a count of 0 is plainly meant."""
        return self._is_shown_here(leaf) and self._is_called(leaf, key)

    def _is_cued(self, leaf: Leaf) -> bool:
        cue = self.search.cue.format(**dict(self.context.settings))
        texts = (*map(str, leaf.path), leaf.sighting.captions[0])
        return bool(cue) and any(re.search(cue, text) for text in texts)

    def _stray(self, readings: Sequence[_Reading], best: _Reading) -> str:
        """A number that the student shows beside the right ones, and calls by the name of one that is not there."""
        replay = self.context.replayed
        beside = [leaf.sighting for leaf in self._version(best.leaves()).leaves if leaf.is_used]
        absent = [f.key for f in self.fields if f.words and not any(f.key in reading.found for reading in readings)]
        for leaf in (leaf for leaf in self.scene.leaves.numbers if leaf.is_used) if absent and replay else ():
            is_candidate = not self.scene.is_anothers(leaf, None) and any(self._is_called(leaf, key) for key in absent)
            is_beside = any(leaf.sighting.spot.statement == s.spot.statement for s in beside)
            if is_candidate and is_beside and replay and leaf.again(replay.run) not in (None, leaf.value):
                return f"`{leaf.label}` beside it is {leaf.value:.6g}, which is not a value that the kit expects"
        return ""

    def _typed(self) -> Verdict | None:
        """Numbers that stand still on other data, where the answer belongs. The replays then confirm it."""
        replay = self.context.replayed
        written = self.scene.program.numbers if self.scene.program else set()
        if not replay:
            return None
        has_figures = any(isinstance(value, float) and _is_telling(value) for value in written)
        recipes = (r for r in self.criterion.recipes(self.context) if has_figures or r.may_be_in(self.context.run))
        readings = [self._standing_still(recipe, replay.run) for recipe in recipes if recipe.is_computable()]
        for reading in (reading for reading in readings if self._enough & reading.found.keys()):
            leaves = [self._version(list(units)).leaves[-1] for units in reading.found.values()]
            # Any of the many small numbers in a program may equal a count or a rate, but not two side by side.
            are_together = len(leaves) > 1 and all(
                self.scene.are_together(leaves[0].sighting, leaf.sighting) for leaf in leaves
            )
            if any(_is_telling(leaf.value, 3 if self._is_reported(leaf) else 4) for leaf in reading.leaves()) or (
                are_together and any(leaf.is_used for leaf in reading.leaves())
            ):
                return Verdict("right", attempt=self._attempt(reading), recipe=reading.recipe)
        return self._mistyped(readings, replay.run)

    def _standing_still(self, recipe: Recipe, replay: Run) -> _Reading:
        reading, values = _Reading(recipe), recipe.values()
        for field_ in (field_ for field_ in self.fields if isinstance(values.get(field_.key), float)):
            for leaf, unit in self._holding(field_, values[field_.key]):
                is_in_place = self.scene.rank(leaf.sighting, self.task) >= Rank.UNLABELLED
                is_unmoved = leaf.value and leaf.again(replay) == leaf.value
                if is_in_place and is_unmoved and not self.scene.is_anothers(leaf, self.owner):
                    reading.found.setdefault(field_.key, {})[leaf] = unit
        return reading

    def _mistyped(self, readings: Sequence[_Reading], replay: Run) -> Verdict | None:
        """A number that is shown under the answer's name in its own exercise, and is about its size."""
        shown = [leaf for leaf in self.scene.leaves.numbers if self._is_reported(leaf) and _is_telling(leaf.value, 3)]
        for reading, leaf in product(readings, reversed(shown)):
            for key in (key for key in self._enough if self._is_called(leaf, key) and leaf.again(replay) == leaf.value):
                want = reading.recipe.values().get(key)
                if isinstance(want, float) and isinstance(leaf.value, float) and 0.3 < leaf.value / want < 3:
                    attempt = self._attempt(_Reading(reading.recipe, found={key: {leaf: 1}}))
                    doubt = "it is typed, and may be meant as something else"
                    return Verdict("wrong", [UNNAMED], attempt=attempt, doubt=doubt)
        return None

    def _is_reported(self, leaf: Leaf) -> bool:
        return self._is_shown_here(leaf) and self.task in self.scene.exercises

    def _is_shown_here(self, leaf: Leaf) -> bool:
        return leaf.is_used and self.scene.rank(leaf.sighting, self.task) == Rank.OWN


def _agrees(field: Field, got: Value, unit: float, want: Value | None, naming: bool) -> bool:
    if isinstance(want, Column):
        series = field.read(got)
        shared = min(len(series), len(want)) if isinstance(series, Column) else 0
        return shared >= 3 and isinstance(series, Column) and field.tolerance.recognises(series[:shared], want[:shared])
    if want is None or not isinstance(got, float):
        return False
    if naming and want and abs(got / unit / want - 1) > 0.01:  # Rounding has left too little to tell by.
        return False
    value = got if unit == 1 else float(f"{got / unit:.14g}")
    return field.tolerance.recognises(value, want) if naming else field.tolerance.accepts(value, want)


def _stands_out(field: Field, want: Value, naming: bool) -> bool:
    """Whether few numbers would match it. Many match a small count, or a value that is within tolerance of zero."""
    if isinstance(want, Column) or not naming:
        return isinstance(want, Column) or abs(want) > 20 * field.tolerance.abs
    return abs(want) > 200 * field.tolerance.abs * field.tolerance.naming and not (want.is_integer() and abs(want) < 10)


def _is_telling(value: Value, digits: int = _TELLING_DIGITS) -> bool:
    return isinstance(value, Column) or float(f"{value:.{digits - 1}g}") != value
