"""For work with no labels, finds the likeliest division into exercises, from what each part computes and says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from riskgrader.model.tasks import Task

Kind = Literal["heading", "code", "prose", "title"]  # A title is a short comment or a printed banner.

# What it costs to stay in an exercise and to go on to the next, by the kinds of the two parts. Students write a
# heading, then code, then their words.
_COSTS: dict[tuple[Kind, Kind], tuple[float, float]] = {
    ("code", "code"): (0, 1.0),
    ("code", "prose"): (0, 2.5),
    ("prose", "code"): (0.8, 0),
    ("prose", "prose"): (0, 0.8),
    ("heading", "code"): (0, 4),
    ("heading", "prose"): (0, 4),
}
_AT_A_HEADING = (1.5, 0)
_SKIPPING, _GOING_BACK = 0.8, 3.5
_MOST_MENTIONS = 3


@dataclass(frozen=True)
class Part:
    kind: Kind
    text: str
    computes: Mapping[str, float]  # How strongly its values point to each task. "" is the walk-through.


def aligned(parts: Sequence[Part], exercises: Sequence[Task]) -> list[str]:
    """Each part's task, or "" for the walk-through, by the Viterbi algorithm."""
    states = ["", *(task.id for task in exercises)]
    best: list[tuple[float, list[int]]] = [(-_SKIPPING * (at > 0), []) for at in range(len(states))]
    before: Kind = "prose"
    for part in parts:
        kind: Kind = "code" if part.kind == "title" else part.kind
        stay, advance = _AT_A_HEADING if kind == "heading" else _COSTS[before, kind]
        scores = [0.0, *(_mentions(part, task) for task in exercises)]
        step = []
        for to, state in enumerate(states):
            costs = [_cost(start, to, stay, advance) for start in range(len(states))]
            start = max(range(len(states)), key=lambda start: best[start][0] - costs[start])
            step.append(
                (best[start][0] - costs[start] + scores[to] + part.computes.get(state, 0), [*best[start][1], to])
            )
        best, before = step, kind
    return [states[at] for at in max(best, key=lambda option: option[0])[1]]


def _cost(start: int, to: int, stay: float, advance: float) -> float:
    if start == to:
        return stay * (to > 0)
    return advance + (_GOING_BACK if to < start else _SKIPPING * (to > start + 1))


def _mentions(part: Part, task: Task) -> float:
    found = {match[0].lower() for match in re.finditer(task.topic or "$^", part.text, re.IGNORECASE)}
    return min(len(found), _MOST_MENTIONS) * {"heading": 2.5, "prose": 1.0, "code": 0.15, "title": 1.5}[part.kind]
