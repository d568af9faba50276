"""All that is worked out for one answer of a worked solution, by running the steps behind it."""

import ast
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from riskgrader.authoring.computing import Computation, as_plain
from riskgrader.authoring.earlier import Input, ValueInput
from riskgrader.authoring.sources import SEED, Source
from riskgrader.marking.cases import Case, Held
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.scene import Section
from riskgrader.marking.shapes import Cell, cells_of
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.marking.verdicts import Own
from riskgrader.model.market import Market
from riskgrader.runner.plain import Column
from riskgrader.runner.record import Sighting
from riskgrader.worked.annotations import Marked
from riskgrader.worked.editing import Edit, Idea
from riskgrader.worked.flow import Variable
from riskgrader.worked.guessing import own_values_like
from riskgrader.worked.mistakes import (
    Edits,
    as_changes,
    grouped,
    in_other_units,
    is_accepted,
    mistake_of,
    with_own_numbers,
)
from riskgrader.worked.room import RANDOM
from riskgrader.worked.solution import Solution
from riskgrader.worked.steps import Scenario
from riskgrader.worked.tolerances import tolerance_of

# The kit's own arguments. No Python name has a space, so none can be a function's too. No edit is made in a guess.
_MARKET, _IS_A_GUESS, _GIVEN = "the market", "is a guess", "given "
_BUDGET = 60_000  # For all the edits of one answer, in the units of `Flow.costs`.
_FEWEST_EDITS, _MOST_EDITS = 25, 250
_MOST_CARRIED = 6


def key_of(variable: Variable, row: str | None = None) -> str:
    return f"{_GIVEN}{variable[0]} {variable[1]} {row or ''}"


@dataclass(frozen=True, eq=False)
class Solved:
    """The `compute` of an answer in a worked solution."""

    solution: Solution
    marked: Marked

    def __call__(self) -> Any:
        return self.solution.steps.value(self.solution.variable(self.marked), Scenario(self.solution.market))

    def source(self, answer: Criterion, earlier: Mapping[str, Input], context: Context) -> Source:
        variable = self.solution.variable(self.marked)
        return WorkedSource(self.solution, answer, earlier, (variable,), self.marked.statement.task)


