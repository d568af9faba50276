"""Finds the written answers. They are passed to a person as they stand, and never marked here."""

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from riskgrader.model.results import WrittenAnswer, shown, total
from riskgrader.model.tasks import Task
from riskgrader.prose.outline import SKIPPED, Outline, Paragraph, word_count
from riskgrader.runner.remarks import Prose

MOST_CHARACTERS = 20_000
_MARKER = re.compile(
    r"(?:^[ \t>#*_-]*|[*_]{0,20}\b)Answer[ \t]+"
    r"(\d+\.[ \t]?(?:ex[ \t]?)?\d+|\d+\.\w*[a-z0-9]|[a-z]{1,3}\d+(?:\.\d+|[a-z])?)[*_ \t]*(?::[*_]*|$)",
    re.IGNORECASE | re.MULTILINE,
)
_TASK = r"(?:[1-9]\d?\.(?:ex ?)?\d\b|(?:exercise|task|question|part|ex)\.? ?\d)"
_SECTION = re.compile(r"^##?[ \t]", re.MULTILINE)


_MOST_PARAGRAPHS = 50
_SENTENCE = 8  # Words. A shorter comment is about the code beside it.


@dataclass(frozen=True)
class Words:
    answers: dict[str, str]  # By task.
    sections: frozenset[str]  # The tasks that have words of their own, and not only a mention among another's.
    unplaced: str  # Prose that may answer any task.
    prose: tuple[Prose, ...]  # All the work's prose, for tracing where an answer came from.
    marked: frozenset[str]  # The tasks whose words follow a marker, such as "Answer 10.ex3:".


def placed(outline: Outline, marked: Mapping[str, str], tasks: Sequence[Task]) -> Words:
    """Each task's words: those after its marker, else those in its section, else those on its topic."""
    paragraphs = [paragraph for paragraph in outline.paragraphs if _is_prose(paragraph)]
    after_markers = {task: text for task, text in marked.items() if text}
    marked_text = "\n".join(marked.values())
    # An instructor's question always needs a marker, so it does not show whether the student uses them by choice.
    uses_markers = any(task.id in marked and not task.is_the_instructors for task in tasks)

    unmarked = [p for p in paragraphs if _MARKER.sub("", p.text).strip() not in marked_text]
    found, unplaced = _shared_out(unmarked, outline, tasks, uses_markers)
    # A student may answer where the topic came up, long before the exercise.
    for task in tasks:
        if task.written and task.topic and task.id not in found:
            found[task.id] = [] if uses_markers else _on_the_topic(task, paragraphs, marked_text)
    answers = {task: _as_one_answer(texts) for task, texts in found.items()}

    unplaced += _may_answer_another(answers, after_markers, marked, tasks)
    answers |= after_markers
    return Words(
        answers=answers,
        sections=frozenset(after_markers) | _with_own_words(paragraphs, outline, tasks),
        unplaced="\n\n".join(filter(None, unplaced))[:MOST_CHARACTERS],
        prose=tuple(dict.fromkeys(paragraph.prose for paragraph in outline.paragraphs)),
        marked=frozenset(after_markers),
    )


def _may_answer_another(
    unmarked: Mapping[str, str], after_markers: Mapping[str, str], markers: Collection[str], tasks: Sequence[Task]
) -> list[str]:
    """Words that are placed with one task, and that a marker should see beside the others too."""
    # Words under a task that asks for none may answer its neighbour.
    texts = [unmarked[task.id] for task in tasks if task.id in unmarked and not (task.written or task.choice)]
    # If an instructor's question has no marker, its answer may be inside any other.
    if any(task.is_the_instructors and task.id not in markers for task in tasks):
        texts += {**unmarked, **after_markers}.values()
    return texts


def _shared_out(
    paragraphs: Sequence[Paragraph], outline: Outline, tasks: Sequence[Task], uses_markers: bool
) -> tuple[dict[str, list[str]], list[str]]:
    """Returns each task's paragraphs, and the paragraphs that belong to no task but may be an answer."""
    found: dict[str, list[str]] = {}
    unplaced = []
    for paragraph in paragraphs:
        owners = _owners(paragraph, outline, tasks)
        for owner in owners:
            found.setdefault(owner, []).append(paragraph.text)
        is_about_code = not paragraph.prose.is_markdown and (paragraph.prose.is_above_code or uses_markers)
        if not owners and not is_about_code and word_count(paragraph.text) >= _SENTENCE:
            unplaced.append(paragraph.text)
    return found, unplaced


def _owners(paragraph: Paragraph, outline: Outline, tasks: Sequence[Task]) -> list[str]:
    """In doubt it goes to several tasks, since a person can skip extra words but cannot mark missing ones."""
    exercises = {task.id for task in tasks if task.group}
    owners = [task for task in paragraph.tasks if task in exercises]
    if paragraph.is_inferred or not owners:
        owners += _tasks_by_topic(paragraph, outline, tasks)
    return owners


def _on_the_topic(task: Task, paragraphs: Sequence[Paragraph], marked_text: str) -> list[str]:
    sentences = (p.text for p in paragraphs if word_count(p.text) >= _SENTENCE and p.text not in marked_text)
    return [text for text in sentences if re.search(task.topic, text, re.IGNORECASE)]


