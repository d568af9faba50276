"""The criterion for a number, a series or a row of a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from riskgrader.marking import tolerance
from riskgrader.marking.context import Context
from riskgrader.marking.fields import (
    Field,
    Label,
    Values,
    describe,
    is_blank,
    is_flat,
    is_junk,
    plain_label,
    read_fields,
    row_of,
    spelled,
)
from riskgrader.marking.leaves import DAILY, Leaf
from riskgrader.marking.model import DEPENDS, Attempt, Criterion, Fault, Given, Verdict, missing
from riskgrader.marking.recipes import Evidence, Mistake, Recipe, apply, explain
from riskgrader.runner.plain import Column, Plain
from riskgrader.runner.program import Target
from riskgrader.runner.record import Run, Sighting

INCOMPLETE = Mistake(
    "days-missing",
    "window",
    "is right where it has values, but has none for some days",
    "Check the first and last day that your loop or slice covers.",
    credit=0.5,
    excused_by="other-window",
)
UNNAMED = Fault(
    ("other",),
    "is not right, and matches no mistake that we know",
    "Take the first value that differs, and work through how your code arrives at it.",
)
_SAME_SERIES = 0.15  # Two attempts at one series differ by less than this in their likeness to the expected one.


@dataclass(frozen=True)
class Search:
    """How an answer is looked for by its values, when its name does not hold it."""

    title: str  # As in "your HS VaR". It may name a setting in braces.
    fields: Sequence[Field] = ()  # By default, those of the named answer.
    enough: Sequence[str] = ()  # The fields that show the answer by themselves. By default, any one.
    also: Callable[[Context], Iterable[Recipe]] = lambda _: ()  # What else the notes' own wording allows.
    mistakes: Sequence[Mistake] = ()  # Besides those of the named answer.
    is_daily: bool = False  # It is one series of days, and not numbers.
    units: Callable[[Context], Iterable[float]] = lambda _: (1,)  # What that series may be multiplied by.
    is_consistent: Callable[[Context, Attempt], bool] = lambda context, attempt: True  # In its use of other units.
    where: Callable[[Leaf, Context], bool] = lambda leaf, context: True
    cue: Callable[[Any], str] = lambda _: ""  # A regular expression for a label that says that a number is this one.
    is_optional: bool = False  # Judged only if it is there.
    is_exclusive: bool = True  # If not, what it finds may answer another task as well.
    is_shared: Callable[[Verdict, Context], bool] | None = None  # Whether other tasks compute it too.


def always(verdict: Verdict, context: Context) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Matches(Criterion):
    fields: Sequence[Field]
    right: Callable[[Context], Iterable[Recipe]]  # The reference first, then accepted conventions.
    mistakes: Sequence[Mistake] = ()
    follows: Callable[[Context], Iterable[Given]] = lambda _: ()
    row: Label | Callable[[Any], Label] | None = None
    depth: int = 2  # How many new mistakes to try together.
    otherwise: Fault = UNNAMED  # What is said when no mistake fits.
    may_be_typed: bool = False
    forecast_days: Callable[[Context], Sequence[np.datetime64]] | None = None  # Where to test for look-ahead.
    copied: Mistake | None = None  # Its ways are given the course's data, and recognise typed parameters in a replay.
    search: Search | None = None
    is_reused: bool = False  # The notes use its name, so students go on to use it for other work.

    @cached_property
    def as_searched(self) -> "Matches":
        search = self.search
        assert search
        replaced = {mistake.name for mistake in search.mistakes}
        return replace(
            self,
            fields=search.fields or self.fields,
            right=lambda context: dict.fromkeys([*self.right(context), *search.also(context)]),
            mistakes=[*(mistake for mistake in self.mistakes if mistake.name not in replaced), *search.mistakes],
        )

    @property
    def may_be_in_prose(self) -> bool:
        return self.may_be_typed

    @property
    def is_sought(self) -> bool:
        return bool(self.search and not self.search.is_optional)

    @property
    def is_optional(self) -> bool:
        return bool(self.search and self.search.is_optional)

    def title(self, settings: Any) -> str:
        return "the " + self.search.title.format(**dict(settings)) if self.search else self.label(settings)

    def row_label(self, settings: Any) -> Label | None:
        return self.row(settings) if callable(self.row) else self.row

    def label(self, settings: Any) -> str:
        row = self.row_label(settings)
        return self.name if row is None else f'{self.name}["{spelled(row)}"]'

    def targets(self, settings: Any) -> list[Target]:
        if (row := self.row_label(settings)) is None:
            return [(self.name, None)]
        keys = [spelled(row), *(field.title for field in self.fields if field.path)]
        return [(self.name, spelling) for key in keys for spelling in (key, key.lower(), plain_label(key))]

    def catalogue(self) -> Iterable[Mistake]:
        return [
            *self.mistakes,
            *(self.search.mistakes if self.search else ()),
            *filter(None, [self.copied]),
            INCOMPLETE,
        ]

    def read(self, held: Plain, settings: Any) -> Values | None:
        values, absent = read_fields(self.fields, held, self.row_label(settings))
        return None if absent or is_blank(values) else values

    def expected(self, context: Context) -> dict[str, Any]:
        answer: dict[str, Any] = {}
        values = next(iter(self.right(context))).values()
        row = self.row_label(context.settings)
        for field in (field for field in self.fields if field.judged and field.key in values):
            *outer, last = map(spelled, (self.name, *filter(None, [row]), *field.path))
            table = answer
            for label in outer:
                table = table.setdefault(label, {})
            table[last] = values[field.key]
        return answer

    def judge(self, context: Context) -> Verdict:
        attempts = self._attempts(context)
        if not attempts:
            return self._unreadable(context)
        attempts = attempts[-1:] if self.may_be_typed else attempts
        for source, recipe in self.accepted(context):
            if right := [attempt for attempt in attempts if recipe.gives(self.fields, attempt.values)]:
                verdict = Verdict("right", follows=source, attempt=right[-1], recipe=recipe)
                if len(attempts) > 1:
                    others = (other for other in self.right(context) if other.may_be_in(context.run))
                    verdict.recipes = [r for r in others if any(r.gives(self.fields, a.values) for a in attempts)]
                later = attempts[attempts.index(right[-1]) + 1 :]
                return next(filter(None, (self._replacing(context, verdict, a) for a in reversed(later))), verdict)
        if not (accepted := next(self.accepted(context), None)):
            return missing(DEPENDS)
        return self.diagnosed(context, _intended(attempts, self.fields, accepted[1].values()))

    def _replacing(self, context: Context, right: Verdict, later: Attempt) -> Verdict | None:
        """The verdict on a later value of the name, if that is a mistaken attempt at this task and not other work."""
        assert right.attempt and right.recipe and context.scene
        first, last, scene = right.attempt.sightings[-1], later.sightings[0], context.scene
        series = [value for value in later.values.values() if isinstance(value, Column) and len(value) >= DAILY]
        is_elsewhere = scene.rank(last, context.task) < scene.rank(first, context.task)
        if is_elsewhere or any(scene.is_anothers_series(value, self) for value in series):
            return None
        if series and _distance(later.values, right.recipe.values(), self.fields) > _SAME_SERIES:
            return None
        verdict = self.diagnosed(context, later)
        was_kept = first.spot.site is None  # To the end of a cell, and so it was more than a step of the working.
        is_in_percent = bool(verdict.slips) and all(slip.mistake.is_presentation for slip in verdict.slips)
        if verdict.state == "right" or verdict.is_other_work or (was_kept and is_in_percent):
            return None
        if not verdict.slips:
            is_same_loop = any(
                a.spot.site is not None and a.spot.site == last.spot.site for a in right.attempt.sightings
            )
            if is_same_loop or (self.is_reused and was_kept and (not series or verdict.is_named)):
                return None
            verdict.doubt = "it replaces a right value, and may be other work" * (self.is_reused and was_kept)
        return verdict

    def accepted(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        """Each recipe that earns full marks, after the wrong answer (if any) that it follows from."""
        yield from (("", recipe) for recipe in self.right(context))
        yield from (("" if g.source.is_right else g.source.label, g.recipe) for g in self.follows(context))

    def _attempts(self, context: Context) -> list[Attempt]:
        """Every value that the name held, in order."""
        attempts: list[Attempt] = []
        for sighting in (
            sighting for sighting in context.run.sightings if self.name and sighting.site.name == self.name
        ):
            if not (values := self.read(sighting.value, context.settings)):
                continue
            sightings = [sighting]
            # A table that goes on to gain an optional column is judged with it.
            if attempts and all(_are_equal(value, values.get(key)) for key, value in attempts[-1].values.items()):
                before = attempts.pop()
                sightings = [*before.sightings, sighting] if before.values.keys() == values.keys() else sightings
            attempts.append(self._attempt(values, sightings, context.settings))
        return attempts

    def _attempt(self, values: Values, sightings: list[Sighting], settings: Any) -> Attempt:
        def values_in(run: Run) -> Values | None:
            return next(filter(None, (self.read(run.again(sighting), settings) for sighting in sightings)), None)

        return Attempt(self, values, self.label(settings), sightings, values_in)

    def _unreadable(self, context: Context) -> Verdict:
        history = context.run.held.get(self.name, {}).values()
        held = next((value for value in reversed(history) if value is not None), None)
        row = self.row_label(context.settings)
        values, absent = read_fields(self.fields, held, row)
        if held is None or not absent:
            return missing() if held is None else replace(missing("has no values in it"), is_blank=True)
        if row is not None and not values and row_of(held, row) is None:
            return missing(f"is not there: `{self.name}` is {describe(held)}", "Use the labels that the task gives.")
        lacks = ", ".join(f'"{field.title}"' for field in absent if field.path)
        diagnosis = f"lacks {lacks}" if lacks else "does not have the form that the task asks for"
        fault = Fault(("other",), diagnosis, "Use the task's form and labels.", f"`{self.name}` is {describe(held)}")
        return Verdict("wrong", [fault])

    def diagnosed(self, context: Context, attempt: Attempt, depth: int = 2) -> Verdict:
        context.refused.clear()
        accepted, values = list(self.accepted(context)), attempt.values
        for source, recipe in accepted:
            if (recipe.may_be_in(context.run) or not attempt.leaves) and recipe.gives(self.fields, values):
                return Verdict("right", follows=source, attempt=attempt, recipe=recipe)
        verdict = Verdict("wrong", [self.otherwise], attempt=attempt)
        self.show_difference(verdict, accepted)
        # The reference's recipes come first, since they have the most steps to get wrong.
        for source in dict.fromkeys(source for source, _ in accepted):
            evidence = Evidence(values, [recipe for other, recipe in accepted if other == source], context.run)
            if is_incomplete(evidence, self.fields):
                verdict.faults = [Fault.of(INCOMPLETE)]
                break
            found = explain([evidence], self.fields, self.mistakes, context.made_before, min(depth, self.depth))
            # A constant is honest work only if the mistake gives one, as a quantile of the whole sample does.
            if found and (not is_flat(values) or is_flat({key: found[1].values().get(key, 0.0) for key in values})):
                verdict.slips, verdict.recipe = found
                verdict.faults = [Fault.of(slip) for slip in verdict.slips]
                self.show_difference(verdict, accepted)
                return verdict
        if context.refused and verdict.faults == [self.otherwise]:
            diagnosis = f"is not right, and cannot be judged by `{context.refused[0]}`, which holds no real attempt"
            verdict.faults = [Fault(("other",), diagnosis, "Mend the earlier answer first.")]
        verdict.is_alike = verdict.is_named or any(
            _distance(values, near.values(), self.fields) < _SAME_SERIES
            for _, recipe in accepted
            if (near := recipe.sketch()).is_computable()
        )
        verdict.is_junk = bool(context.refused) or is_junk(values, accepted[0][1].values())
        return verdict

    def show_difference(self, verdict: Verdict, accepted: list[tuple[str, Recipe]]) -> None:
        """Against the accepted answer that the student came nearest to, so that no earlier mistake is shown again."""
        needed = {field.key for field in self.fields if field.judged and not field.optional}
        # A named mistake shows which security or model was meant.
        meant = [pair for pair in accepted if verdict.slips and apply(verdict.slips, pair[1]) == verdict.recipe]
        wanted = [(source, recipe.values()) for source, recipe in meant or accepted if recipe.is_computable()]
        complete = [(source, want) for source, want in wanted if needed <= want.keys()]
        source, want = min(complete, key=lambda pair: _misses(verdict.values, pair[1], self.fields), default=("", {}))
        given = f"given your own `{source}`, " if source else ""
        verdict.difference, verdict.plot = "", None
        verdict.is_close = are_close(verdict.values, want, self.fields)
        for field in self.fields:
            got, expected = verdict.values.get(field.key), want.get(field.key)
            if field.judged and got is not None and expected is not None and not field.tolerance.accepts(got, expected):
                prefix = given + (f"for {field.title}, " if field.path else "")
                verdict.difference = verdict.difference or prefix + tolerance.difference(got, expected, field.tolerance)
                verdict.plot = verdict.plot or tolerance.plot(got, expected, field.tolerance)


def are_close(got: Values, want: Values, fields: Sequence[Field]) -> bool:
    pairs = _pairs(got, want, fields)
    return bool(pairs) and all(f.tolerance.accepts(a, b) or tolerance.is_close(a, b) for f, a, b in pairs)


def _pairs(got: Values, want: Values, fields: Sequence[Field]) -> list[tuple[Field, Any, Any]]:
    return [(f, got[f.key], want[f.key]) for f in fields if f.judged and f.key in got and f.key in want]


def _misses(got: Values, want: Values, fields: Sequence[Field]) -> float:
    return sum(
        round(float(f.tolerance.misses(mine, theirs).mean()), 1) for f, mine, theirs in _pairs(got, want, fields)
    )


def _are_equal(first: Any, second: Any) -> bool:
    if isinstance(first, Column) and isinstance(second, Column):
        return np.array_equal(first.values, second.values, equal_nan=True)
    return bool(first == second or (first != first and second != second))


def _intended(attempts: list[Attempt], fields: Sequence[Field], want: Values) -> Attempt:
    """Of the values that a name held, the one meant as this answer, and not as a repeat for another security."""
    distances = [_distance(attempt.values, want, fields) for attempt in attempts]
    slack = _SAME_SERIES if any(isinstance(value, Column) for value in attempts[0].values.values()) else 0
    return [attempt for attempt, far in zip(attempts, distances, strict=True) if far <= min(distances) + slack][-1]


def _distance(got: Values, want: Values, fields: Sequence[Field]) -> float:
    """By the longest series if there is one, and otherwise by the first number, relative to its size."""
    if not (pairs := _pairs(got, want, fields)):
        return 0.0
    _, mine, theirs = max(pairs, key=lambda pair: len(pair[2]) if isinstance(pair[2], Column) else 0)
    if isinstance(mine, Column) and isinstance(theirs, Column):
        return 1 - tolerance.likeness(mine, theirs)
    apart = abs(float(np.subtract(*tolerance.aligned(mine, theirs))[0]))
    return apart / (abs(theirs) or 1) if np.isfinite(apart) and isinstance(theirs, float) else np.inf


def is_incomplete(evidence: Evidence, fields: Sequence[Field]) -> bool:
    if len(fields) > 1 or not isinstance(got := evidence.got[fields[0].key], Column) or fields[0].tolerance.same_length:
        return False
    for base in evidence.bases:
        if base.gives(fields, {}) and isinstance(want := base.values().get(fields[0].key), Column):
            # An undated series may lack its last days, not its first.
            is_short = got.dates is None and len(got) < len(want)
            for reading in [got, want[: len(got)].holding(got.values)] if is_short else [got]:
                mine = reading.on_days_of(want)
                filled = want.holding(np.where(np.isnan(mine), want.values, mine))
                if 0.5 < np.isfinite(mine).mean() < 1 and base.gives(fields, {fields[0].key: filled}):
                    return True
    return False
