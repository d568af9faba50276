"""What is handed to others: starters, assignment repositories and the Gradescope autograder."""

from importlib import metadata
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from riskgrader.errors import UsageError

# These make scripts and Markdown, not HTML, so nothing is escaped.
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), undefined=StrictUndefined, keep_trailing_newline=True
)


def rendered(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def requirements() -> list[str]:
    try:
        return [line for line in metadata.requires("riskgrader") or () if "extra ==" not in line]
    except metadata.PackageNotFoundError as error:
        raise UsageError("Install the kit with pip first: its list of libraries is taken from there.") from error


def template_text(template: str) -> str:
    return (Path(__file__).parent / "templates" / template).read_text("utf-8")
