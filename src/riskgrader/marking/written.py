"""Finds the written answers. They are passed to a person as they stand, and never marked here."""

import re
import textwrap
from collections.abc import Sequence

from riskgrader.runner.documents import Prose

MOST_CHARACTERS = 20_000
_MARKER = re.compile(
    r"(?:^[ \t>#*_-]*|[*_]*\b)Answer[ \t]+(\d+\.[ \t]?(?:ex[ \t]?)?\d+)[*_ \t]*(?::[*_]*|$)",
    re.IGNORECASE | re.MULTILINE,
)
_HEADING = re.compile(r"^#{1,6}[ \t]", re.MULTILINE)


def written_answers(prose: Sequence[Prose]) -> dict[str, str]:
    """Each task's text: from its marker to the next marker or heading, within its block or the Markdown after."""
    answers: dict[str, list[str]] = {}
    open_task = None
    for block in prose:
        before, *marked = _MARKER.split(re.sub(r"<!--.*?-->", "", block.text, flags=re.DOTALL))
        if open_task and block.is_markdown and (text := _up_to_heading(before, block)):
            answers[open_task].append(text)
        open_task = open_task if not block.text.strip() else None
        for task, body in zip(marked[::2], marked[1::2], strict=True):
            task_id, text = re.sub(r"\s", "", task).lower(), _up_to_heading(body, block)
            answers.setdefault(task_id, []).append(text)
            open_task = None if body.strip() else task_id
    return {task: "\n\n".join(dict.fromkeys(filter(None, texts)))[:MOST_CHARACTERS] for task, texts in answers.items()}


def _up_to_heading(text: str, block: Prose) -> str:
    return textwrap.dedent(_HEADING.split(text)[0] if block.is_markdown else text).strip()
