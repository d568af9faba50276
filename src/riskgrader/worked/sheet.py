"""Reads the Markdown of a worked solution: its headings, prompts, written parts and model answers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from riskgrader.common.errors import UsageError
from riskgrader.prose.outline import Position
from riskgrader.runner.documents import Document
from riskgrader.runner.remarks import Prose
from riskgrader.runner.syntax import CELL_MARKER

_POINTS = r"[(\[] *(?P<points>\d+(?:\.\d+)?) *(?:points?|marks?|pts?)\.? *[)\]]"
_ID = (
    r"(?:(?:Question|Exercise|Task|Problem|Part) +(?=\d)|(?P<letters>[A-Z]{1,3}))?"
    r"(?P<number>\d{1,2}(?:\.\d{1,2})?)(?:\((?P<within>[a-z])\)|(?P<part>[a-z])\b)?"
)
HEADING = re.compile(rf"[#* ]*{_ID}(?!\w)[ .:)\u2013\u2014-]*(?P<title>[^\n]{{0,200}}?) *{_POINTS}[ *#]*")
_IN_WORDS = re.compile(rf"(?i)[ *]*In words *(?:{_POINTS})?[.:]?\*\*[.:]? *(?P<rest>.*)")
_LABELLED = re.compile(r"[ *>]*(?P<what>Answer|Model answer|Solution|Rubric)(?: +[\w.()]{1,8})?[* ]*:[* ]*(?P<rest>.*)")
_HINT = re.compile(r"[ *>]*Hint +[A-Z]{0,3}\d[\w.()]{0,7}[* ]*:[* ]*(?P<rest>.*)")
_OTHER_HEADING = re.compile(r"#{1,2} +\S")


@dataclass
class Question:
    id: str
    title: str
    points: float  # For its code and its words together.
    start: Position
    lines: dict[str, list[str]] = field(default_factory=dict)  # Of its "prompt", "question", "answer" and "rubric".
    hints: list[list[str]] = field(default_factory=list)  # The lines of each.
    written_points: float = 0
    last_prompt: Position = (0, 0)

    def add(self, part: str, line: str, position: Position) -> None:
        self.lines.setdefault(part, []).append(line)
        if part == "prompt" and line.strip():
            self.last_prompt = position

    def text(self, part: str) -> str:
        return re.sub(r"\n{3,}", "\n\n", "\n".join(self.lines.get(part, ()))).strip()


@dataclass(frozen=True)
class Sheet:
    title: str
    introduction: str
    questions: list[Question]

    def question_at(self, position: Position) -> Question | None:
        return next((each for each in reversed(self.questions) if each.start <= position), None)

    @property
    def words(self) -> str:
        """All that students are told."""
        return "\n".join([self.introduction, *(each.text("prompt") for each in self.questions)])


def read_sheet(document: Document) -> Sheet:
    opening = Question("", "", 0, (0, 0))
    questions, part, preface = [opening], "prompt", list[str]()
    in_a_hint: list[str] = []
    for position, line in _markdown_lines(document):
        current = questions[-1]
        if not line.strip():  # A hint is one paragraph.
            in_a_hint = []
        if heading := HEADING.fullmatch(line):
            questions.append(_question(heading, position, preface))
            part, preface, in_a_hint = "prompt", [], []
        elif current is opening:  # Before the first question, nothing is markup.
            current.add("prompt", line, position)
        elif in_words := _IN_WORDS.match(line):
            if not in_words["points"]:
                raise UsageError(f"{current.id} needs the points of its written part: **In words (4 points).** Why...?")
            current.written_points += float(in_words["points"])
            current.add(part := "question", in_words["rest"], position)
        elif hint := _HINT.match(line):
            current.hints.append(in_a_hint := [hint["rest"]])
        elif in_a_hint and line.strip() and not _LABELLED.match(line):
            in_a_hint.append(line.strip())
        elif labelled := _LABELLED.match(line):
            part = "rubric" if labelled["what"] == "Rubric" else "answer"
            current.add(part, labelled["rest"], position)
        elif preface or _OTHER_HEADING.match(line):
            preface.append(line)  # A heading with no points introduces the next question.
        else:
            current.add(part, line, position)
    title = re.match(r"# +(.*)", opening.text("prompt"))
    introduction = opening.text("prompt")[title.end() if title else 0 :].strip()
    return Sheet(title[1].strip() if title else "", introduction, _without_containers(questions[1:]))


def _question(heading: re.Match[str], position: Position, preface: list[str]) -> Question:
    identifier = f"{heading['letters'] or 'Q'}{heading['number']}{heading['within'] or heading['part'] or ''}"
    above = [re.sub(r"^#+ +(.*)", r"**\1**", line) for line in preface]
    return Question(identifier, heading["title"].strip(" *"), float(heading["points"]), position, {"prompt": above})


def _without_containers(questions: list[Question]) -> list[Question]:
    """Q2 is only a heading for Q2a and Q2b, and its text goes to the first of them."""
    kept: list[Question] = []
    for question, following in zip(questions, [*questions[1:], None], strict=False):
        if following and re.fullmatch(rf"{re.escape(question.id)}(\.\d+|[a-z])", following.id):
            following.lines["prompt"][:0] = question.lines["prompt"]
            following.start = question.start
        elif any(question.id.lower() == other.id.lower() for other in kept):
            raise UsageError(f"two headings have the id {question.id}.")
        else:
            kept.append(question)
    return kept


def _markdown_lines(document: Document) -> Iterator[tuple[Position, str]]:
    for block in filter(None, document.prose):
        if block.is_markdown or _is_markdown_in_comments(block, document):
            text = re.sub(r"(?s)<!--.*?-->", "", block.text)
            yield from ((block.at, line.rstrip()) for line in [*text.split("\n"), ""])


def _is_markup(line: str) -> bool:
    return bool(HEADING.fullmatch(line) or any(pattern.match(line) for pattern in (_IN_WORDS, _LABELLED, _HINT)))


def _is_markdown_in_comments(block: Prose, document: Document) -> bool:
    """In a script, that is a `[markdown]` cell or a comment that has the markup."""
    cell, line = block.at
    lines = document.cells[cell].source.split("\n") if cell < len(document.cells) else []
    if block.is_title or line > len(lines) or not lines[line - 1].startswith("#"):
        return False
    markers = [each for each in lines[:line] if CELL_MARKER.match(each)]
    if markers and re.search(r"\[(markdown|md)\]", markers[-1]):
        return True
    is_a_script = document.cells[cell].number is None
    has_markup = any(map(_is_markup, block.text.split("\n")))
    return is_a_script and has_markup
