"""Reads .ipynb, .py and .qmd files into code cells and prose. Saved outputs are never looked at."""

import ast
import bisect
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from riskgrader.common.errors import UngradableError
from riskgrader.common.files import UNREAD, decoded
from riskgrader.runner.remarks import Prose, remarks
from riskgrader.runner.syntax import CELL_MARKER, Unparsed, levels, parse_cell

SUFFIXES = (".ipynb", ".qmd", ".py")
MAX_FILE_BYTES = 100 * 2**20
MAX_TEXT_CHARACTERS = 500_000
_MOST_LINES = 20_000
_MOST_BRACES = 20_000  # Python 3.11 reads an f-string again for each of its fields.
_MOST_CELLS = 2000
_MOST_STATEMENTS = 5000
_MOST_ON_A_LINE = 100  # Statements. Each keeps the text of its line.
_MOST_NODES = 100_000
_MOST_NESTING = 1_000_000  # The sum of every syntax node's depth, since a node is read again for each one around it.
_MOST_JSON_MARKS = 10_000_000  # Brackets and commas. Each may cost 60 times its size once it is parsed.
_LONGEST_FRONT_MATTER = 20_000

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"(\s*)(```+)\s*(.*)")
_PYTHON = re.compile(r"\{python([ ,].*)?\}")
_YAML_FALSE = ("false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF")
_OPTION = re.compile(r"\s*# ?\| ?(.*)")


@dataclass(frozen=True)
class Cell:
    source: str
    number: int | None  # As the student would count it. A script is one cell with no number.
    first_line: int = 1  # In the file; a notebook's lines are counted within each cell.
    breaks: tuple[int, ...] = ()  # The lines of a script's `# %%` markers.


@dataclass(frozen=True)
class Place:
    cell: int | None
    line: int

    def __str__(self) -> str:
        return f"line {self.line}" if self.cell is None else f"cell {self.cell}, line {self.line}"


@dataclass(frozen=True)
class Document:
    name: str
    cells: tuple[Cell, ...]
    prose: tuple[Prose | None, ...]  # None stands for the code between two stretches.

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells)

    @property
    def notes(self) -> list[str]:
        """What a reader must be told, if the text may not be as the student wrote it."""
        if UNREAD not in self.code and not any(UNREAD in part.text for part in self.prose if part):
            return []
        return [f"Some characters in {self.name} are not UTF-8, and were read as {UNREAD}. Save it as UTF-8."]

    def place(self, cell_index: int, line: int) -> Place:
        """As the student would count it."""
        cell = self.cells[cell_index]
        number = bisect.bisect(cell.breaks, line) or 1 if cell.breaks else cell.number
        return Place(number, cell.first_line + line - 1)


def read_document(name: str, content: bytes) -> Document:
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise UngradableError(f"{name} is not a .ipynb, .qmd or .py file.")
    if len(content) > MAX_FILE_BYTES:
        raise UngradableError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Clear its outputs and save it again.")
    text = decoded(content, marks_unread=True)  # One odd character in a comment must not cost the work its marks.
    if "\0" in text:
        raise UngradableError(f"{name} is not UTF-8 text. Save it again as a UTF-8 {suffix} file.")
    if not text.strip():
        raise UngradableError(f"{name} is empty.")
    if suffix == ".ipynb" or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
        blocks = _notebook_blocks(name, text)
    else:
        text = _tidy(name, text)
        blocks = _quarto_blocks(name, text) if suffix == ".qmd" else _marimo_blocks(name, text) or [_script(text)]
    _refuse_excess_code(name, [block for block in blocks if isinstance(block, Cell)])
    cells: list[Cell] = []
    prose: list[Prose | None] = []
    for block in blocks:
        if isinstance(block, Cell):
            prose += remarks(block.source, len(cells))
            cells.append(block)
        else:
            prose.append(replace(block, at=(len(cells), 0)))
    # Word processors and some keyboards put a no-break space inside a label.
    spaced = (part and replace(part, text=part.text.replace("\N{NO-BREAK SPACE}", " ")) for part in prose)
    return Document(name, tuple(cells), tuple(spaced))


