"""A table of daily returns, real or made for a replay."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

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
    def fingerprint(self) -> str:
        """The same for the same returns, however their file was laid out."""
        numbers = np.nan_to_num(self.frame.sort_index(axis=1).to_numpy().round(9)) + 0.0  # The sum has no -0.
        return hashlib.sha256(numbers.tobytes() + self.dates.tobytes()).hexdigest()

    def holding(self, frame: pd.DataFrame) -> "Market":
        return Market(frame, self._writer)


@dataclass(frozen=True)
class Data:
    """How a course reads its data, and makes other data to replay work on."""

    load: Callable[[Path, Mapping[str, int]], Market]  # Given the fewest days that each security must have.
    sample: Callable[[], pd.DataFrame]  # A stand-in, for trying the kit.
    is_sample: Callable[[pd.DataFrame], bool]
    simulate_like: Callable[[pd.DataFrame, int], pd.DataFrame]  # Given a seed.
    shocked: Callable[[pd.DataFrame, np.datetime64, bool], pd.DataFrame]  # Changed from one day on, down or up.
