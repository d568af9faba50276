"""The data that work is run on, real or made for a replay."""

import csv
import hashlib
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from riskgrader.common.files import decoded
from riskgrader.runner.plain import Column
from riskgrader.runner.requests import DATA_NAME, as_downloaded

Writer = Callable[[pd.DataFrame], bytes]

_GLANCED_AT = 200_000  # Characters at each end of a student's file.


def clean_csv(frame: pd.DataFrame) -> bytes:
    return str(frame.to_csv(lineterminator="\n", date_format="%Y-%m-%d")).encode()


class Market:
    """A table of daily returns. It never changes and is compared by identity, so results from it can be cached."""

    is_clean = True  # Its files need no options to be read.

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
    def files(self) -> Mapping[str, bytes]:
        """What code is handed, by name."""
        return {DATA_NAME: self.clean}

    @cached_property
    def files_as_saved(self) -> Mapping[str, bytes] | None:
        return {DATA_NAME: self._writer(self.frame)} if self._writer else None

    @property
    def most_rows(self) -> int:
        return len(self.dates)

    def original_of(self, name: str, content: bytes) -> str | None:
        """The file that a student's own is a copy of: by its name, or else by its columns and their size."""
        for original, own in self.files.items() if name.lower().endswith((".csv", ".txt")) else ():
            if as_downloaded(original).fullmatch(name.rpartition("/")[2]):
                return original
            (columns, size), (own_columns, own_size) = _glance(content), _glance(own)
            if columns and columns <= own_columns and own_size / 5 <= size <= 5 * own_size:
                return original
        return None

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same returns, however their file was laid out."""
        numbers = np.nan_to_num(self.frame.sort_index(axis=1).to_numpy().round(9)) + 0.0  # The sum has no -0.
        return hashlib.sha256(numbers.tobytes() + self.dates.tobytes()).hexdigest()

    def holding(self, frame: pd.DataFrame) -> "Market":
        return Market(frame, self._writer)

    def swapping(self, first: str, second: str) -> "Market":
        """Each of the two securities has the other's returns."""
        trade = {first: second, second: first}
        # The file's cells are moved, since writing the numbers out again takes five times as long.
        header, *rows = csv.reader(self.clean.decode().splitlines())
        in_new_order = itemgetter(*(header.index(trade.get(name, name)) for name in header))
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows([header, *map(in_new_order, rows)])
        return Market(self.frame.rename(columns=trade)[list(self.tickers)], self._writer, text.getvalue().encode())

    def in_its_layout(self, other: "Market") -> "Market":
        return self.holding(other.frame)


def _glance(content: bytes) -> tuple[set[str], float]:
    """A table's columns, and the typical size of its numbers. Prices and returns may have the same columns."""
    text = decoded(content, marks_unread=True)
    header, *_ = text[:_GLANCED_AT].splitlines() or [""]
    columns = set(re.findall(r"[^,;\t\"]+", header.upper())) - {"DATE"}
    ending = "\n".join(text[-_GLANCED_AT:].splitlines()[-200:])
    decimals = re.findall(r"(?<![\d.])\d+\.\d+(?![\d.])", ending if "," in header else ending.replace(",", "."))
    return columns, float(np.median(np.array(decimals, float))) if decimals else 0.0


@dataclass(frozen=True)
class Data:
    """How a course reads its data, and makes other data to replay work on."""

    load: Callable[[Path, Mapping[str, int]], Market]  # Given the fewest days that each security must have.
    other: Callable[[Market, int], Market]  # Of the same kind, given a seed.
    shocked: Callable[[Market, np.datetime64, bool], Market]  # Changed from one day on, down or up.
    sample: Callable[[], pd.DataFrame] | None = None  # A stand-in, for trying the kit.
    is_sample: Callable[[pd.DataFrame], bool] = lambda _: False
