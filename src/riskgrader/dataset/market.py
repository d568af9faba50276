"""A table of daily returns, real or made for a replay."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from riskgrader.exercises.simulate import is_sample
from riskgrader.runner.plain import Column

Writer = Callable[[pd.DataFrame], bytes]


def clean_csv(frame: pd.DataFrame) -> bytes:
    return str(frame.to_csv(lineterminator="\n", date_format="%Y-%m-%d")).encode()


class Market:
    """Never changed once made, and compared by identity, so that what is computed from it can be cached."""

    def __init__(self, frame: pd.DataFrame, as_saved: Writer | None = None, clean: bytes | None = None) -> None:
        """`as_saved` writes returns in the layout of the instructor's file, where that is not the clean one."""
        self.frame, self._writer, self._clean = frame, as_saved, clean
        self.tickers: tuple[str, ...] = tuple(frame.columns)
        self.dates = frame.index.to_numpy().astype("datetime64[D]")
        columns = {ticker: Column(frame[ticker].to_numpy(), self.dates) for ticker in self.tickers}
        self._returns = {ticker: column[np.isfinite(column.values)] for ticker, column in columns.items()}

    def returns(self, ticker: str) -> Column:
        return self._returns[ticker]

    @property
    def clean(self) -> bytes:
        self._clean = self._clean or clean_csv(self.frame)
        return self._clean

    @cached_property
    def as_saved(self) -> bytes | None:
        return self._writer(self.frame) if self._writer else None

    @cached_property
    def is_simulated(self) -> bool:
        return is_sample(self.frame)

    def holding(self, frame: pd.DataFrame) -> "Market":
        return Market(frame, self._writer)
