"""Gathers the values that students' code reports as it runs, within fixed bounds."""

import sys
from collections import Counter
from typing import Any

from riskgrader.runner.captions import MOST_CHARACTERS
from riskgrader.runner.child.encode import Encoder, is_data
from riskgrader.runner.requests import FIGURE_SITE, FIT_SITE, MARK_SITE, cell_of

Lines = list[tuple[int, int]]

# Counted within one top-level statement. Counts, and not seconds, so that a file always gives the same.
_ROUNDS_KEPT = 40
_INNER_LOOP = 150  # A site that is passed more often is part of a day-by-day loop, and gives nothing.
_FITS_KEPT_OF_A_LOOP = 3
_TRACES_KEPT = 300
# For the whole run.
_MOST_SIGHTINGS = 20_000
_MOST_NUMBERS = 60_000_000
_MOST_ITEMS = 600_000
_MOST_FRAMES = 30


class Sightings:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._rounds: dict[int, int] = {}
        self._fits: Counter[tuple[tuple[int, int], ...]] = Counter()
        self._taken: list[tuple[int, list[Any]]] = []
        self._count, self._is_busy, self.is_on = 0, False, False

    def see(self, site: int, value: Any) -> Any:
        rounds = self._rounds
        rounds[site] = this_round = rounds.get(site, 0) + 1
        if this_round <= _ROUNDS_KEPT and self.is_on and not self._is_busy and (is_data(value) or _is_label(value)):
            self._keep(site, this_round, value)
        return value

    def see_fit(self, result: Any) -> Any:
        """Fits are counted by the line that makes them, so that one loop of refits hides no other fit."""
        lines = calling_lines()
        self._fits[tuple(lines)] += 1
        if (made := self._fits[tuple(lines)]) <= _ROUNDS_KEPT and self.is_on:
            self._keep(FIT_SITE, self._fits.total(), result, lines, made)
        return result

    def see_drawn(self, drawn: list[Any], lines: Lines) -> None:
        self._rounds[FIGURE_SITE] = this_round = self._rounds.get(FIGURE_SITE, 0) + 1
        if this_round <= _TRACES_KEPT and self.is_on:
            self._keep(FIGURE_SITE, this_round, drawn, lines)

    def see_mark(self, mark: Any, lines: Lines) -> None:
        self._rounds[MARK_SITE] = this_round = self._rounds.get(MARK_SITE, 0) + 1
        if this_round <= _TRACES_KEPT and self.is_on:
            self._keep(MARK_SITE, this_round, mark, lines)

    def take(self) -> list[list[Any]]:
        """The sightings since this was last asked: each one's site, round, calling lines and value."""
        kept = [seen for made, seen in self._taken if self._is_kept(made, seen[0], seen[2])]
        self._count -= len(self._taken) - len(kept)
        self._rounds, self._fits, self._taken = {}, Counter(), []
        return kept

    @property
    def is_full(self) -> bool:
        numbers, items = self._encoder.spent
        return self._count >= _MOST_SIGHTINGS or numbers > _MOST_NUMBERS or items > _MOST_ITEMS

    def _is_kept(self, made: int, site: int, lines: Lines) -> bool:
        if site == FIT_SITE:
            return made <= _FITS_KEPT_OF_A_LOOP or self._fits[tuple(lines)] <= _INNER_LOOP
        return site in (FIGURE_SITE, MARK_SITE) or self._rounds[site] <= _INNER_LOOP

    def _keep(self, site: int, this_round: int, value: Any, lines: Lines | None = None, made: int = 0) -> None:
        if self.is_full:
            return
        self._is_busy = True
        try:
            wire = self._encoder.encode(value, whole_fit=site == FIT_SITE)
            self._taken.append((made, [site, this_round, lines or calling_lines(), wire]))
            self._count += 1
        except RecursionError:  # The student's own code has used nearly all of the stack.
            pass
        finally:
            self._is_busy = False


def _is_label(value: object) -> bool:
    return issubclass(type(value), str) and str.__len__(value) <= MOST_CHARACTERS  # type: ignore[arg-type]


def calling_lines() -> Lines:
    """The cell and line of each of the student's own frames, outermost first."""
    lines: Lines = []
    frame: Any = sys._getframe()
    while frame and len(lines) < _MOST_FRAMES:
        if (cell := cell_of(frame.f_code.co_filename)) is not None:
            lines.append((cell, frame.f_lineno or 0))
        frame = frame.f_back
    return lines[::-1]
