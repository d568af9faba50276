"""A question's rubric. A marker's choice of items is stored, and the mark is computed from it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from riskgrader.cohort.bases import digest
from riskgrader.cohort.decisions import ITEM, Decisions
from riskgrader.common.errors import UsageError
from riskgrader.model.results import shown, total
from riskgrader.model.tasks import Task

FULL, CHOICE, NOTHING = "full", "choice", "nothing"  # Items whose points depend on the student's own maximum.
_ROUNDING = 0.015  # Three thirds, each rounded, are the whole.


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    points: float


class Chosen(TypedDict):
    items: list[str]
    start: float | Literal["full"]  # What the items are added to.
    out_of: float


Given = float | Chosen | None  # A typed mark, rubric items, or neither.


def usual_items(task: Task) -> list[Item]:
    """Their ids come from their words, so that an edited course cannot turn one item into another."""
    if not task.written:
        return []
    shares = task.written.items or ((0.5, "Partly right"),)
    return [Item(digest(text), text, total(share * task.written.points)) for share, text in shares]


class Rubric:
    def __init__(self, task: Task, decisions: Decisions) -> None:
        self.task, self._decisions = task, decisions
        items = {item.id: item for item in usual_items(task)}
        self.usual_ids = set(items)
        for event in decisions.every("", task.id, ITEM):
            if event.value:
                items[event.basis] = Item(event.basis, event.value["text"], event.value["points"])
            else:
                items.pop(event.basis, None)
        self.items = list(items.values())

    def offered(self, out_of: float) -> list[Item]:
        """Full marks come first, and none last."""
        items = [Item(FULL, "Complete and right", out_of), *self.items]
        for_choice = total(out_of - (self.task.written.points if self.task.written else 0))
        if 0 < for_choice < out_of:
            items.append(Item(CHOICE, "The choice is right", for_choice))
        return [*items, Item(NOTHING, "No credit", 0)]

    def chosen(self, given: Given) -> list[Item]:
        if not isinstance(given, dict):
            return []
        return [item for item in self.offered(given["out_of"]) if item.id in given["items"]]

    def mark(self, given: Given) -> float | None:
        """None also if an item that it rests on has gone. The answer then waits to be marked again."""
        if not isinstance(given, dict):
            return given
        items, most = self.chosen(given), given["out_of"]
        if len(items) < len(given["items"]):
            return None
        points = total(most if given["start"] == "full" else given["start"], *(item.points for item in items))
        return most if points > most - _ROUNDING else max(points, 0)

    def toggled(self, given: Given, item_id: str, out_of: float) -> Given:
        """A deduction comes off the mark so far, or off full marks if there is none. Other items replace that mark."""
        points = {item.id: item.points for item in self.offered(out_of)}
        if item_id not in points:
            raise UsageError("The rubric has changed. Choose again.")
        start: float | Literal["full"] | None
        if self.mark(given) is None:  # An item that it rested on may have gone.
            given = None
        if isinstance(given, dict):
            items, start = [each for each in given["items"] if each in points], given["start"]
        else:
            items, start = [], given
        if item_id in items:
            items.remove(item_id)
            if not items:  # Only a mark that was typed outlasts the items.
                return None if start == "full" or not start else start
            leaves_only_deductions = points[item_id] >= 0 and all(points[each] < 0 for each in items)
            if leaves_only_deductions and not start:
                return None  # They would come off nothing.
        elif item_id in (NOTHING, FULL) or points[item_id] > 0:
            items, start = [*_kept_beside(item_id, items, points), item_id], 0
        else:
            items.append(item_id)
        if start is None:
            start = "full" if points[item_id] < 0 else 0
        return Chosen(items=items, start=start, out_of=out_of)

    def choosing(self, item_ids: Sequence[str], out_of: float) -> Given:
        """All at once, as in a workbook."""
        points = {item.id: item.points for item in self.offered(out_of)}
        if not points.keys() >= set(item_ids):
            raise UsageError("one of those items has been deleted, or is not for this answer")
        credits = [each for each in item_ids if points[each] > 0 or each == NOTHING]
        if len(credits) > 1 and {FULL, NOTHING} & set(credits):
            raise UsageError("full marks and no credit go with no other credit")
        return Chosen(items=list(item_ids), start=0 if credits else "full", out_of=out_of) if item_ids else None

    def put(self, item_id: str, text: str, points: float) -> Item:
        """Adds an item if it has no id."""
        most = self.task.max_score
        if not text or abs(points) > most:
            raise UsageError(f"An item needs its words, and points from -{shown(most)} to {shown(most)}.")
        if item_id:
            self._item(item_id)
        item = Item(item_id or secrets.token_hex(4), text, total(points))
        if item not in self.items:
            self.add(item)
        return item

    def add(self, item: Item) -> None:
        self._decisions.add("", self.task.id, ITEM, {"text": item.text, "points": item.points}, basis=item.id)

    def has_been_changed(self, item_id: str) -> bool:
        return bool(self._decisions.latest("", self.task.id, ITEM, item_id))

    def delete(self, item_id: str) -> Item:
        item = self._item(item_id)
        self._decisions.add("", self.task.id, ITEM, None, item.text, item.id)
        return item

    def _item(self, item_id: str) -> Item:
        for item in self.items:
            if item.id == item_id:
                return item
        raise UsageError("That item has been deleted.")


def _kept_beside(item_id: str, items: list[str], points: dict[str, float]) -> list[str]:
    """Of the items so far, those that stay when one that replaces the mark is chosen."""
    if item_id == NOTHING:
        return []
    if item_id == FULL:
        return [each for each in items if points[each] < 0]
    return [each for each in items if each not in (FULL, NOTHING)]
