"""Numbers as people type them."""

import math

from riskgrader.common.errors import UsageError
from riskgrader.model.results import shown, total


def typed_number(text: str) -> float | None:
    """With a decimal point or comma. None if it is not a number."""
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def number_in(text: str) -> float:
    if (number := typed_number(text)) is None:
        raise UsageError(f'"{text}" is not a number.' if text.strip() else "Type the number first.")
    return number


def checked(mark: float, most: float) -> float:
    if not 0 <= mark <= most:
        raise UsageError(f"The mark must be a number from 0 to {shown(most)}, not {shown(mark)}.")
    return total(mark)
