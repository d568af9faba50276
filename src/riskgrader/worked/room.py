"""Where a worked solution's statements run: with the data of one market, and with nothing shown or left changed."""

import contextlib
import io
import random
import re
import tempfile
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import numpy as np
import pandas as pd

from riskgrader.assignments.instructors_code import importing_from
from riskgrader.model.market import Market
from riskgrader.runner.requests import DIALECT_OPTIONS
from riskgrader.worked.editing import TICK

RANDOM = "<random>"  # The state of the libraries' own generators, which is passed on like a variable.

_ONE_AT_A_TIME = threading.RLock()


class TooLongError(Exception):
    """An edit has made a loop run on."""


def random_state() -> Any:
    return np.random.get_state(), random.getstate()


def set_random_state(state: Any) -> None:
    np.random.set_state(state[0])
    random.setstate(state[1])


def seeded_state(seed: int) -> Any:
    return np.random.RandomState(seed).get_state(), random.Random(seed).getstate()


def interpolated(values: Any) -> Any:
    """In place of each sorted value, the quantile that NumPy's default rule gives for its rank."""
    numbers = np.asarray(values, float)
    ranks = np.arange(1, len(numbers) + 1) / len(numbers) * (len(numbers) - 1)
    quantiles = np.interp(ranks, np.arange(len(numbers)), np.sort(numbers))
    return pd.Series(quantiles) if isinstance(values, pd.Series) else quantiles


class Room:
    def __init__(self, course_folder: Path) -> None:
        self.namespace: dict[str, Any] = {}  # One for all runs, since the solution's functions keep hold of it.
        self.ticks, self.most_ticks = 0, float("inf")
        self._course_folder, self._scratch = course_folder, tempfile.TemporaryDirectory(prefix="riskgrader-solution-")
        self._written: Market | None = None
        self._on_leaving = contextlib.ExitStack()
        self._furniture = {
            "__name__": "__main__",
            "__file__": str(Path(self._scratch.name, "solution.py")),
            "get_ipython": MagicMock,
            **dict.fromkeys(("display", "print"), lambda *_, **__: None),
            TICK: self._tick,
            "__np__": np,
            "__pd__": pd,
            "__interpolated__": interpolated,
        }

    def furnish(self, values: dict[str, Any]) -> None:
        self.namespace.clear()
        self.namespace |= self._furniture
        self.namespace |= {name: value for name, value in values.items() if name != RANDOM}
        if RANDOM in values:
            self._on_leaving.callback(set_random_state, random_state())
            set_random_state(values[RANDOM])
        self.ticks = 0

    def _tick(self, count: int) -> bool:
        self.ticks += count
        if self.ticks > self.most_ticks:
            raise TooLongError
        return True

    @contextlib.contextmanager
    def entered(self, market: Market) -> Iterator[None]:
        with _ONE_AT_A_TIME, contextlib.ExitStack() as stack:
            if market is not self._written:
                for name, content in market.files.items():
                    Path(self._scratch.name, name).write_bytes(content)
                self._written = market
            self._on_leaving = stack
            stack.enter_context(contextlib.chdir(self._scratch.name))
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.enter_context(np.errstate(all="ignore"))
            stack.callback(setattr, pd, "read_csv", pd.read_csv)
            pd.read_csv = _reading(market)
            yield

    def importing(self) -> contextlib.AbstractContextManager[None]:
        return importing_from(self._course_folder)


_read_csv = pd.read_csv


def _reading(market: Market) -> Any:
    """The solution may name its data by any path."""

    def read_csv(path: Any, *args: Any, **options: Any) -> Any:
        name = re.split(r"[\\/]", str(path))[-1] if isinstance(path, str | Path) else ""
        if name not in market.files:
            return _read_csv(path, *args, **options)
        kept = {key: value for key, value in options.items() if not (market.is_clean and key in DIALECT_OPTIONS)}
        return _read_csv(io.BytesIO(market.files[name]), *args, **kept)

    return read_csv
