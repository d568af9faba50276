"""Which task each part of a document is about, as far as its headings and labels say."""

import bisect
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from riskgrader.prose.alignment import Part, aligned
from riskgrader.prose.labels import Labels
from riskgrader.runner.program import Program
from riskgrader.runner.record import Sighting
from riskgrader.runner.remarks import Prose
from riskgrader.tasks import Task

Position = tuple[int, int]  # A code cell, and a line in it.
NOWHERE: Position = (10**9, 0)

_EXERCISES = re.compile(r"(?i)[\W_\d]*(?:(?:the|my|now|written|part \w+)\W+)*(exercises|questions|answers|homework)\b")
SKIPPED = re.compile(
    r"(?i)\b(skip\w*|to-?do|not (attempted|done|sure|finished|started)|(did ?n.t|did not|could ?n.t|could not) "
    r"(get|do|have|finish|manage|work|attempt)|no time|out of time)\b"
)
_FROM_THE_STARTER = re.compile(
    r"^To check one task|^Run the `check` cell|^If the import fails|^(Keep|Compute) each answer|^The tasks follow"
    r"|^With Returns.csv|^Import your libraries here|^(Names for|Draw) [A-Z]*\d"
)
_BANNER = re.compile(r"\s*[#=*-]{2,}|.*[#=*-]{3}\s*$")
_LIST_OF_ALL = 5  # So many labels with no code between them are a list of questions or answers, not headings.
_LONGEST_EXCUSE = 25
_MOST_PARTS = 2000
_LONGEST_LINE = 1000  # It is searched once for each statement on it.


@dataclass(frozen=True)
class Paragraph:
    text: str
    prose: Prose
    tasks: tuple[str, ...] = ()  # Those whose section it is in.
    heading: int = 0  # Its level, if it is one.
    is_label: bool = False
    is_inferred: bool = False  # No label says that it is in that section.


def word_count(text: str) -> int:
    return len(re.findall(r"[^\W\d_]{2,}", text))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


