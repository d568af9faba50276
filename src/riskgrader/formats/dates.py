"""The ways in which people write the dates in a data file."""

import re
from collections.abc import Iterator

import pandas as pd

DATE_SHAPED = re.compile(r"\w+[-/. ]\w+[-/., ]+\d+")
_TIME = r"[ T]\d{1,2}:\d\d.*$"
_FORMATS = (
    *("%Y-%m-%d", "%Y%m%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y"),
)


def readings_of(cells: pd.Series) -> Iterator[pd.Series]:
    """In each format, with NaT for a cell that is not in it. If every cell is year first, there is no other."""
    tidy = cells.str.replace(_TIME, "", regex=True).str.replace(r"[-/., ]+", "-", regex=True)
    for pattern in _FORMATS:
        yield (reading := pd.to_datetime(tidy, format=pattern, errors="coerce"))
        if pattern.startswith("%Y") and reading.notna().all():
            return
