"""Reads a CSV file into rows, whatever its delimiter, and writes rows back in the same layout."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Literal

from riskgrader.common.errors import UsageError
from riskgrader.common.files import decoded

MAX_BYTES = 50 * 2**20
_DELIMITERS = "\t;,|"  # In a tie the first wins, since a cell is likelier to hold the later ones.
_ROWS_SAMPLED = 200


@dataclass(frozen=True)
class Layout:
    delimiter: str = ","
    encoding: str = "utf-8"
    ending: str = "\n"
    quotes_all: bool = False
    is_spaced: bool = False  # A space comes between a delimiter and a quotation mark, as when typed by hand.

    @property
    def is_plain(self) -> bool:
        """Whether pandas finds the right cells with no options."""
        return self.delimiter == "," and self.encoding == "utf-8" and not self.is_spaced

    def written(self, rows: Iterable[Sequence[str]]) -> bytes:
        text = io.StringIO()
        quoting: Literal[0, 1] = csv.QUOTE_ALL if self.quotes_all else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.ending, quoting=quoting).writerows(rows)
        return text.getvalue().encode(self.encoding)


def read_rows(content: bytes) -> tuple[list[list[str]], Layout]:
    """Every row, with empty ones and any titles. An error's message goes after the file's name."""
    if len(content) > MAX_BYTES:
        raise UsageError(f"it is larger than {MAX_BYTES >> 20} MB.")
    text = decoded(content, save_as='"CSV UTF-8"')
    if not text.strip():
        raise UsageError("it is empty.")
    csv.field_size_limit(MAX_BYTES)  # Moodle puts all of a student's online text in one cell.
    delimiter = _delimiter(text)
    is_spaced = any(f'{delimiter} "' in line for line in text[:20_000].splitlines()[:10])
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise UsageError(f"it is not a CSV file: a quotation mark may be left open in row {len(rows) + 1}.") from error
    quotes_all = bool(rows[0]) and text.startswith(delimiter.join(f'"{cell}"' for cell in rows[0]))
    ending = "\r\n" if "\r\n" in text else "\n"
    return rows, Layout(delimiter, json.detect_encoding(content), ending, quotes_all, is_spaced)


def _delimiter(text: str) -> str:
    """The one that soonest gives two rows running of the usual width. They are the header and the first of the data."""

    def fit(delimiter: str) -> tuple[int, int] | None:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        widths = [len(row) for row in islice(filter(None, rows), _ROWS_SAMPLED)]
        [(usual, _)] = Counter(widths).most_common(1)
        starts = (at for at, pair in enumerate(pairwise(widths)) if pair == (usual, usual))
        return (-next(starts, len(widths)), usual) if usual > 1 else None

    fits = {delimiter: found for delimiter in _DELIMITERS if (found := fit(delimiter))}
    return max(fits, key=fits.__getitem__, default=",")