class Outline:
    def __init__(self, program: Program | None, tasks: Sequence[Task], boilerplate: Sequence[str] = ()) -> None:
        self._program, self._tasks = program, tasks
        self._given = [_words(text) for text in boilerplate]
        self._boilerplate = [re.compile(r"\s+".join(map(re.escape, text.split()))) for text in boilerplate if text]
        self.has_a_walk_through = not all(task.group for task in tasks)
        prose = program.document.prose if program else ()
        self.paragraphs = list(self._read(prose, takes_bare=False))
        if len({task for paragraph in self.paragraphs if paragraph.is_label for task in paragraph.tasks}) < 3:
            self.paragraphs = list(self._read(prose, takes_bare=True))
        self._exercises = {task.id for task in tasks if task.group}
        self.labelled = {task for p in self.paragraphs if p.is_label for task in p.tasks} & self._exercises
        starts = [p for p in self.paragraphs if self._exercises.intersection(p.tasks) or self._opens_exercises(p)]
        self.exercises_begin = min((p.prose.at for p in starts), default=NOWHERE)
        self._sections, self.is_inferred = sorted([*self._code_sections(), *self._ends_of_functions()]), False

    def infer_sections(self, computes: Mapping[Position, Mapping[str, float]]) -> None:
        """For code that no labels head. `computes` says which tasks' values each statement gives."""
        assert self._program
        self.paragraphs = [replace(p, tasks=(), is_inferred=False) if p.is_inferred else p for p in self.paragraphs]
        steps = self._program.statements[:_MOST_PARTS]
        starts = [statement.start for statement in steps]
        evidence: list[Counter[str]] = [Counter() for _ in steps]
        for position, computed in computes.items():
            evidence[max(bisect.bisect(starts, position) - 1, 0)] |= Counter(computed)
        parts: list[tuple[Position, int, Part]] = [
            (start, -1, Part("code", self._program.lines[start[0]][start[1] - 1][:_LONGEST_LINE], found))
            for start, found in zip(starts, evidence, strict=True)
        ]
        for at, p in enumerate(self.paragraphs[:_MOST_PARTS]):
            is_short = word_count(p.text) < (
                4 if p.prose.is_markdown else 12 if p.prose.is_above_code or p.prose.is_title else 0
            )
            is_heading = p.heading or _BANNER.match(p.text) or (is_short and p.prose.is_markdown)
            if p.is_label:  # It may come before its code or after it.
                parts.append((p.prose.at, -1, Part("prose", "", dict.fromkeys(p.tasks, 5))))
            elif not p.tasks and (is_heading or is_short or word_count(p.text) >= 5):
                parts.append(
                    (p.prose.at, at, Part("heading" if is_heading else "title" if is_short else "prose", p.text, {}))
                )
        parts.sort(key=lambda part: part[0])
        tasks = aligned([part for _, _, part in parts], [task for task in self._tasks if task.group])
        self._sections, self.is_inferred = [], True
        for (position, at, _), task in zip(parts, tasks, strict=True):
            about = (task,) if task else ()
            self._sections.append((position, about))
            if at >= 0 and task not in self.labelled:
                self.paragraphs[at] = replace(self.paragraphs[at], tasks=about, is_inferred=True)
        self.exercises_begin = min((position for position, found in self._sections if found), default=NOWHERE)

    def position(self, sighting: Sighting) -> Position:
        """The line that asked for the value: in a function that has a label, or else the outermost."""
        if not self._program:
            return (0, 0)
        for cell, line in reversed(() if self.is_inferred else sighting.lines):
            for function in self._program.functions:
                if function.cell == cell and line in function.lines and self._has_label(cell, function.lines):
                    return cell, line
        return sighting.lines[0] if sighting.lines else self._program.statements[sighting.spot.statement].start

    def tasks_at(self, position: Position) -> tuple[str, ...]:
        found = bisect.bisect(self._sections, position, key=lambda section: section[0])
        return self._sections[found - 1][1] if found else ()

    def is_skipped(self, task: str) -> bool:
        """Whether all that its section says is that it was not done."""
        text = " ".join(paragraph.text for paragraph in self.paragraphs if task in paragraph.tasks)
        return bool(SKIPPED.search(text)) and word_count(text) <= _LONGEST_EXCUSE

    def is_omitted(self, task: str) -> bool:
        """Whether the student labels their exercises, and has no label for this one."""
        return len(self.labelled) >= 3 and task in self._exercises and task not in self.labelled

    def _has_label(self, cell: int, lines: range) -> bool:
        first = bisect.bisect_left(self._sections, (cell, lines.start), key=lambda section: section[0])
        return first < len(self._sections) and self._sections[first][0] < (cell, lines.stop)

    def _opens_exercises(self, paragraph: Paragraph) -> bool:
        return (
            bool(_EXERCISES.match(paragraph.text)) and word_count(paragraph.text) < 10 and paragraph.prose.at > (0, 5)
        )

    def _ends_of_functions(self) -> Iterator[tuple[Position, tuple[str, ...]]]:
        """A function that is named for an exercise is all of that exercise."""
        named = {paragraph.prose.at for paragraph in self.paragraphs if paragraph.is_label}
        for function in self._program.functions if self._program else ():
            if (function.cell, function.lines.start) in named:
                yield (function.cell, function.lines.stop), ()

    def _code_sections(self) -> Iterator[tuple[Position, tuple[str, ...]]]:
        starts = [statement.start for statement in self._program.statements] if self._program else []
        current: tuple[str, ...] = ()
        in_a_row, statements_before = 0, -1
        for paragraph in self.paragraphs:
            if paragraph.tasks != current:
                here = bisect.bisect(starts, paragraph.prose.at)
                is_top_level = paragraph.prose.is_markdown
                in_a_row = in_a_row + 1 if here == statements_before and is_top_level else 1
                current, statements_before = paragraph.tasks, here
                yield paragraph.prose.at, () if in_a_row >= _LIST_OF_ALL else current

    def _read(self, prose: Sequence[Prose | None], takes_bare: bool) -> Iterator[Paragraph]:
        labels, topics = Labels(self._tasks), {task.id: task.topic for task in self._tasks}
        current: tuple[str, ...] = ()
        level, have_begun = 0, not self.has_a_walk_through
        paragraphs = [paragraph for block in prose if block for paragraph in self._paragraphs(block)]
        for at, paragraph in enumerate(paragraphs):
            line = paragraph.text.split("\n")[0]
            is_heading = bool(paragraph.heading or paragraph.prose.is_title or _BANNER.match(line))
            have_begun |= self._opens_exercises(paragraph)
            label = labels.read(line, is_heading, takes_bare)
            if label and label.is_bare and not (have_begun or not word_count(line)):
                near = " ".join(p.text for p in paragraphs[at : at + 2])
                label = label if re.search(topics[label.tasks[0]] or "$^", near, re.IGNORECASE) else None
            if label:
                current, level, have_begun = label.tasks, paragraph.heading, have_begun or label.is_bare
                is_sentence = re.search(r"[.!]\s*$", line) or re.match(r"\W*(\*\*|__)\s+\w", line[label.end :])
                is_only_a_title = is_heading and word_count(line[label.end :]) < (4 if is_sentence else 12)
                rest = paragraph.text[len(line) if is_only_a_title else label.end :].lstrip(" \t\n.:)*_-\N{EM DASH}")
                yield replace(paragraph, text=line, tasks=current, is_label=True, heading=paragraph.heading or 6)
                yield replace(paragraph, text=rest, tasks=current, heading=0)
                continue
            if 0 < paragraph.heading <= (level or 2):
                current = ()
            yield replace(paragraph, tasks=current)

    def _is_given(self, text: str) -> bool:
        """Whether it is a prompt that was wrapped, or that another version of the starter worded a little otherwise."""
        words = _words(text)
        matchers = (SequenceMatcher(None, words, given) for given in self._given if len(words) > 12)
        return any(m.real_quick_ratio() > 0.7 and m.quick_ratio() > 0.7 and m.ratio() > 0.7 for m in matchers)

    def _paragraphs(self, block: Prose) -> Iterator[Paragraph]:
        text = re.sub(r"<!--(?:(?!<!--).)*?-->|\*\*In words[^*]{0,30}\*\*", "", block.text, flags=re.DOTALL)
        for pattern in self._boilerplate:
            text = pattern.sub("", text)
        text = "\n\n".join(part for part in text.split("\n\n") if not self._is_given(part))
        # A label may start any line, so one that looks as if it has one starts a paragraph.
        label = (
            r"[\s#*_=(-]{0,100}"
            r"(?:#|\d(?:[.)]|[ \t]*(?:\n|$))|[a-giv]{1,3}\)|(?i:a|q|ex|exercise|question|task)\W{0,100}\d)"
        )
        starts = rf"\n\s*\n|\n(?={label})|(?<=[^\n])\n(?=#)"
        for part in re.split(starts, text):
            heading = re.match(r"\s*(#{1,6})\s.*", part) if block.is_markdown else None
            if heading:
                yield Paragraph(heading[0].strip(), block, heading=len(heading[1]))
            if (rest := part[heading.end() if heading else 0 :].strip()) and not _FROM_THE_STARTER.search(rest):
                yield Paragraph(rest, block)
