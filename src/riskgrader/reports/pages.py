"""The HTML pages. Each is one file that needs no network."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from riskgrader.model.results import Result, shown
from riskgrader.reports import chart, listing, text
from riskgrader.reports.progress import Progress


def _with_code_spans(message: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text.printable(message)))))


def _printable(value: Any) -> Any:
    return text.printable(value) if type(value) is str else value


PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
PAGES.filters.update(points=shown, prose=_with_code_spans)
PAGES.globals.update(text=text, geometry=chart, listing=listing)


def feedback_page(result: Result, title: str) -> str:
    return PAGES.get_template("feedback.html").render(result=result, title=title)


def notebook_verdict(progress: Progress) -> str:
    return PAGES.get_template("notebook.html").render(progress=progress)
