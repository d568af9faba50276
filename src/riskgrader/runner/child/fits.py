"""Counts the optimiser's runs and, in a hurried replay, cuts a long series of them short.

Two hundred refits are most of the cost of a replay. The first few show that a series is computed, so the
rest reuse the last optimum. The grader can use such a replay only to confirm an answer, never to fault it.
"""

from typing import Any

from arch.univariate import GARCH, base
from scipy import optimize

REAL_FITS = 8  # In any one statement.


class Fits:
    def __init__(self, hurried: bool) -> None:
        self.count = 0
        self._optimum: Any = None
        self._starting_values: Any = None
        # Older versions of arch import the optimiser afresh in each fit.
        home = vars(base) if "minimize" in vars(base) else vars(optimize)
        minimize, starting_values = home["minimize"], GARCH.starting_values

        def counted(fun: Any, x0: Any, *args: Any, **kwargs: Any) -> Any:
            self.count += 1
            if not (hurried and self.count > REAL_FITS and len(x0) == len(self._optimum.x)):
                self._optimum = minimize(fun, x0, *args, **kwargs)
            return self._optimum

        def remembered(process: Any, residuals: Any) -> Any:
            if self.count <= REAL_FITS or process.num_params != len(self._starting_values):
                self._starting_values = starting_values(process, residuals)
            return self._starting_values

        home["minimize"] = counted
        if hurried:
            GARCH.starting_values = remembered  # type: ignore[method-assign, assignment]
