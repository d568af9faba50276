"""Turns the verdicts on one task into its findings, and the tally of what is charged."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise
from riskgrader.marking.findings import own
from riskgrader.marking.recipes import SlipKey
from riskgrader.marking.verdicts import NOT_DEFINED, Fault, Verdict
from riskgrader.marking.words import WordAnswer
from riskgrader.model.results import Charge, Finding, Status, TalliedAnswer, Tally
from riskgrader.runner.documents import Place

_MOST_LISTED = 3
Places = Callable[[Fault, Criterion], Place | None]  # The line that a fault in an answer is known to be on.
_Charged = tuple[Finding, Charge | None]  # A finding, and what its `keeps` comes from.


class Ledger:
    """Tallies tasks in order, and remembers what has been charged so that nothing is charged twice."""

    def __init__(self, verdicts: Mapping[Criterion, Verdict], settings: Any, knows_the_names: bool) -> None:
        self._verdicts, self._settings = verdicts, settings
        self._knows_the_names = knows_the_names
        self._charged: dict[SlipKey | str, str] = {}  # The task that paid for each slip, and for each mistake's name.

    def tally(self, exercise: Exercise, places: Places, is_charged: bool) -> tuple[Tally, list[Finding]]:
        considered = self._counted(exercise)
        counted = [c for c in considered if self._verdicts[c].state not in ("unseen", "in prose")]
        deferred = sum(criterion.weight for criterion in considered if self._verdicts[criterion].state == "in prose")
        findings = self._findings(considered, places)
        tally = Tally(
            answers=[self._tallied(criterion, exercise) for criterion in counted],
            parts=[] if exercise.function in counted else self._parts(counted),
            keeps=[charge for _, charge in findings],
            in_prose=deferred / sum(criterion.weight for criterion in exercise.answers) if deferred else 0.0,
            status_at_zero=_status_at_zero({self._verdicts[criterion].state for criterion in counted}),
            is_unconfirmed=any(self._verdicts[criterion].unconfirmed for criterion in exercise.parts),
        )
        for fault in (fault for criterion in counted for fault in self._verdicts[criterion].faults):
            if fault.mistake and fault.mistake.can_be_repeated:
                if is_charged:  # A task with no points pays for nothing.
                    self._charged.setdefault(fault.key, exercise.id)
                self._charged.setdefault(fault.mistake.name, exercise.id)
        return tally, [finding for finding, _ in findings]

    def _tallied(self, criterion: Criterion, exercise: Exercise) -> TalliedAnswer:
        verdict = self._verdicts[criterion]
        return TalliedAnswer(
            weight=criterion.weight,
            is_function=criterion is exercise.function,
            can_earn=verdict.state in ("right", "wrong"),
            charges=[_charge_for(fault) for fault in verdict.faults if not self._paid_in(fault)],
        )

    def _parts(self, counted: Sequence[Criterion]) -> list[tuple[str, list[int]]]:
        """The cells of a table are one part."""
        parts = []
        for cells in by_whole([criterion for criterion in counted if criterion.weight]):
            called = f"`{cells[0].name}`" if cells[0].cell else self._called(cells[0])
            parts.append((called, [counted.index(cell) for cell in cells]))
        return parts if len(parts) > 1 else []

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

    def _findings(self, criteria: list[Criterion], places: Places) -> list[_Charged]:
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
        return sorted(findings, key=lambda charged: charged[0].kind == "follow-through")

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
    ) -> list[_Charged]:
        if fault.diagnosis == NOT_DEFINED:
            return [(Finding(kind="other", message=self._not_found(members)), None)]
        first, *others = (self._called(criterion) for criterion in members)
        if len(others) > _MOST_LISTED and members[0].cell:
            others[_MOST_LISTED - 1 :] = [f"{len(others) - _MOST_LISTED + 1} more"]
        verdict = self._verdicts[members[0]]
        sentences = [f"{first} {fault.diagnosis}"]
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
            return [(Finding(kind="follow-through", message=message, **shared), None)]
        shared |= {"hint": fault.hint, "example": fault.example, "mistake": fault.mistake.name if fault.mistake else ""}
        charge = _charge_for(fault) if verdict.state == "wrong" and fault in verdict.faults else None
        plot = verdict.plot if with_difference else None
        return [
            (Finding(kind=kind, message=message, plot=None if at else plot, **shared), charge)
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


def _charge_for(fault: Fault) -> Charge:
    return Charge(mistake=fault.mistake.name, credit=fault.mistake.credit) if fault.mistake else Charge()


def _status_at_zero(states: set[str]) -> Status:
    if not states:
        return "manual"
    if "error" in states:
        return "error"
    return "missing" if states == {"missing"} else "failed"
