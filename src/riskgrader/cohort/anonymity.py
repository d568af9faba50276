"""Masks who a student is in their own words, code and file names."""

import builtins
import html
import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from anyascii import anyascii
from pydantic import BaseModel

from riskgrader.model.results import Person, Result

MASKED = "[student]"
_Model = TypeVar("_Model", bound=BaseModel)
_LETTERS = r"[^\W\d_]"
_BETWEEN_NAMES = r"[\s._,'\N{RIGHT SINGLE QUOTATION MARK}-]{0,3}"
_FEWEST_DIGITS = 5  # A shorter number is likelier to be a window or a count than an id.
# Whoever they are. Each is bounded, so that a long line takes no longer than its length.
_ANYBODYS = (
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2,24}(?![\w(\[])",
    r"(?:(?<=/Users/)|(?<=/home/)|(?<=\\Users\\)|(?<=\\Users\\\\))[^/\\\n'\"]{1,64}",
)
_SIGNED = re.compile(
    r"(?im)^([ \t#*_>-]{0,12}(?:(?:full |student |my )?name|authors?|(?:student|candidate) (?:id|number|no\.?))"
    r"[*_ ]{0,4}:[*_ ]{0,4})[^\n=(]{2,80}$"
)
# Names that are also words. Alone, they are masked only where they address or sign.
_ALSO_WORDS = {
    *("may", "will", "mark", "long", "young", "price", "rose", "white", "black", "green", "brown", "bond", "bill"),
    *("day", "low", "short", "small", "little", "best", "good", "hope", "rich", "max", "can", "case", "page", "new"),
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "the", "and", "van", "der", "del"),
    *("final", "work", "week", "team", "group", "solution", "homework", "assignment", "participant", "anon"),
    *keyword.kwlist,
    *dir(builtins),
}
_TITLES = ("Mr ", "Ms ", "Mrs ", "Miss ", "Dr ", "I am ", "I'm ", "By ", "Thanks, ", "done, ", "Good, ")
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "å": "aa", "ø": "oe"})
_NOT_SHOWN = {"id", "basis", "student", "status", "kind", "fingerprint", "digests", "unnamed_values", "wrong_values"}


@dataclass(frozen=True)
class Mask:
    patterns: tuple[str, ...] = ()
    hides_signatures: bool = False  # Such as "Name: ...", whoever it names.

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(self.patterns) or "(?!)")

    def spans(self, text: str) -> list[tuple[int, int]]:
        signed = _SIGNED.finditer(text) if self.hides_signatures else ()
        return [*(match.span() for match in self._pattern.finditer(text)), *((m.end(1), m.end()) for m in signed)]

    def __call__(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        if self.hides_signatures:
            text = _SIGNED.sub(rf"\1{MASKED}", text)
        return self._pattern.sub(MASKED, text)

    def in_html(self, page: str) -> str:
        """Only between its tags."""
        return re.sub(r"(?:\A|(?<=>))[^<]+", lambda match: self._in_escaped(match[0]), page)

    def _in_escaped(self, escaped: str) -> str:
        text = html.unescape(escaped)
        return escaped if (masked := self(text)) == text else html.escape(masked)

    def throughout(self, model: _Model, but: Collection[str] = ()) -> _Model:
        """A copy, with every text in it masked but those of the fields that are named."""

        def masked(value: Any) -> Any:
            if isinstance(value, str):
                return self(value)
            if isinstance(value, list | tuple):
                return type(value)(map(masked, value))
            if isinstance(value, dict):
                return {key: masked(each) for key, each in value.items()}
            return self.throughout(value, but) if isinstance(value, BaseModel) else value

        shown = {name: value for name, value in vars(model).items() if name not in _NOT_SHOWN and name not in but}
        return model.model_copy(update=masked(shown))


NO_MASK = Mask()


def people_of(result: Result) -> list[Person]:
    """Its members, and whoever the download says that it is from."""
    is_own_id = result.platform in ("canvas", "blackboard")  # Moodle's is not known to the student.
    logins = [result.student, *([result.platform_id] if is_own_id else [])]
    return [*result.members, Person(name=result.name, logins=logins, platform=result.platform)]


def mask_of(result: Result, course_words: Collection[str]) -> Mask:
    """For a marker."""
    return Mask((*_ANYBODYS, *mask_of_parts(people_of(result), course_words).patterns), hides_signatures=True)


def mask_of_parts(people: Sequence[Person], ordinary_words: Collection[str]) -> Mask:
    """It hides each part of a name too, unless that is among the ordinary words with its capital."""
    parts = {part for person in people for part in _name_parts(person.name)}
    alone = [pattern for part in sorted(parts) if (pattern := _part_pattern(part, ordinary_words))]
    return Mask((*mask_of_people(people).patterns, *alone))


def mask_of_people(people: Iterable[Person]) -> Mask:
    """Only what can hardly mean anything else: whole names, ids and email addresses."""
    patterns = {pattern for person in people for pattern in (*_name_patterns(person), *_login_patterns(person))}
    return Mask(tuple(sorted(patterns, key=lambda pattern: (-len(pattern), pattern))))


def _name_parts(name: str) -> list[str]:
    parts = re.findall(f"{_LETTERS}+", unicodedata.normalize("NFC", name))
    return [part for part in parts if len(part) > 1 or not part.isascii()]


def _name_patterns(person: Person) -> Iterator[str]:
    parts = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", person.name))
    orders = []
    if len(parts) > 1:
        first, *rest = parts
        orders = [parts, [*rest, first], [parts[-1], *parts[:-1]], *([first, part] for part in rest if len(part) > 1)]
    elif parts and person.platform == "canvas":  # It runs the family name and the given name together.
        splits = [(parts[0][:at], parts[0][at:]) for at in range(2, len(parts[0]) - 1)]
        orders = [list(order) for split in splits for order in (split, split[::-1])]
    elif parts and len(parts[0]) > 1 and not parts[0].isascii():
        orders = [parts]
    for order in orders:
        yield _as_a_word(_BETWEEN_NAMES.join(map(_spellings, order)), order[0])


def _login_patterns(person: Person) -> Iterator[str]:
    for login in {form for whole in person.logins for form in (whole, whole.partition("@")[0])}:
        if login.isdecimal():
            if len(login) >= _FEWEST_DIGITS:
                yield rf"(?<![\d.]){login}(?!\.?\d)"
        elif len(login) > 2 and login.casefold() not in _ALSO_WORDS:
            pieces = (re.escape(piece) for piece in re.split(r"[._-]", login))
            yield rf"(?<![^\W_])(?i:{'[._-]?'.join(pieces)})(?![^\W_])"


def _part_pattern(part: str, course_words: Collection[str]) -> str:
    if part.capitalize() in course_words:
        return ""
    if part.lower() in _ALSO_WORDS or part.lower() in course_words or (len(part) < 3 and part.isascii()):
        after_a_title = "|".join(f"(?<={re.escape(title)})" for title in _TITLES)
        return rf"(?:{after_a_title}){part.capitalize()}(?!{_LETTERS})"
    return _as_a_word(_spellings(part), part)


def _as_a_word(pattern: str, start: str) -> str:
    is_written_without_spaces = unicodedata.east_asian_width(start[0]) == "W"
    return pattern if is_written_without_spaces else rf"(?<!{_LETTERS})(?i:{pattern})(?!{_LETTERS})"


def _spellings(part: str) -> str:
    """With its accents or without."""
    spellings = dict.fromkeys([part, anyascii(part), anyascii(part.translate(_WRITTEN_OUT))])
    return f"(?:{'|'.join(map(re.escape, filter(None, spellings)))})"
