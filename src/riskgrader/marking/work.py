"""A student's work as the checks see it: run in a child process, or not there at all."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from riskgrader.model.market import Market
from riskgrader.runner.execution import Budget, DataFiles, Execution, Outcome
from riskgrader.runner.program import AS_WRITTEN, Program, Rewriting, Submission
from riskgrader.runner.record import Run
from riskgrader.runner.worker import Worker

_SPARE_CORE = ThreadPoolExecutor(1)


class NoWork:
    def __init__(self) -> None:
        self.run = Run()

    def call(self, function: str, arguments: tuple[Any, ...], as_defined: bool) -> Outcome:
        return Outcome(error="There is no such function")

    def replay(self, market: Market, steps: int | None, rewriting: Rewriting) -> "NoWork | None":
        return None

    def run_on(self, steps: int | None) -> None:
        return None

    def close(self) -> None:
        return None


class RunningWork:
    def __init__(self, execution: Execution, as_saved: bool) -> None:
        self._execution, self._as_saved = execution, as_saved
        self.call, self.run_on = execution.call, execution.run_on
        self._ahead: Future[tuple[Market, Execution]] | None = None

    @property
    def run(self) -> Run:
        return self._execution.run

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
        replay_ahead: Callable[[], Market] | None = None,
    ) -> "RunningWork":
        """With a core to spare, `replay_ahead` gives the data for the first replay, which then runs beside this."""

        def executed(data: Market, budget: Budget, **options: Any) -> Execution:
            return Execution(worker, submission, program, _data_files(data, as_saved), names, budget, **options)

        def replayed(other: Callable[[], Market]) -> tuple[Market, Execution]:
            return other(), executed(other(), Budget(budget.limits), skipped=set())

        ahead = _SPARE_CORE.submit(replayed, replay_ahead) if replay_ahead else None
        work = cls(executed(market, budget), as_saved)
        work._ahead = ahead
        return work

    def replay(self, market: Market, steps: int | None, rewriting: Rewriting) -> "RunningWork":
        # It was started before anything had failed, so it is the usual replay only if nothing had to be skipped.
        is_usual = rewriting == AS_WRITTEN and not (steps or self._execution.unreached)
        if self._ahead and is_usual and self._ahead.result()[0] is market:
            (_, execution), self._ahead = self._ahead.result(), None
            execution.share_budget_with(self._execution)
        else:
            execution = self._execution.replay(_data_files(market, self._as_saved), steps, rewriting)
        return RunningWork(execution, self._as_saved)

    def close(self) -> None:
        self._execution.close()
        if self._ahead and not self._ahead.exception():
            self._ahead.result()[1].close()


def _data_files(market: Market, as_saved: bool) -> DataFiles:
    saved = market.files_as_saved if as_saved else None
    return DataFiles(saved, are_clean=False) if saved else DataFiles(market.files, market.is_clean)
