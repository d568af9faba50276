"""What is known of one submission while its answers are chosen: its values, its sections and whose each value is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from riskgrader.marking.fields import Field
from riskgrader.marking.labels import Vocabulary
from riskgrader.marking.leaves import Distinct, Leaf, Leaves
from riskgrader.marking.recipes import Recipe
from riskgrader.marking.tolerance import Value, are_proportional
from riskgrader.model.tasks import Task
from riskgrader.prose.outline import Outline, Position
from riskgrader.runner.plain import Column, Floats
from riskgrader.runner.program import Program
from riskgrader.runner.record import Run, Sighting

_STRING = re.compile(r"\"[^\"]*\"|'[^']*'")
_FORMAT = re.compile(r"\{[^{}]*\}|%[-+\d.]*[sdfegi]")
_PERCENT = re.compile(r"(?i)%|per ?cent\b")
_NEAR_LINES = 12  # In a script without cells, what a person would take for one block.


class Section(IntEnum):
    """Where a value was seen, from one task's point of view. Higher suits the task better."""

    ANOTHER_TASKS = 0
    BEFORE_THE_EXERCISES = 1
    UNLABELLED = 2
    OWN = 3  # For a task of the walk-through, that is anywhere before the exercises.


@dataclass(frozen=True)
class Owner:
    """An answer that a value is right for, or was chosen as."""

    task: str
    answer: Any
    field: Field
    recipe: Recipe | None


