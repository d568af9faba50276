"""Turns a student's file into HTML that cannot run script. `previews` runs this as a program."""

import base64
import io
import json
import pickle
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from markupsafe import Markup

from riskgrader.cohort.anonymity import Mask
from riskgrader.common.errors import UngradableError
from riskgrader.common.files import UNREAD, decoded
from riskgrader.reports.listing import highlighted
from riskgrader.runner.documents import SUFFIXES, Document, read_document
from riskgrader.viewing.previews import Preview, Wanted
from riskgrader.viewing.rendering import cleaned, markdown, picture, plain

PAGES_AT_ONCE = 10
_PAGE_WIDTH = 1100  # Pixels.
_MOST_CHARACTERS = 200_000
_MOST_OUTPUTS = 50
_TEXT = (".txt", ".md", ".tex", ".csv", ".r", ".rmd", ".m", ".json", ".rtf", *SUFFIXES)


def converted(wanted: Wanted) -> Preview:
    shown = _converted(wanted)
    shown.html = wanted.mask.in_html(str(shown.html))
    return shown


def _converted(wanted: Wanted) -> Preview:
    suffix = PurePosixPath(wanted.name).suffix.lower()
    if suffix == ".pdf":
        return _pdf(wanted)
    if suffix == ".docx":
        return _word(wanted)
    if document := _document(wanted.name, wanted.content):
        return _code(document, wanted)
    if suffix in (".html", ".htm"):
        html = _text(wanted.content)
        shown = cleaned(html)
        return Preview(shown, _pictures_left_out(html.count("<img"), shown))
    if suffix in _TEXT:
        text, left_out = wanted.mask(_text(wanted.content)), ""
        if len(text) > _MOST_CHARACTERS:
            left_out = "Only its beginning is shown."
        elif UNREAD in text:
            left_out = f"Some characters are not UTF-8, and are shown as {UNREAD}."
        return Preview((markdown if suffix == ".md" else plain)(text[:_MOST_CHARACTERS]), left_out)
    return Preview(left_out="This kind of file cannot be shown here.")


def _text(content: bytes) -> str:
    return decoded(content, marks_unread=True)


def _document(name: str, content: bytes) -> Document | None:
    with suppress(UngradableError):
        return read_document(name, content)
    return None


def _pictures_left_out(count: int, html: str) -> str:
    missing = count - html.count(' src="data:')
    return f"Pictures that cannot be shown here: {missing}." if missing > 0 else ""


def _pdf(wanted: Wanted) -> Preview:
    """As pictures of its pages, so that figures, maths and handwriting are all there."""
    import pypdfium2

    pdf, blocks = pypdfium2.PdfDocument(wanted.content), []
    last = min(wanted.first_page + PAGES_AT_ONCE - 1, len(pdf))
    for number in range(wanted.first_page, last + 1):
        page, saved = pdf[number - 1], io.BytesIO()
        _page_picture(page, wanted.mask).save(saved, "jpeg", quality=80)
        blocks.append(Markup("<h3>Page {} of {}</h3>").format(number, len(pdf)) + picture(saved.getvalue(), "jpeg"))
        if words := page.get_textpage().get_text_bounded().replace("\r", "").strip():
            blocks.append(Markup("<details><summary>Its words</summary>{}</details>").format(plain(words)))
    return Preview(Markup().join(blocks), next_page=last + 1 if last < len(pdf) else 0)


def _page_picture(page: Any, mask: Mask) -> Any:
    from PIL import ImageDraw

    rotation = page.get_rotation()
    page.set_rotation(0)  # The places of its letters are those on the page before it is turned.
    scale, letters = _PAGE_WIDTH / max(page.get_width(), page.get_height() / 2), page.get_textpage()
    image = page.render(scale=scale).to_pil().convert("RGB")
    page_left, _, _, page_top = page.get_bbox()
    text = "".join(letters.get_text_range(at, 1)[:1] or " " for at in range(letters.count_chars()))
    for start, end in mask.spans(text.replace("\r", "\n")):
        for left, bottom, right, top in (letters.get_charbox(at, loose=True) for at in range(start, end)):
            corners = (left - page_left - 1, page_top - top - 1, right - page_left + 1, page_top - bottom + 1)
            ImageDraw.Draw(image).rectangle([scale * corner for corner in corners], fill="black")
    return image.rotate(-rotation, expand=True)


