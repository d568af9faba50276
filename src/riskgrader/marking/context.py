"""What a check can see: the data, the settings, the student's run and the verdicts on their earlier answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from riskgrader.marking.recipes import SlipKey
from riskgrader.marking.scene import Scene
from riskgrader.marking.verdicts import Candidate, Own, Verdict, slips_made
from riskgrader.marking.work import NoWork
from riskgrader.model.market import Market
from riskgrader.runner.execution import Outcome
from riskgrader.runner.program import AS_WRITTEN, Program, Rewriting
from riskgrader.runner.record import Run
from riskgrader.runner.remembering import forget_the_submission


class Work(Protocol):
    """A student's work that has been run."""

    @property
    def run(self) -> Run: ...

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome: ...

    def replay(self, market: Market, steps: int | None, rewriting: Rewriting) -> "Work | None":
        """None where there is no code to run."""

    def run_on(self, steps: int | None) -> None:
        """If it was stopped before so many steps. None is all of them."""

    def close(self) -> None: ...


@dataclass
class Context:
    market: Market
    settings: Any
    work: Work
    verdicts: dict[Any, Verdict] = field(default_factory=dict)  # By criterion.
    scene: Scene | None = None
    other_market: Callable[[int], Market] | None = None  # The data for each replay, counted from 0.
    task: str = ""  # The one being judged.
    knows_the_names: bool = True
    distrusted: frozenset[Any] = frozenset()  # Typed-in answers, where they must not excuse later ones.
    refused: list[str] = field(default_factory=list)  # The junk answers that the current one would follow from.
    calls: dict[Any, dict[Any, Outcome]] = field(default_factory=dict)  # By function, and then by its input.
    replays: dict[Any, "Context"] = field(default_factory=dict)
    # The student's own values that later answers may follow from, which are slow to find and put together.
    own_inputs: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def without_work(cls, market: Market, settings: Any) -> "Context":
        """For working out right answers."""
        return cls(market, settings, NoWork())

    @property
    def run(self) -> Run:
        return self.work.run

    @property
    def program(self) -> Program | None:
        """None for live variables."""
        return self.scene.program if self.scene else None

    @property
    def made_before(self) -> set[SlipKey]:
        return slips_made(self.verdicts.values())

    @property
    def mistakes_made(self) -> set[str]:
        return {slip.mistake.name for verdict in self.verdicts.values() for slip in verdict.slips}

    def is_wrong(self, criterion: Any) -> bool:
        """Whether it was answered, and differs from the reference."""
        verdict = self.verdicts.get(criterion)
        return bool(verdict and verdict.state != "missing" and not verdict.is_plainly_right)

    def refuses(self, criterion: Any) -> bool:
        if is_junk := self.verdicts[criterion].is_junk:
            self.refused.append(criterion.label(self.settings))
        return is_junk

    def own(self, criterion: Any) -> Own | None:
        """The student's answer, unless it is absent or junk."""
        verdict = self.verdicts.get(criterion)
        if not verdict or not verdict.attempt or criterion in self.distrusted or self.refuses(criterion):
            return None
        values = verdict.attempt.values_in(self.run)
        label = criterion.title(self.settings) if verdict.is_by_value else verdict.attempt.label
        return Own(label, values, verdict.is_plainly_right, verdict.recipe) if values else None

    def replayed(self, number: int = 0, in_doubt: Candidate | None = None) -> "Context | None":
        """The first replay serves every task. A later one runs only as far as the value in doubt, and those before."""
        if not self.other_market:
            return None
        if not (number and in_doubt):
            return self._replay(self.other_market(number), None, AS_WRITTEN)
        if replay := self._replay(self.other_market(number), 1, AS_WRITTEN):
            earlier = (verdict.attempt for verdict in self.verdicts.values() if verdict.attempt)
            for attempt in (in_doubt, *earlier):
                replay._run_on_to(attempt)
        return replay

    def _run_on_to(self, attempt: Candidate) -> None:
        last_step = max([attempt.step, *(leaf.sighting.step for leaf in attempt.leaves)])
        for steps in range(self.run.steps_done + 1, last_step + 2):
            if attempt.values.keys() <= (attempt.values_in(self.run) or {}).keys():
                return
            self.work.run_on(steps)

    def replayed_run(self) -> Run | None:
        replay = self.replayed()
        return replay.run if replay else None

    def reseeded(self, seed: int) -> "Context | None":
        """The same code on the same data, with other random numbers."""
        return self.replay(self.market, len(self.program.steps), Rewriting(seed=seed)) if self.program else None

    def replay(self, market: Market, steps: int | None = None, rewriting: Rewriting = AS_WRITTEN) -> "Context | None":
        """The same code run on this data, for at least so many steps."""
        replay = self._replay(market, steps, rewriting)
        if replay and steps:  # Its functions will not be called.
            replay.work.close()
        return replay

    def _replay(self, market: Market, steps: int | None, rewriting: Rewriting) -> "Context | None":
        key = (market, rewriting)
        if key in self.replays:
            self.replays[key].work.run_on(steps)
        elif work := self.work.replay(market, steps, rewriting):
            self.replays[key] = Context(market, self.settings, work, self.verdicts, self.scene)
        return self.replays.get(key)

    def close(self) -> None:
        for replay in self.replays.values():
            replay.close()
            replay.work.close()
        forget_the_submission()
