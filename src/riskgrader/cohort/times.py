"""Reads the times in a roster."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo

from dateutil import parser

from riskgrader.common.errors import UsageError

# Hours ahead of UTC. Names that stand for several zones in common use, such as CST and IST, are left out.
_ZONES = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "HKT": 8, "SGT": 8, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_BEFORE_AN_OFFSET = re.compile(r"(GMT|UTC) ?(?=[+-]\d)")  # dateutil would read GMT+1 as POSIX does, an hour behind.


def times_in(cells: Iterable[str]) -> dict[str, str]:
    """In ISO form. Dates such as 04/12/2026 are read only if some date in the column shows which is the day."""
    given = [cell for cell in cells if cell.strip() not in ("", "-")]
    numeric = [match for cell in given if (match := re.match(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d", cell))]
    is_day_first, is_month_first = (any(int(match[part]) > 12 for match in numeric) for part in (1, 2))
    if numeric and is_day_first == is_month_first and any(match[1] != match[2] for match in numeric):
        raise UsageError(
            f'"{numeric[0].string}" could have the day or the month first. Write times as 2026-12-04 13:05.'
        )
    times = {}
    for cell in given:
        try:
            # Parsed on two defaults, which differ wherever the text leaves something out.
            first, second = (
                parser.parse(
                    _BEFORE_AN_OFFSET.sub("", cell),
                    tzinfos=_zone,
                    default=datetime(year, year - 2000, year - 2000, year - 2000),
                    dayfirst=is_day_first and not re.match(r"\s*\d{4}", cell),
                )
                for year in (2001, 2002)
            )
        except (ValueError, OverflowError) as error:
            raise UsageError(f'"{cell[:60]}" is not a time that can be read. Write it as 2026-12-04 13:05.') from error
        if first != second:
            raise UsageError(f'"{cell[:60]}" lacks its date or its time of day. Write it as 2026-12-04 13:05.')
        times[cell] = first.isoformat()
    return times


def _zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name and name not in _ZONES:
        raise UsageError(f"The time zone {name} is unknown, or could be several. Write its offset, such as +01:00.")
    return timezone(timedelta(hours=_ZONES[name])) if name else None
