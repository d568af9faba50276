"""The one measure of evidence: how often a match like this would happen by chance, among all that was tried."""

import numpy as np

from riskgrader.marking.fields import Values
from riskgrader.marking.tolerance import Value, half_unit, significance
from riskgrader.runner.plain import Floats

BEYOND_CHANCE = 0.01  # A match counts if its chance, on the data and the replays together, is below this.
_UNMISTAKABLE = 1e-6


def spread(value: float) -> float:
    """How far unrelated numbers of about this size lie from each other."""
    return significance(value) / 2


def chance(got: Values, wanted: Values, right: Values | None = None) -> float:
    """That one unrelated value would come so close. `right` is the answer without the mistake that gives `wanted`."""
    together = 1.0
    for key in got.keys() & wanted.keys():
        mine, theirs, without = got[key], wanted[key], (right or {}).get(key)
        if not (isinstance(mine, float) and isinstance(theirs, float)):
            return 0.0  # A series has too many values to match by chance.
        room = spread(theirs)
        if isinstance(without, float):  # Many slips move a count by one or two.
            room = min(room, 4 * abs(theirs - without))
        closeness = 2 * max(abs(mine - theirs), half_unit(mine))
        if mine != mine and theirs != theirs:
            together *= BEYOND_CHANCE  # Both broke down.
        elif closeness < room:
            together *= closeness / room
    return together


def how_many_like(value: float, others: Floats) -> int:
    """Of these distinct numbers, those that could as well have been the one to match. At least 1."""
    return max(int(np.count_nonzero(np.abs(others - value) <= spread(value))), 1)


def is_unmistakable(value: Value) -> bool:
    """Whether it has so many digits that an equal number must be the same one."""
    return chance({"": value}, {"": value}) < _UNMISTAKABLE
