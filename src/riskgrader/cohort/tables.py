"""Reads a roster or a gradebook as people save it, and writes it back with unchanged cells as they were."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from riskgrader.common.errors import UsageError
from riskgrader.formats.delimited import MAX_BYTES, Layout, read_rows

_HEADINGS = re.compile(r"(?i)identifier|student|(full|last|first|user|sur) ?name|name|id|e-?mail( address)?|login")
_NOT_A_STUDENT = re.compile(r"Points\sPossible|Muted|Manual\sPosting(\s\(.*\))?|Student,\sTest")


@dataclass
class Table:
    lines: list[list[str]]  # Every row of the file.
    header: list[str]
    rows: list[list[str]]  # The students' rows. They are the same lists as in `lines`.
    platform: str  # "moodle", "canvas", "blackboard", or "" for a plain list.
    layout: Layout

    def column(self, pattern: str) -> int | None:
        return next(iter(self.columns(pattern)), None)

    def columns(self, pattern: str) -> list[int]:
        return [at for at, heading in enumerate(self.header) if re.fullmatch(pattern, heading, re.IGNORECASE)]

    def content(self) -> bytes:
        return self.layout.written(self.lines)


def read_table(path: Path) -> Table:
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than {MAX_BYTES >> 20} MB.")
    try:
        return parse_table(path.read_bytes())
    except UsageError as error:
        raise UsageError(f"{path} cannot be used: {error}") from error


def parse_table(content: bytes) -> Table:
    lines, layout = read_rows(content)
    filled = [line for line in lines if any(cell.strip() for cell in line)]
    if not filled:
        raise UsageError("it is empty.")
    named = (at for at, line in enumerate(filled[:10]) if any(_HEADINGS.fullmatch(cell.strip()) for cell in line))
    top = next(named, 0)
    header = [" ".join(cell.split()) for cell in filled[top]]
    while not header[-1]:
        header.pop()
    rows = [row for row in filled[top + 1 :] if not any(_NOT_A_STUDENT.fullmatch(cell.strip()) for cell in row)]
    if "Identifier" in header[1:] and "Full name" in header:
        raise UsageError("Moodle's Identifier column must be the first, as it was when it was downloaded.")
    if header[0].casefold() == "identifier" and any(map(moodle_id, rows)):
        rows = list(filter(moodle_id, rows))  # Someone may have added a row of totals or notes.
    if not rows:
        raise UsageError("it lists no students.")
    platform = _platform(header, rows)
    for row in rows:
        _fit_to_the_header(row, len(header), may_be_short=not platform)
    return Table(lines, header, rows, platform, layout)


def _fit_to_the_header(row: list[str], width: int, may_be_short: bool) -> None:
    if len(row) < width and not may_be_short:
        raise UsageError(f'the row for "{row[0][:60]}" has fewer fields than the header.')
    if any(cell.strip() for cell in row[width:]):
        raise UsageError(f'the row for "{row[0][:60]}" has more fields than the header. A comma may need quotes.')
    row += [""] * (width - len(row))


def moodle_id(row: list[str]) -> str:
    """The word before the number is translated."""
    match = re.fullmatch(r"[^\d\s][\D]{5,}?(\d+)", row[0].strip())
    return match[1] if match else ""


def _platform(header: list[str], rows: list[list[str]]) -> str:
    headings = [heading.casefold() for heading in header]
    if headings[0] in ("student", "lastname") and "id" in headings and len(header) > 2:
        is_plain = any(re.fullmatch("group|team|e-?mail|submitted", heading) for heading in headings)
        return "" if is_plain and "section" not in headings else "canvas"
    if "username" in headings and any(re.search(r"\|\d+$|^last access$", heading) for heading in headings):
        return "blackboard"
    # In German the first heading is "ID", as it may be in a plain list.
    is_translated = len(header) > 3 and (
        not _HEADINGS.fullmatch(header[0]) or ("status" in headings and len(header) > 7)
    )
    is_worksheet = headings[0] == "identifier" or is_translated
    return "moodle" if is_worksheet and rows and all(map(moodle_id, rows)) else ""


def words(text: str) -> str:
    """A name, whatever the order of its parts, its case and its punctuation."""
    return " ".join(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())))


def squeezed(text: str) -> str:
    """As Canvas writes a name in a download."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", text).casefold())
