"""Fills in a downloaded Moodle worksheet or Canvas gradebook, and leaves every other cell as it was."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from riskgrader.cohort.marks import typed_number
from riskgrader.errors import UsageError
from riskgrader.results import Result, shown, total

_IDENTITY = re.compile(r"(?i)student|(full )?name|e-?mail.*|id number|username|id|sis .*id|integration id")
_CANVAS_LEADING = re.compile(r"Student|LastName|FirstName|ID|SIS .*|Integration ID|Root Account|Section")
_CANVAS_TOTALS = re.compile(r"(Current|Final|Unposted|Override).*(Score|Grade|Points)")
_NOT_A_STUDENT = ("", "Points Possible", "Muted", "Manual Posting")


@dataclass
class Filled:
    platform: str
    column: str
    content: bytes = b""
    marks: int = 0
    rescaled_to: float | None = None
    rows: dict[str, list[str]] = field(default_factory=dict)  # Each matched student's row.
    unmatched: list[str] = field(default_factory=list)
    rows_without_work: int = 0
    excused: list[str] = field(default_factory=list)
    replaced: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each student's old and new entries.


def fill_gradebook(content: bytes, results: Sequence[Result], marks: dict[str, float], column: str | None) -> Filled:
    """`marks` holds the totals that may be entered. Other students' cells are not touched."""
    text = content.decode("utf-8-sig", "surrogateescape")  # Whatever its encoding, unchanged cells keep their bytes.
    first_line = re.split(r"[\r\n]", text, maxsplit=1)[0]
    delimiter = max(",;\t", key=first_line.count)
    try:
        table = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise UsageError(f"The gradebook is not a CSV file: {error}.") from error
    header = [cell.strip() for cell in table[0]] if table else []
    rows = [row for row in table[1:] if row and row[0].strip() not in _NOT_A_STUDENT]
    platform = _platform(header, rows)
    at = _grade_column(header, platform, column, results[0].assignment)
    if short := next((row for row in rows if len(row) < len(header)), None):
        raise UsageError(f'The gradebook\'s row for "{short[0]}" has fewer fields than its header.')
    filled = Filled(platform, header[at])
    filled.rows = _matches(results, rows, header, platform)
    filled.unmatched = [result.student for result in results if result.student not in filled.rows]
    filled.rows_without_work = len(rows) - len(filled.rows)
    possible = next((row for row in table if row and "Points Possible" in row[0] and len(row) > at), None)
    for result in (result for result in results if result.student in marks and result.student in filled.rows):
        row = filled.rows[result.student]
        if (old := row[at].strip()).upper() == "EX":
            filled.excused.append(result.student)
            continue
        stated = "".join(row[at + 1 : at + 2]) if platform == "moodle" else possible[at] if possible else ""
        most = _maximum(stated, header[at]) or result.max_score
        filled.rescaled_to = most if most != result.max_score else filled.rescaled_to
        mark = shown(total(marks[result.student] * most / result.max_score))
        row[at] = mark.replace(".", ",") if "," in stated else mark
        filled.marks += 1
        if old not in ("", "-") and typed_number(old) != float(mark):
            filled.replaced[result.student] = old, row[at]
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, lineterminator="\r\n" if "\r\n" in text else "\n").writerows(table)
    filled.content = codecs.BOM_UTF8 * content.startswith(codecs.BOM_UTF8) + written.getvalue().encode(
        "utf-8", "surrogateescape"
    )
    return filled


def moodle_id(row: Sequence[str]) -> str:
    """The word before the number is translated."""
    match = re.fullmatch(r"\D+(\d+)", row[0].strip())
    return match[1] if match else ""


def _platform(header: list[str], rows: list[list[str]]) -> str:
    if header[:1] in (["Student"], ["LastName"]) and "ID" in header:
        return "canvas"
    if len(header) > 3 and rows and all(map(moodle_id, rows)):
        return "moodle"
    raise UsageError(
        "The gradebook is neither a Moodle grading worksheet nor a Canvas gradebook export. "
        "Use the CSV file as it was downloaded, with its header on the first line."
    )


def _grade_column(header: list[str], platform: str, asked: str | None, assignment: str) -> int:
    choices = [name for name in header if not (_CANVAS_LEADING.fullmatch(name) or _CANVAS_TOTALS.search(name))]
    titles = {name: re.sub(r"\s*\(\d+\)$", "", name).casefold() for name in choices}
    if asked or platform == "moodle":
        found = [name for name in choices if (asked or "Grade").casefold() in (name.casefold(), titles[name])]
    else:
        week = re.compile(rf"week\W*0*{int(re.sub(r'[^0-9]', '', assignment))}\b")
        found = [name for name in choices if week.search(titles[name])]
    if len(found) != 1:
        raise UsageError(f"Say which column takes the marks, with --column. It has: {'; '.join(choices)}.")
    return header.index(found[0])


def _maximum(stated: str, column: str) -> float | None:
    if (most := typed_number(stated)) is None and stated.strip():
        raise UsageError(f'"{column}" is out of "{stated[:40]}", not a number of points, so it cannot be filled.')
    return most


def _words(text: str) -> str:
    return " ".join(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())))


def _matches(
    results: Sequence[Result], rows: list[list[str]], header: list[str], platform: str
) -> dict[str, list[str]]:
    """By the platform's own id, or else by a name or login. A match counts only if it is the only one, both ways."""
    by_id: dict[str, set[int]] = {}
    by_name: dict[str, set[int]] = {}
    for number, row in enumerate(rows):
        by_id.setdefault(moodle_id(row) if platform == "moodle" else row[header.index("ID")].strip(), set()).add(number)
        names = [cell for heading, cell in zip(header, row, strict=False) if _IDENTITY.fullmatch(heading)]
        for name in (*names, *(name.split("@")[0] for name in names)):
            by_name.setdefault(_words(name), set()).add(number)
    by_name.pop("", None)
    found = {}
    for result in results:
        has_id = result.platform == platform and result.platform_id
        numbers = by_id.get(result.platform_id) if has_id else by_name.get(_words(result.name or result.student))
        if numbers and len(numbers) == 1:
            found[result.student] = min(numbers)
    times = Counter(found.values())
    return {student: rows[number] for student, number in found.items() if times[number] == 1}
