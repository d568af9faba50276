"""Runs each answer's code on the data, to learn its form, its tolerance and the earlier answers that it builds on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from riskgrader.authoring.computing import AsOneValue, Computation, as_plain, thawed
from riskgrader.authoring.earlier import FunctionInput, Input, ValueInput
from riskgrader.authoring.returns import halfway, no_look_ahead, shocked
from riskgrader.authoring.sources import SEED, HasASource, Source
from riskgrader.authoring.trials import varied
from riskgrader.authoring.validating import refuse_other_form
from riskgrader.authoring.values import Cells, Trying
from riskgrader.marking.answers import Answer, SeriesAnswer
from riskgrader.marking.cases import Case, Generated
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise, Suite
from riskgrader.marking.fields import Field
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.follow_through import Earlier
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.likeness_of_marks import is_straight
from riskgrader.marking.look_ahead import moved_forecast
from riskgrader.marking.shapes import Cell, Flattened
from riskgrader.marking.tolerance import are_equal
from riskgrader.marking.unjudged import Unjudged
from riskgrader.marking.verdicts import Own
from riskgrader.marking.words import TRUTH, WRONG_WORD, WordAnswer
from riskgrader.model.market import Data, Market
from riskgrader.runner.marks import Mark
from riskgrader.runner.plain import Column

_MOST_MARKS = 12
_CALLED = {"level": "the marked level", "sample": "the histogram", "histogram": "the histogram", "image": "the image"}


def prepared(suite: Suite, market: Market, settings: Any, data: Data) -> Suite:
    preparing = _Preparing(market, settings, data)
    exercises = list(map(preparing.exercise, suite.exercises))

    def is_well_behaved(other: Market, settings: Any) -> bool:
        return suite.is_well_behaved(other, settings) and preparing.runs_on(Context.without_work(other, settings))

    return Suite(exercises, suite.is_usable, is_well_behaved, terms=suite.terms, remarks=preparing.remarks)


class _Preparing:
    def __init__(self, market: Market, settings: Any, data: Data) -> None:
        self._context = Context.without_work(market, settings)
        self._others = [Context.without_work(data.other(market, seed), settings) for seed in (1, 2)]
        self._data, self._earlier = data, dict[str, Input]()
        self._sources: list[Source] = []  # Those whose values a replay needs.
        self.remarks: list[tuple[str, str]] = []

    def runs_on(self, context: Context) -> bool:
        def keys(source: Source, context: Context) -> set[str]:
            reference = source.reference(context)
            return set(reference.values()) if reference.is_computable() else set()

        return all(keys(source, self._context) <= keys(source, context) for source in self._sources)

    def exercise(self, exercise: Exercise) -> Exercise:
        answers: list[Criterion] = []
        function = exercise.function
        for answer in exercise.answers:
            if not answer.compute:
                self._offer_fields(answer, exercise)
                answers.append(answer)
                continue
            if isinstance(answer.compute, HasASource):
                source = answer.compute.source(answer, self._earlier, self._context)
            else:
                source = Source(answer, self._earlier)
            if answer.function:
                function = self._function(FunctionAnswer(answer.function), source)
            answers += self._parts(replace(answer, builds_on=source.builds_on), source, exercise, function)
        left = [Unjudged(next(iter(exercise.answers)).name)] if exercise.answers and not answers else []
        return replace(exercise, answers=answers or left, function=function)

    def _parts(self, answer: Criterion, source: Source, exercise: Exercise, function: Any) -> Sequence[Criterion]:
        context = self._context
        if isinstance(answer, FigureAnswer):
            return self._figure(answer, source) or self._left_out(
                exercise, "Its figure has nothing that can be judged."
            )
        if isinstance(answer, FunctionAnswer):
            if not (made := self._function(answer, source)):
                self._left_out(exercise, f"`{answer.name}` is never called, or draws random numbers.")
                return [Unjudged(answer.name, weight=answer.weight)]
            self._earlier[source.key(context.settings)] = FunctionInput(exercise.id, source.function, made)
            return [made]
        result = source.reference(context).result()
        refuse_other_form(answer, result, source.reference(context))
        if isinstance(answer, WordAnswer) or _as_word(result) is not None:
            return [_word(answer, source, context)]
        assert isinstance(answer, Answer)
        siblings = [
            each.row or each.name for each in exercise.answers if isinstance(each, Answer) and each.name != answer.name
        ]
        others = [other for other in self._others if source.reference(other).is_computable()]
        cells = Cells(answer, source, siblings, Trying(context, others, self._data)).parts()
        if not cells:
            return self._left_out(
                exercise, f"`{answer.name}` is simulated draws, or holds no numbers that can be read."
            )
        if others:
            self._sources.append(source)
        else:
            self.remarks.append((exercise.id, f"`{answer.name}` fails on other data, so a typed one cannot be caught."))
        parts = {cell: (Earlier(part, function), cell.key) for cell, part in cells.items()}
        self._earlier[source.key(context.settings)] = ValueInput(exercise.id, _result_of(source), parts)
        for part in (part for part in cells.values() if part.cell):
            self._offer_fields(part, exercise)
        return list(cells.values())

    def _left_out(self, exercise: Exercise, why: str) -> list[Criterion]:
        self.remarks.append((exercise.id, f"{why} The kit cannot judge it."))
        return []

    def _offer_fields(self, answer: Criterion, exercise: Exercise) -> None:
        """To later answers, by how a student would write each, such as `VaR["HS"]`."""
        if not isinstance(answer, Answer):
            return
        is_its_function = isinstance(exercise.function, FunctionAnswer) and len(exercise.answers) == 1
        earlier = Earlier(answer, exercise.function if is_its_function else None)  # type: ignore[arg-type]
        for field in (field for field in answer.fields if field.judged):
            index = f'["{field.title}"]' if field.path and not answer.cell else ""
            right = partial(_right_value, answer, field.key)
            parts = {Cell(): (earlier, field.key)}
            self._earlier[answer.label(self._context.settings) + index] = ValueInput(exercise.id, right, parts)

    def _function(self, answer: FunctionAnswer, source: Source) -> FunctionAnswer | None:
        context, trials = self._context, source.trials()
        if not trials:
            return None
        returned = source.called_with(trials[0], context).result()
        flattened = Flattened.like(as_plain(returned))

        def right(**arguments: Any) -> list[Computation]:
            reference = replace(source.called_with(Case(arguments), context), view=AsOneValue(flattened))
            return source.with_conventions(reference)

        def course_case(context: Context) -> Case:
            reference = source.reference(context) if source.answer.function else None
            return Case({name: reference.step(name) for name in trials[0]}) if reference else trials[0]

        if not (first := right(**trials[0].built())[0]).is_computable():
            return None
        is_generated = not source.answer.trials
        examples, cases = (
            varied(trials, lambda case: _is_finite(right(**case)[0])) if is_generated else (trials, trials)
        )
        is_forecast = isinstance(source.answer, SeriesAnswer) and bool(source.answer.is_forecast)
        has_returns = isinstance(next(iter(trials[0].values()), None), Generated | Column)
        must_be_causal = has_returns and (is_forecast or (is_generated and _is_causal(right, trials[0])))
        value = first.values()["value"]
        return replace(
            answer,
            compute=None,
            trials=(),
            accepted=(),
            fields=[Field("value", source.tolerance(Cell(), value, context), read=flattened)],
            right=right,
            cases=cases,
            examples=examples,
            course_case=course_case,
            mistakes=source.mistakes,
            properties=[*answer.properties, *([no_look_ahead(halfway, cases=examples[:2])] if must_be_causal else [])],
            window="window",
            may_have_any_name=not source.answer.function,
        )

    def _figure(self, answer: FigureAnswer, source: Source) -> list[Criterion]:
        reference = source.reference(self._context)
        marks = _marks(reference)
        elsewhere, reseeded = _marks(source.reference(self._others[0])), marks
        if source.seeds:
            reseeded = _marks(reference.changed({SEED: 1}))

        def right(context: Context) -> Iterator[tuple[str, Sequence[Mark]]]:
            yield from (("", _marks(each)) for each in source.right(context) if len(_marks(each)) == len(marks))
            for own, computation in source.following(context):
                if len(given := _marks(computation)) == len(marks):
                    yield "" if own.is_right else own.label, given

        judged = [at for at in range(len(marks)) if not _is_a_guide(marks, at, elsewhere)][:_MOST_MARKS]
        shared: dict[str, Any] = {"right": right, "weight": answer.weight / (len(judged) or 1)}
        shared["builds_on"] = answer.builds_on
        return [
            FigureAnswer(_title(marks[at]), position=at, is_simulated=_differs(marks, at, reseeded), **shared)
            for at in judged
        ]


def _result_of(source: Source) -> Callable[[Context], Any]:
    result = lru_cache(maxsize=8)(Computation.result)
    return lambda context: result(source.reference(context))


def _right_value(answer: Answer, key: str, context: Context) -> Any:
    return thawed(answer.recipes(context)[0].values()[key])


@lru_cache(maxsize=256)
def _marks(computation: Computation) -> list[Mark]:
    with suppress(Exception):  # A student's own earlier answer can lead it anywhere.
        return list(computation.result())
    return []


def _differs(marks: Sequence[Mark], at: int, others: Sequence[Mark]) -> bool:
    return len(others) != len(marks) or not are_equal(Column(marks[at].values), Column(others[at].values))


def _is_a_guide(marks: Sequence[Mark], at: int, on_other_data: Sequence[Mark]) -> bool:
    """Shading, a line at zero, or one through a scatter of points. Libraries each draw those their own way."""
    mark = marks[at]
    has_lines = any(each.kind not in ("area", "level") for each in marks)
    has_points = any(each.kind == "points" and len(each.values) > _MOST_MARKS for each in marks)
    is_through_points = is_straight(mark) and not mark.legend and has_points
    is_shading = mark.kind == "area" and (has_lines or not np.ptp(mark.values))
    is_a_fixed_level = mark.kind == "level" and not _differs(marks, at, on_other_data)
    return is_through_points or is_shading or is_a_fixed_level


def _title(mark: Mark) -> str:
    thing = _CALLED.get(mark.kind, "the plotted series")
    return f'{thing} "{mark.legend}"' if mark.legend else thing


def _is_finite(computation: Computation) -> bool:
    value = computation.values()["value"] if computation.is_computable() else np.nan
    return bool(np.isfinite(value.values).mean() > 0.5 if isinstance(value, Column) else np.isfinite(value))


def _is_causal(right: Callable[..., Sequence[Computation]], case: Case) -> bool:
    """Whether the right function gives a series in which no day's value depends on that day's return."""
    name, returns = next(iter(case.items()))
    day = halfway(case)
    made = [right(**case.but(**{name: shocked(returns, day, is_crash)}))[0] for is_crash in (True, False)]
    before, after = (each.values()["value"] if each.is_computable() else None for each in made)
    if not (isinstance(before, Column) and isinstance(after, Column)) or len(before) < len(returns) - day + 2:
        return False
    first, second = (returns.holding(each.on_days_of(returns)) for each in (before, after))
    return not moved_forecast(first, second, first[: day + 1]) and bool(moved_forecast(first, second, first))


def _as_word(result: Any) -> str | None:
    if isinstance(result, bool | np.bool_):
        no, yes = TRUTH
        return yes if result else no
    plain = as_plain(result)
    return plain.removesuffix(" 00:00:00") if isinstance(plain, str) else None


def _word(answer: Criterion, source: Source, context: Context) -> WordAnswer:
    def words(computations: Sequence[Computation]) -> list[str]:
        return list(filter(None, (_as_word(each.result()) for each in computations)))

    def follows(context: Context) -> Iterator[tuple[Own, list[str]]]:
        for own, computation in source.following(context):
            with suppress(Exception):  # Their earlier answer is not one that the code can take.
                yield own, words([computation])

    given = answer if isinstance(answer, WordAnswer) else WordAnswer(answer.name, row=answer.row, weight=answer.weight)
    (word,) = words([source.reference(context)])
    hint = given.hint or "Look again at what your own results say."
    return replace(
        given,
        compute=None,
        inputs=None,
        uses=(),
        accepted=(),
        options=given.options or (TRUTH if word in TRUTH else source.options(word, context)),
        right=lambda context: words(source.right(context)),
        mistake=replace(WRONG_WORD, name=f"wrong-{answer.name}".replace("_", "-"), hint=hint),
        follows=follows,
        is_open=not given.options,
    )
