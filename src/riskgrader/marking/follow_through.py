"""A check declares which earlier answers it uses. From that, this works out what is right given the student's own."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.functions import FunctionAnswer
from riskgrader.marking.recipes import Known, Recipe, apply
from riskgrader.marking.verdicts import Given, Own, Verdict
from riskgrader.model.market import Market
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Rewriting

Source = Callable[[Context], Iterable[Own]]


@dataclass(frozen=True)
class Earlier:
    """An earlier answer, from its variable or else from its function."""

    answer: Answer
    function: FunctionAnswer | None = None

    def __call__(self, context: Context) -> list[Own]:
        own = context.own(self.answer) or (self.function and self.function.own(context))
        return [own] if own else []


@dataclass(frozen=True)
class Repeated:
    """What the student's own way of working on an earlier answer gives for another security or setting."""

    answer: Answer
    function: FunctionAnswer | None = None
    arguments: Callable[[Context], Mapping[str, Any]] = lambda _: {}  # The function's, where they differ.
    numbers: Callable[[Any], Mapping[float, float]] = lambda _: {}  # Each number in their code, and its replacement.
    swapping: Callable[[Any], tuple[str, str]] | None = None  # Two securities that trade columns in the data.
    like: Answer | None = None  # The same answer for this task, in whose recipes their named mistakes are made again.

    def __call__(self, context: Context) -> Iterator[Own]:
        """The cheapest come first."""
        if self.like:
            own = context.own(self.answer)
            made = context.verdicts[self.answer].slips if own else ()
            slips = [slip for slip in made if "ticker" not in slip.changes]
            for recipe in filter(None, (apply(slips, base) for base in self.like.recipes(context))):
                yield Own(own.label if own else "", recipe.values(), not slips, recipe)
        # A right function adds nothing, unless something is counted from it: a count can turn on its last digits.
        if self.function and (self.like or context.is_wrong(self.function)):
            yield from filter(None, [self.function.own(context, **self.arguments(context))])
        yield from filter(None, [self._replayed(context)])

    def _replayed(self, context: Context) -> Own | None:
        numbers, swapped = self.numbers(context.settings), self.swapping(context.settings) if self.swapping else ()
        if not numbers and len(set(swapped)) < 2:
            return None
        is_unexplained = any(map(_needs_running_again, context.verdicts.values()))
        if not (context.is_wrong(self.answer) and is_unexplained and (original := context.own(self.answer))):
            return None
        attempt = context.verdicts[self.answer].attempt
        assert attempt
        market = _swapped(context.market, *swapped) if swapped else context.market
        replay = context.replay(market, attempt.step + 1, Rewriting(tuple(numbers.items())))
        again = replay.own(self.answer) if replay else None
        # If the change does not reach their code, it gives the old answer, and that says nothing about their method.
        return again if again and not Known(original.values).gives(attempt.fields, again.values) else None


def _needs_running_again(verdict: Verdict) -> bool:
    """A known mistake can be made again without the student's code, unless its size was only read off their values."""
    return verdict.state == "wrong" and (not verdict.slips or any(slip.mistake.fitted for slip in verdict.slips))


@dataclass(frozen=True)
class Uses:
    """`builds` makes this answer's recipes from the earlier one. Without it, that value is itself this answer."""

    earlier: Answer | Source
    builds: Callable[[Context, Own], Iterable[Recipe | Given]] | None = None

    def __call__(self, answer: Answer, context: Context) -> Iterator[Given]:
        for own in (Earlier(self.earlier) if isinstance(self.earlier, Answer) else self.earlier)(context):
            for built in self.builds(context, own) if self.builds else [_on_the_days_of(answer, own, context)]:
                yield built if isinstance(built, Given) else Given(own, built)


def _on_the_days_of(answer: Answer, own: Own, context: Context) -> Known:
    values = dict(own.values)
    for key, mine in own.values.items():
        if isinstance(mine, Column) and isinstance(days := answer.recipes(context)[0].values().get(key), Column):
            values[key] = days.holding(mine.on_days_of(days))
    return Known(values)


_swapped = lru_cache(maxsize=16)(Market.swapping)
