"""Who is in the class, and whose each submission is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from dateutil import parser

from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.tables import Table, moodle_id, squeezed, words
from riskgrader.errors import UsageError
from riskgrader.results import Person

_LOGINS = (
    r"e-?mail.*|(sis )?(user ?name|login).*|candidate.*|(student |sis user |integration )?(id|number|no\.?)|id number"
)
_NAMES = r"(full |student )?name|student"
_TIMES = r"last modified \(submission\)|submitted.*|submission (time|date)|handed in.*|time(stamp)?"
_NO_GROUP = ("", "-", "default group")


def people_in(table: Table, with_times: bool = True) -> list[Person]:
    names = table.columns(_NAMES)[:1] or [
        *table.columns("(first|given) ?name"),
        *table.columns("(last|sur|family) ?name"),
    ]
    if table.platform == "moodle" and not names and not table.column("status"):
        names = [1]  # The headings are translated.
    logins, group, time = table.columns(_LOGINS), table.column("(group|team)( name)?"), table.column(_TIMES)
    if not (names or logins or table.platform):
        raise UsageError(
            f"It has no column of names, ids or email addresses. Its headings are: {', '.join(table.header)[:200]}."
        )
    own_id = table.column({"canvas": "id", "blackboard": "username"}.get(table.platform, "$^"))
    times = _times([row[time] for row in table.rows]) if time is not None and with_times else {}
    return [
        Person(
            name=" ".join(_text(row[at]) for at in names).strip(),
            logins=[login for at in logins if (login := _text(row[at]))],
            platform=table.platform,
            platform_id=moodle_id(row) if table.platform == "moodle" else "" if own_id is None else _text(row[own_id]),
            group="" if group is None or _text(row[group]).casefold() in _NO_GROUP else _text(row[group]),
            submitted="" if time is None else times.get(row[time], ""),
        )
        for row in table.rows
    ]


def _text(cell: str) -> str:
    return " ".join(cell.encode(errors="surrogateescape").decode(errors="replace").split())


def _times(cells: Iterable[str]) -> dict[str, str]:
    """In ISO form. Dates such as 04/12/2026 are read only if some date in the column shows which is the day."""
    given = [cell for cell in cells if cell.strip() not in ("", "-")]
    numeric = [match for cell in given if (match := re.match(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d", cell))]
    is_day_first, is_month_first = (any(int(match[part]) > 12 for match in numeric) for part in (1, 2))
    if numeric and is_day_first == is_month_first and any(match[1] != match[2] for match in numeric):
        raise UsageError(
            f'"{numeric[0].string}" could have the day or the month first. Write times as 2026-12-04 13:05.'
        )
    times = {}
    for cell in given:
        try:
            # Parsed on two defaults, which differ wherever the text leaves something out.
            first, second = (
                parser.parse(
                    cell,
                    default=datetime(year, year - 2000, year - 2000, year - 2000),
                    dayfirst=is_day_first and not re.match(r"\s*\d{4}", cell),
                )
                for year in (2001, 2002)
            )
        except (ValueError, OverflowError) as error:
            raise UsageError(f'"{cell[:60]}" is not a time that can be read. Write it as 2026-12-04 13:05.') from error
        if first != second:
            raise UsageError(f'"{cell[:60]}" lacks its date or its time of day. Write it as 2026-12-04 13:05.')
        times[cell] = first.isoformat()
    return times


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
            self._by_group[squeezed(person.group)].add(at)
            for login in person.logins:
                for form in (login, login.split("@")[0]):
                    self._by_login[form.casefold()].add(at)
            for form in (words(person.name), squeezed(person.name), squeezed(" ".join(person.name.split()[::-1]))):
                self._by_name[form].add(at)

    def whose(self, owner: Owner) -> list[int]:
        """The members of the group of that name, or else the one person whom it fits. Empty if there is doubt."""
        if owner.name and (members := self._by_group.get(squeezed(owner.name) or "?")):
            return sorted(members)
        by_name = self._by_name.get(words(owner.name) or "?") or self._by_name.get(squeezed(owner.name) or "?", set())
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

    def find(self, person: Person) -> list[int]:
        """The same person, as another list has them."""
        by_login = {at for login in person.logins for at in self._by_login.get(login.casefold(), ())}
        by_id = self._by_id.get((person.platform, person.platform_id)) if person.platform_id else None
        return _only(by_id or by_login or self._by_name.get(words(person.name) or "?", set()))


def _only(found: set[int]) -> list[int]:
    return list(found) if len(found) == 1 else []
