"""Turns the verdicts on one task into its share of the marks, its status and its findings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.findings import own
from riskgrader.marking.recipes import SlipKey
from riskgrader.marking.verdicts import NOT_DEFINED, Fault, Verdict
from riskgrader.marking.words import WordAnswer
from riskgrader.results import Finding, Status
from riskgrader.runner.documents import Place

_MOST_LISTED = 3
Places = Callable[[Fault, Criterion], Place | None]  # The line that a fault in an answer is known to be on.


@dataclass(frozen=True)
class Score:
    share: float
    status: Status
    findings: list[Finding]
    in_prose: float = 0.0  # The share of the task's points that a person gives. `share` is of the rest.
    parts: Sequence[tuple[str, float, float]] = ()  # Each answer, the share that it earned and the most that it could.
    unnamed: float = 0.0  # The share that was lost to wrong answers with no name.


class Ledger:
    """Scores tasks in order, and remembers what has been charged so that nothing is charged twice."""

    def __init__(
        self, verdicts: Mapping[Criterion, Verdict], settings: Any, credit: Mapping[str, float], knows_the_names: bool
    ) -> None:
        self._verdicts, self._settings, self._credit = verdicts, settings, credit
        self._knows_the_names = knows_the_names
        self._charged: dict[SlipKey | str, str] = {}  # The task that paid for each slip, and for each mistake's name.

    def score(self, exercise: Exercise, places: Places, is_charged: bool) -> Score:
        considered = self._counted(exercise)
        counted = [c for c in considered if self._verdicts[c].state not in ("unseen", "in prose")]
        deferred = sum(criterion.weight for criterion in considered if self._verdicts[criterion].state == "in prose")
        in_prose = deferred / sum(criterion.weight for criterion in exercise.answers) if deferred else 0.0
        if not counted:
            return Score(0.0, "manual", self._findings(considered, places), in_prose)
        share = self._share(exercise, counted, self._left_after)
        unnamed = (
            self._share(exercise, counted, lambda fault: self._left_after(fault) if fault.mistake else 1.0) - share
        )
        weighed = [criterion for criterion in counted if criterion.weight]
        whole = 0 if exercise.function in counted else sum(criterion.weight for criterion in weighed)
        parts = self._parts(weighed, whole) if whole else []
        findings = self._findings(considered, places)
        for fault in (fault for criterion in counted for fault in self._verdicts[criterion].faults):
            if fault.mistake and fault.mistake.can_be_repeated:
                if is_charged:  # A task with no points pays for nothing.
                    self._charged.setdefault(fault.key, exercise.id)
                self._charged.setdefault(fault.mistake.name, exercise.id)
        status = _status(share, {self._verdicts[criterion].state for criterion in counted})
        return Score(share, status, findings, in_prose, parts, unnamed)

    def _parts(self, criteria: Sequence[Criterion], total_weight: float) -> list[tuple[str, float, float]]:
        """The cells of a table are one part."""
        parts = []
        for cells in by_whole(criteria):
            earned = sum(cell.weight * self._verdicts[cell].credit(self._left_after) for cell in cells)
            most = sum(cell.weight for cell in cells)
            called = f"`{cells[0].name}`" if cells[0].cell else self._called(cells[0])
            parts.append((called, earned / total_weight, most / total_weight))
        return parts if len(parts) > 1 else []

    def _share(self, exercise: Exercise, counted: list[Criterion], left_after: Callable[[Fault], float]) -> float:
        values = [criterion for criterion in counted if criterion is not exercise.function]
        credits = {criterion: self._verdicts[criterion].credit(left_after) for criterion in counted}
        shares = [credits[criterion] for criterion in counted if criterion is exercise.function]
        if weight := sum(criterion.weight for criterion in values):
            shares.append(sum(criterion.weight * credits[criterion] for criterion in values) / weight)
        return min(shares, default=0.0)

    def _counted(self, exercise: Exercise) -> list[Criterion]:
        """Either form earns full marks. Where both are there, both count."""
        verdicts = self._verdicts
        extras = [criterion for criterion in exercise.extras if verdicts[criterion].is_answered]
        values = [criterion for criterion in (*exercise.answers, *extras) if verdicts[criterion].is_scored]
        if not exercise.function:
            return values
        if verdicts[exercise.function].is_answered:
            return [*(criterion for criterion in values if verdicts[criterion].is_answered), exercise.function]
        return (
            values
            if any(verdicts[criterion].state != "missing" for criterion in values)
            else [*values, exercise.function]
        )

    def _paid_in(self, fault: Fault) -> str | None:
        if not fault.mistake or not fault.mistake.can_be_repeated:
            return None
        return self._charged.get(fault.key) or self._charged.get(fault.mistake.excused_by)

    def _left_after(self, fault: Fault) -> float:
        if self._paid_in(fault):
            return 1.0
        return self._credit.get(fault.mistake.name, fault.mistake.credit) if fault.mistake else 0.0

    def _findings(self, criteria: list[Criterion], places: Places) -> list[Finding]:
        """Answers that share a fault share a finding."""
        groups: dict[tuple[Any, ...], tuple[Fault, list[Criterion]]] = {}
        for criterion in criteria:
            verdict = self._verdicts[criterion]
            follows = Fault(("follow-through",), "follows rightly from your own earlier answer, so costs no more marks")
            for fault in [*verdict.faults, *([follows] if verdict.follows else [])]:
                # What is said of one answer's own values is not said of another's.
                unique = criterion.whole if verdict.difference and not fault.mistake else None
                said = fault.detail if isinstance(criterion, WordAnswer) else ""
                groups.setdefault((fault.key, fault.place, said, unique), (fault, []))[1].append(criterion)
        findings = []
        for fault, members in groups.values():
            place = places(fault, members[0])
            findings += self._finding(
                fault, members, place, with_difference=fault in self._verdicts[members[0]].faults[:1]
            )
        return sorted(findings, key=lambda finding: finding.kind == "follow-through")

    def _called(self, criterion: Criterion) -> str:
        verdict = self._verdicts[criterion]
        is_unseen_name = not (self._knows_the_names or verdict.is_answered) and criterion.is_sought
        if not (verdict.is_by_value or is_unseen_name):
            return quoted(criterion.label(self._settings))
        return quoted(criterion.title(self._settings)).replace("the ", "your ", 1)

    def _not_found(self, criteria: Sequence[Criterion]) -> str:
        sought = [cells for cells in by_whole(criteria) if cells[0].is_sought]
        titles = [_title_of(cells, self._settings) for cells in sought]
        names = list(dict.fromkeys(f"`{criterion.called(self._settings)}`" for criterion in criteria if criterion.name))
        if not (self._knows_the_names and names):
            titles += [quoted(each.title(self._settings)) for each in criteria if each.is_found_anywhere]
            return f"We did not find {_listed(titles, 'or') or 'what this task asks for'} in your work."
        unnamed = f" No other value was recognised as {_listed(titles, 'or')}." if titles else ""
        return f"Your code never sets {_listed(names, 'or')}.{unnamed}"

    def _finding(
        self, fault: Fault, members: list[Criterion], place: Place | None, with_difference: bool
    ) -> list[Finding]:
        if fault.diagnosis == NOT_DEFINED:
            return [Finding(kind="other", message=self._not_found(members))]
        first, *others = (self._called(criterion) for criterion in members)
        if len(others) > _MOST_LISTED and members[0].cell:
            others[_MOST_LISTED - 1 :] = [f"{len(others) - _MOST_LISTED + 1} more"]
        verdict = self._verdicts[members[0]]
        sentences = [f"{'probably ' if fault.is_only_probable else ''}{first} {fault.diagnosis}"]
        if paid_in := self._paid_in(fault):
            sentences.append(f"that was charged in {paid_in}, so it costs no more marks")
        else:
            source = f"the earlier answer is your {own(verdict.follows)}" if fault.kinds == ("follow-through",) else ""
            difference = verdict.difference if with_difference else ""
            if difference and len(verdict.faults) > 1:
                difference = f"with all its mistakes together, {difference}"
            sentences += [source, fault.detail, difference]
        sentences.append(f"the same goes for {_listed(others, 'and')}" if others else "")
        message = " ".join(text[0].upper() + text[1:].rstrip(".") + "." for text in sentences if text)
        shared: dict[str, Any] = {"cell": place.cell, "line": place.line} if place else {}
        if paid_in:
            return [Finding(kind="follow-through", message=message, **shared)]
        shared |= {"hint": fault.hint, "example": fault.example, "mistake": fault.mistake.name if fault.mistake else ""}
        shared["keeps"] = self._left_after(fault) if verdict.state == "wrong" and fault in verdict.faults else None
        plot = verdict.plot if with_difference else None
        return [
            Finding(kind=kind, message=message, plot=None if at else plot, **shared)
            for at, kind in enumerate(fault.kinds)
        ]


def by_whole(criteria: Sequence[Criterion]) -> list[list[Criterion]]:
    groups: dict[object, list[Criterion]] = {}
    for criterion in criteria:
        groups.setdefault(criterion.whole, []).append(criterion)
    return list(groups.values())


def _title_of(cells: Sequence[Criterion], settings: Any) -> str:
    return cells[0].title(settings) if len(cells) == 1 else f"{len(cells)} values of `{cells[0].name}`"


def _listed(items: Sequence[str], joint: str) -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(label: str) -> str:
    return label if label.startswith("the ") else f"`{label}`"


def _status(share: float, states: set[str]) -> Status:
    if share > 1 - 1e-9:
        return "passed"
    if share > 0:
        return "partial"
    if "error" in states:
        return "error"
    return "missing" if states == {"missing"} else "failed"
