"""What is handed to others: starters, assignment repositories and the Gradescope autograder."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

# These make scripts and Markdown, not HTML, so nothing is escaped.
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), undefined=StrictUndefined, keep_trailing_newline=True
)


def rendered(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def template_text(template: str) -> str:
    return (Path(__file__).parent / "templates" / template).read_text("utf-8")
