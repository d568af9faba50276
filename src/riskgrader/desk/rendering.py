"""Students' Markdown, notebooks and attachments, made into HTML that cannot run script."""

import base64
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from riskgrader.reports.listing import highlighted
from riskgrader.reports.text import printable
from riskgrader.runner.documents import Document

_MATHS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "mfrac", "msqrt", "mroot"),
    *("mover", "munder", "munderover", "mstyle", "mtable", "mtr", "mtd"),
}
_TAGS = (nh3.ALLOWED_TAGS - {"a", "area", "map", "nav", "header", "footer", "aside", "h1", "h2"}) | _MATHS
_ATTRIBUTES = {"img": {"src", "alt"}, "math": {"display"}, "mi": {"mathvariant"}, "td": {"colspan"}, "th": {"colspan"}}
_PICTURE = re.compile(r"data:image/(png|jpeg|gif);base64,[\w+/=\s]+")
_MOST_CHARACTERS = 200_000
_MOST_PAGES = 50


def _maths(source: str, options: dict[str, Any]) -> str:
    try:
        return str(convert(source[:2000], display="block" if options["display_mode"] else "inline"))
    except Exception:  # It raises whatever the malformed LaTeX leads it to.
        return f"<code>{escape(source)}</code>"


# A student's own tags are shown as text, since "p<0.05 and q>1" must not vanish as one.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, allow_digits=False, double_inline=True, renderer=_maths)


def cleaned(html: str) -> Markup:
    """Pictures must be within the text itself, so nothing is fetched. Headings do not outrank the page's own."""

    def allowed(tag: str, name: str, value: str) -> str | None:
        return value if name != "src" or _PICTURE.fullmatch(value) else None

    html = re.sub(r"(</?)h[1-6]\b", r"\1h3", html)
    return Markup(nh3.clean(html, _TAGS, attributes=_ATTRIBUTES, attribute_filter=allowed, url_schemes={"data"}))


@lru_cache(maxsize=512)
def markdown(text: str) -> Markup:
    text = re.sub(r"\\[()]", "$", re.sub(r"\\[\[\]]", "$$", printable(text)))
    return cleaned(_MARKDOWN.render(text))


def picture(content: bytes, kind: str = "png") -> Markup:
    return cleaned(
        f'<img alt="A figure of theirs" src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
    )


def _code(source: str, first_line: int, heading: str) -> Markup:
    rows = (
        Markup("<div><i>{}</i><span>{}</span></div>").format(*row) for row in enumerate(highlighted(source), first_line)
    )
    return Markup('<div class="code"><p>{}</p>{}</div>').format(heading, Markup().join(rows))


def _plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(printable(re.sub(r"\x1b\[[\d;]*m", "", text[:_MOST_CHARACTERS])))


def whole_work(document: Document, content: bytes) -> Iterator[Markup]:
    """Its prose and code in order, with any outputs that were saved in it."""
    saved: list[Any] = []
    with suppress(ValueError, KeyError, TypeError):
        saved = json.loads(content.decode("utf-8-sig", "replace"))["cells"]
    for at in range(len(document.cells) + 1):
        yield from (markdown(p.text) for p in document.prose if p and p.is_markdown and p.at[0] == at)
        for cell in document.cells[at : at + 1]:
            yield _code(cell.source, cell.first_line, f"Cell {cell.number}" if cell.number else "")
            with suppress(LookupError, TypeError, ValueError, AttributeError):  # Outputs may be in any state.
                yield from map(_output, saved[(cell.number or 0) - 1]["outputs"][:50])


def _output(output: dict[str, Any]) -> Markup:
    data = output.get("data", {})
    for kind in ("png", "jpeg"):
        if f"image/{kind}" in data:
            return picture(base64.b64decode("".join(data[f"image/{kind}"])), kind)
    if "<table" in (html := "".join(data.get("text/html", ""))):
        return Markup('<div class="scroll" tabindex="0">{}</div>').format(cleaned(html[:_MOST_CHARACTERS]))
    return _plain("".join(data.get("text/plain") or output.get("text") or output.get("evalue", "")))


def attachment(path: Path) -> Markup:
    """Its words or its picture. The file itself is only ever downloaded, since a PDF or HTML file can hold script."""
    suffix = path.suffix[1:]
    if suffix in ("png", "jpg", "jpeg"):
        return picture(path.read_bytes(), "png" if suffix == "png" else "jpeg")
    try:
        text = _words_in(path, suffix)
    except Exception:  # The libraries raise whatever a damaged file leads them to.
        text = ""
    if not text.strip():
        return Markup("<p>No words can be read from it here. Download it to look.</p>")
    return cleaned(text[:_MOST_CHARACTERS]) if suffix == "html" else markdown(text) if suffix == "md" else _plain(text)


def _words_in(path: Path, suffix: str) -> str:
    if suffix == "pdf":
        from pypdf import PdfReader

        return "\n\n".join(page.extract_text() for page in PdfReader(path).pages[:_MOST_PAGES])
    if suffix == "docx":
        import docx

        return "\n\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(path.read_bytes())).paragraphs)
    return path.read_text("utf-8-sig", "replace") if suffix in ("txt", "md", "tex", "html") else ""
