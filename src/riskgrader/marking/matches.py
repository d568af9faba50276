"""The criterion for a number, a series or a row of a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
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
from riskgrader.marking.model import DEPENDS, Criterion, Fault, Given, Verdict, missing
from riskgrader.marking.recipes import Evidence, Known, Mistake, Recipe, explain
from riskgrader.runner.plain import Column, Plain
from riskgrader.runner.program import Target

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
_SAME_SERIES = 0.15  # Two attempts at one series differ by less than this in their correlation with the expected one.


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
        return [*self.mistakes, *filter(None, [self.copied]), INCOMPLETE]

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
        for source, recipe in self.accepted(context):
            if held := [(values, steps) for values, steps in attempts if recipe.gives(self.fields, values)]:
                steps = [step for _, steps in held for step in steps]
                # `own` reads the last of these steps.
                return Verdict(
                    "right",
                    follows=source,
                    values=held[-1][0],
                    steps=steps,
                    recipe=recipe,
                    attempts=[values for values, _ in attempts],
                )
        return self._diagnose(context, attempts)

    def accepted(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        """Each recipe that earns full marks, after the wrong answer (if any) that it follows from."""
        yield from (("", recipe) for recipe in self.right(context))
        yield from (("" if g.source.is_right else g.source.label, g.recipe) for g in self.follows(context))

    def _attempts(self, context: Context) -> list[tuple[Values, range]]:
        """Every value that the name held, and the steps through which it held it."""
        history = context.run.held.get(self.name, {})
        spans = map(range, history, [*list(history)[1:], context.run.steps_done])
        found = [(values, span) for span in spans if (values := self.read(history[span.start], context.settings))]
        # A table that goes on to gain an optional column is judged with it.
        later = [*(values for values, _ in found[1:]), {}]
        return [
            (values, span)
            for (values, span), after in zip(found, later, strict=False)
            if not (values.keys() < after.keys() and Known(after).gives(self.fields, values))
        ]

    def _unreadable(self, context: Context) -> Verdict:
        history = context.run.held.get(self.name, {}).values()
        held = next((value for value in reversed(history) if value is not None), None)
        row = self.row_label(context.settings)
        values, absent = read_fields(self.fields, held, row)
        if held is None or not absent:
            return missing("is not defined" if held is None else "has no values in it")
        if row is not None and not values and row_of(held, row) is None:
            return missing(f"is not there: `{self.name}` is {describe(held)}", "Use the labels that the task gives.")
        lacks = ", ".join(f'"{field.title}"' for field in absent if field.path)
        diagnosis = f"lacks {lacks}" if lacks else "does not have the form that the task asks for"
        fault = Fault(("other",), diagnosis, "Use the task's form and labels.", f"`{self.name}` is {describe(held)}")
        return Verdict("wrong", [fault])

    def _diagnose(self, context: Context, attempts: list[tuple[Values, range]]) -> Verdict:
        context.refused.clear()
        accepted = list(self.accepted(context))
        if not accepted:
            return missing(DEPENDS)
        values, steps = _intended(attempts, self.fields, accepted[0][1].values())
        verdict = Verdict("wrong", [self.otherwise], values=values, steps=steps)
        self._show_difference(verdict, accepted)
        # The reference's recipes come first, since they have the most steps to get wrong.
        for source in dict.fromkeys(source for source, _ in accepted):
            evidence = Evidence(values, [recipe for other, recipe in accepted if other == source])
            if is_incomplete(evidence, self.fields):
                verdict.faults = [Fault.of(INCOMPLETE)]
                break
            found = explain([evidence], self.fields, self.mistakes, context.made_before, self.depth)
            # A constant is honest work only if the mistake gives one, as a quantile of the whole sample does.
            if found and (not is_flat(values) or is_flat({key: found[1].values().get(key, 0.0) for key in values})):
                verdict.slips, verdict.recipe = found
                verdict.faults = [Fault.of(slip) for slip in verdict.slips]
                return verdict
        if context.refused and verdict.faults == [self.otherwise]:
            diagnosis = f"is not right, and cannot be judged by `{context.refused[0]}`, which holds no real attempt"
            verdict.faults = [Fault(("other",), diagnosis, "Mend the earlier answer first.")]
        verdict.is_junk = bool(context.refused) or is_junk(values, accepted[0][1].values())
        return verdict

    def _show_difference(self, verdict: Verdict, accepted: list[tuple[str, Recipe]]) -> None:
        """Against the accepted answer that the student came nearest to, so that no earlier mistake is shown again."""
        needed = {field.key for field in self.fields if field.judged and not field.optional}
        wanted = [(source, recipe.values()) for source, recipe in accepted if recipe.is_computable()]
        complete = [(source, want) for source, want in wanted if needed <= want.keys()]
        source, want = min(complete, key=lambda pair: _misses(verdict.values, pair[1], self.fields), default=("", {}))
        given = f"given your own `{source}`, " if source else ""
        for field in self.fields:
            got, expected = verdict.values.get(field.key), want.get(field.key)
            if field.judged and got is not None and expected is not None and not field.tolerance.accepts(got, expected):
                prefix = given + (f"for {field.title}, " if field.path else "")
                verdict.difference = verdict.difference or prefix + tolerance.difference(got, expected, field.tolerance)
                verdict.plot = verdict.plot or tolerance.plot(got, expected, field.tolerance)


def _pairs(got: Values, want: Values, fields: Sequence[Field]) -> list[tuple[Field, Any, Any]]:
    return [(f, got[f.key], want[f.key]) for f in fields if f.judged and f.key in got and f.key in want]


def _misses(got: Values, want: Values, fields: Sequence[Field]) -> float:
    return sum(
        round(float(f.tolerance.misses(mine, theirs).mean()), 1) for f, mine, theirs in _pairs(got, want, fields)
    )


def _intended(attempts: list[tuple[Values, range]], fields: Sequence[Field], want: Values) -> tuple[Values, range]:
    """Of the values that a name held, the one meant as this answer, and not as a repeat for another security."""
    distances = []
    for values, _ in attempts:
        pairs = [tolerance.aligned(mine, theirs) for _, mine, theirs in _pairs(values, want, fields)]
        distances.append(_distance(*max(pairs, key=lambda pair: len(pair[0]))) if pairs else 0.0)
    slack = _SAME_SERIES if any(isinstance(value, Column) for value in attempts[0][0].values()) else 0
    return [attempt for attempt, far in zip(attempts, distances, strict=True) if far <= min(distances) + slack][-1]


def _distance(mine: Any, theirs: Any) -> float:
    both = np.isfinite(mine) & np.isfinite(theirs)
    if len(mine) == 1:
        return float(abs(mine[0] - theirs[0])) if both.all() else np.inf
    correlation = np.corrcoef(mine[both], theirs[both])[0, 1] if both.sum() > 2 else np.nan
    # Blind to sign and scale, which are mistakes in the right series. A constant resembles nothing.
    return 1 - abs(float(correlation)) if np.isfinite(correlation) else 1.0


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
                if np.isfinite(mine).mean() > 0.5 and base.gives(fields, {fields[0].key: filled}):
                    return True
    return False
