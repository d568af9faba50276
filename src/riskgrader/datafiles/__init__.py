"""The CSV files that a worked solution reads, whatever they hold."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from riskgrader.datafiles.reading import read_table
from riskgrader.datafiles.tables import Table
from riskgrader.datafiles.variation import other_numbers, shocked_numbers
from riskgrader.model.market import Data, Market


class Files(Market):
    """Its frame is the first table of dated rows."""

    def __init__(self, tables: Mapping[str, Table], is_clean: bool = True) -> None:
        """Unless `is_clean`, code is handed the files as they were saved."""
        self.tables = tables
        daily = (table.frame for table in tables.values() if table.dates is not None and table.dates.is_unique)
        super().__init__(next(daily, pd.DataFrame(index=pd.DatetimeIndex([]))).sort_index())
        self.is_clean = is_clean and not any(table.saved.has_ambiguous_dates for table in tables.values())

    @classmethod
    def read(cls, contents: Mapping[str, bytes], is_clean: bool = True) -> "Files":
        return cls({name: read_table(name, content) for name, content in contents.items()}, is_clean)

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        return {name: table.written(self.is_clean) for name, table in self.tables.items()}

    @cached_property
    def files_as_saved(self) -> Mapping[str, bytes] | None:
        is_the_same = not self.is_clean or all(table.saved.is_clean for table in self.tables.values())
        return None if is_the_same else {name: table.written(False) for name, table in self.tables.items()}

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join(self.files.values())).hexdigest()

    @property
    def most_rows(self) -> int:
        return max((len(table.numbers) for table in self.tables.values()), default=0)

    def in_its_layout(self, other: Market) -> Market:
        return other

    def __reduce__(self) -> tuple[object, ...]:
        return _reread, (dict(self.files), self.is_clean)

    def changed(self, numbers: Callable[[Table], pd.DataFrame]) -> "Files":
        return Files({name: Table(table.saved, numbers(table)) for name, table in self.tables.items()}, self.is_clean)


def _reread(contents: Mapping[str, bytes], is_clean: bool) -> Files:
    return Files.read(contents, is_clean)


def data_of(files: Callable[[], Files]) -> Data:
    def other(market: Market, seed: int) -> Market:
        assert isinstance(market, Files)
        return market.changed(lambda table: other_numbers(table, seed))

    def shocked(market: Market, day: np.datetime64, is_crash: bool) -> Market:
        assert isinstance(market, Files)
        return market.changed(lambda table: shocked_numbers(table, day, is_crash))

    return Data(lambda path, days_needed: files(), other, shocked)
