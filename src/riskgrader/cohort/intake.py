"""Takes a download and a roster into a class."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

from riskgrader.cohort.archives import folder_members
from riskgrader.cohort.attempts import owner_of, take_in
from riskgrader.cohort.decisions import ADJUSTMENT, EXTENSION, OWNER, PINNED_ATTEMPT, SUBMITTED, WAIVER, WITHDRAWN
from riskgrader.cohort.handins import Handin, Known, find_handins, label_of
from riskgrader.cohort.lateness import FROM_ROSTER
from riskgrader.cohort.platforms import Claim, Owner
from riskgrader.cohort.records import Attempt
from riskgrader.cohort.roster import people_in
from riskgrader.cohort.store import Store
from riskgrader.cohort.tables import read_table
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person


def take_in_class(store: Store, submissions: Path | None, roster: Path | None) -> list[str]:
    """Returns what there is to say of them."""
    awaited = dict(store.all_absent)
    if roster:
        _take_roster(store, roster)
    awaited |= store.all_absent
    downloaded = _take_work(store, submissions) if submissions else {}
    if roster:
        _take_times(store, downloaded)
    notices = [notice for attempt in downloaded.values() if (notice := _why_it_does_not_count(store, attempt))]
    return [*notices, *carry_decisions(store, awaited)]


def take_in_for(store: Store, student: str, folder: Path) -> list[str]:
    """The files in a folder, as the work of a student whom a person has named."""
    awaited = dict(store.all_absent)
    if person := awaited.get(student):
        owner = Owner(person.name, person.platform, person.platform_id) if person.platform_id else Owner(person.key)
    else:
        owner = owner_of(store.all_attempts[student][-1])
    files = tuple((Claim(owner, member.path), member) for member in folder_members(folder, store.folder))
    if not files:
        raise UsageError("There is no work among those files.")
    (attempt,) = take_in([Handin(label_of(owner), owner, files)], store.folder, store.records, store.roster)
    if person:
        store.decisions.add(attempt.student, "", OWNER, person.model_dump())
    store.forget()
    return [*filter(None, [_why_it_does_not_count(store, attempt)]), *carry_decisions(store, awaited)]


def _take_roster(store: Store, roster: Path) -> None:
    table = read_table(roster)
    try:
        people = people_in(table, with_times=bool(store.assignment.late))
    except UsageError as error:
        raise UsageError(f"{roster} cannot be used. {error}") from error
    store.remember("roster", [person.model_dump() for person in people], why=roster.name)


def _take_work(store: Store, submissions: Path) -> dict[str, Attempt]:
    attempts = store.all_attempts
    names = {owner_of(attempt).name for each in attempts.values() for attempt in each}
    known = Known(
        title=store.setting("title") or "",
        is_student=lambda name: name in names or bool(store.roster.whose(Owner(name))),
        has_folders=bool(attempts) and all(each[0].about.get("is_folder") for each in attempts.values()),
    )
    handins = find_handins(submissions, store.folder, store.record.assignment, known)
    store.remember("title", max(claim.title for handin in handins for claim, _ in handin.files) or known.title)
    downloaded = {attempt.student: attempt for attempt in take_in(handins, store.folder, store.records, store.roster)}
    store.forget()
    return downloaded


def _take_times(store: Store, downloaded: Mapping[str, Attempt]) -> None:
    """Each is stored against the attempt that came with the roster, or else the student's last."""
    for student, attempts in store.all_attempts.items():
        times = [time for person in store.members[student] if (time := store.roster.people[person].submitted)]
        attempt = str(downloaded.get(student, attempts[-1]).id)
        listed = {
            event.value for event in store.decisions.every(student, attempt, SUBMITTED) if event.why == FROM_ROSTER
        }
        if times and max(times) not in listed:
            store.decisions.add(student, attempt, SUBMITTED, max(times), FROM_ROSTER)


def _why_it_does_not_count(store: Store, attempt: Attempt) -> str:
    student = attempt.student
    if store.is_withdrawn(student):
        return f"{student} is withdrawn, so their work is kept and not graded."
    if (counts := store.current(student)).id == attempt.id:
        return ""
    numbers = {each.id: number for number, each in enumerate(store.all_attempts[student], 1)}
    why = "is pinned" if store.decisions.value(student, "", PINNED_ATTEMPT) == counts.id else "is later"
    return (
        f"{student}: this download has attempt {numbers[attempt.id]}. Attempt {numbers[counts.id]} {why}, and is kept."
    )


def carry_decisions(store: Store, awaited: Mapping[str, Person]) -> Iterator[str]:
    """What was decided for someone with no work yet goes to the label that their work, or a new roster, gives them."""
    labels = {person: student for student, people in store.members.items() for person in people}
    labels |= {at: label for label, person in store.all_absent.items() for at in store.roster.find(person)}
    for (before, person), kind in product(awaited.items(), (EXTENSION, WAIVER, ADJUSTMENT, WITHDRAWN)):
        if not ((event := store.decisions.latest(before, "", kind)) and event.value):
            continue
        for label in (labels[at] for at in store.roster.find(person) if labels.get(at, before) != before):
            if store.decisions.value(label, "", kind):
                yield f"{label} has its own {kind}, so the one for {before} does not apply."
            else:
                store.records.add(replace(event, student=label, source=store.decisions.source))
                store.decisions.add(before, "", kind, None, f"Passed to {label}.")
                store.forget()
                yield f"The {kind} for {before} now applies to {label}."
