"""Tells the numbers in a CSV file's cells from its words, and writes other numbers in their place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import pandas as pd

_NEARLY_ALL = 0.9
_MISSING = re.compile(r"(?i)|na|nan|n/a|#n/a|null|none|-|\.")
_UNITS = "[$£€¥%]"
_SIGN = r"[-+\N{MINUS SIGN}]?"
_EXPONENT = r"([eE][-+]?\d+)?"
_WITH_A_POINT = rf"(?=.*\d){_SIGN}(\d+|\d{{1,3}}(,\d{{3}})+|)(\.\d*)?{_EXPONENT}"
_WITH_A_COMMA = rf"{_SIGN}\d+(,\d+)?{_EXPONENT}"


def filled(cells: pd.Series) -> pd.Series:
    return cells[~cells.str.fullmatch(_MISSING)]


def are_nearly_all(flags: pd.Series) -> bool:
    return bool(len(flags) and flags.mean() >= _NEARLY_ALL)


def number_cells(cells: pd.Series, has_decimal_commas: bool) -> pd.Series:
    """Empty unless it is a column of numbers. Such a column may have a word or two, such as "halted"."""
    cells = filled(cells)
    is_number = _without_units(cells).str.fullmatch(_WITH_A_COMMA if has_decimal_commas else _WITH_A_POINT)
    return cells[is_number] if are_nearly_all(is_number) else cells[:0]


def with_points(cells: pd.Series, has_decimal_commas: bool) -> pd.Series:
    """With decimal points, and no marks for thousands."""
    return cells.str.replace(",", "." if has_decimal_commas else "").str.replace("\N{MINUS SIGN}", "-")


def as_numbers(cells: pd.Series) -> pd.Series:
    """Of cells that have decimal points."""
    return pd.to_numeric(_without_units(cells), errors="coerce").astype(float)


def _without_units(cells: pd.Series) -> pd.Series:
    return cells.str.replace(rf"\s?{_UNITS}\s?", "", regex=True)


@dataclass(frozen=True)
class NumberStyle:
    """How a column's numbers are written."""

    decimals: int
    before: str  # Such as a currency's sign.
    after: str

    @classmethod
    def of(cls, cells: pd.Series) -> Self:
        """Of cells that have decimal points."""
        bare = _without_units(cells)
        decimals = 12 if bare.str.contains(r"\d[eE]").any() else max(len(cell.partition(".")[2]) for cell in bare)
        before = re.match(rf"{_SIGN}({_UNITS}\s?)", cells.iloc[0])
        after = re.search(rf"\s?{_UNITS}$", cells.iloc[0])
        return cls(decimals, before[1] if before else "", after[0] if after else "")

    def written(self, numbers: Iterable[float], decimal_mark: str) -> list[str]:
        return [f"{self.before}{number:.{self.decimals}f}{self.after}".replace(".", decimal_mark) for number in numbers]