def _refuse_over(name: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise UngradableError(f"{name} has more than {most:,} {what}.")


def _refuse_excess_code(name: str, cells: Sequence[Cell]) -> None:
    """All that follows runs in the grader's own process, where no time limit applies."""
    _refuse_over(name, sum(len(cell.breaks) or 1 for cell in cells), _MOST_CELLS, "cells")
    statements = nodes = nesting = 0
    for cell in cells:
        parsed = parse_cell(cell.source)
        starts = Counter(each.first_line if isinstance(each, Unparsed) else each.lineno for each in parsed)
        _refuse_over(name, max(starts.values(), default=0), _MOST_ON_A_LINE, "statements on one line")
        for statement in parsed:
            if isinstance(statement, Unparsed):
                statements += 1
                continue
            for depth, level in enumerate(levels(statement)):
                statements += sum(isinstance(node, ast.stmt) for node in level)
                nodes += len(level)
                nesting += depth * len(level)
        _refuse_over(name, statements, _MOST_STATEMENTS, "statements")
        if nodes > _MOST_NODES or nesting > _MOST_NESTING:
            raise UngradableError(f"{name} has too much code, or too much that is deeply nested. Put data in a file.")


def _tidy(name: str, text: str) -> str:
    _refuse_over(name, len(text), MAX_TEXT_CHARACTERS, "characters of code and text")
    text = re.sub(r"\r\n?", "\n", text.encode("utf-8", "replace").decode())
    _refuse_over(name, text.count("\n"), _MOST_LINES, "lines")
    _refuse_over(name, text.count("{"), _MOST_BRACES, "braces")
    return text


def _script(text: str) -> Cell:
    breaks = [number for number, line in enumerate(text.split("\n"), 1) if CELL_MARKER.match(line)]
    return Cell(text, None, breaks=tuple(breaks))


def _notebook_blocks(name: str, text: str) -> list[Cell | Prose]:
    if sum(map(text.count, "{[,")) > _MOST_JSON_MARKS:
        raise UngradableError(f"{name} has too much saved in it. Clear its outputs and save it again.")
    try:
        # Not nbformat, which copies every saved output. A fault such as a duplicate cell id does not stop code running.
        notebook = json.loads(text)
        is_old = "worksheets" in notebook
        cells = [cell for sheet in (notebook["worksheets"] if is_old else [notebook]) for cell in sheet["cells"]]
        _refuse_over(name, len(cells), _MOST_CELLS, "cells")
        typed_sources = [(cell["cell_type"], _source_of(cell)) for cell in cells]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UngradableError(
            f"{name} is not a readable notebook. It may be cut short, or be another kind of file renamed."
        ) from error
    if not any(source.strip() for _, source in typed_sources):
        raise UngradableError(f"{name} is empty: none of its cells has anything in it.")
    # Pasted images are not text, and do not count towards its limit.
    sources = [re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", "", source) for _, source in typed_sources]
    _tidy(name, "".join(sources))
    return [
        Cell(_tidy(name, source), number) if kind == "code" else Prose(_tidy(name, source))
        for number, ((kind, _), source) in enumerate(zip(typed_sources, sources, strict=True), 1)
    ]


def _source_of(cell: dict[str, Any]) -> str:
    """Before version 4, code was called input, and a heading was a kind of cell."""
    source = "".join(cell.get("source", cell.get("input", "")))
    if cell["cell_type"] == "heading":
        return f"{'#' * min(cell.get('level', 1), 6)} {source}"
    return source


def _quarto_blocks(name: str, text: str) -> list[Cell | Prose]:
    front = _FRONT_MATTER.match(text)
    _refuse_over(name, len(front[1]) if front else 0, _LONGEST_FRONT_MATTER, "characters of front matter")
    header = _options(front[1]) if front else {}
    execute = header.get("execute")
    runs_by_default = _runs(execute if isinstance(execute, dict) else header, by_default=True)
    if front:
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    blocks: list[Cell | Prose] = []
    prose_from = 0
    for number, (first, last, indent) in enumerate(_python_fences(lines), 1):
        _refuse_over(name, number, _MOST_CELLS, "cells")
        blocks.append(Prose("\n".join(lines[prose_from:first])))
        prose_from = last + 1
        source = [line.removeprefix(indent) for line in lines[first + 1 : last]]
        options = []
        while source and (option := _OPTION.fullmatch(source[0])):
            options.append(option[1])
            source.pop(0)
        # YAML is slow to read, and only this option matters.
        on_running = next((option for option in options if option.lstrip().startswith("eval")), "")
        runs = _runs(_options(on_running[:80]), runs_by_default)
        cell = Cell("\n".join(source), number, first + 2 + len(options))
        blocks.extend([cell] if runs else filter(None, remarks(cell.source, 0)))
    return [*blocks, Prose("\n".join(lines[prose_from:]))]


def _python_fences(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """By Quarto's rule, not Markdown's: only backticks fence, and a cell ends at a fence just like its first."""
    opening, is_cell = None, False
    for at, fence in enumerate(_FENCE.fullmatch(line.rstrip()) for line in lines):
        if fence and not opening and "`" not in fence[3]:
            opening, first, is_cell = fence, at, bool(_PYTHON.fullmatch(fence[3]))
        elif fence and opening and not fence[3]:
            is_alike = (fence[1], fence[2]) == (opening[1], opening[2])
            is_closing = is_alike if is_cell else len(fence[2]) >= len(opening[2])
            if is_closing:
                yield from [(first, at, opening[1])] if is_cell else []
                opening = None
    if opening and is_cell:
        yield first, len(lines), opening[1]


def _marimo_cell(
    node: ast.FunctionDef | ast.ClassDef | ast.With, lines: list[str], number: int
) -> tuple[Cell, set[str], set[str]] | None:
    """With the names that it needs, and those that it gives. A function or class may also stand as a cell itself."""
    is_wrapper = isinstance(node, ast.With) or "app.cell" in "".join(map(ast.unparse, node.decorator_list))
    body = [part for part in node.body if not isinstance(part, ast.Return)] if is_wrapper else [node]
    if not body:
        return None
    own = lines[body[0].lineno - 1 : body[-1].end_lineno]
    cell = Cell("\n".join(line.removeprefix(" " * body[0].col_offset) for line in own), number, body[0].lineno)
    if not is_wrapper:
        return cell, set(), set()
    needs = {arg.arg for arg in node.args.args} if isinstance(node, ast.FunctionDef) else set()
    return cell, needs, {part.id for part in ast.walk(node.body[-1]) if isinstance(part, ast.Name)} - needs


def _marimo_blocks(name: str, text: str) -> list[Cell | Prose]:
    """Each cell is a function. They run in the order of what they need, whatever their order in the file."""
    if not re.search(r"(?m)^app = marimo\.App\(", text):
        return []
    lines = text.split("\n")
    waiting: list[tuple[Cell, set[str], set[str]]] = []  # With the names that each needs and gives.
    for node in (node for node in parse_cell(text) if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.With)):
        if found := _marimo_cell(node, lines, len(waiting) + 1):
            waiting.append(found)
    _refuse_over(name, len(waiting), _MOST_CELLS, "cells")
    blocks: list[Cell | Prose] = []
    to_come = Counter(given for _, _, gives in waiting for given in gives)
    while waiting:
        ready = (at for at, (_, needs, _) in enumerate(waiting) if to_come.keys().isdisjoint(needs))
        cell, _, gives = waiting.pop(next(ready, 0))
        to_come -= Counter(gives)
        blocks.append(cell)
    return blocks


def _runs(options: dict[Any, Any], by_default: bool) -> bool:
    if "eval" not in options:
        return by_default
    return options["eval"] not in _YAML_FALSE


def _options(text: str) -> dict[Any, Any]:
    import yaml  # Only when needed: a student's check should start quickly.

    try:
        # This loader gives only text, lists and tables. The safe one expands merged aliases without bound.
        options = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return options if isinstance(options, dict) else {}
