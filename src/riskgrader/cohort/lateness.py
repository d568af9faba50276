"""What late work costs."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from riskgrader.cohort.decisions import EXTENSION, SUBMITTED, WAIVER, Decisions
from riskgrader.cohort.records import Attempt
from riskgrader.config import Late
from riskgrader.results import Lateness, Person, total


def lateness(rules: Late, attempt: Attempt, decisions: Decisions, members: Sequence[Person]) -> Lateness:
    student = attempt.student
    zone = ZoneInfo(rules.timezone) if rules.timezone else rules.deadline.tzinfo or UTC
    if (waiver := decisions.latest(student, "", WAIVER)) and waiver.value:
        return Lateness(note=f"Any late penalty is waived: {waiver.why}")
    deadline, note = _in(zone, rules.deadline), ""
    extensions = [(person.extension, "the roster says so") for person in members if person.extension]
    if (decided := decisions.latest(student, "", EXTENSION)) and decided.value:
        extensions = [(decided.value, decided.why.rstrip("."))]
    for until, why in extensions:
        if (extended := _in(zone, datetime.fromisoformat(until))) > deadline:
            deadline, note = extended, f"The deadline was extended to {_shown(extended)}: {why}. "
        elif decided and decided.value:
            note = f"The extension to {_shown(extended)} is not after the deadline, so it changes nothing. "
    stated = decisions.value(student, str(attempt.id), SUBMITTED) or attempt.about.get("submitted")
    if not stated:
        if attempt.about.get("is_late") is False:
            return Lateness(note=f"{note}The platform does not mark it as late.")
        cause = (
            "the platform marks it as late, but not by how much"
            if attempt.about.get("is_late")
            else "nothing says when it came"
        )
        return Lateness(is_known=False, note=f"{note}Lateness cannot be told: {cause}.")
    submitted = _in(zone, datetime.fromisoformat(stated))
    # In one zone Python subtracts by the wall clock, so a day that has a change of clocks is still one day.
    if (delay := submitted - deadline) <= timedelta(minutes=rules.grace_minutes):
        return Lateness(note=f"{note}Handed in on time, at {_shown(submitted)}.")
    days = math.ceil(delay / timedelta(days=1))
    penalty = total(min(days * rules.per_day, math.inf if rules.cap is None else rules.cap))
    late_by = f"{days} day{'s' * (days > 1)} or part of one after {_shown(deadline)}"
    return Lateness(penalty=penalty, note=f"{note}Handed in at {_shown(submitted)}, {late_by}.")


def _in(zone: tzinfo, moment: datetime) -> datetime:
    """A time with no zone of its own is in the course's."""
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
