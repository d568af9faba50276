"""Reads .ipynb, .py and .qmd files into code cells and prose. Saved outputs are never looked at."""

import ast
import bisect
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from riskgrader.errors import UngradableError
from riskgrader.files import UNREAD, decoded
from riskgrader.runner.remarks import Prose, remarks
from riskgrader.runner.syntax import CELL_MARKER, parse_cell

SUFFIXES = (".ipynb", ".qmd", ".py")
MAX_FILE_BYTES = 100 * 2**20
MAX_TEXT_CHARACTERS = 500_000

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"(\s*)(```+)\s*(.*)")
_PYTHON = re.compile(r"\{python([ ,].*)?\}")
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
        blocks = _quarto_blocks(text) if suffix == ".qmd" else _marimo_blocks(text) or [_script(text)]
    cells: list[Cell] = []
    prose: list[Prose | None] = []
    for block in blocks:
        if isinstance(block, Cell):
            prose += remarks(block.source, len(cells))
            cells.append(block)
        else:
            prose.append(replace(block, at=(len(cells), 0)))
    return Document(name, tuple(cells), tuple(prose))


def _tidy(name: str, text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UngradableError(f"{name} has more than {MAX_TEXT_CHARACTERS:,} characters of code and text.")
    return re.sub(r"\r\n?", "\n", text.encode("utf-8", "replace").decode())


def _script(text: str) -> Cell:
    breaks = [number for number, line in enumerate(text.split("\n"), 1) if CELL_MARKER.match(line)]
    return Cell(text, None, breaks=tuple(breaks))


def _notebook_blocks(name: str, text: str) -> list[Cell | Prose]:
    import nbformat  # Each format's library is imported only when needed: a student's check should start quickly.

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Not `nbformat.reads`: a schema fault such as a duplicate cell id does not stop the code running.
            notebook = nbformat.reader.reads(text)
            cells = (notebook if notebook.nbformat == 4 else nbformat.convert(notebook, 4)).cells
            typed_sources = [(cell.cell_type, "".join(cell.get("source", ""))) for cell in cells]
    except Exception as error:  # nbformat raises whatever the malformed JSON leads it to.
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


def _quarto_blocks(text: str) -> list[Cell | Prose]:
    front = _FRONT_MATTER.match(text)
    header = _options(front[1]) if front else {}
    execute = header.get("execute")
    runs_by_default = (execute if isinstance(execute, dict) else header).get("eval") is not False
    if front:
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    blocks: list[Cell | Prose] = []
    prose_from = 0
    for number, (first, last, indent) in enumerate(_python_fences(lines), 1):
        blocks.append(Prose("\n".join(lines[prose_from:first])))
        prose_from = last + 1
        source = [line.removeprefix(indent) for line in lines[first + 1 : last]]
        options = []
        while source and (option := _OPTION.fullmatch(source[0])):
            options.append(option[1])
            source.pop(0)
        runs = _options("\n".join(options)).get("eval", runs_by_default) is not False
        cell = Cell("\n".join(source), number, first + 2 + len(options))
        blocks.extend([cell] if runs else filter(None, remarks(cell.source, 0)))
    return [*blocks, Prose("\n".join(lines[prose_from:]))]


def _python_fences(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """By Quarto's rule, not Markdown's: only backticks fence, and a cell ends at a fence just like its first."""
    opening = None
    for at, fence in enumerate(_FENCE.fullmatch(line.rstrip()) for line in lines):
        if fence and not opening and "`" not in fence[3]:
            opening, first = fence, at
        elif fence and opening and not fence[3]:
            is_cell = _PYTHON.fullmatch(opening[3])
            if (fence[1], fence[2]) == (opening[1], opening[2]) if is_cell else len(fence[2]) >= len(opening[2]):
                yield from [(first, at, opening[1])] if is_cell else []
                opening = None
    if opening and _PYTHON.fullmatch(opening[3]):
        yield first, len(lines), opening[1]


def _marimo_blocks(text: str) -> list[Cell | Prose]:
    """Each cell is a function. They run in the order of what they need, whatever their order in the file."""
    if not re.search(r"(?m)^app = marimo\.App\(", text):
        return []
    lines = text.split("\n")
    waiting: list[tuple[Cell, set[str], set[str]]] = []  # With the names that each needs and gives.
    for node in (node for node in parse_cell(text) if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.With)):
        is_cell = isinstance(node, ast.With) or "app.cell" in "".join(map(ast.unparse, node.decorator_list))
        if body := [part for part in node.body if not isinstance(part, ast.Return)] if is_cell else [node]:
            own = lines[body[0].lineno - 1 : body[-1].end_lineno]
            source = "\n".join(line.removeprefix(" " * body[0].col_offset) for line in own)
            needs = {arg.arg for arg in node.args.args} if is_cell and isinstance(node, ast.FunctionDef) else set()
            gives = {name.id for name in ast.walk(node.body[-1]) if isinstance(name, ast.Name)} - needs
            waiting.append((Cell(source, len(waiting) + 1, body[0].lineno), needs, gives if is_cell else set()))
    blocks: list[Cell | Prose] = []
    while waiting:
        ready = (each for each in waiting if not any(each[1] & gives for _, _, gives in waiting))
        blocks.append(waiting.pop(waiting.index(next(ready, waiting[0])))[0])
    return blocks


def _options(text: str) -> dict[Any, Any]:
    import yaml

    try:
        options = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}
    return options if isinstance(options, dict) else {}
