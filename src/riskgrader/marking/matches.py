"""The criterion for a number, a series or a row of a table."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from riskgrader.marking import tolerance
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.fields import (
    Field,
    Values,
    describe,
    is_blank,
    is_flat,
    is_junk,
    laid_out,
    plain_label,
    read_fields,
    row_of,
)
from riskgrader.marking.leaves import DAILY, Leaf
from riskgrader.marking.recipes import Evidence, Mistake, Recipe, Slip, Trait, apply, explain
from riskgrader.marking.verdicts import DEPENDS, UNNAMED, Attempt, Fault, Given, Verdict, missing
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
_SAME_SERIES = 0.15  # Two attempts at one series differ by less than this in their likeness to the expected one.


@dataclass(frozen=True)
class Search:
    """How an answer is looked for by its values, when its name does not hold it."""

    title: str  # As in "your HS VaR". It may name a setting in braces.
    fields: Sequence[Field] = ()  # By default, those of the named answer.
    enough: Sequence[str] = ()  # The fields that show the answer by themselves. By default, any one.
    also: Callable[[Context], Iterable[Recipe]] | None = None  # What else the notes' own wording allows.
    mistakes: Sequence[Mistake] = ()  # Besides those of the named answer.
    is_daily: bool = False  # It is one series of days, and not numbers.
    units: Callable[[Context], Iterable[float]] | Sequence[float] = (1,)  # What that series may be multiplied by.
    is_consistent: Callable[[Context, Attempt], bool] | None = None  # Whether work in other units keeps to them.
    where: Callable[[Leaf, Context], bool] | None = None  # Which values can be meant as it.
    cue: str = ""  # A regular expression for a label that says that a number is this one. It may name settings.
    is_optional: bool = False  # Judged only if it is there.
    counts_only_if_wrong: bool = False  # It was not asked for, but a known mistake in it is still charged.
    is_exclusive: bool = True  # If not, what it finds may answer another task as well.
    is_shared: Callable[[Verdict, Context], bool] | None = None  # Whether other tasks compute it too.

    def allows(self, leaf: Leaf, context: Context) -> bool:
        return not self.where or self.where(leaf, context)


def always(verdict: Verdict, context: Context) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Matches(Criterion):
    fields: Sequence[Field]
    right: Callable[[Context], Iterable[Recipe]]  # The reference first, then accepted conventions.
    mistakes: Sequence[Mistake] = ()
    uses: Sequence[Callable[["Matches", Context], Iterable[Given]]] = ()  # The earlier answers behind it.
    row: str | None = None  # Its label in a table. It may name a setting in braces.
    # Where the task leaves a step open, such as the security: the values that fit the student's other answers.
    only: Mapping[str, Callable[[Context], Collection[Any]]] = dataclasses.field(default_factory=dict)
    depth: int = 2  # How many new mistakes to try together.
    otherwise: Fault = UNNAMED  # What is said when no mistake fits.
    may_be_typed: bool = False
    forecast_days: Callable[[Context], Sequence[np.datetime64]] | None = None  # Where to test for look-ahead.
    copied: Mistake | None = None  # What to call typed parameters, which stay as they were in a replay.
    search: Search | None = None
    is_reused: bool = False  # The notes use its name, so students go on to use it for other work.
    is_secret: bool = False  # Feedback must not give the expected value.

    @cached_property
    def as_searched(self) -> "Matches":
        search = self.search
        assert search
        replaced = {mistake.name for mistake in search.mistakes}
        return replace(
            self,
            fields=search.fields or self.fields,
            only={},
            right=lambda context: dict.fromkeys(
                [*self.recipes(context), *(search.also(context) if search.also else ())]
            ),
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

    def row_label(self, settings: Any) -> str | None:
        return self.row and self.row.format(**dict(settings))

    def label(self, settings: Any) -> str:
        return self.called(settings) + (f'["{self.row_label(settings)}"]' if self.row else "")

    def targets(self, settings: Any) -> list[Target]:
        if (row := self.row_label(settings)) is None:
            return super().targets(settings)
        keys = [row, *(field.title for field in self.fields if field.path)]
        return [(self.called(settings), form) for key in keys for form in (key, key.lower(), plain_label(key))]

    def recipes(self, context: Context) -> list[Recipe]:
        """The right ones for this student, with the reference first."""
        allowed = {step: values(context) for step, values in self.only.items()}
        return [r for r in self.right(context) if all(r.step(step) in values for step, values in allowed.items())]

    def follows(self, context: Context) -> Iterator[Given]:
        return (given for earlier in self.uses for given in earlier(self, context))

    def catalogue(self) -> Iterable[Mistake]:
        by_value = self.search.mistakes if self.search else ()
        return [*self.mistakes, *by_value, *filter(None, [self.copied]), INCOMPLETE]

    def read(self, held: Plain, settings: Any) -> Values | None:
        values, absent = read_fields(self.fields, held, self.row_label(settings))
        return None if absent or is_blank(values) else values

    def expected(self, context: Context) -> dict[str, Any]:
        outer = (self.called(context.settings), *filter(None, [self.row_label(context.settings)]))
        return laid_out(self.fields, self.recipes(context)[0].values(), outer)

    def judge(self, context: Context) -> Verdict:
        attempts = self._attempts(context)
        if not attempts:
            return self._unreadable(context)
        attempts = attempts[-1:] if self.may_be_typed else attempts
        for source, recipe in self.accepted(context):
            if right := [attempt for attempt in attempts if recipe.gives(self.fields, attempt.values)]:
                others = (r for r in self.recipes(context) if len(attempts) > 1 and r.may_be_in(context.run))
                every = [other for other in others if any(other.gives(self.fields, a.values) for a in attempts)]
                verdict = Verdict("right", follows=source, attempt=right[-1], recipe=recipe, recipes=every)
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
        is_in_percent = bool(verdict.slips) and all(Trait.PRESENTATION in slip.mistake.traits for slip in verdict.slips)
        if verdict.state == "right" or verdict.is_other_work or (was_kept and is_in_percent):
            return None
        if not verdict.slips:
            is_same_loop = any(
                a.spot.site is not None and a.spot.site == last.spot.site for a in right.attempt.sightings
            )
            if is_same_loop or (self.is_reused and was_kept and (not series or verdict.is_named)):
                return None
            if self.is_reused and was_kept:
                return replace(verdict, doubt="it replaces a right value, and may be other work")
        return verdict

    def accepted(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        """Each recipe that earns full marks, after the wrong answer (if any) that it follows from."""
        yield from (("", recipe) for recipe in self.recipes(context))
        yield from self.following(context)

    def following(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        return (("" if g.source.is_right else g.source.label, g.recipe) for g in self.follows(context))

    def _attempts(self, context: Context) -> list[Attempt]:
        """Every value that the name held, in order."""
        attempts: list[Attempt] = []
        name = self.called(context.settings)
        for sighting in (sighting for sighting in context.run.sightings if name and sighting.site.name == name):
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

        return Attempt(self.fields, values, self.label(settings), sightings, values_in)

    def _unreadable(self, context: Context) -> Verdict:
        history = context.run.held.get(name := self.called(context.settings), {}).values()
        held = next((value for value in reversed(history) if value is not None), None)
        row = self.row_label(context.settings)
        values, absent = read_fields(self.fields, held, row)
        if held is None or not absent:
            return missing() if held is None else replace(missing("has no values in it"), is_blank=True)
        if row is not None and not values and row_of(held, row) is None:
            return missing(f"is not there: `{name}` is {describe(held)}")
        lacks = ", ".join(f'"{field.title}"' for field in absent if field.path)
        diagnosis = f"lacks {lacks}" if lacks else "does not have the form that the task asks for"
        fault = Fault(("other",), diagnosis, "Use the task's form and labels.", f"`{name}` is {describe(held)}")
        return Verdict("wrong", [fault])

    def diagnosed(self, context: Context, attempt: Attempt, depth: int = 2) -> Verdict:
        context.refused.clear()
        accepted, values = list(self.accepted(context)), attempt.values
        for source, recipe in accepted:
            if (recipe.may_be_in(context.run) or not attempt.leaves) and recipe.gives(self.fields, values):
                return Verdict("right", follows=source, attempt=attempt, recipe=recipe)
        faults = [self.otherwise]
        # The reference's recipes come first, since they have the most steps to get wrong.
        for source in dict.fromkeys(source for source, _ in accepted):
            evidence = Evidence(values, [recipe for other, recipe in accepted if other == source], context.run)
            # Days may be missing only because an earlier mistake, such as another sample, is repeated.
            lacks_days, made = is_incomplete(evidence, self.fields), context.mistakes_made
            mistakes = [mistake for mistake in self.mistakes if not lacks_days or mistake.name in made]
            found = explain([evidence], self.fields, mistakes, context.made_before, min(depth, self.depth))
            # A constant is honest work only if the mistake gives one, as a quantile of the whole sample does.
            if found and (not is_flat(values) or is_flat({key: found[1].values().get(key, 0.0) for key in values})):
                return self.mistaken(attempt, *found, accepted)
            if lacks_days:
                faults = [Fault.of(INCOMPLETE)]
                break
        if context.refused and faults == [self.otherwise]:
            diagnosis = f"is not right, and cannot be judged by `{context.refused[0]}`, which holds no real attempt"
            faults = [Fault(("other",), diagnosis, "Mend the earlier answer first.")]
        sketches = (sketch for _, recipe in accepted if (sketch := recipe.sketch()).is_computable())
        is_alike = faults[0].mistake or any(_distance(values, s.values(), self.fields) < _SAME_SERIES for s in sketches)
        is_no_attempt = bool(context.refused) or is_junk(values, accepted[0][1].values())
        verdict = Verdict("wrong", faults, attempt=attempt, is_alike=bool(is_alike), is_junk=is_no_attempt)
        return self._with_difference(verdict, accepted)

    def mistaken(
        self, attempt: Attempt, slips: tuple[Slip, ...], recipe: Recipe, accepted: list[tuple[str, Recipe]]
    ) -> Verdict:
        verdict = Verdict("wrong", [Fault.of(slip) for slip in slips], attempt=attempt, recipe=recipe, slips=slips)
        return self._with_difference(verdict, accepted)

    def _with_difference(self, verdict: Verdict, accepted: list[tuple[str, Recipe]]) -> Verdict:
        """Against the accepted answer that the student came nearest to, so that no earlier mistake is shown again."""
        needed = {field.key for field in self.fields if field.judged and not field.optional}
        # A named mistake shows which security or model was meant.
        meant = [pair for pair in accepted if verdict.slips and apply(verdict.slips, pair[1]) == verdict.recipe]
        wanted = [(source, recipe.values()) for source, recipe in meant or accepted if recipe.is_computable()]
        complete = [(source, want) for source, want in wanted if needed <= want.keys()]
        source, want = min(complete, key=lambda pair: _misses(verdict.values, pair[1], self.fields), default=("", {}))
        pairs = _pairs(verdict.values, want, self.fields)
        wrong = [(field, got, expected) for field, got, expected in pairs if not field.tolerance.accepts(got, expected)]
        if self.is_secret or not wrong:
            return replace(verdict, is_close=bool(pairs) and not wrong)
        field, got, expected = wrong[0]
        prefix = f"given your own `{source}`, " * bool(source) + f"for {field.title}, " * bool(field.path)
        return replace(
            verdict,
            difference=prefix + tolerance.difference(got, expected, field.tolerance),
            plot=next(filter(None, (tolerance.plot(mine, theirs, f.tolerance) for f, mine, theirs in wrong)), None),
            is_close=are_close(verdict.values, want, self.fields),
        )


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
