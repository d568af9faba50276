"""Seals an assignment's checks for a handout: each recipe is run now, and only its values are kept."""

import copyreg
import dataclasses
import hashlib
import io
import pickle
import types
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.grader import Grader
from riskgrader.marking.answers import Answer
from riskgrader.marking.cases import Case
from riskgrader.marking.context import Context
from riskgrader.marking.counterexamples import Drawn
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise, Suite
from riskgrader.marking.fields import Field, Values
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.general_slips import Alteration
from riskgrader.marking.recipes import UNCOMPUTABLE, Changes, Mistake, Recipe, Trait, slips_of
from riskgrader.marking.verdicts import Verdict
from riskgrader.marking.words import WordAnswer
from riskgrader.model.market import Market
from riskgrader.runner.plain import DAILY, Column
from riskgrader.sealed import stored
from riskgrader.sealed.stored import Always, ByArguments, ByMarket, Stored, WaysOf

# The steps that tell accepted recipes apart, and those that labels name.
_CHOICES = ("ticker", "dist", "from_sample_variance", "model", "method", "refits", "window", "lambda_")
_FIXED_CASES = 3
_MOST_BASES = 4


class UnsealableError(Exception):
    """Judging it needs code that a handout must not hold."""


class Sealer:
    """`is_open` says which modules the handout has. Anything else that a check refers to cannot be sealed."""

    def __init__(self, grader: Grader, is_open: Callable[[str], bool]) -> None:
        self._grader, self._is_open = grader, is_open
        self._replays = [grader.other_market(number) for number in range(2)]
        self._contexts = [Context.without_work(m, grader.assignment.settings) for m in (grader.market, *self._replays)]
        self._states: dict[Criterion, dict[str, Any]] = {}
        self._mistakes: dict[Mistake, Mistake] = {}
        self._numbers = count()
        self._blocks: dict[bytes, bytes] = {}  # Equal ones are made the same object, which is pickled once.

    def can_seal(self, exercise: Exercise) -> bool:
        try:
            self._pickled(exercise)
        except (UnsealableError, *UNCOMPUTABLE):
            return False
        return True

    def sealed(self, exercises: Sequence[Exercise]) -> bytes:
        usable = stored.OnlyOn(self._grader.market.fingerprint)
        suite = self._grader.suite
        follows_from = _follows_from(suite.exercises, self._contexts[0])
        return self._pickled(Suite(exercises, usable, usable, self._replays, suite.terms, follows_from=follows_from))

    def _pickled(self, content: object) -> bytes:
        class Pickler(pickle.Pickler):
            reducer_override = staticmethod(self._reduced)

        Pickler(file := io.BytesIO(), protocol=4).dump(content)
        return file.getvalue()

    def _reduced(self, item: Any) -> Any:
        if isinstance(item, type | types.FunctionType):
            is_library = item.__module__.partition(".")[0] in ("builtins", "copyreg", "functools", "numpy")
            if "<" in item.__qualname__ or not (is_library or self._is_open(item.__module__)):
                raise UnsealableError(item.__qualname__)
        elif isinstance(item, Column):
            kind = "<f4" if isinstance(item, _Rough) else "<f8"
            blocks = (
                item.values.astype(kind).tobytes(),
                b"" if item.dates is None else item.dates.astype("<M8[D]").tobytes(),
            )
            values, dates = (self._blocks.setdefault(block, block) for block in blocks)
            return stored.unpacked_column, (values, kind, dates)
        elif isinstance(item, np.ndarray):
            return np.array, (item.tolist(),)
        elif isinstance(item, pd.DataFrame | pd.Series):
            return stored.unpacked_table, stored.packed_table(item)
        elif type(item) is Market:
            return stored.unpacked_market, (item.clean,)
        elif isinstance(item, np.datetime64):
            return np.datetime64, (str(item),)
        elif isinstance(item, np.generic):
            return type(item.item()), (item.item(),)
        elif isinstance(item, Mistake) and not isinstance(item.ways, WaysOf):
            return _remade(item, {"ways": (), "fitted": None, "shows_in": None})
        elif isinstance(item, Exercise):
            return _remade(item, {"workings": None, "discusses": (), "written": None, "topic": "", "choice": ""})
        elif isinstance(item, FigureAnswer) and item.right:
            return _remade(item, {"right": Always(list(item.right(self._contexts[0])))})
        elif isinstance(item, Answer | FunctionAnswer | WordAnswer):
            if item not in self._states:
                self._states[item] = self._without_recipes(item)
            return _remade(item, self._states[item])
        return NotImplemented

    def _without_recipes(self, criterion: Answer | FunctionAnswer | WordAnswer) -> dict[str, Any]:
        if isinstance(criterion, FunctionAnswer):
            return self._function(criterion)
        if isinstance(criterion, Answer):
            return self._answer(criterion)
        try:
            self._pickled(criterion.right)
        except UnsealableError:
            return {"right": Always(list(criterion.right(self._contexts[0]))), "follows": None}
        return {"follows": None}

    def _answer(self, answer: Answer) -> dict[str, Any]:
        search, real = answer.search, self._contexts[0]
        mistakes = [] if answer.may_be_typed else [*answer.mistakes]  # Their diagnoses would give the number away.
        every = list(dict.fromkeys([*mistakes, *(search.mistakes if search else ())]))
        fields = [*answer.fields, *(search.fields if search else ())]
        is_series = isinstance(answer.recipes(real)[0].values().get(answer.fields[0].key), Column) and bool(
            not search or search.is_daily
        )

        def on(context: Context) -> list[Stored]:
            copied = [answer.copied] if answer.copied and context is not real else []
            bases = _bases(answer, context)
            mistakes_of = self._mistakes_by_base(bases, every, context, is_series)
            first, *others = (
                self._stored(
                    recipe, fields, [*mistakes_of.get(recipe, ()), *(copied if recipe in bases else ())], copied
                )
                for recipe in answer.right(context)
            )
            return [first, *(_with_mistakes_of(first, other) for other in others)]

        def by_market(recipes: Callable[[Context], Iterable[Stored]]) -> ByMarket:
            return ByMarket({context.market.fingerprint: list(recipes(context)) for context in self._contexts})

        if search:
            more = search.also
            also = by_market(lambda context: (self._stored(r, fields) for r in more(context))) if more else None
            answer = replace(
                answer, search=replace(search, also=also, mistakes=list(map(self._mistake, search.mistakes)))
            )
        return {
            "right": by_market(on),
            "mistakes": list(map(self._mistake, mistakes)),
            "uses": (),
            "read_inputs": None,
            "working": None,
            "forecast_days": answer.forecast_days and Always(list(answer.forecast_days(real))),
            "copied": answer.copied and self._mistake(answer.copied),
            "search": answer.search,
            "is_secret": answer.may_be_typed,
        }

    def _mistakes_by_base(
        self, bases: Sequence[Recipe], mistakes: Sequence[Mistake], context: Context, is_series: bool
    ) -> dict[Recipe, Sequence[Mistake]]:
        """Which are stored. A series takes much room, and needs no replay to bear out its diagnosis."""
        real, first_replay, _ = self._contexts
        if not is_series:
            return dict.fromkeys(bases[:_MOST_BASES], mistakes) if context is real or context is first_replay else {}
        if context is not real:
            return {}
        common = [mistake for mistake in mistakes if Trait.COMMON in mistake.traits]
        return {**dict.fromkeys(bases[1:_MOST_BASES], common), bases[0]: mistakes}

    def _function(self, function: FunctionAnswer) -> dict[str, Any]:
        cases = _fixed(function.cases)
        course, (first, second, *_) = function.course_case(self._contexts[0]), function.examples
        diagnosed = [*function.examples, *cases]
        # These show whether an argument is ignored.
        varied = [first.but(**{name: second[name]}) for name in first]
        varied += [course.but(**{name: first[name]}) for name in list(first)[1:]]
        others = [course, *varied, *(case for rule in function.properties for case in rule.cases or ())]
        mistakes = [mistake for mistake in function.mistakes if Trait.ALONE not in mistake.traits]
        table = {
            stored.arguments_key(case.built()): [
                self._stored(recipe, function.fields, mistakes if case in diagnosed and not at else ())
                for at, recipe in enumerate(function.right(**case.built()))
            ]
            for case in (*others, *diagnosed)
        }
        return {
            "right": ByArguments(table),
            "cases": cases,
            "course_case": Always(course),
            "mistakes": list(map(self._mistake, mistakes)),
        }

    def _mistake(self, mistake: Mistake) -> Mistake:
        if mistake not in self._mistakes:
            self._mistakes[mistake] = replace(mistake, ways=WaysOf(next(self._numbers)), fitted=None, shows_in=None)
        return self._mistakes[mistake]

    def _stored(
        self, recipe: Recipe, fields: Sequence[Field], mistakes: Sequence[Mistake] = (), copied: Sequence[Mistake] = ()
    ) -> Stored:
        if recipe.preview() is not recipe:  # It is slow.
            mistakes = [mistake for mistake in mistakes if Trait.COMMON in mistake.traits]
        steps, ways, variants = (
            {name: recipe.step(name) for name in _CHOICES},
            dict[int, list[Any]](),
            dict[str, Recipe](),
        )
        values, alterations = _values(recipe, fields), {}
        for slip in slips_of(mistakes, recipe):
            number = self._mistake(slip.mistake).ways
            assert isinstance(number, WaysOf)
            if not slip.changes:  # It is known only by how loosely the right values are matched.
                ways.setdefault(number.mistake, []).append({})
                continue
            typed_from = {"fitted_to": self._grader.market} if slip.mistake in copied else {}
            if (made := recipe.changed({**slip.changes, **typed_from})) and made.is_computable():
                key = f"{stored.VARIANT}{number.mistake} {_plain(slip.changes)} {_digest(slip.changes)}"
                ways.setdefault(number.mistake, []).append(_plain(slip.changes) | {key: True})
                chosen = {name: made.step(name) for name in _CHOICES}
                variants[key] = Stored(
                    _values(made, fields), made.comparison(), _plain(chosen), from_counts=made.is_from_counts
                )
                if alteration := _alteration_between(values, variants[key].values()):
                    alterations[key] = alteration
                    if not alteration.lag:  # A shift has one day at its edge that the series itself lacks.
                        del variants[key]
                steps |= slip.asked or {}
        return Stored(values, recipe.comparison(), _plain(steps), ways, variants, alterations, recipe.is_from_counts)