def _with_own_words(paragraphs: Sequence[Paragraph], outline: Outline, tasks: Sequence[Task]) -> set[str]:
    """The tasks with prose in their section. If the section was only inferred, the prose must be on the topic."""
    found: set[str] = set()
    for paragraph in paragraphs:
        if not paragraph.is_inferred:
            found.update(paragraph.tasks)
        elif not SKIPPED.search(paragraph.text):
            found |= set(paragraph.tasks).intersection(_tasks_by_topic(paragraph, outline, tasks, fewest_words=1))
    return found


def _as_one_answer(texts: Sequence[str]) -> str:
    return "\n\n".join(dict.fromkeys(texts))[:MOST_CHARACTERS]


def _is_prose(paragraph: Paragraph) -> bool:
    if paragraph.heading or paragraph.prose.is_title:
        return False
    is_under_a_label = bool(paragraph.tasks) and not paragraph.is_inferred
    may_be_about_code = paragraph.prose.is_above_code and not is_under_a_label
    fewest_words = _SENTENCE if may_be_about_code else 1
    return word_count(_MARKER.sub("", paragraph.text)) >= fewest_words


def _tasks_by_topic(
    paragraph: Paragraph, outline: Outline, tasks: Sequence[Task], fewest_words: int = _SENTENCE
) -> list[str]:
    """The tasks whose topic it mentions, of those that have no label in the work."""
    if paragraph.prose.at < outline.exercises_begin or word_count(paragraph.text) < fewest_words:
        return []
    unlabelled = (task for task in tasks if task.topic and task.id not in outline.labelled)
    return [task.id for task in unlabelled if re.search(task.topic, paragraph.text, re.IGNORECASE)]


def marked_answers(prose: Sequence[Prose | None], questions: Mapping[str, str]) -> dict[str, str]:
    """Each task's text, from its marker or its question to the next marker, section or code.

    In doubt it takes too much, since a person can skip extra words but cannot mark missing ones.
    """
    answers: dict[str, list[str]] = {}
    task, after_code = None, False
    a_task = "|".join([_TASK, *map(re.escape, questions)])
    for block in prose:
        if block is None or block.is_title:
            after_code |= block is None
            continue
        before, *marked = _MARKER.split(_with_markers(block.text, questions))
        # Code ends an answer, unless the answer is still empty and Markdown follows the code.
        if task and after_code and (answers[task] or not block.is_markdown or _SECTION.match(before.lstrip())):
            task = None
        if task and (re.match(rf"(?i)[\W_]*(?:{a_task})", before) or not _extend(answers[task], before, block, a_task)):
            task = None
        for label, body in zip(marked[::2], marked[1::2], strict=True):
            typed = re.sub(r"\s", "", label).lower()
            task_id = next((known for known in questions if known.lower() == typed), typed)
            task = task_id if _extend(answers.setdefault(task_id, []), body, block, a_task) else None
        after_code = after_code and not block.text.strip()
    return {task: _as_one_answer(texts) for task, texts in answers.items()}


def _with_markers(text: str, questions: Mapping[str, str]) -> str:
    """Turns each question into a marker, since students delete the marker or write above it."""
    for task, question in filter(all, questions.items()):
        words = r"\s+".join(map(re.escape, question.split()))
        text = re.sub(rf"(?:\*\*In words[^*]{{0,30}}\*\*\s+)?{words}", f"\nAnswer {task}:", text)
    return re.sub(r"<!--(?:(?!<!--).)*?-->", "", text, flags=re.DOTALL)


def _extend(texts: list[str], text: str, block: Prose, a_task: str) -> bool:
    """Add this text, up to any heading that ends the answer, and say whether the answer may go on."""
    kept = text
    if block.is_markdown:
        kept = re.split(rf"(?im)^#{{1,6}}[ \t].*?\b(?:{a_task})", text)[0]
        if section := _SECTION.search(kept, 0 if texts else len(kept) - len(kept.lstrip()) + 1):
            kept = kept[: section.start()]
    texts += filter(None, [textwrap.dedent(kept).strip()])
    return kept == text


def written_answer(task: Task, words: Words, for_choices: float, is_computed: bool) -> WrittenAnswer | None:
    """`for_choices` are the points of choices that the student made in words."""
    part, text = task.written, words.answers.get(task.id, "")
    if not (part or for_choices):
        return None
    is_flagged = part and part.forbidden_phrase and part.forbidden_phrase in re.sub(r"\W+", " ", text.lower())
    question = [part.question if part else "", f"{task.choice} ({shown(for_choices)} points)" if for_choices else ""]
    may_be_elsewhere = bool(words.unplaced or (for_choices and is_computed))
    sources = _sources(text, words.prose)
    is_a_guess = task.id not in words.marked and any(source.is_string for source in sources)
    return WrittenAnswer(
        question=" ".join(filter(None, question)),
        text=text,
        max_score=total(part.points if part else 0, for_choices),
        mark=None if text or may_be_elsewhere else 0,
        flag=f'Uses the forbidden phrase "{part.forbidden_phrase}".' if part and is_flagged else "",
        may_be_elsewhere=may_be_elsewhere,
        is_markdown=bool(sources) and all(source.is_markdown for source in sources),
        guess="These words are from a docstring or a string in the code, so may not be meant as the answer."
        if is_a_guess
        else "",
    )


def _sources(text: str, prose: Sequence[Prose]) -> list[Prose]:
    """The stretches of prose that the answer's paragraphs begin in."""
    openings = [part.strip().partition("\n")[0] for part in text.split("\n\n")[:_MOST_PARAGRAPHS] if part.strip()]
    return [source for source in prose if any(opening in source.text for opening in openings)]
