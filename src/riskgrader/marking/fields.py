"""Finds an answer inside a student's variable, in any of the forms that the contract accepts."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.runner.plain import Column, Opaque, Plain, Signature

Values: TypeAlias = Mapping[str, Value]
Label: TypeAlias = str | tuple[str | int, ...]  # Or several spellings, where an integer is a position.


@lru_cache(maxsize=10_000)
def plain_label(label: str) -> str:
    """Case, spacing and punctuation are dropped. A label that holds a decimal, as "lambda=0.90" does, is that."""
    if number := re.fullmatch(r"\D*?(\d*\.\d+)\D*", label):
        return f"{float(number[1]):.6g}"
    return re.sub(r"[\W_]", "", label.casefold())


def spelled(label: Label) -> str:
    return label if isinstance(label, str) else str(label[0])


def entry(container: Plain, label: Label) -> Plain:
    for spelling in (label,) if isinstance(label, str) else label:
        if isinstance(spelling, int):
            if isinstance(container, Column) and container.labels is None and spelling < len(container) < 10:
                return float(container.values[spelling])
            continue
        entries = _entries(container)
        matching = [key for key in entries if plain_label(key) == plain_label(spelling)]
        if matching:
            return entries[spelling if spelling in matching else matching[0]]
    return None


def _entries(container: Plain) -> Mapping[str, Plain]:
    if isinstance(container, Column) and container.labels:
        return dict(zip(container.labels, container.values.tolist(), strict=True))
    return container if isinstance(container, dict) else {}


def dig(container: Plain, path: Iterable[Label]) -> Plain:
    for label in path:
        container = entry(container, label)
    return container


def row_of(table: Plain, label: Label) -> Plain:
    """A table may be either way round."""
    if (row := entry(table, label)) is not None or not isinstance(table, dict):
        return row
    return {name: cell for name, column in table.items() if (cell := entry(column, label)) is not None} or None


def only_cell(row: Plain, *names: str) -> Plain:
    """The one thing that a row holds: the cell with one of these names, or else its last."""
    cells = _entries(row)
    named = entry(row, names)
    return named if named is not None else list(cells.values())[-1] if cells else row


def number(found: Plain) -> Value | None:
    if isinstance(found, Column):
        return float(found.values[0]) if len(found) == 1 else None
    if isinstance(found, str):
        text = found.strip().replace("\N{MINUS SIGN}", "-")
        text = text.replace(",", "") if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d*)?", text) else text
        try:
            return float(text[:-1].strip() + "e-2") if text.endswith("%") else float(text)
        except ValueError:
            return None
    return found if isinstance(found, float) else None


def lone_number(found: Plain) -> Value | None:
    """A number, or a table's row that holds only that."""
    return number(only_cell(found) if len(_entries(found)) == 1 else found)


def series(found: Plain) -> Value | None:
    if isinstance(found, dict) and len(found) == 1:  # A table of one column.
        (found,) = found.values()
    return found if isinstance(found, Column) else None


def describe(found: Plain) -> str:
    match found:
        case dict() | Column(labels=tuple()):
            return f"a dict or table with the labels {', '.join(list(_entries(found))[:8]) or '(none)'}"
        case Column() if found.dates is not None:
            return f"a series with a value for each of {len(found):,} days"
        case Column() | list():
            return f"a sequence of {len(found):,} values with no labels"
        case Signature():
            return f"a function of ({', '.join(found.parameters)})"
        case Opaque():
            return found.description
        case float() if found in (0, 1):  # True and False arrive as numbers.
            return f"{found:g} or {bool(found)}"
    return repr(found)[:80]


@dataclass(frozen=True)
class Term:
    """How students write one value of a recipe's step, such as the security AAPL or the method EWMA."""

    step: str
    value: Any
    pattern: str  # A regular expression. Case is ignored.


