"""Finds the written answers. They are passed to a person as they stand, and never marked here."""

import re
import textwrap
from collections.abc import Mapping, Sequence

from riskgrader.runner.documents import Prose

MOST_CHARACTERS = 20_000
_MARKER = re.compile(
    r"(?:^[ \t>#*_-]*|[*_]*\b)Answer[ \t]+(\d+\.[ \t]?(?:ex[ \t]?)?\d+)[*_ \t]*(?::[*_]*|$)",
    re.IGNORECASE | re.MULTILINE,
)
_TASK = r"(?:[1-9]\d?\.(?:ex ?)?\d\b|(?:exercise|task|question|part|ex)\.? ?\d)"
_TASK_HEADING = re.compile(rf"^#{{1,6}}[ \t].*?\b{_TASK}", re.IGNORECASE | re.MULTILINE)
_OPENS_A_TASK = re.compile(rf"[\W_]*{_TASK}", re.IGNORECASE)
_SECTION = re.compile(r"^##?[ \t]", re.MULTILINE)


def written_answers(prose: Sequence[Prose | None], questions: Mapping[str, str]) -> dict[str, str]:
    """Each task's text, from its marker or its question to the next marker, section or code.

    When in doubt it takes too much, which a marker can skip, since words that are left out lose marks.
    """
    answers: dict[str, list[str]] = {}
    task, after_code = None, False
    for block in prose:
        if block is None:
            after_code = True
            continue
        before, *marked = _MARKER.split(_with_markers(block.text, questions))
        # An answer that has not begun may wait below the code, in Markdown.
        if task and after_code and (answers[task] or not block.is_markdown or _SECTION.match(before.lstrip())):
            task = None
        if task and (_OPENS_A_TASK.match(before) or not _extend(answers[task], before, block)):
            task = None
        for label, body in zip(marked[::2], marked[1::2], strict=True):
            task_id = re.sub(r"\s", "", label).lower()
            task = task_id if _extend(answers.setdefault(task_id, []), body, block) else None
        after_code = after_code and not block.text.strip()
    return {task: "\n\n".join(dict.fromkeys(texts))[:MOST_CHARACTERS] for task, texts in answers.items()}


def _with_markers(text: str, questions: Mapping[str, str]) -> str:
    """Students type over the marker, or straight under the question."""
    for task, question in questions.items():
        words = r"\s+".join(map(re.escape, question.split()))
        text = re.sub(rf"(?:\*\*In words[^*]{{0,30}}\*\*\s+)?{words}", f"\nAnswer {task}:", text)
    return re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)


def _extend(texts: list[str], text: str, block: Prose) -> bool:
    """Add this text, up to any heading that ends the answer, and say whether the answer may go on."""
    kept = text
    if block.is_markdown:
        kept = _TASK_HEADING.split(text)[0]
        if section := _SECTION.search(kept, 0 if texts else len(kept) - len(kept.lstrip()) + 1):
            kept = kept[: section.start()]
    texts += filter(None, [textwrap.dedent(kept).strip()])
    return kept == text
