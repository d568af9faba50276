"""Computes a task's marks from its tally and the settings, when it is first graded and whenever those change."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from riskgrader.model.results import Charge, Part, Status, TalliedAnswer, Tally, TaskResult, total
from riskgrader.model.tasks import Task
from riskgrader.prose.written import Words, written_answer

_Leaves = Callable[[Charge], float]
_NO_WORDS = Words({}, frozenset(), "", (), frozenset())


def scored(result: TaskResult, tally: Tally, task: Task, credit: Mapping[str, float]) -> TaskResult:
    """Sets all that depends on the task's points and on the credit for mistakes."""

    def leaves(charge: Charge) -> float:
        return credit.get(charge.mistake, charge.credit)

    for_marker = points_for_marker(tally, task)
    points, share = task.points - for_marker, _share(tally.answers, leaves)
    share_but_for_unnamed = _share(tally.answers, lambda charge: leaves(charge) if charge.mistake else 1.0)
    update: dict[str, Any] = {
        "status": _status(share, tally),
        "automatic_score": total(share * points),
        "automatic_max": total(points),
        "unconfirmed": share > 0 and tally.is_unconfirmed,
        "unnamed_points": total((share_but_for_unnamed - share) * points),
        "parts": _parts(tally, points, leaves),
        "findings": [
            finding.model_copy(update={"keeps": leaves(charge) if charge else None})
            for finding, charge in zip(result.findings, tally.keeps, strict=True)
        ],
    }
    if result.written and (asked := written_answer(task, _NO_WORDS, for_marker, is_computed=False)):
        update["written"] = result.written.model_copy(update={"question": asked.question, "max_score": asked.max_score})
    return result.model_copy(update=update)


def points_for_marker(tally: Tally, task: Task) -> float:
    """Those of the choices that the student made in words."""
    return total(tally.in_prose * task.points)


def drops_a_choice(tally: Tally, task: Task) -> bool:
    """A choice in words whose points round to nothing is not put to the marker, which changes the written part."""
    return bool(tally.in_prose and task.points) and not points_for_marker(tally, task)


def _share(answers: Sequence[TalliedAnswer], leaves: _Leaves) -> float:
    """Where there are both a function and values, the worse of the two."""
    shares = [_left(answer, leaves) for answer in answers if answer.is_function]
    values = [answer for answer in answers if not answer.is_function]
    if weight := _weight(values):
        shares.append(_earned(values, leaves) / weight)
    return min(shares, default=0.0)


def _parts(tally: Tally, points: float, leaves: _Leaves) -> list[Part]:
    parts, whole = [], _weight(tally.answers)
    for label, places in tally.parts:
        cells = [tally.answers[at] for at in places]
        got, most = _earned(cells, leaves) / whole, _weight(cells) / whole
        parts.append(Part(label=label, score=total(got * points), max_score=total(most * points)))
    return parts


def _weight(answers: Sequence[TalliedAnswer]) -> float:
    return sum(answer.weight for answer in answers)


def _earned(answers: Sequence[TalliedAnswer], leaves: _Leaves) -> float:
    return sum(answer.weight * _left(answer, leaves) for answer in answers)


def _left(answer: TalliedAnswer, leaves: _Leaves) -> float:
    return math.prod(map(leaves, answer.charges)) if answer.can_earn else 0.0


def _status(share: float, tally: Tally) -> Status:
    if share > 1 - 1e-9:
        return "passed"
    return "partial" if share > 0 else tally.status_at_zero
