"""Who is in the class, and whose each submission is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from riskgrader.cohort.platforms import Owner, group_and_member
from riskgrader.cohort.tables import Table, moodle_id, squeezed, words
from riskgrader.cohort.times import times_in
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person

_LOGINS = (
    r"e-?mail.*|(sis )?(user ?name|login).*|candidate.*|(student |sis user |integration )?(id|number|no\.?)|id number"
)
_NAMES = r"(full |student )?name|student"
_TIMES = r"last modified \(submission\)|submitted.*|submission (time|date)|handed in.*|time(stamp)?"
_GROUPS = r"(group|team)( name)?"
_ID_HEADINGS = {"canvas": "id", "blackboard": "username"}
_EXTENSION = re.compile(r"Extension granted until:? *(.+?\d:\d\d(?: ?[AP]M)?)")
_NO_GROUP = ("", "-", "default group")


def identity_columns(table: Table) -> list[int]:
    return [*_name_columns(table), *table.columns(_LOGINS)]


def _name_columns(table: Table) -> list[int]:
    in_two = [*table.columns("(first|given) ?name"), *table.columns("(last|sur|family) ?name")]
    return table.columns(_NAMES)[:1] or in_two


def people_in(table: Table, with_times: bool = True) -> list[Person]:
    names, logins = _names_and_logins(table)
    if not (names or logins or table.platform):
        raise UsageError(
            f"It has no column of names, ids or email addresses. Its headings are: {', '.join(table.header)[:200]}."
        )
    if not table.platform:  # Rows that name nobody leave the table too, so that its rows and the people pair up.
        table.rows = [row for row in table.rows if any(row[at].strip() for at in (*names, *logins))]
    if with_times:
        times, extensions = _submission_times(table), _extensions(table)
    else:
        times = extensions = [""] * len(table.rows)
    columns = zip(table.rows, _platform_ids(table), _groups(table), times, extensions, strict=True)
    return [
        Person(
            name=" ".join(_text(row[at]) for at in names).strip(),
            logins=[login for at in logins if (login := _text(row[at]))],
            platform=table.platform,
            platform_id=platform_id,
            group=group,
            submitted=submitted,
            extension=extension,
        )
        for row, platform_id, group, submitted, extension in columns
    ]


def _names_and_logins(table: Table) -> tuple[list[int], list[int]]:
    """The columns of each."""
    names, logins = _name_columns(table), table.columns(_LOGINS)
    if table.platform == "moodle":
        if not names and table.column("status") != 1:
            names = [1]  # The headings are translated, but the name is still the second column.
        logins = [at for at in logins if at != 0]  # The first column's number holds for this assignment only.
    return names, logins


def _cells(table: Table, heading: str) -> list[str]:
    """Each row's cell under that heading, or blanks if there is no such column."""
    at = table.column(heading)
    return ["" if at is None else row[at] for row in table.rows]


def _platform_ids(table: Table) -> list[str]:
    if table.platform == "moodle":
        return [moodle_id(row) for row in table.rows]
    if table.platform in _ID_HEADINGS:
        return [_text(cell) for cell in _cells(table, _ID_HEADINGS[table.platform])]
    return [""] * len(table.rows)


def _groups(table: Table) -> list[str]:
    groups = map(_text, _cells(table, _GROUPS))
    return ["" if group.casefold() in _NO_GROUP else group for group in groups]


def _submission_times(table: Table) -> list[str]:
    cells = _cells(table, _TIMES)
    times = times_in(cells)
    return [times.get(cell, "") for cell in cells]


def _text(cell: str) -> str:
    return " ".join(cell.split())


def _extensions(table: Table) -> list[str]:
    """For each row: Moodle's extension, or else a due date that is later than the earliest."""
    granted = [_EXTENSION.search(status) for status in _cells(table, "status")]
    dues = _cells(table, "due date")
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
            may_be_anothers = owner.platform == "moodle" and self._may_be_a_groups_number(by_id, by_name)
            return [] if may_be_anothers else _only(by_id)
        if owner.platform_id and any(person.platform == owner.platform for person in self.people[:1]):
            return []
        by_id = self._by_login.get(owner.platform_id.casefold()) if owner.platform in ("canvas", "blackboard") else None
        return _only(by_id or self._by_login.get(owner.name.casefold()) or by_name)

    def _may_be_a_groups_number(self, by_id: set[int], by_name: set[int]) -> bool:
        """Moodle numbers groups too, so a group's number can be some person's by chance."""
        if by_name:
            return by_name.isdisjoint(by_id)
        has_groups = any(self._by_group.keys() - {""})
        return has_groups and bool(self.people[min(by_id)].name)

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
        """Where a person from another list is on this roster. Empty if there is doubt."""
        by_login = {at for login in person.logins for at in self._by_login.get(login.casefold(), ())}
        by_id = self._by_id.get((person.platform, person.platform_id)) if person.platform_id else None
        return _only(by_id or by_login or self._by_name.get(words(person.name) or "?", set()))


def _group_key(name: str) -> str:
    return " ".join(filter(None, map(squeezed, re.split(r"[\s._/-]", name))))


def _only(found: set[int]) -> list[int]:
    return list(found) if len(found) == 1 else []