class Scene:
    def __init__(
        self,
        run: Run,
        program: Program | None,
        tasks: Sequence[Task],
        outline: Outline | None = None,
        first_replay: Callable[[], Run | None] = lambda: None,
    ) -> None:
        self.run = run
        self.program, self.outline = program, outline or Outline(None, tasks)
        self.leaves, self.vocabulary = Leaves(run, first_replay), Vocabulary((), ())
        self._tasks = tasks
        self.numbered = {task.id for task in tasks if task.group}
        self.unanswered: dict[Any, str] = {}  # The answers for which no right value was seen, with their tasks.
        self._owners: dict[Distinct, list[Owner]] = defaultdict(list)
        self._in_passing: dict[Distinct, bool] = {}
        self._called: dict[str, list[Distinct]] = {}
        self._positions: dict[Sighting, Position] = {}
        self._sections: dict[tuple[Sighting, str], Section] = {}
        self._tasks_over: dict[Sighting, tuple[str, ...]] = {}

    def position(self, sighting: Sighting) -> Position:
        if sighting not in self._positions:
            self._positions[sighting] = self.outline.position(sighting)
        return self._positions[sighting]

    def is_named_for_a_later_task(self, leaf: Leaf, task: str) -> bool:
        """An earlier task's name says nothing, since a stale variable still has it."""
        is_later = False
        for each in self._tasks:
            if leaf.sighting.site.label in each.names:
                return is_later
            is_later = is_later or each.id == task
        return False

    def infer_sections(self, computes: Mapping[Position, Mapping[str, float]]) -> None:
        self.outline.infer_sections(computes)
        self._positions.clear()
        self._sections.clear()
        self._tasks_over.clear()

    def section(self, sighting: Sighting, task: str) -> Section:
        if (section := self._sections.get((sighting, task))) is None:
            section = self._sections[sighting, task] = self.section_at(self.position(sighting), task)
        return section

    def section_at(self, position: Position, task: str) -> Section:
        here = self.outline.tasks_at(position)
        if task in here:
            return Section.OWN
        if self.numbered.intersection(here):
            return Section.ANOTHER_TASKS
        if position < self.outline.exercises_begin:
            return Section.BEFORE_THE_EXERCISES if task in self.numbered else Section.OWN
        return Section.UNLABELLED

    def is_under(self, sighting: Sighting, task: str) -> bool:
        """Whether it is in a section for this very task, and not merely somewhere in the walk-through."""
        if (tasks := self._tasks_over.get(sighting)) is None:
            tasks = self._tasks_over[sighting] = self.outline.tasks_at(self.position(sighting))
        return task in tasks

    def suits(self, position: Position, task: str) -> bool:
        return self.section_at(position, task) >= Section.UNLABELLED

    def has_heading(self, task: str) -> bool:
        return any(paragraph.is_label and task in paragraph.tasks for paragraph in self.outline.paragraphs)

    def has_code(self, task: str) -> bool:
        """Whether its section computes anything. Printing words is no attempt."""
        seen = (distinct.leaves for distinct in self.leaves.every)
        return any(self.is_under(leaf.sighting, task) for leaves in seen for leaf in leaves)

    def is_attempted(self, task: str) -> bool:
        """Whether its section has any code or words."""
        has_words = any(task in each.tasks and each.text and not each.is_label for each in self.outline.paragraphs)
        return (has_words or self.has_code(task)) and not self.outline.is_skipped(task)

    def reports_unowned_values(self, task: str) -> bool:
        """Whether its section shows a result that answers nothing."""
        unowned = (distinct for distinct in self.leaves.every if not self.owners(distinct))
        reported = (leaf for distinct in unowned for leaf in distinct.leaves if leaf.is_reported)
        return any(self.section(leaf.sighting, task) >= Section.UNLABELLED for leaf in reported)

    def has_a_stray_cell(self) -> bool:
        """Whether a cell after the first answer shows numbers, and has no part in any answer."""
        owned = {leaf.sighting.step for distinct in self._owners if self._owners[distinct] for leaf in distinct.leaves}
        shown = (leaf for distinct in self.leaves.numbers for leaf in distinct.leaves if leaf.is_reported)
        return any(
            step not in owned and step > min(owned, default=0) for step in {leaf.sighting.step for leaf in shown}
        )

    def is_shown_in_percent(self, leaf: Leaf) -> bool:
        if not (leaf.is_reported and self.program and leaf.sighting.lines):
            return False
        cell, line = leaf.sighting.lines[-1]
        printed = _STRING.findall("".join(self.program.lines[cell][line - 1 : line]))
        labels = (*(_FORMAT.sub("", text) for text in printed), *map(str, leaf.path))
        return any(map(_PERCENT.search, labels))

    def called(self, field: Field) -> list[Distinct]:
        """The numbers that are reported under a word for this quantity."""
        if field.words not in self._called:
            self._called[field.words] = [
                distinct
                for distinct in (self.leaves.numbers if field.words else ())
                if any(leaf.is_reported and self.vocabulary.label(leaf).calls_it(field) for leaf in distinct.leaves)
            ]
        return self._called[field.words]

    def unowned_numbers(self) -> Floats:
        return np.array(list({each.value for each in self.leaves.numbers if not self._owners.get(each)}), float)

    def are_together(self, first: Sighting, second: Sighting) -> bool:
        if first.step == second.step and first.lines[:-1] == second.lines[:-1]:
            return True
        (cell, line), (other_cell, other_line) = self.position(first), self.position(second)
        cells = self.program.document.cells if self.program else ()
        has_cells = cells and (len(cells) > 1 or cells[cell].breaks)
        return first.step == second.step if has_cells else cell == other_cell and abs(line - other_line) <= _NEAR_LINES

    def claim(self, values: Iterable[Distinct], owner: Owner) -> None:
        for distinct in values:
            self._owners[distinct].append(owner)

    def copies(self, value: Value) -> list[Distinct]:
        """A series in any units and over any of its days, or a number as it is."""
        if isinstance(value, Column):
            return [distinct for distinct in self.leaves.daily if are_proportional(distinct.series, value)]
        return self.leaves.equal_to(value)

    def is_rescaled_in_passing(self, distinct: Distinct) -> bool:
        """Whether it is only a variable's series with another sign or unit, as it is drawn or compared."""

        def is_kept(each: Distinct) -> bool:
            return any(leaf.sighting.site.name for leaf in each.leaves)

        if distinct not in self._in_passing:
            self._in_passing[distinct] = not is_kept(distinct) and any(map(is_kept, self.copies(distinct.value)))
        return self._in_passing[distinct]

    def owners(self, distinct: Distinct | None) -> Sequence[Owner]:
        return self._owners.get(distinct, ()) if distinct else ()
