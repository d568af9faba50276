"""When an attempt came, and what that costs."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from riskgrader.assignments.config import Late
from riskgrader.cohort.decisions import EXTENSION, SETTLED, SUBMITTED, WAIVER, Decisions
from riskgrader.cohort.records import Attempt
from riskgrader.model.results import Lateness, Person, total

FROM_ROSTER = "From the roster."


def on_time_basis(attempt: Attempt) -> str:
    return f"lateness.{attempt.digest}"


def lateness(
    rules: Late, attempt: Attempt, attempts: Sequence[Attempt], decisions: Decisions, members: Sequence[Person]
) -> Lateness:
    student = attempt.student
    if (waiver := decisions.latest(student, "", WAIVER)) and waiver.value:
        return Lateness(note=f"Any late penalty is waived: {waiver.why}")
    deadline, note = _deadline(rules, student, decisions, members)
    times = possible_times(rules, attempt, attempts, decisions)
    costs = [_cost(rules, time, deadline, note) for time in times]
    if len({cost.penalty for cost in costs}) == 1:
        return costs[-1]
    if not times and attempt.about.get("is_late") is False:
        return Lateness(note=f"{note}The platform does not mark it as late.")
    if decisions.value(student, "", SETTLED, on_time_basis(attempt)):
        return Lateness(note=f"{note}It is taken as on time.")
    if times:
        cause = f"it has been given the times {' and '.join(map(_shown, times))}"
    elif decisions.value(student, str(attempt.id), SUBMITTED):
        cause = "the roster's time is that of another attempt"
    elif attempt.about.get("is_late"):
        cause = "the platform marks it as late, but not by how much"
    else:
        cause = "nothing says when it came"
    return Lateness(is_known=False, note=f"{note}Lateness cannot be told: {cause}.")


def possible_times(rules: Late, attempt: Attempt, attempts: Sequence[Attempt], decisions: Decisions) -> list[datetime]:
    """A roster may be older or newer than the download that it came with, so its time may be another attempt's.

    Each attempt owns the first time that was stated for it after those of the attempts before.
    """
    last = decisions.latest(attempt.student, str(attempt.id), SUBMITTED)
    if last and last.value and last.why != FROM_ROSTER:
        return [_moment(rules, last.value)]
    possible: list[datetime] = []
    owned = datetime.min.replace(tzinfo=UTC)
    for each in attempts:
        times = [time for time in _stated_times(rules, each, decisions) if time > owned]
        if each.id == attempt.id:
            possible = times
        elif times:
            possible = [time for time in possible if time < times[0]]
        owned = times[0] if times else owned
    if not possible and (in_its_name := attempt.about.get("submitted")):
        return [_moment(rules, in_its_name)]
    return possible


def _stated_times(rules: Late, attempt: Attempt, decisions: Decisions) -> list[datetime]:
    """By rosters, and then by a person unless they took it back."""
    events = decisions.every(attempt.student, str(attempt.id), SUBMITTED)
    listed = [event.value for event in events if event.why == FROM_ROSTER]
    typed = [event.value for event in events if event.why != FROM_ROSTER]
    return [_moment(rules, text) for text in dict.fromkeys([*listed, *typed[-1:]]) if text]


def _deadline(rules: Late, student: str, decisions: Decisions, members: Sequence[Person]) -> tuple[datetime, str]:
    """The student's own, and any note on it."""
    deadline, note = _moment(rules, rules.deadline.isoformat()), ""
    extensions = [(person.extension, "the roster says so") for person in members if person.extension]
    if (decided := decisions.latest(student, "", EXTENSION)) and decided.value:
        extensions = [(decided.value, decided.why.rstrip("."))]
    for until, why in extensions:
        if (extended := _moment(rules, until)) > deadline:
            deadline, note = extended, f"The deadline was extended to {_shown(extended)}: {why}. "
        elif decided and decided.value:
            note = f"The extension to {_shown(extended)} is not after the deadline, so it changes nothing. "
    return deadline, note


def _cost(rules: Late, submitted: datetime, deadline: datetime, note: str) -> Lateness:
    # In one zone Python subtracts by the wall clock, so a day that has a change of clocks is still one day.
    if (delay := submitted - deadline) <= timedelta(minutes=rules.grace_minutes):
        return Lateness(note=f"{note}Handed in on time, at {_shown(submitted)}.")
    days = math.ceil(delay / timedelta(days=1))
    penalty = total(min(days * rules.per_day, math.inf if rules.cap is None else rules.cap))
    late_by = f"{days} {'day' if days == 1 else 'days'} or part of one after {_shown(deadline)}"
    return Lateness(penalty=penalty, note=f"{note}Handed in at {_shown(submitted)}, {late_by}.")


def _moment(rules: Late, text: str) -> datetime:
    """In the course's zone, which is also that of a time that names none."""
    zone: tzinfo = ZoneInfo(rules.timezone) if rules.timezone else rules.deadline.tzinfo or UTC
    moment = datetime.fromisoformat(text)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
