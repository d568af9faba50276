"""Finds a series of days by its values. Thousands of them identify it, so nothing rests on chance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.marking.leaves import DAILY, Leaf, column
from riskgrader.marking.matches import Matches
from riskgrader.marking.recipes import Recipe
from riskgrader.marking.scene import Rank, Version, prevailing
from riskgrader.marking.tolerance import likeness
from riskgrader.marking.verdicts import Attempt, Verdict
from riskgrader.runner.plain import Column

_RELATED = 0.45  # The likeness of two securities' risk.
_ALIKE = 0.85
_SAME_SHAPE = 0.9995  # As a variance has with its own VaR.
_MOST_DIAGNOSED = 6


@dataclass(frozen=True)
class _Candidate:
    """Series that differ only in their units or their first days."""

    leaves: list[Leaf]
    units: dict[Leaf, float]
    likeness: float


class SeriesSearch:
    def __init__(
        self,
        criterion: Matches,
        context: Context,
        task: str,
        answered: Sequence["SeriesSearch"] = (),
        unanswered: Sequence["SeriesSearch"] = (),
    ) -> None:
        """The other series, right ones and missing ones, are what a candidate might be instead."""
        self._answered, self._unanswered = answered, unanswered
        assert criterion.search and context.scene
        self.owner, self.context, self.task, self.scene = criterion, context, task, context.scene
        self.criterion, self.search = criterion.as_searched, criterion.search
        self.field = self.criterion.fields[0]
        seen = ([leaf for leaf in leaves if self.search.allows(leaf, context)] for leaves in self.scene.leaves.daily)
        self.series = [leaves for leaves in seen if leaves]
        self.references = [recipe for recipe in self.criterion.recipes(context) if recipe.may_be_in(context.run)]
        sketches = dict.fromkeys(recipe.sketch() for recipe in self.references or self.criterion.recipes(context)[:1])
        self._sketches = [_series_of(recipe, self.field.key) for recipe in sketches] if self.series else []

    def right(self) -> list[Leaf]:
        return [leaf for recipe in self.references for leaf in self._giving(recipe)]

    def likeness(self, series: Column) -> float:
        return max((likeness(series, sketch) for sketch in self._sketches), default=0.0)

    def verdict(self) -> Verdict | None:
        found = self._accepted()
        if not found:
            return self._mistaken() or self._stale()
        right, verdict = found
        for candidate in self._candidates(_ALIKE):
            version = Version.of(candidate.leaves, self.scene, self.task)
            outcome = prevailing(right, version)
            is_a_part = any(_are_proportional(column(candidate.leaves[0]), column(leaf)) for leaf in right.leaves[:1])
            if outcome == "right" or is_a_part or not self._is_nearest(candidate):
                continue
            rival = self._diagnosed(candidate, depth=1)
            if rival.state == "right" or (rival.is_other_work and not self._is_in_own_exercise(version, right)):
                continue
            is_weak = not rival.slips or (rival.is_working and not version.is_used)
            if is_weak and (outcome == "unclear" or rival.slips):
                continue
            assert verdict.attempt
            return rival.beside(verdict.attempt) if outcome == "unclear" or is_weak else rival
        return verdict

    def _is_in_own_exercise(self, version: Version, right: Version | None = None) -> bool:
        return self.task in self.scene.exercises and version.rank == Rank.OWN and not (right and right.rank == Rank.OWN)

    def _unit(self, series: Column, expected: Column) -> float:
        """The accepted unit that brings the series nearest to the expected size."""
        ratio = _ratio(series, expected)
        accepted = self.search.units(self.context) if callable(self.search.units) else self.search.units
        units = [unit for unit in accepted if unit * ratio > 0]
        nearest = min(units, key=lambda unit: abs(math.log(ratio / unit)), default=1.0)
        return nearest if 0.6 < ratio / nearest < 1.6 else math.copysign(1, nearest) if units else 1.0

    def _giving(self, recipe: Recipe) -> dict[Leaf, float]:
        found: dict[Leaf, float] = {}
        preview = recipe.preview()
        if not (self.series and preview.is_computable()):
            return found
        expected = _series_of(preview, self.field.key)
        for leaves in self.series:
            series = column(leaves[0])
            unit = self._unit(
                series, _series_of(recipe.sketch(), self.field.key) if preview is not recipe else expected
            )
            values = {self.field.key: series.holding(series.values / unit)}
            may_fit = preview is recipe or preview.gives([self.field], values, naming=True)
            if may_fit and recipe.gives([self.field], values):
                found |= dict.fromkeys(leaves, unit)
        return found

    def _acceptable(self) -> Iterator[tuple[str, Recipe]]:
        """Follow-through may take a replay, so it is worked out only if some series could be the answer."""
        yield from (("", recipe) for recipe in self.references)
        if any(self._likely(_RELATED)):
            yield from self.criterion.following(self.context)

    def _accepted(self) -> tuple[Version, Verdict] | None:
        found: list[tuple[Version, str, Recipe, dict[Leaf, float]]] = []
        for source, recipe in self._acceptable():
            if source and found:
                break
            if recipe.may_be_in(self.context.run) and (units := self._giving(recipe)):
                version = Version.of(list(units), self.scene, self.task)
                found.append((version, source, recipe, units))
                if len(self.references) <= 4 and version.rank == Rank.OWN:
                    break
        if not found:
            return None
        version, source, recipe, units = max(found, key=lambda option: option[0].rank)
        attempt = self._attempt(version.leaves, units)
        rescaled = [leaf for leaf in version.leaves if leaf.how == "kept" and units[leaf] != 1]
        if (rescaled or attempt.unit != 1) and not self._is_consistent(attempt):
            return version, self.criterion.diagnosed(self.context, self._attempt(rescaled or version.leaves, None))
        return version, Verdict("right", follows=source, attempt=attempt, recipe=recipe)

    def _is_consistent(self, attempt: Attempt) -> bool:
        return not self.search.is_consistent or self.search.is_consistent(self.context, attempt)

    def _attempt(self, leaves: Sequence[Leaf], units: dict[Leaf, float] | None) -> Attempt:
        """Read, where there is a choice, from a variable, in the course's own units and with dates."""

        def preference(leaf: Leaf) -> tuple[object, ...]:
            is_kept, site = leaf.how in ("kept", "fitted"), leaf.sighting.site
            is_whole = self.field.tolerance.same_length and len(column(leaf)) == len(self._sketches[0])
            unit = (units or {}).get(leaf, 0)
            is_its_size = bool(unit) and 0.6 < _ratio(column(leaf), self._sketches[0]) / unit < 1.6
            is_dated = column(leaf).dates is not None
            return is_whole, is_its_size, is_kept, unit == 1, bool(site.name), is_dated, -leaf.order

        leaf = max(leaves, key=preference)
        unit = units[leaf] if units else 1.0
        return Attempt.of_leaves(self.criterion.fields, {self.field.key: (leaf, unit)}, leaves)

    def _likely(self, least: float, claimed: bool = False) -> Iterator[tuple[list[Leaf], float]]:
        """Each series that is at least so like the answer, with its likeness."""
        for leaves in self.series if self._sketches else ():
            if self.scene.is_anothers(leaves[0], None) != claimed:
                continue
            # What is drawn or compared in the exercise's own section is worth a look, however unlike it is.
            alike = self.likeness(column(leaves[0]))
            version = Version.of(leaves, self.scene, self.task) if alike < least <= _RELATED else None
            if alike >= least or (version and version.is_used and self._is_in_own_exercise(version)):
                yield leaves, alike

    def _candidates(self, least: float, claimed: bool = False) -> Iterator[_Candidate]:
        """The likeliest first: in the task's own section, used, and nearest."""
        groups: list[_Candidate] = []
        for leaves, alike in self._likely(least, claimed):
            series = column(leaves[0])
            units = dict.fromkeys(leaves, self._unit(series, self._sketches[0]))
            same = next((g for g in groups if _are_proportional(column(g.leaves[0]), series)), None)
            if same:
                same.leaves.extend(leaves)
                same.units.update(units)
            else:
                groups.append(_Candidate(list(leaves), units, alike))

        for group in (group for group in groups if group.likeness < least):  # It may be the negative of a variable.
            for leaves in self.series:
                if leaves[0] not in group.units and _are_proportional(column(group.leaves[0]), column(leaves[0])):
                    group.leaves.extend(leaves)
                    group.units.update(dict.fromkeys(leaves, self._unit(column(leaves[0]), self._sketches[0])))

        def promise(candidate: _Candidate) -> tuple[object, ...]:
            version = Version.of(candidate.leaves, self.scene, self.task)
            is_shown = version.is_used and candidate.likeness >= _RELATED
            return version.rank, is_shown, round(candidate.likeness, 2), version.last

        yield from sorted(groups, key=promise, reverse=True)[:_MOST_DIAGNOSED]

    def _diagnosed(self, candidate: _Candidate, depth: int) -> Verdict:
        """In its own units, unless the student uses those consistently."""
        version = Version.of(candidate.leaves, self.scene, self.task)
        attempt = self._attempt(version.leaves, candidate.units)
        if attempt.unit != 1 and not self._is_consistent(attempt):
            attempt = self._attempt(version.leaves, None)
        return self.criterion.diagnosed(self.context, replace(attempt, leaves=candidate.leaves), depth)

    def _is_nearest(self, candidate: _Candidate) -> bool:
        """Whether no other series that is still missing suits it better, by where it is and then by its likeness."""

        def suitability(search: SeriesSearch) -> tuple[bool, Rank, float]:
            leaves = [leaf for leaf in candidate.leaves if search.search.allows(leaf, self.context)]
            alike = search.likeness(column(leaves[0])) if leaves else 0.0
            rank = Version.of(leaves, self.scene, search.task).rank if leaves else Rank.ANOTHER_TASKS
            return alike >= _RELATED, rank, round(alike, 3)

        series = column(candidate.leaves[0])
        is_working = any(
            other.likeness(series) >= max(_SAME_SHAPE, candidate.likeness)
            for other in self._answered
            if other.search.is_exclusive
        )
        return not is_working and all(suitability(self) >= suitability(other) for other in self._unanswered)

    def _mistaken(self) -> Verdict | None:
        candidates = list(self._candidates(_RELATED))
        nearest = [candidate for candidate in candidates if self._is_nearest(candidate)]
        trials = [(each, 1) for each in candidates if each in nearest or not _RELATED <= each.likeness < _ALIKE]
        for candidate, depth in [*trials, *((candidate, 2) for candidate in nearest[:1])]:
            version = Version.of(candidate.leaves, self.scene, self.task)
            is_own = self._is_in_own_exercise(version)
            if version.rank == Rank.ANOTHER_TASKS and candidate.likeness < _ALIKE:
                continue
            verdict = self._diagnosed(candidate, depth)
            is_likely = (
                candidate in nearest
                and version.rank >= Rank.UNLABELLED
                and (version.is_used or is_own or any(leaf.sighting.site.name for leaf in version.leaves))
            )
            is_in_place = version.rank == Rank.OWN or self.task in self.scene.exercises
            if verdict.is_named and ((is_likely and is_in_place) or not verdict.is_other_work):
                if version.is_used or not verdict.is_working:
                    return verdict
            elif (
                depth == 2
                and is_likely
                and candidate.likeness >= _RELATED
                and any(leaf.how != "fitted" for leaf in version.leaves)
                and (is_own or (version.is_used and candidate.likeness >= _ALIKE))
            ):
                return replace(verdict, doubt="it is only the nearest series, and may not be meant as the answer")
        return None

    def _stale(self) -> Verdict | None:
        """The exercise's section has only another task's series, as when a variable was not brought up to date."""
        for candidate in self._candidates(_RELATED, claimed=True):
            version = Version.of(candidate.leaves, self.scene, self.task)
            is_here = self._is_in_own_exercise(version) and version.is_used
            if is_here and (verdict := self._diagnosed(candidate, depth=1)).is_named:
                return verdict
        return None


@lru_cache(maxsize=128)  # So that it is the same object each time, and its likenesses are remembered.
def _series_of(recipe: Recipe, key: str) -> Column:
    series = recipe.values()[key]
    assert isinstance(series, Column)
    return series


def _ratio(series: Column, expected: Column) -> float:
    """The typical ratio, from a sample of the days."""
    step = 1 + len(expected) // 100
    ratios = series.on_days_of(expected)[::step] / expected.values[::step]
    ratios = np.sort(ratios[np.isfinite(ratios)])
    return float(ratios[len(ratios) // 2]) or 1.0 if len(ratios) else 1.0


def _are_proportional(first: Column, second: Column) -> bool:
    if first.dates is None or second.dates is None or first.dates[-1] == second.dates[-1]:
        last = first.values[-2:] / second.values[-2:]
        if np.isfinite(last).all() and abs(last[0] - last[1]) > 1e-6 * abs(last[0]):
            return False
    ratios = first.on_days_of(second) / second.values
    ratios = ratios[np.isfinite(ratios)]
    return len(ratios) >= DAILY and bool(np.ptp(ratios) <= 1e-9 * abs(ratios[0]))
