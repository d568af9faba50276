"""What a check can see: the data, the settings, the student's run and the verdicts on their earlier answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

from riskgrader.dataset.market import Market
from riskgrader.marking.model import Criterion, Own, Verdict
from riskgrader.marking.recipes import Known
from riskgrader.marking.scene import Scene
from riskgrader.runner.execution import Outcome
from riskgrader.runner.record import Run

if TYPE_CHECKING:
    from riskgrader.marking.matches import Matches


@dataclass(frozen=True)
class Replay:
    market: Market
    steps: int | None = None  # Stop after this many.
    literals: Mapping[float, float] | None = None  # Numbers to replace in the code.


class Work(Protocol):
    """A student's work that has been run."""

    @property
    def run(self) -> Run: ...

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome: ...

    def replay(self, request: Replay) -> "Work | None":
        """The same code run on other data, or None where there is no code to run."""

    def close(self) -> None: ...


@dataclass
class Context:
    market: Market
    settings: Any
    work: Work
    verdicts: dict[Criterion, Verdict] = field(default_factory=dict)
    distrusted: frozenset[Criterion] = frozenset()  # Typed-in answers, where they must not excuse later ones.
    refused: list[str] = field(default_factory=list)  # The junk that a check has asked to follow through from.
    memory: dict[Any, Any] = field(default_factory=dict)  # Calls and reruns that have been made already.
    scene: Scene | None = None
    task: str = ""  # The one being judged.
    knows_the_names: bool = True
    replay: Callable[[], "Context | None"] = lambda: None

    @property
    def replayed(self) -> "Context | None":
        """The same work on other data, if it can be run again."""
        return self.replay()

    @property
    def run(self) -> Run:
        return self.work.run

    @property
    def made_before(self) -> set[str]:
        return {slip.diagnosis for verdict in self.verdicts.values() for slip in verdict.slips}

    def is_wrong(self, criterion: Criterion) -> bool:
        """Whether it was answered, and differs from the reference."""
        verdict = self.verdicts.get(criterion)
        return bool(verdict and verdict.state != "missing" and not verdict.is_plainly_right)

    def refuses(self, criterion: Criterion) -> bool:
        if is_junk := self.verdicts[criterion].is_junk:
            self.refused.append(criterion.label(self.settings))
        return is_junk

    def own(self, criterion: "Matches", run: Run | None = None) -> Own | None:
        """The student's answer, unless it is absent or junk."""
        verdict = self.verdicts.get(criterion)
        if not verdict or not verdict.attempt or criterion in self.distrusted or self.refuses(criterion):
            return None
        values = verdict.attempt.values_in(run or self.run)
        if not values:
            return None
        return Own(verdict.attempt.label, values, verdict.is_plainly_right, verdict.recipe)

    def own_with_swapped(self, criterion: "Matches", first: str, second: str) -> Own | None:
        """What the code behind a wrong answer gives when two securities trade columns."""
        return self._own_in_rerun(criterion, _swapped(self.market, first, second), {})

    def own_with_literals(self, criterion: "Matches", literals: Mapping[float, float]) -> Own | None:
        """What the code behind a wrong answer gives when numbers written in it are replaced."""
        return self._own_in_rerun(criterion, self.market, literals)

    def rerun(self, market: Market, steps: int, literals: Mapping[float, float]) -> Run | None:
        """A replay of at least so many steps. One that has been made already is reused."""
        key = (market, *literals.items())
        if key not in self.memory or self.memory[key].steps_done < steps:
            if not (work := self.work.replay(Replay(market, steps, literals=literals))):
                return None
            work.close()
            self.memory[key] = work.run
        run: Run = self.memory[key]
        return run

    def _own_in_rerun(self, criterion: "Matches", market: Market, literals: Mapping[float, float]) -> Own | None:
        # A named mistake is recognised wherever it is repeated, with no need to run anything.
        is_unexplained = any(verdict.state == "wrong" and not verdict.slips for verdict in self.verdicts.values())
        if not (is_unexplained and self.is_wrong(criterion) and (original := self.own(criterion))):
            return None
        attempt = self.verdicts[criterion].attempt
        assert attempt
        run = self.rerun(market, attempt.step + 1, literals)
        rerun = self.own(criterion, run) if run else None
        # Code that the change does not reach says nothing, and a copy of its answer is not a repeat of its method.
        return rerun if rerun and not Known(original.values).gives(attempt.criterion.fields, rerun.values) else None


@lru_cache(maxsize=8)
def _swapped(market: Market, first: str, second: str) -> Market:
    return market.holding(market.frame.rename(columns={first: second, second: first})[list(market.tickers)])
