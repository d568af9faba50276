"""`riskgrader carry`: one class's rubric items, comments and named mistakes, offered to another's markers."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from riskgrader.cohort.decisions import COMMENT_BANK, KNOWN_MISTAKE, NAMED
from riskgrader.cohort.folder import open_store
from riskgrader.cohort.publishing import fold_workbooks, publish
from riskgrader.cohort.rubrics import Item, usual_items
from riskgrader.cohort.store import Store
from riskgrader.cohort.undoing import marks_resting_on
from riskgrader.common.errors import UsageError
from riskgrader.model.results import total
from riskgrader.model.tasks import Task

_MOST_COMMENTS = 50  # For each question.


@dataclass
class _Experience:
    """What markers made of one task."""

    task: Task
    items: list[Item]
    comments: Counter[str] = field(default_factory=Counter)
    mistakes: dict[str, Any] = field(default_factory=dict)  # By the digest of their wrong values.


def carry(source: Path, target: Path, who: str = "") -> list[str]:
    """No mark in the target changes. Returns what there is to say."""
    if source.resolve() == target.resolve():
        raise UsageError("Name two classes: the earlier one, and then the one that is to get its rubrics.")
    with open_store(source) as store:
        fold_workbooks(store)
        experience = _gather(store)
    with open_store(target) as store:
        fold_workbooks(store)
        shared = [(task, experience[task.id]) for task in store.assignment.tasks if task.id in experience]
        same = [(task, earlier) for task, earlier in shared if task.title == earlier.task.title]
        if not same:
            raise UsageError(f"{source} and {target} have no task in common.")
        with store.acting(who):
            counts = [_offer(store, task, earlier) for task, earlier in same]
        publish(store)
    items, comments, mistakes = map(sum, zip(*counts, strict=True))
    said = [f"Rubric items carried: {items}. Comments: {comments}. Named mistakes: {mistakes}. No mark has changed."]
    if others := [task.id for task, earlier in shared if task.title != earlier.task.title]:
        said.append(f"Left out, since they have other titles there: {', '.join(others)}.")
    return said


def _gather(store: Store) -> dict[str, _Experience]:
    decisions, found = store.decisions, {}
    for task in store.assignment.tasks:
        own = [item for item in store.rubric(task.id).items if item not in usual_items(task)]
        found[task.id] = _Experience(task, own, Counter(decisions.value("", task.id, COMMENT_BANK) or ()))
        found[task.id].mistakes = {event.basis: event.value for event in decisions.every("", task.id, KNOWN_MISTAKE)}
    for result in store.results():
        for graded in (graded for graded in result.tasks if graded.id in found):
            comment = graded.written.comment if graded.written else ""
            if comment and store.mask(result)(comment) == comment:  # One that names its student stays with them.
                found[graded.id].comments[comment] += 1
            if graded.override and (named := decisions.value(result.student, graded.id, NAMED, graded.unnamed_values)):
                found[graded.id].mistakes[graded.unnamed_values] = named
    return found


def _offer(store: Store, task: Task, earlier: _Experience) -> tuple[int, int, int]:
    """How many items, comments and mistakes were new."""
    decisions = store.decisions
    items = _offer_items(store, task, earlier)
    bank = decisions.value("", task.id, COMMENT_BANK) or []
    comments = [comment for comment, _ in earlier.comments.most_common(_MOST_COMMENTS) if comment not in bank]
    if comments:
        decisions.add("", task.id, COMMENT_BANK, [*bank, *comments])
    mistakes = [values for values in earlier.mistakes if not decisions.latest("", task.id, KNOWN_MISTAKE, values)]
    for values in mistakes:
        decisions.add("", task.id, KNOWN_MISTAKE, earlier.mistakes[values], basis=values)
    return items, len(comments), len(mistakes)


def _offer_items(store: Store, task: Task, earlier: _Experience) -> int:
    if not (task.written and earlier.task.written and earlier.task.written.points):
        return 0
    scale, count = task.written.points / earlier.task.written.points, 0
    for item in earlier.items:
        rubric = store.rubric(task.id)
        is_there = any(other.text == item.text and other.id != item.id for other in rubric.items)
        if not (is_there or rubric.has_been_changed(item.id) or marks_resting_on(store, task.id, item.id)):
            rubric.add(Item(item.id, item.text, total(item.points * scale)))
            count += 1
    return count