@dataclass(frozen=True)
class Field:
    """One number or series within an answer."""

    key: str  # Its name among a recipe's values.
    tolerance: Tolerance
    path: tuple[Label, ...] = ()
    read: Callable[[Plain], Value | None] = number
    optional: bool = False  # Compared only if it is there.
    judged: bool = True  # If not, it is only kept for later answers to follow through from.
    units: tuple[float, ...] = (1,)  # What it may be multiplied by, under the student's own names.
    words: str = ""  # A regular expression for what students call it.
    kin: str = ""  # One for other names that it may fairly go by, as a rate may be headed "violations".
    is_a_word: bool = False  # Its number only stands for a word, and is never quoted.
    terms: tuple[Term, ...] = ()  # For a cell of a table: its row and its column, which a label must not contradict.
    finder: Callable[[Plain], Value | None] | None = None  # In place of `path` and `read`, within the task's variable.

    def __hash__(self) -> int:
        return hash(self.key)  # Hashing all of it is slow.

    def find(self, held: Plain, row: Label | None) -> Value | None:
        within = held if row is None else row_of(held, row)
        return self.finder(within) if self.finder else self.read(dig(within, self.path))

    @property
    def title(self) -> str:
        return spelled(self.path[-1]) if self.path else ""

    @property
    def address(self) -> str:
        """Such as "omega" in "parameters"."""
        return " in ".join(f'"{spelled(label)}"' for label in reversed(self.path))


def labelled(key: str, tolerance: Tolerance, *spellings: str | int, **options: Any) -> Field:
    """A number that the student labels with its key."""
    return Field(key, tolerance, ((key, *spellings),), **options)


def read_fields(fields: Iterable[Field], held: Plain, row: Label | None = None) -> tuple[Values, list[Field]]:
    """The values that are there, and the required fields that are not."""
    found = {field: field.find(held, row) for field in fields}
    absent = [field for field, value in found.items() if value is None and field.judged and not field.optional]
    return {field.key: value for field, value in found.items() if value is not None}, absent


def is_blank(values: Values) -> bool:
    return not any(map(_has_a_number, values.values()))


def _has_a_number(value: Value) -> bool:
    return bool(np.isfinite(value.values).any()) if isinstance(value, Column) else math.isfinite(value)


def has_series(values: Values) -> bool:
    return any(isinstance(value, Column) for value in values.values())


def is_flat(values: Values) -> bool:
    """Whether it is all zeros, or has a constant series."""
    columns = [value.values[np.isfinite(value.values)] for value in values.values() if isinstance(value, Column)]
    if not columns:
        return not any(np.isfinite(value) and value for value in values.values() if isinstance(value, float))
    # Unless it is a series of flags, the later half: a constant is often stored after leading zeros.
    judged = [column if ((column == 0) | (column == 1)).all() else column[len(column) // 2 :] for column in columns]
    return any(not len(column) or np.ptp(column) <= 1e-12 * abs(column[0]) for column in judged)


def is_junk(values: Values, expected: Values) -> bool:
    """Whether it is no attempt at the answer: flat, or swinging about zero where the answer is always positive."""
    pairs = [(values.get(key), want) for key, want in expected.items() if isinstance(want, Column)]
    positive = [got for got, want in pairs if isinstance(got, Column) and (want.values > 0).all()]
    return is_flat(values) or any(
        min(np.count_nonzero(got.values > 0), np.count_nonzero(got.values < 0)) > len(got) / 4 for got in positive
    )


def laid_out(fields: Iterable[Field], values: Values, outer: Iterable[str]) -> dict[str, Any]:
    """The values in nested tables, as a student would hold them, under the labels in `outer`."""
    answer: dict[str, Any] = {}
    for field in (field for field in fields if field.judged and field.key in values):
        *labels, last = map(spelled, (*outer, *field.path))
        table = answer
        for label in labels:
            table = table.setdefault(label, {})
        table[last] = values[field.key]
    return answer
