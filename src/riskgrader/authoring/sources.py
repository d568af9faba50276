"""Where an answer's right value, its conventions and its follow-through come from."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Protocol, runtime_checkable

from riskgrader.authoring.computing import Call, Computation, frozen
from riskgrader.authoring.drawing import drawn_by
from riskgrader.authoring.earlier import Input
from riskgrader.common.errors import refuse_unknown
from riskgrader.marking.cases import Case
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.figures import FigureAnswer
from riskgrader.marking.recipes import Changes, Mistake
from riskgrader.marking.shapes import Cell
from riskgrader.marking.simulated import SimulatedAnswer
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.marking.verdicts import Own
from riskgrader.model.market import Market

SEED = "seed"
USUAL_TOLERANCE = Tolerance(rel=1e-4, decimals=4)


class Source:
    """For an answer that is given by a plain function. A worked solution has a kind of its own."""

    def __init__(self, answer: Criterion, earlier: Mapping[str, Input]) -> None:
        assert isinstance(answer.uses, Mapping) or not answer.uses
        uses = dict(answer.uses) if isinstance(answer.uses, Mapping) else {}
        refuse_unknown(uses.values(), list(earlier), f"an answer that comes before {answer.name}")
        self.answer = answer
        self.inputs: Mapping[str, Input] = {parameter: earlier[label] for parameter, label in uses.items()}
        self.accepted: Sequence[Changes] = answer.accepted
        self.mistakes: Sequence[Mistake] = answer.mistakes
        self.seeds = 20 if isinstance(answer, SimulatedAnswer) else 0  # To measure its noise with.
        self._on = lru_cache(maxsize=16)(self._reference_on)

    @property
    def builds_on(self) -> list[str]:
        return list(dict.fromkeys(part.name for earlier in self.inputs.values() for part in earlier.criteria))

    def key(self, settings: Any) -> str:
        """What later answers call it."""
        return self.answer.label(settings)

    def reference(self, context: Context) -> Computation:
        return self._on(context.market, context.settings)

    def _reference_on(self, market: Market, settings: Any) -> Computation:
        answer, context = self.answer, Context.without_work(market, settings)
        assert answer.compute
        arguments = dict(answer.inputs(market.frame.copy(), settings)) if answer.inputs else {}
        arguments |= {parameter: earlier.right(context) for parameter, earlier in self.inputs.items()}
        arguments |= {SEED: 0} if self.seeds else {}
        call = Call(answer.compute)
        return Computation(_Drawing(call) if isinstance(answer, FigureAnswer) else call, frozen(arguments))

    def right(self, context: Context) -> list[Computation]:
        return self.with_conventions(self.reference(context))

    def with_conventions(self, computation: Computation) -> list[Computation]:
        return [computation, *(computation.changed(changes) for changes in self.accepted)]

    def following(self, context: Context) -> Iterator[tuple[Own, Computation]]:
        """With the student's own earlier answers in place of the right ones: all together, and then each alone."""
        for own, changes in self.own_inputs(context):
            yield from ((own, each) for each in self.with_conventions(self.reference(context).changed(changes)))

    def own_inputs(self, context: Context) -> list[tuple[Own, dict[str, Hashable]]]:
        theirs = {name: forms for name, earlier in self.inputs.items() if (forms := earlier.theirs(context))}
        groups = [theirs, *({name: forms} for name, forms in theirs.items() if len(theirs) > 1)]
        found = []
        for group in filter(None, groups):
            source = min((forms[0][0] for forms in group.values()), key=lambda own: own.is_right)
            for at in range(max(map(len, group.values()))):
                found.append((source, {name: forms[min(at, len(forms) - 1)][1] for name, forms in group.items()}))
        return found

    def tolerance(self, cell: Cell, value: Value, context: Context) -> Tolerance:
        return self.answer.tolerance or USUAL_TOLERANCE

    def working(self, context: Context) -> Sequence[Value]:
        """The values on the way to the answer, where they are known."""
        return ()

    def options(self, word: str, context: Context) -> Sequence[str]:
        return [word]

    def trials(self) -> Sequence[Case]:
        return [frozen(trial) for trial in self.answer.trials]

    def function(self, context: Context) -> Any:
        return self.answer.compute

    def called_with(self, case: Case, context: Context) -> Computation:
        assert self.answer.compute
        return Computation(Call(self.answer.compute), case)


class _Drawing:
    def __init__(self, call: Call) -> None:
        self._call = call

    def __call__(self, arguments: Case) -> Any:
        return drawn_by(lambda: self._call(arguments))


@runtime_checkable
class HasASource(Protocol):
    def source(self, answer: Criterion, earlier: Mapping[str, Input], context: Context) -> Source: ...
