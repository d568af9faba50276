"""Forecast series that are compared otherwise than day by day."""

from dataclasses import dataclass

import numpy as np

from riskgrader.authoring.extending import Column, Field, Value, aligned, within_tolerance

SETTLING_DAYS = 250  # After which a recursion has forgotten how it started.
_HIGHEST_START = 20  # Times the expected first forecast.


def once_settled(field: Field, got: Value, want: Value, naming: bool) -> bool:
    """A mistake can be made with any start, so it is recognised once the start is forgotten."""
    if naming and isinstance(want, Column) and len(want) > 2 * SETTLING_DAYS:
        return within_tolerance(field, got, want[SETTLING_DAYS:], naming) and _settles(got, want)
    return within_tolerance(field, got, want, naming)


def from_a_like_start(field: Field, got: Value, want: Value, naming: bool) -> bool:
    """For a mistake that is all in the start, which must then be seen there."""
    return once_settled(field, got, want, naming) and bool(np.divide(*aligned(got, want))[0] > 1 / _HIGHEST_START)


def _settles(got: Value, want: Column) -> bool:
    """A start fades away. It does not end all at once, and one in other units is a mistake of its own."""
    ratios = np.divide(*aligned(got, want))
    is_in_other_units = ratios[0] > _HIGHEST_START
    return not (is_in_other_units or (np.abs(ratios[SETTLING_DAYS - 20 : SETTLING_DAYS] - 1) > 0.1).any())


@dataclass(frozen=True)
class InBlocks:
    """A warm start finds another optimum in up to 6% of refits, so a few whole blocks of days may differ."""

    days_in_a_block: int
    sample: Column
    is_preview: bool

    def __call__(self, field: Field, got: Value, want: Value, naming: bool) -> bool:
        if not (isinstance(got, Column) and isinstance(want, Column) and len(want)):
            return False
        if got.dates is None:  # A preview is the first days, and an undated series is counted from the last.
            got = self.sample.holding(got.on_days_of(self.sample))
        mine, theirs = aligned(got, want)
        misses = field.tolerance.misses(got, want)
        if naming:
            return bool(
                np.isfinite(theirs).any() and misses[np.isfinite(theirs)].mean() <= (0.3 if self.is_preview else 0.1)
            )
        if not misses.mean() <= 0.1:
            return False
        # An error confined to one day of each block is only a twentieth of the days, so each is looked at apart.
        step = min(self.days_in_a_block, len(misses))
        by_day_of_block = max(misses[day::step].mean() for day in range(step))
        is_plausible = ((mine / theirs > 0.5) & (mine / theirs < 2)) | ~misses
        return bool(by_day_of_block <= 0.2 and is_plausible.all())