class WorkedSource(Source):
    """`ends` are the variables that the answer is made from."""

    def __init__(
        self, solution: Solution, answer: Criterion, earlier: Mapping[str, Input], ends: tuple[Variable, ...], task: str
    ) -> None:
        super().__init__(answer, {})
        self.solution, self.steps, self.ends, self.task = solution, solution.steps, ends, task
        self.needed = self.steps.needed(ends)
        behind = set(self.steps.behind(ends))
        self.earlier = {key: each for key, each in earlier.items() if key.startswith(_GIVEN)}
        self.inputs = {
            key: each for key, each in self.earlier.items() if _variable(key) in behind and self._is_input(key)
        }
        self.cost = sum(self.steps.flow.costs[number] for number in self.needed)
        is_random = bool(self.steps.flow.random.intersection(self.needed))
        self.seeds = (24 if self.cost < 2000 else 10) if is_random else 0
        self.accepted, self.mistakes = self._conventions_and_mistakes()
        self._working = lru_cache(maxsize=16)(self._values_behind)

    def _is_input(self, key: str) -> bool:
        return _variable(key) not in self.ends

    def _is_charged_before(self, earlier: Input) -> bool:
        """Two answers of one task that share a wrong step each lose their part."""
        return earlier.task != self.task

    def key(self, settings: Any) -> str:
        return key_of(self.ends[0], self.answer.row)

    def _reference_on(self, market: Market, settings: Any) -> Computation:
        return Computation(self.run, Case({_MARKET: market}))

    def run(self, arguments: Case) -> Any:
        value = self.steps.value(self.ends[0], self.scenario(arguments))
        return value[self.answer.row] if self.answer.row else value

    def scenario(self, arguments: Case) -> Scenario:
        market, given = arguments[_MARKET], dict[Variable, Held]()
        for key, value in ((key, value) for key, value in arguments.items() if key.startswith(_GIVEN)):
            variable, row = _variable(key), key.split(" ", 3)[3]
            if row:  # One column of a table.
                table = given.get(variable) or Held(None, self.steps.value(variable, Scenario(market)))
                changed = table.fresh()
                changed[row] = value.fresh()
                value = Held((table.key, row, value.key), changed)
            given[variable] = value
        edits = frozenset(value for value in arguments.values() if isinstance(value, Edit))
        return Scenario(market, arguments.get(SEED, 0), edits, frozenset(given.items()))

    def _conventions_and_mistakes(self) -> tuple[list[dict[str, Any]], list[Mistake]]:
        solution, words = self.solution, self.solution.sheet.words
        own = [pair for pair in solution.own_ideas if pair[0].statement in self.needed]
        # An earlier task's slips reach this answer through that task's own, so this task's come first.
        ordered = sorted(self.needed, key=lambda number: solution.statements[number].task != self.task)
        found = [*self._in_other_units(), *(pair for number in ordered for pair in solution.ideas(number))]
        in_the_task = {number for number in self.needed if solution.statements[number].task == self.task}
        own_conventions, own_slips = _conventions_and_slips(own, words)
        found_conventions, slips = _conventions_and_slips(found, words)
        conventions = grouped([*own_conventions, *found_conventions], in_the_task)
        slips.sort(key=lambda pair: pair[1].is_rare)
        if self.seeds:  # Within a simulation's noise, one of many slips would fit any wrong number.
            slips = [pair for pair in slips if _is_plain(pair[1])]
        affordable = max(min(_BUDGET // max(self.cost, 1), _MOST_EDITS), _FEWEST_EDITS if self.cost < _BUDGET else 5)
        ways = grouped([*own_slips, *slips[:affordable]], in_the_task)
        mistakes = [mistake_of(idea, edits, self._is_open) for idea, edits in ways.items()]
        if affordable > _FEWEST_EDITS:
            sites = [site for number in ordered for site in solution.sites(number)]
            mistakes += with_own_numbers(sites, self._computed_numbers(), self._is_open)
        accepted = [as_changes(edits) for each in conventions.values() for edits in each]
        return self._telling(accepted), mistakes

    def _in_other_units(self) -> list[tuple[Edit, Idea]]:
        number, name = self.ends[0]
        node = self.solution.statements[number].node
        if not (isinstance(node, ast.Assign) and not isinstance(node.targets[0], ast.Tuple)):
            return []
        site = self.solution.sites(number)[self.solution.statements[number].nodes.index(node.value)]
        value = self.steps.value((number, name), Scenario(self.solution.market))
        values = cells_of(as_plain(value[self.answer.row] if self.answer.row else value)).values()
        sizes = [np.nanmax(np.abs(each.values if isinstance(each, Column) else each)) for each in values]
        return in_other_units(site, is_a_share=max(sizes) < 1) if sizes else []

    def _telling(self, conventions: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        """Those that change the answer, each in its own way."""
        reference = self._reference_on(self.solution.market, None)
        kept, seen = [], [reference]
        for changes in conventions if reference.is_computable() else ():
            made = reference.changed(changes)
            if made.is_computable() and not any(_is_the_same(made, other) for other in seen):
                kept.append(changes)
                seen.append(made)
        return kept

    def _computed_numbers(self) -> dict[str, float]:
        """The numbers behind it that are worked out, and not written down."""
        market, statements = self.solution.market, self.solution.statements
        behind = (each for each in self.steps.behind(self.ends)[1:] if each[1] != RANDOM)
        values = {each[1]: self.steps.value(each, Scenario(market)) for each in behind if statements[each[0]].reads}
        return {name: float(value) for name, value in values.items() if isinstance(value, float)}

    def _is_open(self, base: Computation, edits: Edits) -> bool:
        arguments = base.arguments
        replaced = frozenset(_variable(key) for key in arguments if key.startswith(_GIVEN))
        is_a_convention = any(changes.items() <= arguments.items() for changes in self.accepted)
        if arguments.get(_IS_A_GUESS) or (replaced and is_a_convention) or any(edit.key in arguments for edit in edits):
            return False
        return any(edit.statement in self.steps.needed(self.ends, replaced) for edit in edits)

    def following(self, context: Context) -> Iterator[tuple[Own, Computation]]:
        reference, given = self.reference(context), self.own_inputs(context)
        usual = [changes for _, changes in given if len(changes) == len(given[0][1])][:2] or [{}]
        for own, changes in given:
            made = reference.changed(changes if changes in usual else {**changes, _IS_A_GUESS: True})
            yield from ((own, each) for each in self.with_conventions(made))
        if repeated := self._repeated(context):
            for changes in usual:
                yield repeated[0], reference.changed({**changes, **repeated[1]})
        for own, guess in self._guesses(context):
            yield own, reference.changed({**usual[0], **guess, _IS_A_GUESS: True})

    def _repeated(self, context: Context) -> tuple[Own, dict[str, Any]] | None:
        """The edits that earlier tasks were charged for, where they are in steps that this answer has too."""
        label, changes = "", dict[str, Any]()
        for criterion in (
            part for each in self.earlier.values() if self._is_charged_before(each) for part in each.criteria
        ):
            for slip in context.verdicts[criterion].slips if criterion in context.verdicts else ():
                edits = (edit for edit in slip.changes.values() if isinstance(edit, Edit))
                if shared := as_changes(tuple(edit for edit in edits if edit.statement in self.needed)):
                    label, changes = label or criterion.name, changes | shared
        return (Own(label, {}, False), changes) if changes else None

    @cached_property
    def _carried(self) -> list[Variable]:
        """The variables that come into this task from earlier ones, nearest first."""
        statements = self.solution.statements
        behind = (each for each in self.steps.behind(self.ends) if each[1] != RANDOM)
        return [each for each in behind if statements[each[0]].task != self.task and statements[each[0]].reads]

    def _guesses(self, context: Context) -> list[tuple[Own, dict[str, Hashable]]]:
        unexplained = {key: each for key, each in self.earlier.items() if self._is_unexplained(each, context)}
        key = (self, context.market, *unexplained)
        if key not in context.own_inputs:
            behind = {key: self.steps.behind((_variable(key),)) for key in unexplained}
            pairs = ((each, key) for each in self._carried for key in unexplained if each in behind[key])
            tried = list(dict(reversed(list(pairs))).items())[::-1][:_MOST_CARRIED]
            context.own_inputs[key] = [guess for each, key in tried for guess in self._guessed(each, key, context)]
        return context.own_inputs[key]  # type: ignore[no-any-return]

    def _is_unexplained(self, earlier: Input, context: Context) -> bool:
        verdicts = [context.verdicts[part] for part in earlier.criteria if part in context.verdicts]
        is_open = (each.state == "missing" or (each.state == "wrong" and not each.slips) for each in verdicts)
        return isinstance(earlier, ValueInput) and self._is_charged_before(earlier) and any(is_open)

    def _guessed(self, variable: Variable, key: str, context: Context) -> Iterator[tuple[Own, dict[str, Hashable]]]:
        """The student's own value of a step that their unexplained answer `key` comes from."""
        earlier, scene = self.earlier[key], context.scene
        assert scene
        found = {part: own for part in earlier.criteria if (own := context.own(part)) and not own.is_right}
        if found and variable == _variable(key):
            return

        def suits(seen: Sighting) -> bool:
            """A guess that cannot be checked against their answer must at least stand under its task."""
            section = scene.section(seen, earlier.task)
            return not scene.is_under(seen, self.task) if found else section >= Section.UNLABELLED

        right = self.steps.value(variable, Scenario(context.market))
        for value in own_values_like(variable, right, suits, context):
            guess: dict[str, Hashable] = {key_of(variable): value}
            made = ((part, own, part.recipes(context)[0].changed(guess)) for part, own in found.items())  # type: ignore[attr-defined]
            if not found or any(recipe.gives(part.fields, own.values) for part, own, recipe in made):  # type: ignore[attr-defined]
                yield Own(f"the work for {earlier.task}", {}, False), guess

    def tolerance(self, cell: Cell, value: Value, context: Context) -> Tolerance:
        return self.answer.tolerance or tolerance_of(self, cell, value, self.reference(context))

    def working(self, context: Context) -> Sequence[Value]:
        scenarios = [self.reference(context), *(computation for _, computation in self.following(context))][:3]
        return [value for computation in scenarios for value in self._working(computation)]

    def _values_behind(self, computation: Computation) -> list[Value]:
        if not computation.is_computable():
            return []
        scenario = self.scenario(computation.arguments)
        behind = (each for each in self.steps.behind(self.ends, scenario.replaced)[1:] if each[1] != RANDOM)
        return [value for each in behind for value in cells_of(as_plain(self.steps.value(each, scenario))).values()]

    def options(self, word: str, context: Context) -> Sequence[str]:
        """The words that its own step could have given: those written in it, and the labels of what it reads."""
        number = self.ends[0][0]
        nodes = self.solution.statements[number].nodes
        found = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
        for variable in (each for each in self.steps.flow.inputs[number].values() if each[1] != RANDOM):
            cells = cells_of(as_plain(self.steps.value(variable, Scenario(context.market))))
            found += [
                label
                for cell in cells
                for index in cell.indexes
                if word in (index.labels or ())
                for label in index.labels or ()
            ]
        found += re.findall(r"[\"']([\w -]{1,30})[\"']", self._prompt)
        return list(dict.fromkeys([word, *found]))

    @property
    def _prompt(self) -> str:
        return next(each.text("prompt") for each in self.solution.sheet.questions if each.id == self.task)


def _conventions_and_slips(
    pairs: Sequence[tuple[Edit, Idea]], words: str
) -> tuple[list[tuple[Edit, Idea]], list[tuple[Edit, Idea]]]:
    """An edit is a convention if the words that students are given leave it open."""
    conventions = [pair for pair in pairs if is_accepted(pair[1], words)]
    return conventions, [pair for pair in pairs if not is_accepted(pair[1], words)]


def _is_plain(idea: Idea) -> bool:
    """Whether it is a common slip, or one that moves a number far."""
    return idea.is_an_attempt or idea.kinds in ("sign", "units")


def _variable(key: str) -> Variable:
    _, number, name, _ = key.split(" ", 3)
    return int(number), name


def _is_the_same(first: Computation, second: Computation) -> bool:
    mine, theirs = first.values(), second.values()
    return mine.keys() == theirs.keys() and all(Tolerance(rel=1e-7).accepts(mine[key], theirs[key]) for key in mine)