def _word(wanted: Wanted) -> Preview:
    import mammoth

    result = mammoth.convert_to_html(io.BytesIO(wanted.content))
    html = cleaned(result.value)
    left_out = [_pictures_left_out(result.value.count("<img"), html)]
    if any("element" in message.message for message in result.messages):
        left_out.append("It has equations, charts or other parts that cannot be shown here.")
    return Preview(html, " ".join(filter(None, left_out)))


def _code(document: Document, wanted: Wanted) -> Preview:
    """Its prose and code in order, with any outputs and pictures that were saved in it."""
    other = _document(*wanted.beside) if wanted.beside else None
    others_lines = {line.strip() for line in wanted.mask(other.code).split("\n")} if other else None
    others_prose = {part.text for part in other.prose if part} if other else None
    saved: list[Any] = []
    with suppress(ValueError, KeyError, TypeError):
        saved = list(json.loads(wanted.content)["cells"])
    blocks, outputs = [], []
    prose: dict[int, list[str]] = {}
    for part in document.prose:
        if part and part.is_markdown:
            prose.setdefault(part.at[0], []).append(part.text)
    for at in range(len(document.cells) + 1):
        for text in prose.get(at, ()):
            style = "differs" if others_prose is not None and text not in others_prose else ""
            blocks.append(Markup('<div class="{}">{}</div>').format(style, markdown(wanted.mask(text))))
        for cell in document.cells[at : at + 1]:
            blocks.append(_listing(wanted.mask(cell.source), cell.first_line, cell.number, others_lines))
            shown = list(_outputs(saved, cell.number))
            blocks += shown
            outputs += shown
    return Preview(Markup().join(blocks), has_figures=any(' src="data:' in output for output in outputs))


def _listing(source: str, first_line: int, number: int | None, others: Collection[str] | None) -> Markup:
    rows = []
    for line, (text, html) in enumerate(zip(source.split("\n"), highlighted(source), strict=False), first_line):
        style = "differs" if others is not None and text.strip() and text.strip() not in others else ""
        rows.append(Markup('<div class="{}"><i>{}</i><span>{}</span></div>').format(style, line, html))
    return Markup('<div class="code"><p>{}</p>{}</div>').format(f"Cell {number}" if number else "", Markup().join(rows))


def _outputs(saved: list[Any], number: int | None) -> Iterator[Markup]:
    with suppress(LookupError, TypeError, ValueError, AttributeError):  # Outputs may be in any state.
        outputs = saved[(number or 0) - 1]["outputs"]
        yield from map(_output, outputs[:_MOST_OUTPUTS])
        if outputs[_MOST_OUTPUTS:]:
            yield plain(f"… and {len(outputs) - _MOST_OUTPUTS} more outputs.")


def _output(output: dict[str, Any]) -> Markup:
    data = output.get("data", {})
    for kind in ("png", "jpeg"):
        if f"image/{kind}" in data:
            return picture(base64.b64decode("".join(data[f"image/{kind}"])), kind)
    if "<table" in (html := "".join(data.get("text/html", ""))):
        return Markup('<div class="scroll" tabindex="0">{}</div>').format(cleaned(html[:_MOST_CHARACTERS]))
    if "text/markdown" in data:
        return markdown("".join(data["text/markdown"])[:_MOST_CHARACTERS])
    return plain("".join(data.get("text/plain") or output.get("text") or output.get("evalue", ""))[:_MOST_CHARACTERS])


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(asdict(converted(pickle.loads(Path(sys.argv[1]).read_bytes())))))
