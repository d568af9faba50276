"""`riskgrader erase`: removes one student from a class's records, and from every file that the kit wrote.

The records are the last to forget them. So whenever it is stopped, the same command finds them again and finishes.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from riskgrader.cohort import decisions as kinds
from riskgrader.cohort.anonymity import Mask, mask_of_parts
from riskgrader.cohort.attempts import owner_of
from riskgrader.cohort.folder import only_desk, open_store
from riskgrader.cohort.handins import label_of
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.publishing import fold_workbooks, publish
from riskgrader.cohort.records import Event
from riskgrader.cohort.roster import Roster
from riskgrader.cohort.scrubbing import Traces, files_with_traces, scrub_files
from riskgrader.cohort.store import Store
from riskgrader.cohort.tables import words
from riskgrader.cohort.workbook import alias
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person
from riskgrader.reports.text import listed

_MOST_LISTED = 30
_ELSEWHERE = (
    "Out of reach: the downloads and rosters, workbooks that markers hold, exports, samples and course totals "
    "that have left this folder, other classes, and backups. Grading an old download or roster brings them back."
)


@dataclass(frozen=True)
class _Subject:
    labels: frozenset[str]  # Every one that was theirs alone.
    people: tuple[Person, ...]  # As each roster has had them.
    group: str = ""  # The label of work that they shared. It stays.

    @property
    def description(self) -> str:
        names = dict.fromkeys([*sorted(self.labels)[:1], *(person.name or person.key for person in self.people)])
        return f"{', '.join(names)}, of {self.group}" if self.group else ", ".join(names)


def erase(folder: Path, name: str, confirm: Callable[[str], None], who: str = "") -> list[str]:
    """`confirm` may raise. Returns what there is to say, which includes the copies that cannot be reached."""
    with open_store(folder) as store, only_desk(folder, "Stop the desk first, since it holds the class in memory."):
        subject = _subject_called(store, name)
        confirm(subject.description)
        fold_workbooks(store)  # Or other students' marks would go with the old workbook.
        traces = _traces_of(store, subject)
        _take_out_of_the_class(store, subject, traces.mask, who)
        publish(store)
        said = scrub_files(store, subject.labels, traces)
        left, naming_them = files_with_traces(store, subject.labels, traces)
        store.records.compact()
        _forget(store, subject, naming_them, who)
        store.records.compact()
    if subject.group:
        said.append(f"The work and marks of {subject.group} stay, since they are its other members' too.")
    if left:
        files = listed(left, _MOST_LISTED, "; ")
        said.append(f"These still name them. They are your own files, or other students' work: {files}.")
    if naming_them:
        said.append("So may the results, pages, attachments and workbook rows that are made from that work.")
    return ["They are erased.", *said, _ELSEWHERE]


def _rosters(store: Store) -> list[Roster]:
    events = store.decisions.every("", "", "roster")
    return [Roster([Person(**person) for person in event.value]) for event in events]


def _subject_called(store: Store, name: str) -> _Subject:
    """By their label, or by a name or an id on any roster that the class has had."""
    rosters, person, student = _rosters(store), None, ""
    try:
        student = store.student_called(name)
    except UsageError:
        person = next(filter(None, (_person_called(roster, name) for roster in rosters[::-1])), None)
        if not person or store.roster.find(person):
            raise
    members = [store.roster.people[at] for at in store.fitting.get(student, ())]
    if len(members) > 1 and not (person := _person_called(Roster(members), name)):
        choices = ", ".join(member.key for member in members)
        raise UsageError(f"{student} is a group. Erase one member at a time, by name or id: {choices}.")
    group = student if len(members) > 1 else ""
    person = person or store.all_absent.get(student) or next(iter(members), None)
    found = [roster.people[at] for roster in rosters for at in _places(roster, person, student, store)]
    people = tuple({repr(each): each for each in found}.values())
    labels = {*_labels_while_absent(store, people), *([student] if student and not group else [])}
    return _Subject(frozenset(labels), people, group)


def _person_called(roster: Roster, name: str) -> Person | None:
    fitting = [person for person in roster.people if name in person.logins or name == person.key]
    fitting = fitting or [person for person in roster.people if words(name) and words(name) == words(person.name)]
    return fitting[0] if len(fitting) == 1 else None


def _places(roster: Roster, person: Person | None, student: str, store: Store) -> list[int]:
    if not person:
        fitting = roster.whose(owner_of(store.all_attempts[student][-1]))
        is_anothers = any(store.roster.find(roster.people[at]) for at in fitting)
        return fitting if len(fitting) == 1 and not is_anothers else []
    # A namesake with an id of their own is somebody else.
    found = roster.find(person)
    return [
        at for at in found if not _have_other_ids(roster.people[at], person) or not store.roster.find(roster.people[at])
    ]


def _have_other_ids(first: Person, second: Person) -> bool:
    ids = [{*person.logins, person.platform_id} - {""} for person in (first, second)]
    return all(ids) and not ids[0] & ids[1]


def _labels_while_absent(store: Store, people: tuple[Person, ...]) -> Iterator[str]:
    """Before their work came they had a label from the roster, and decisions may have been stored under it."""
    used = {event.student for event in store.records.events()}
    used |= {name.partition("/")[2] for name in store.records.published()}
    others = {*store.all_attempts, *(label for label, person in store.all_absent.items() if person not in people)}
    for person in people:
        label = label_of(Owner(person.name or person.key, person.platform, person.platform_id or person.key))
        yield from (each for each in used - others if re.fullmatch(rf"{re.escape(label)}(_[0-9a-f]{{6}})?", each))


def _names_of_others(store: Store, subject: _Subject) -> set[str]:
    """With their logins."""
    others = [person for person in store.roster.people if person not in subject.people]
    others += [
        Person(name=owner_of(attempts[-1]).name, logins=[student])
        for student, attempts in store.all_attempts.items()
        if student not in subject.labels
    ]
    return {words(text) for person in others for text in (person.name, *person.logins)}


def _traces_of(store: Store, subject: _Subject) -> Traces:
    owners = [owner_of(attempt) for label in subject.labels for attempt in store.all_attempts.get(label, ())]
    people = [*subject.people, *(Person(name=owner.name, logins=[owner.name]) for owner in owners)]
    taken = _names_of_others(store, subject)
    # What a namesake shares is theirs too, and stays.
    own = [
        Person(
            name="" if words(person.name) in taken else person.name,
            logins=[each for each in person.logins if words(each) not in taken],
        )
        for person in (*people, Person(logins=sorted(subject.labels)))
    ]
    texts = {text for person in own for text in (person.name, *person.logins) if text}
    keys = {*subject.labels, *(alias(store, label) for label in subject.labels), *(p.key for p in subject.people)}
    # A part of their name is theirs alone if it is nobody else's, and no word of the course.
    shared = {part.capitalize() for text in taken for part in text.split()}
    texts |= {part for person in own for part in person.name.split()}
    return Traces(mask_of_parts(own, shared | store.course_words), frozenset(texts), frozenset(keys))


def _take_out_of_the_class(store: Store, subject: _Subject, mask: Mask, who: str) -> None:
    """So that everything which is generated can be made again without them."""
    with store.acting(who), store.records.rewriting():
        for label in subject.labels:
            store.decisions.add(label, "", kinds.WITHDRAWN, True)
        if subject.group:
            others = [person.model_dump() for person in store.roster.people if person not in subject.people]
            store.remember("roster", others)
        for event in store.records.events():
            if event.student not in subject.labels and (redacted := _redacted(event, mask)) != event:
                store.records.rewrite(redacted)
    store.decisions.start_again()
    store.forget()


def _redacted(event: Event, mask: Mask) -> Event:
    """What people typed about other students may name this one."""

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {
                key: masked(each) if key in ("value", "why", "name", "text") else each for key, each in value.items()
            }
        if isinstance(value, list):
            return list(map(masked, value))
        return mask(value) if isinstance(value, str) and mask.spans(value) else value

    is_typed = bool(event.task) and event.kind != kinds.SUBMITTED
    return replace(event, why=masked(event.why), value=masked(event.value) if is_typed else event.value)


def _forget(store: Store, subject: _Subject, naming_them: set[str], who: str) -> None:
    records = store.records
    with store.acting(who), records.rewriting():
        for event in store.decisions.every("", "", "roster"):
            others = [person for person in event.value if Person(**person) not in subject.people]
            records.rewrite(replace(event, value=others))
        for event in records.events():
            if event.kind == kinds.WITHDRAWN and event.task in {person.key for person in subject.people}:
                records.rewrite(replace(event, task="a member who was erased", why=""))
            if event.kind == kinds.OWNER and event.value and Person(**event.value) in subject.people:
                records.rewrite(replace(event, value=None))
        for label in subject.labels:
            records.delete(label)
        records.note_published({name: None for name in records.published() if name.partition("/")[2] in subject.labels})
        for student in sorted(naming_them):  # Their name can no longer be masked in it.
            store.decisions.add(student, "", kinds.NAMES_THE_ERASED, True)
        store.decisions.add("", "", kinds.ERASED, True)
