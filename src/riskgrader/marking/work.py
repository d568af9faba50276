"""A student's work as the checks see it: run in a child process, or not there at all."""

from collections.abc import Mapping
from typing import Any

from riskgrader.market import Market
from riskgrader.runner.execution import Budget, DataFile, Execution, Outcome
from riskgrader.runner.program import Program, Submission
from riskgrader.runner.record import Run
from riskgrader.runner.worker import Worker


class NoWork:
    def __init__(self) -> None:
        self.run = Run()

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome:
        return Outcome(error="There is no such function")

    def replay(self, market: Market, steps: int | None, numbers: Mapping[float, float]) -> None:
        return None

    def close(self) -> None:
        return None


class RunningWork:
    def __init__(self, execution: Execution, as_saved: bool) -> None:
        self._execution, self._as_saved = execution, as_saved
        self.run, self.call, self.close = execution.run, execution.call, execution.close

    @classmethod
    def start(
        cls,
        worker: Worker,
        submission: Submission,
        program: Program,
        market: Market,
        names: tuple[str, ...],
        budget: Budget,
        as_saved: bool,
    ) -> "RunningWork":
        return cls(Execution(worker, submission, program, _data_file(market, as_saved), names, budget), as_saved)

    def replay(self, market: Market, steps: int | None, numbers: Mapping[float, float]) -> "RunningWork":
        data = _data_file(market, self._as_saved)
        return RunningWork(self._execution.replay(data, steps, numbers), self._as_saved)


def _data_file(market: Market, as_saved: bool) -> DataFile:
    return DataFile(market.as_saved, is_clean=False) if as_saved and market.as_saved else DataFile(market.clean)
