"""Gathers the values that students' code reports as it runs, within fixed bounds."""

import sys
from typing import Any

from riskgrader.runner.child.encode import Encoder, is_data
from riskgrader.runner.requests import cell_of

# Counted within one top-level statement. Counts, and not seconds, so that a file always gives the same.
_ROUNDS_KEPT = 40
_INNER_LOOP = 150  # A site that is passed more often is part of a day-by-day loop, and gives nothing.
_FITS_KEPT_OF_A_LOOP = 3
# For the whole run.
_MOST_SIGHTINGS = 20_000
_MOST_NUMBERS = 60_000_000
_MOST_ITEMS = 600_000
_MOST_FRAMES = 30


class Sightings:
    def __init__(self, encoder: Encoder, fit_site: int) -> None:
        self._encoder, self._fit_site = encoder, fit_site
        self._rounds: dict[int, int] = {}
        self._fits: dict[tuple[tuple[int, int], ...], int] = {}
        self._taken: list[tuple[int, list[Any]]] = []
        self._count, self._is_busy, self.is_on = 0, False, False

    def see(self, site: int, value: Any) -> Any:
        rounds = self._rounds
        rounds[site] = this_round = rounds.get(site, 0) + 1
        if this_round <= _ROUNDS_KEPT and self.is_on and not self._is_busy and is_data(value):
            self._keep(site, this_round, value)
        return value

    def see_fit(self, result: Any) -> Any:
        """Fits are counted by the line that makes them, so that one loop of refits hides no other fit."""
        lines = tuple(_calling_lines(2))
        self._fits[lines] = made = self._fits.get(lines, 0) + 1
        if made <= _ROUNDS_KEPT and self.is_on:
            self._keep(self._fit_site, sum(self._fits.values()), result, made)
        return result

    def take(self) -> list[list[Any]]:
        """The sightings since this was last asked: each one's site, round, calling lines and value."""
        rounds, fits, taken = self._rounds, self._fits, self._taken
        self._rounds, self._fits, self._taken = {}, {}, []
        kept = [
            seen
            for made, seen in taken
            if (
                fits[tuple(seen[2])] <= _INNER_LOOP or made <= _FITS_KEPT_OF_A_LOOP
                if made
                else rounds[seen[0]] <= _INNER_LOOP
            )
        ]
        self._count -= len(taken) - len(kept)
        return kept

    @property
    def is_full(self) -> bool:
        numbers, items = self._encoder.spent
        return self._count >= _MOST_SIGHTINGS or numbers > _MOST_NUMBERS or items > _MOST_ITEMS

    def _keep(self, site: int, this_round: int, value: Any, made: int = 0) -> None:
        if self.is_full:
            return
        self._is_busy = True
        try:
            wire = self._encoder.encode(value, whole_fit=bool(made))
            self._taken.append((made, [site, this_round, _calling_lines(3), wire]))
            self._count += 1
        except RecursionError:  # The student's own code has used nearly all of the stack.
            pass
        finally:
            self._is_busy = False


def _calling_lines(depth: int) -> list[tuple[int, int]]:
    """The cell and line of each of the student's own frames, outermost first."""
    lines: list[tuple[int, int]] = []
    frame: Any = sys._getframe(depth)
    while frame and len(lines) < _MOST_FRAMES:
        if (cell := cell_of(frame.f_code.co_filename)) is not None:
            lines.append((cell, frame.f_lineno or 0))
        frame = frame.f_back
    return lines[::-1]
