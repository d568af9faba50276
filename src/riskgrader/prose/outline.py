"""Which task each part of a document is about, as far as its headings and labels say."""

import bisect
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from riskgrader.model.tasks import Task
from riskgrader.prose.alignment import Kind, Part, aligned
from riskgrader.prose.labels import Label, Labels
from riskgrader.runner.program import Program
from riskgrader.runner.record import Sighting
from riskgrader.runner.remarks import Prose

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
_LONGEST_LINE = 1000  # Characters. A line is searched once for each of its statements, so a long one is slow.
_WORDS_IN_A_HEADING = 3  # At most, in Markdown that is not marked as a heading.
_WORDS_IN_A_TITLE = 11  # At most, in a comment or a banner.
_WORDS_IN_PROSE = 5  # At least.
_WEIGHT_OF_A_LABEL = 5  # More than any computed value has.


@dataclass(frozen=True)
class Paragraph:
    text: str
    prose: Prose
    tasks: tuple[str, ...] = ()  # Those whose section it is in.
    heading: int = 0  # Its level, if it is one.
    is_label: bool = False
    is_inferred: bool = False  # Its section was worked out, and not read from a label.


class _PlacedPart(NamedTuple):
    position: Position
    part: Part
    paragraph: int | None = None  # The index of the paragraph that takes this part's task.


def _split_at(label: Label, paragraph: Paragraph, is_heading: bool) -> tuple[Paragraph, Paragraph]:
    """The line that has the label, and then the words that follow the label or its title."""
    line = paragraph.text.split("\n")[0]
    after = line[label.end :]
    is_sentence = re.search(r"[.!]\s*$", line) or re.match(r"\W*(\*\*|__)\s+\w", after)
    is_only_a_title = is_heading and word_count(after) <= (_WORDS_IN_A_HEADING if is_sentence else _WORDS_IN_A_TITLE)
    rest = paragraph.text[len(line) if is_only_a_title else label.end :].lstrip(" \t\n.:)*_-\N{EM DASH}")
    return (
        replace(paragraph, text=line, tasks=label.tasks, is_label=True, heading=paragraph.heading or 6),
        replace(paragraph, text=rest, tasks=label.tasks, heading=0),
    )


def word_count(text: str) -> int:
    return len(re.findall(r"[^\W\d_]{2,}", text))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _kind_of(paragraph: Paragraph) -> Kind | None:
    """None if it says too little to show which task it is about."""
    prose, words = paragraph.prose, word_count(paragraph.text)
    if paragraph.heading or _BANNER.match(paragraph.text):
        return "heading"
    if prose.is_markdown and words <= _WORDS_IN_A_HEADING:
        return "heading"
    introduces_code = not prose.is_markdown and (prose.is_above_code or prose.is_title)
    if introduces_code and words <= _WORDS_IN_A_TITLE:
        return "title"
    return "prose" if words >= _WORDS_IN_PROSE else None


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
        """Divides the work into tasks where labels do not. `computes` says which tasks' values each statement gives."""
        self.paragraphs = [replace(p, tasks=(), is_inferred=False) if p.is_inferred else p for p in self.paragraphs]
        parts = sorted([*self._code_parts(computes), *self._prose_parts()], key=lambda placed: placed.position)
        tasks = aligned([placed.part for placed in parts], [task for task in self._tasks if task.group])
        self._sections, self.is_inferred = [], True
        for (position, _, at), task in zip(parts, tasks, strict=True):
            about = (task,) if task else ()
            self._sections.append((position, about))
            if at is not None and task not in self.labelled:
                self.paragraphs[at] = replace(self.paragraphs[at], tasks=about, is_inferred=True)
        self.exercises_begin = min((position for position, about in self._sections if about), default=NOWHERE)

    def _code_parts(self, computes: Mapping[Position, Mapping[str, float]]) -> Iterator[_PlacedPart]:
        """One for each statement, with the strongest evidence for each task that is computed within it."""
        assert self._program
        starts = [statement.start for statement in self._program.statements[:_MOST_PARTS]]
        evidence: list[Counter[str]] = [Counter() for _ in starts]
        for position, computed in computes.items():
            statement = max(bisect.bisect(starts, position) - 1, 0)
            evidence[statement] |= Counter(computed)
        for (cell, line), weights in zip(starts, evidence, strict=True):
            text = self._program.lines[cell][line - 1][:_LONGEST_LINE]
            yield _PlacedPart((cell, line), Part("code", text, weights))

    def _prose_parts(self) -> Iterator[_PlacedPart]:
        for at, paragraph in enumerate(self.paragraphs[:_MOST_PARTS]):
            if paragraph.is_label:  # It counts as prose and not as a heading, since it may follow its code.
                weights = dict.fromkeys(paragraph.tasks, _WEIGHT_OF_A_LABEL)
                yield _PlacedPart(paragraph.prose.at, Part("prose", "", weights))
            elif not paragraph.tasks and (kind := _kind_of(paragraph)):
                yield _PlacedPart(paragraph.prose.at, Part(kind, paragraph.text, {}), at)

    def position(self, sighting: Sighting) -> Position:
        """The line that a value belongs to: its line in a labelled function, or else the outermost call."""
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
        """Whether its section says only that the task was not done."""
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
        """If a function is named for an exercise, that exercise's section ends where the function does."""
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
            may_number_a_step = not have_begun and word_count(line) > 0
            if label and label.is_bare and may_number_a_step:
                near = " ".join(p.text for p in paragraphs[at : at + 2])
                label = label if re.search(topics[label.tasks[0]] or "$^", near, re.IGNORECASE) else None
            if label:
                current, level, have_begun = label.tasks, paragraph.heading, have_begun or label.is_bare
                yield from _split_at(label, paragraph, is_heading)
                continue
            if 0 < paragraph.heading <= (level or 2):
                current = ()
            yield replace(paragraph, tasks=current)

    def _is_given(self, text: str) -> bool:
        """Whether it is nearly one of the starter's prompts, which may have been rewrapped or reworded."""
        words = _words(text)
        matchers = (SequenceMatcher(None, words, given) for given in self._given if len(words) > 12)
        return any(m.real_quick_ratio() > 0.7 and m.quick_ratio() > 0.7 and m.ratio() > 0.7 for m in matchers)

    def _paragraphs(self, block: Prose) -> Iterator[Paragraph]:
        text = re.sub(r"<!--(?:(?!<!--).)*?-->|\*\*In words[^*]{0,30}\*\*", "", block.text, flags=re.DOTALL)
        for pattern in self._boilerplate:
            text = pattern.sub("", text)
        text = "\n\n".join(part for part in text.split("\n\n") if not self._is_given(part))
        # A label need not follow a blank line, so any line that looks like one starts a paragraph.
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