def _bases(answer: Answer, context: Context) -> list[Recipe]:
    """A right recipe for each security and distribution. Those for securities that the settings name come first."""
    firsts: dict[tuple[Any, ...], Recipe] = {}
    for recipe in answer.recipes(context):
        firsts.setdefault((recipe.step("ticker"), recipe.step("dist")), recipe)
    named = list(dict(context.settings).values())
    return sorted(
        firsts.values(), key=lambda r: named.index(r.step("ticker")) if r.step("ticker") in named else len(named)
    )


class _Rough(Column):
    """Stored to seven digits, which halves the wheel."""


def _values(recipe: Recipe, fields: Sequence[Field]) -> dict[str, Any]:
    def kept(value: float | Column, field: Field) -> float | Column:
        kind = _Rough if field.tolerance.rel >= 1e-5 else Column
        return kind(value.values, value.dates) if isinstance(value, Column) else float(value)

    values = recipe.values()
    return {field.key: kept(values[field.key], field) for field in fields if field.judged and field.key in values}


def _alteration_between(right: Values, mistaken: Values) -> Alteration | None:
    """If the answer is one series, and the mistake only multiplies it or moves it by a day."""
    if len(right) != 1 or right.keys() != mistaken.keys():
        return None
    ((key, series),), (other,) = right.items(), mistaken.values()
    if not (isinstance(series, Column) and isinstance(other, Column) and len(series) == len(other) >= DAILY):
        return None
    for lag in (0, 1, -1):
        with np.errstate(all="ignore"):
            factor = float(np.nanmedian(other.values / np.roll(series.values, lag)))
        altered = Alteration(key, factor, lag=lag).of(series)
        assert isinstance(altered, Column)
        is_same = np.allclose(altered.values[1:-1], other.values[1:-1], rtol=1e-9, atol=0, equal_nan=True)
        if is_same and (lag or factor != 1):
            return Alteration(key, factor, lag=lag)
    return None


