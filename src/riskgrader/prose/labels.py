"""Reads the ways in which students name an exercise: "Q4", "## Exercise 4", "6.10.2 (1)", "4." and so on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from riskgrader.model.tasks import Task

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NUMBER = rf"(?:(?:1\d|[1-9])(?![\d%])(?![.,]\d)|(?:{'|'.join(_NUMBERS)})\b)"
_WORD = r"(?:exercises?|exercice|questions?|problems?|tasks?|answers?|ex|qn?|qu|no|a(?=\d))"
_OPENING = r"[\W_]*(?:(?:and|now|for|my|answers?|to|code|solution)\W+)*"
_OTHERS = rf"(?P<others>(?:\)?\s*(?:,|&|\+|/|and|-|to)\s*{_WORD}?\s*\(?{_NUMBER}(?=\s*(?:$|[^\w\s]|and\b)))*)"
_SECTION = r"(?:\d+\.\d+\.(?P<group>\d)|(?P<title>TITLES)\b)"
_FORMS = (
    rf"{_OPENING}(?:{_WORD}\W*)?{_SECTION}(?:[\W_]*(?:TITLES))?[\W_]*(?:{_WORD}[\W_]*)?"
    rf"(?<!\d)(?P<number>{_NUMBER}){_OTHERS}",
    rf"{_OPENING}{_WORD}[ .#_-]*(?P<group>[1-9])\.(?P<number>[1-9])\b",
    rf"{_OPENING}{_WORD}[ .#_(-]*(?:\d+\.\d+[. (]+)?(?P<number>{_NUMBER}){_OTHERS}",
    rf"[\W_]*\d+\.\d+[ (]+(?P<number>{_NUMBER})",
)
_IN_A_HEADING = re.compile(rf"\b{_WORD}[ .#_-]*(?P<number>{_NUMBER}){_OTHERS}", re.IGNORECASE)
_BARE = re.compile(
    r"[\s#*_>=(\[-]*(?:part )?(?:(?P<group>[1-9])\.)?(?P<number>[1-9])(?:[.):\]]+[*_]*(?:\s|$)|[*_]*\s*$)", re.I
)
_NUMERALS = ["i", "ii", "iii", "iv", "v", "vi", "vii"]
_LETTERS = list("abcdefg")
_SYMBOL = re.compile(r"[\s#*_>=(\[-]*([a-g](?=\))|[iv]{1,3})[.)\]]+[*_]*(?:\s|$)", re.IGNORECASE)
_BARE_IN_A_HEADING = re.compile(r"[\s#*_=-]*(?:(?P<group>[1-9])\.)?(?P<number>[1-9])\s")


@dataclass(frozen=True)
class Label:
    tasks: tuple[str, ...]
    end: int  # Where the rest of its line starts.
    is_bare: bool = False  # A number alone, which may equally number the student's own steps.


class Labels:
    """Reads lines in order, because the numbers may start again in each group of exercises."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._exercises = [task for task in tasks if task.group]
        self._titles = list(dict.fromkeys(task.group for task in self._exercises))
        longest_first = sorted(tasks, key=lambda task: -len(task.id))
        ids = "|".join(re.escape(task.id).replace("ex", r"\s?ex\s?") for task in longest_first)
        self._by_id = re.compile(rf"{_OPENING}(?:{_WORD}\W*)?({ids})(?![.\d]?\d)", re.IGNORECASE)
        titles = "|".join(words for title in self._titles for words in (title, title.split()[0])) or "$^"
        self._forms = [re.compile(form.replace("TITLES", titles), re.IGNORECASE) for form in _FORMS]
        self._tasks = {task.id.lower(): task for task in tasks}
        self._by_number: dict[int, list[str]] = {}
        for task in tasks:
            if own := re.match(r"[A-Z]+(\d+)", task.id):
                self._by_number.setdefault(int(own[1]), []).append(task.id)
        self._group = 0  # From the last heading that named one, counted from 1.
        self._has_numbers = False

    def read(self, line: str, is_heading: bool, takes_bare: bool) -> Label | None:
        line = line[:200]
        if (match := self._by_id.match(line)) and (is_heading or "ex" in match[1].lower() or self._by_number):
            return Label((self._tasks[re.sub(r"\s", "", match[1]).lower()].id,), match.end())
        matches = [form.match(line) for form in self._forms] + [_IN_A_HEADING.search(line) if is_heading else None]
        for match in filter(None, matches):
            if label := self._label(match):
                return label
        if takes_bare and (match := _SYMBOL.match(line)) and (symbols := self._alphabet_of(match[1].lower())):
            if (place := self._place(symbols.index(match[1].lower()) + 1, 0)) > len(self._exercises):
                return None
            return Label((self._exercises[place - 1].id,), match.end(), symbols is _NUMERALS or not self._group)
        if group := self._group_named(line):
            self._group = group
            return None
        return self._bare_number(line, is_heading) if takes_bare else None

    def _alphabet_of(self, symbol: str) -> list[str] | None:
        """The numerals or the letters, if the exercises may be counted in those."""
        if self._by_number:
            return None
        if symbol in _NUMERALS:
            return _NUMERALS
        are_letters_parts = self._has_numbers and not self._group  # Of the exercise whose number they are under.
        return _LETTERS if symbol in _LETTERS and not are_letters_parts else None

    def _bare_number(self, line: str, is_heading: bool) -> Label | None:
        match = _BARE.match(line) or (_BARE_IN_A_HEADING.match(line) if is_heading else None)
        label = self._label(match) if match else None
        return Label(label.tasks, label.end, is_bare=True) if label else None

    def _group_named(self, line: str) -> int:
        named = (at for at, title in enumerate(self._titles, 1) if title.lower() in line.lower())
        numbered = re.match(r"[\W_]*\d+\.\d\d\.(\d)\b", line)
        return next(named, int(numbered[1]) if numbered else 0) if len(line) < 80 else 0

    def _label(self, match: re.Match[str]) -> Label | None:
        parts = match.groupdict()
        group = int(parts.get("group") or 0)
        if title := parts.get("title"):
            group = next((at for at, full in enumerate(self._titles, 1) if full.lower().startswith(title.lower())), 0)
        words = [parts["number"], *re.findall(_NUMBER, parts.get("others") or "", re.IGNORECASE)]
        numbers = [_NUMBERS.index(word.lower()) + 1 if word.isalpha() else int(word) for word in words]
        if re.search("-|to", parts.get("others") or "") and len(numbers) == 2:
            numbers = list(range(numbers[0], numbers[1] + 1))
        if self._by_number:
            return self._own_label(numbers, match)
        places = [self._place(number, group) for number in numbers]
        if not places or not all(0 < place <= len(self._exercises) for place in places):
            return None
        self._group, self._has_numbers = group or self._group, True
        return Label(tuple(self._exercises[place - 1].id for place in places), match.end())

    def _own_label(self, numbers: Sequence[int], match: re.Match[str]) -> Label | None:
        """Where the ids have their own numbers, as Q2a and Q2b do, a label without a part's letter is for all."""
        major = match.groupdict().get("group")
        letter = re.match(r"[ .(]*([a-z])\b(?:\)|[.:]|\s*$)|([a-z])\b", match.string[match.end() :])
        part = f".{numbers[0]}" if major and major.isdigit() else (letter[1] or letter[2]) if letter else ""
        wanted = [int(major)] if major and major.isdigit() else numbers
        tasks = [task for number in wanted for task in self._by_number.get(number, ())]
        parts = [task for task in tasks if part and task.endswith(part)]
        self._has_numbers = True
        return Label(tuple(parts or tasks), match.end()) if tasks else None

    def _place(self, number: int, group: int) -> int:
        sizes = [sum(task.group == title for task in self._exercises) for title in self._titles]
        group = group or self._group
        if 0 < group <= len(sizes):
            return sum(sizes[: group - 1]) + number if number <= sizes[group - 1] else number
        return number
