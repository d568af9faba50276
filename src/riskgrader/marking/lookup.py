"""Finds the explanations that may give a number, without trying each."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from riskgrader.marking.chance import how_many_like
from riskgrader.marking.explanations import Explanation, Tier
from riskgrader.marking.tolerance import most_rounding
from riskgrader.marking.variants import first_number
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.plain import Floats


class Table:
    """A tier whose numbers can be looked up."""

    def __init__(self, explanations: Sequence[Explanation]) -> None:
        self.explanations = explanations
        self._columns: dict[str, Floats] = {}
        self._distinct: dict[str, Floats] = {}

    def numbers(self, key: str) -> Floats:
        """Each once."""
        if key not in self._distinct:
            self._distinct[key] = np.array([each for each in set(self.column(key).tolist()) if math.isfinite(each)])
        return self._distinct[key]

    def near(self, candidate: Candidate) -> tuple[Tier, int]:
        """The explanations that may give it, and how many could as well have matched."""
        if not self.explanations:
            return (), 1
        field = next(field for field in candidate.fields if field.key in candidate.values)
        value, wanted = first_number(candidate.values[field.key]), self.column(field.key)
        if len(candidate.values) > 1 or not math.isfinite(value):
            return self.explanations, how_many_like(value, self.numbers(field.key))
        (places,) = (np.abs(wanted - value) <= 2 * field.tolerance.reach(value) + most_rounding(value)).nonzero()
        if not len(places):
            return (), 1
        return [self.explanations[at] for at in places.tolist()], how_many_like(value, self.numbers(field.key))

    @cached_property
    def _first_numbers(self) -> list[dict[str, float]]:
        return [explanation.brief().first_numbers for explanation in self.explanations]

    def column(self, key: str) -> Floats:
        if key not in self._columns:
            self._columns[key] = np.array([numbers.get(key, math.nan) for numbers in self._first_numbers])
        return self._columns[key]
