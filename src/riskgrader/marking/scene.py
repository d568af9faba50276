"""What is known of one submission while its answers are looked for: its values, its outline and whose each value is."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import Literal

from riskgrader.marking.leaves import Leaf, Leaves
from riskgrader.prose.outline import Outline, Position
from riskgrader.runner.plain import Column
from riskgrader.runner.program import Program
from riskgrader.runner.record import Run, Sighting
from riskgrader.tasks import Task

_NEAR_LINES = 12  # In a script without cells, what a person would take for one block.


class Rank(IntEnum):
    """How well the place where a value was seen suits a task."""

    ANOTHER_TASKS = 0
    BEFORE_THE_EXERCISES = 1
    UNLABELLED = 2
    OWN = 3


class Scene:
    def __init__(self, run: Run, program: Program | None, outline: Outline, tasks: Sequence[Task]) -> None:
        self.leaves, self.program, self.outline = Leaves(run), program, outline
        self.exercises = {task.id for task in tasks if task.group}
        self._claims: dict[object, set[object]] = {}
        self._positions: dict[Sighting, Position] = {}
        self._ranks: dict[tuple[Sighting, str], Rank] = {}
        self._ranked: dict[tuple[str, bool], dict[Rank, list[Leaf]]] = {}

    def position(self, sighting: Sighting) -> Position:
        if sighting not in self._positions:
            self._positions[sighting] = self.outline.position(sighting)
        return self._positions[sighting]

    def infer_sections(self, computes: Mapping[Position, Mapping[str, float]]) -> None:
        self.outline.infer_sections(computes)
        self._positions.clear()
        self._ranks.clear()
        self._ranked.clear()

    def rank(self, sighting: Sighting, task: str) -> Rank:
        if (rank := self._ranks.get((sighting, task))) is None:
            rank = self._ranks[sighting, task] = self._rank_at(self.position(sighting), task)
        return rank

    def ranked(self, task: str, are_series: bool) -> dict[Rank, list[Leaf]]:
        """The numbers, or the short series, by how well their places suit the task."""
        if (task, are_series) not in self._ranked:
            ranked = self._ranked[task, are_series] = {}
            for leaf in chain(*self.leaves.short) if are_series else self.leaves.numbers:
                ranked.setdefault(self.rank(leaf.sighting, task), []).append(leaf)
        return self._ranked[task, are_series]

    def _rank_at(self, position: Position, task: str) -> Rank:
        here = self.outline.tasks_at(position)
        if task in here:
            return Rank.OWN
        if self.exercises.intersection(here):
            return Rank.ANOTHER_TASKS
        if position < self.outline.exercises_begin:
            return Rank.BEFORE_THE_EXERCISES if task in self.exercises else Rank.OWN
        return Rank.UNLABELLED

    def are_together(self, first: Sighting, second: Sighting) -> bool:
        if first.step == second.step and first.lines[:-1] == second.lines[:-1]:
            return True
        (cell, line), (other_cell, other_line) = self.position(first), self.position(second)
        cells = self.program.document.cells if self.program else ()
        has_cells = cells and (len(cells) > 1 or cells[cell].breaks)
        return first.step == second.step if has_cells else cell == other_cell and abs(line - other_line) <= _NEAR_LINES

    def claim(self, leaves: Iterable[Leaf], owner: object) -> None:
        for leaf in leaves:
            self._claims.setdefault(_key(leaf), set()).add(owner)

    def owners(self, leaf: Leaf) -> Collection[object]:
        return self._claims.get(_key(leaf), ())

    def is_anothers(self, leaf: Leaf, owner: object) -> bool:
        """Whether it is the right answer to something else."""
        owners = self.owners(leaf)
        return len(owners) > (owner in owners)

    def is_anothers_series(self, series: Column, owner: object) -> bool:
        return bool(self._claims.get(series.values.base, {owner}) - {owner})


def _key(leaf: Leaf) -> object:
    """A series is the same wherever it is seen. Two equal numbers may have nothing to do with each other."""
    return leaf.content if isinstance(leaf.value, Column) else leaf


@dataclass(frozen=True)
class Version:
    """One version of an answer, as all the places where it was seen."""

    leaves: Sequence[Leaf]
    rank: Rank
    is_labelled: bool  # Its rank rests on the student's own labels, and is not inferred.

    @classmethod
    def of(cls, leaves: Sequence[Leaf], scene: Scene, task: str) -> "Version":
        ranks = [scene.rank(leaf.sighting, task) for leaf in leaves]
        best = max(ranks)
        nearest = [leaf for leaf, rank in zip(leaves, ranks, strict=True) if rank == best]
        return cls(nearest, best, not scene.outline.is_inferred)

    @property
    def is_used(self) -> bool:
        return any(leaf.is_used for leaf in self.leaves)

    @property
    def last(self) -> int:
        return max((leaf.is_used, leaf.order) for leaf in self.leaves)[1]

    def replaces(self, earlier: "Version") -> bool:
        """Whether a later statement put it in the variable that held the other."""
        mine, theirs = (
            {leaf.label: leaf.sighting.spot for leaf in v.leaves if leaf.sighting.site.name} for v in (self, earlier)
        )
        return any(label in theirs and spot.statement > theirs[label].statement for label, spot in mine.items())


def prevailing(right: Version, mistaken: Version) -> Literal["right", "mistaken", "unclear"]:
    """Of two versions, the answer is the one that the student reports or goes on to use."""
    if mistaken.rank != right.rank:
        is_corrected = not mistaken.is_labelled and right.is_used and right.last > mistaken.last
        return "mistaken" if mistaken.rank > right.rank and mistaken.is_used and not is_corrected else "right"
    if mistaken.is_used and not right.is_used:
        return "mistaken"
    if mistaken.last < right.last:
        return "right"
    if mistaken.replaces(right):
        return "mistaken"
    return "right" if right.is_used and not mistaken.is_used else "unclear"