def _with_mistakes_of(reference: Stored, convention: Stored) -> Stored:
    """A convention that only multiplies the reference, as a rounded quantile does, shares its stored mistakes."""
    alteration = _alteration_between(reference.known, convention.known)
    if convention.ways or not alteration or alteration.lag:
        return convention
    variants = {key: alteration(variant) for key, variant in reference.variants.items()}
    return replace(convention, ways=reference.ways, variants=variants, alterations=reference.alterations)


class _Asked(dict[Criterion, Verdict]):
    """No verdicts, but a note of each that was asked for."""

    def __init__(self) -> None:
        self.asked: set[Criterion] = set()

    def get(self, criterion: Criterion, default: Any = None) -> Any:
        self.asked.add(criterion)
        return default


def _follows_from(exercises: Sequence[Exercise], context: Context) -> dict[str, list[str]]:
    """For each task, the earlier ones whose answers it uses, directly or not. They are in the order of the tasks."""
    found: dict[str, list[str]] = {}
    for exercise in exercises:
        spy = replace(context, verdicts=(verdicts := _Asked()))
        for part in exercise.parts:
            if isinstance(part, Answer | WordAnswer) and part.follows:
                list(part.follows(spy))
        direct = [each.id for each in exercises if each.id in found and verdicts.asked.intersection(each.parts)]
        found[exercise.id] = [task for task in found if task in direct or any(task in found[each] for each in direct)]
    return found


def _plain(steps: Any) -> dict[str, Any]:
    """A step that is a function, say, is kept only as its name."""
    simple = (str, int, float, tuple, type(None))
    return {name: v if isinstance(v, simple) else getattr(v, "__name__", "") for name, v in steps.items()}


def _digest(changes: Changes) -> str:
    """Tells apart the edits of a worked solution, without holding their code."""
    return hashlib.sha256(
        repr([value for value in changes.values() if dataclasses.is_dataclass(value)]).encode()
    ).hexdigest()[:8]


def _fixed(cases: Drawn | Sequence[Case]) -> list[Any]:
    if not isinstance(cases, Drawn):
        return list(cases)
    random = Random(0)
    choices = [[options[0] for options in cases.options]]
    choices += [[random.choice(options) for options in cases.options] for _ in range(_FIXED_CASES - 1)]
    return [cases.make(*chosen) for chosen in choices]


def _remade(item: Any, changes: dict[str, Any]) -> tuple[Any, ...]:
    state = {field.name: getattr(item, field.name) for field in dataclasses.fields(item)} | changes
    return copyreg.__newobj__, (type(item),), state  # type: ignore[attr-defined]
