"""Who is in the class, and whose each submission is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from riskgrader.cohort.platforms import Owner, group_and_member
from riskgrader.cohort.tables import Table, moodle_id, squeezed, words
from riskgrader.cohort.times import times_in
from riskgrader.errors import UsageError
from riskgrader.results import Person

_LOGINS = (
    r"e-?mail.*|(sis )?(user ?name|login).*|candidate.*|(student |sis user |integration )?(id|number|no\.?)|id number"
)
_NAMES = r"(full |student )?name|student"
_TIMES = r"last modified \(submission\)|submitted.*|submission (time|date)|handed in.*|time(stamp)?"
_EXTENSION = re.compile(r"Extension granted until:? *(.+?\d:\d\d(?: ?[AP]M)?)")
_NO_GROUP = ("", "-", "default group")


def identity_columns(table: Table) -> list[int]:
    return [*_name_columns(table), *table.columns(_LOGINS)]


def _name_columns(table: Table) -> list[int]:
    in_two = [*table.columns("(first|given) ?name"), *table.columns("(last|sur|family) ?name")]
    return table.columns(_NAMES)[:1] or in_two


def people_in(table: Table, with_times: bool = True) -> list[Person]:
    names = _name_columns(table)
    if table.platform == "moodle" and not names and table.column("status") != 1:
        names = [1]  # The headings are translated.
    logins, group, time = table.columns(_LOGINS), table.column("(group|team)( name)?"), table.column(_TIMES)
    if table.platform == "moodle":
        logins = [at for at in logins if at]  # The first column numbers them for this assignment alone.
    if not (names or logins or table.platform):
        raise UsageError(
            f"It has no column of names, ids or email addresses. Its headings are: {', '.join(table.header)[:200]}."
        )
    if not table.platform:  # So that there is one person for each of its rows.
        table.rows = [row for row in table.rows if any(row[at].strip() for at in (*names, *logins))]
    own_id = table.column({"canvas": "id", "blackboard": "username"}.get(table.platform, "$^"))
    times = times_in([row[time] for row in table.rows]) if time is not None and with_times else {}
    extensions = _extensions(table) if with_times else [""] * len(table.rows)
    return [
        Person(
            name=" ".join(_text(row[at]) for at in names).strip(),
            logins=[login for at in logins if (login := _text(row[at]))],
            platform=table.platform,
            platform_id=moodle_id(row) if table.platform == "moodle" else "" if own_id is None else _text(row[own_id]),
            group="" if group is None or _text(row[group]).casefold() in _NO_GROUP else _text(row[group]),
            submitted="" if time is None else times.get(row[time], ""),
            extension=extension,
        )
        for row, extension in zip(table.rows, extensions, strict=True)
    ]


def _text(cell: str) -> str:
    return " ".join(cell.split())


def _extensions(table: Table) -> list[str]:
    """For each row: Moodle's extension, or else a due date that is later than the earliest."""
    status, due = table.column("status"), table.column("due date")
    granted = [_EXTENSION.search(row[status]) if status is not None else None for row in table.rows]
    dues = ["" if due is None else row[due] for row in table.rows]
    times = times_in([*dues, *(match[1] for match in granted if match)])
    usual = min((times[cell] for cell in dues if cell in times), default="")
    own = (times.get(match[1] if match else cell, "") for match, cell in zip(granted, dues, strict=True))
    return ["" if time == usual else time for time in own]


@dataclass
class Roster:
    people: Sequence[Person]
    _by_id: dict[tuple[str, str], set[int]] = field(default_factory=lambda: defaultdict(set))
    _by_login: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    _by_name: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    _by_group: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def __post_init__(self) -> None:
        for at, person in enumerate(self.people):
            self._by_id[person.platform, person.platform_id].add(at)
            self._by_group[_group_key(person.group)].add(at)
            for login in person.logins:
                for form in (login, login.split("@")[0]):
                    self._by_login[form.casefold()].add(at)
            for form in (words(person.name), squeezed(person.name), squeezed(" ".join(person.name.split()[::-1]))):
                self._by_name[form].add(at)

    def whose(self, owner: Owner) -> list[int]:
        """The members of the group of that name, or else the one person whom it fits. Empty if there is doubt."""
        if members := {at for number in owner.member_ids for at in self._by_id.get(("moodle", number), ())}:
            return sorted(members)
        if groups := self._groups_called(owner):
            return sorted(self._by_group[groups[0]]) if len(groups) == 1 else []
        by_name = self._by_name.get(words(owner.name) or "?") or self._by_name.get(squeezed(owner.name) or "?", set())
        if owner.platform == "moodle" and not by_name:
            by_name = self._members_called(owner)
        if owner.platform_id and (by_id := self._by_id.get((owner.platform, owner.platform_id))):
            # In Moodle the number may be a group's, and so be another person's by chance.
            has_groups = any(self._by_group.keys() - {""})
            is_doubtful = (
                owner.platform == "moodle"
                and not by_name & by_id
                and (by_name or (has_groups and self.people[min(by_id)].name))
            )
            return _only(set() if is_doubtful else by_id)
        if owner.platform_id and any(person.platform == owner.platform for person in self.people[:1]):
            return []
        by_id = self._by_login.get(owner.platform_id.casefold()) if owner.platform in ("canvas", "blackboard") else None
        return _only(by_id or self._by_login.get(owner.name.casefold()) or by_name)

    def _members_called(self, owner: Owner) -> set[int]:
        """Whom `GROUP-Full name` fits. The group or the number must fit too, since a first name may have a hyphen."""
        by_id = self._by_id.get((owner.platform, owner.platform_id), set())
        found: set[int] = set()
        for group, name in group_and_member(owner.name):
            in_group = self._by_group.get(_group_key(group) or "?", set())
            found |= self._by_name.get(words(name) or "?", set()) & (in_group | by_id)
        return found

    def _groups_called(self, owner: Owner) -> list[str]:
        """Canvas drops a name's spaces and punctuation, so there "Group 1.1" could also be "Group 11"."""
        key = _group_key(owner.name)
        if key and key in self._by_group and owner.platform != "canvas":
            return [key]
        return [group for group in self._by_group if key and group.replace(" ", "") == key.replace(" ", "")]

    def find(self, person: Person) -> list[int]:
        """The same person, as another list has them."""
        by_login = {at for login in person.logins for at in self._by_login.get(login.casefold(), ())}
        by_id = self._by_id.get((person.platform, person.platform_id)) if person.platform_id else None
        return _only(by_id or by_login or self._by_name.get(words(person.name) or "?", set()))


def _group_key(name: str) -> str:
    return " ".join(filter(None, map(squeezed, re.split(r"[\s._/-]", name))))


def _only(found: set[int]) -> list[int]:
    return list(found) if len(found) == 1 else []
