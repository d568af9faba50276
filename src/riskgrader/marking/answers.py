"""Answers that are judged by their values: numbers, series, tables and fitted models."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.fields import Field, Values, is_blank, laid_out, plain_label, read_fields
from riskgrader.marking.leaves import Leaf, subscript
from riskgrader.marking.recipes import Evidence, Mistake, Recipe, Slip
from riskgrader.marking.tolerance import Value
from riskgrader.marking.variants import values_of
from riskgrader.marking.verdicts import UNNAMED, Candidate, Fault, Given, Verdict
from riskgrader.runner.plain import Column, Fitted, Plain
from riskgrader.runner.program import Target

ReadOff = tuple[tuple[Slip, ...], Recipe]  # What the student did otherwise, and the recipe that does it too.

INCOMPLETE = Mistake(
    "days-missing",
    "window",
    "is right where it has values, but has none for some days",
    "Check the first and last day that your loop or slice covers.",
    credit=0.5,
    excused_by="other-window",
)
EXTRA_PARAMETER = Mistake(
    "extra-parameter",
    "method",
    "comes from a model with a parameter that the task's does not have: {parameter}",
    "Check the options that you give the library against the task.",
    credit=0.5,
)


@dataclass(frozen=True)
class Search:
    """How an answer is looked for by its values, when its name does not hold it."""

    title: str  # As in "your HS VaR". It may name a setting in braces.
    fields: Sequence[Field] = ()  # By default, those of the named answer.
    enough: Sequence[str] = ()  # The fields that show the answer by themselves. By default, any one.
    also: Callable[[Context], Iterable[Recipe]] | None = None  # What else the notes' own wording allows.
    mistakes: Sequence[Mistake] = ()  # Besides those of the named answer.
    is_daily: bool = False  # It is one series of days, and not numbers.
    units: Callable[[Context], Iterable[float]] | Sequence[float] = (1,)  # What it may be multiplied by.
    is_consistent: Callable[[Context, Column], bool] | None = None  # Whether work in other units keeps to them.
    where: Callable[[Leaf, Context], bool] | None = None  # Which values can be meant as it.
    named_unit: Callable[[Context], float] | None = None  # What it may be multiplied by under the task's name.
    doubt: Callable[[Candidate], str] | None = None  # Why a person must look at what is chosen, or "".
    is_optional: bool = False  # Judged only if it is there.
    counts_only_if_wrong: bool = False  # It was not asked for, but a known mistake in it is still charged.
    is_exclusive: bool = True  # If not, what it finds may answer another task as well.
    within: str = ""  # The table that it is a cell of. If the student has that, it is looked for only there.
    takes_unlabelled: bool = False  # Where none is right, an unknown number under the task needs no label.
    is_as_kept: bool = False  # A series counts in its variable's units, and not as it is drawn or compared.
    may_be_in_percent: bool = False  # Where it is shown with a percent sign.
    is_shared: bool = False  # Other work computes it too, so it must be plain that it is meant for this task.

    def units_in(self, context: Context) -> list[float]:
        return list(self.units(context) if callable(self.units) else self.units)

    def allows(self, leaf: Leaf, context: Context) -> bool:
        has_the_table = self.within and isinstance(context.run.last(self.within), dict | list | Column)
        if has_the_table and leaf.sighting.site.name != self.within:
            return False
        return not self.where or self.where(leaf, context)


def no_recipes(*_: Any, **__: Any) -> tuple[Any, ...]:
    """Until `compute` has been run on the data."""
    return ()


@dataclass(frozen=True, eq=False)
class Answer(Criterion):
    """A number, a series or a table. Without `compute`, it is given by `right` and read by `fields`."""

    _: KW_ONLY
    fields: Sequence[Field] = ()
    right: Callable[[Context], Iterable[Recipe]] = no_recipes  # The reference first, then accepted conventions.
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
    # Says how the student's own fits differ from these right recipes.
    read_inputs: Callable[["Answer", Context, Sequence[Recipe]], Iterable[ReadOff]] | None = None
    is_constant: bool = False  # It does not depend on data that a replay changes.
    is_in_a_fit: bool = False  # It is a fit's parameter, and counts without being shown.
    working: Callable[[Context], Sequence[Value]] | None = None  # The values on the solution's way to it.
    searched_for: "Answer | None" = None  # The named answer, if this is how it is looked for.

    @cached_property
    def as_searched(self) -> "Answer":
        search = self.search
        assert search
        replaced = {mistake.name for mistake in search.mistakes}
        return replace(
            self,
            fields=search.fields or self.fields,
            only={},
            searched_for=self,
            right=lambda context: dict.fromkeys(
                [*self.recipes(context), *(search.also(context) if search.also else ())]
            ),
            mistakes=[*(mistake for mistake in self.mistakes if mistake.name not in replaced), *search.mistakes],
        )

    def concluded(self, verdict: Verdict, context: Context) -> Verdict:
        """For an answer that needs more than its values."""
        return verdict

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

    def title_of(self, key: str, settings: Any) -> str:
        """Of one field, if the answer has several that students tell apart."""
        field = next((field for field in self.fields if field.key == key and field.path), None)
        return self.title(settings) + (f" ({field.title})" if field and len(self.fields) > 1 else "")

    def row_label(self, settings: Any) -> str | None:
        return self.row and self.row.format(**dict(settings))

    def label(self, settings: Any) -> str:
        return self.called(settings) + (subscript(self.row_label(settings)) if self.row else "") + self.cell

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
        assert not isinstance(self.uses, Mapping)  # Names are looked up when the suite is prepared.
        return (given for earlier in self.uses for given in earlier(self, context))

    def catalogue(self) -> Iterable[Mistake]:
        by_value = self.search.mistakes if self.search else ()
        return [*self.mistakes, *by_value, *filter(None, [self.copied]), INCOMPLETE]

    def read(self, held: Plain, settings: Any) -> Values | None:
        values, absent = read_fields(self.fields, held, self.row_label(settings))
        return None if absent or is_blank(values) else values

    def is_blank(self, context: Context) -> bool:
        """Whether its name holds the right form, with no values in it."""
        values, absent = read_fields(self.fields, self.held(context), self.row_label(context.settings))
        return not absent and is_blank(values)

    def expected(self, context: Context) -> dict[str, Any]:
        outer = (self.called(context.settings), *filter(None, [self.row_label(context.settings)]))
        return laid_out(self.fields, self.recipes(context)[0].values(), outer)

    def following(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        return (("" if g.source.is_right else g.source.label, g.recipe) for g in self.follows(context))


@dataclass(frozen=True, eq=False, kw_only=True)
class SeriesAnswer(Answer):
    """`compute` returns a pandas Series with dates. Its leading NaNs are not judged."""

    is_forecast: bool = False  # Then the student's is tested for look-ahead.


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberAnswer(Answer):
    labels: Sequence[str] = ()  # If `compute` returns a dict of numbers, its keys.


@dataclass(frozen=True, eq=False)
class TableAnswer(Answer):
    """`compute` returns a DataFrame, a matrix or nested dicts. Each cell earns its share of the marks."""


@dataclass(frozen=True, eq=False)
class FitAnswer(Answer):
    """`compute` returns a model fitted by arch or statsmodels. Each parameter earns its share of the marks."""

    parameters: Sequence[str] = dataclasses.field(default=(), kw_only=True)  # All that the right model has.

    def concluded(self, verdict: Verdict, context: Context) -> Verdict:
        """Another model can have nearly the same values for the parameters that it shares."""
        fit = verdict.attempt.sightings[0].value if verdict.attempt else None
        estimates = fit.get("params") if isinstance(fit, Fitted) else None
        labels = (estimates.labels or ()) if isinstance(estimates, Column) else ()
        extra = [label for label in labels if label not in self.parameters]
        if verdict.is_diagnosed or not (self.parameters and extra and len(labels) > len(self.parameters)):
            return verdict
        fault = Fault.of(Slip(EXTRA_PARAMETER, {"parameter": extra[0]}))
        return replace(verdict, state="wrong", follows="", faults=[fault], difference="")


def is_incomplete(evidence: Evidence, fields: Sequence[Field]) -> bool:
    if len(fields) > 1 or not isinstance(got := evidence.got[fields[0].key], Column) or fields[0].tolerance.same_length:
        return False
    for base in evidence.bases:
        days = values_of(base.sketch()).get(fields[0].key)
        if isinstance(days, Column):
            has_too_few = 2 * np.isfinite(got.values).sum() <= len(days)
            if has_too_few or np.isfinite(got.on_days_of(days)).all():
                continue
        if isinstance(want := values_of(base).get(fields[0].key), Column):
            # An undated series may lack its last days, not its first.
            is_short = got.dates is None and len(got) < len(want)
            for reading in [got, want[: len(got)].holding(got.values)] if is_short else [got]:
                mine = reading.on_days_of(want)
                filled = want.holding(np.where(np.isnan(mine), want.values, mine))
                if 0.5 < np.isfinite(mine).mean() < 1 and base.gives(fields, {fields[0].key: filled}):
                    return True
    return False
