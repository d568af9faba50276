"""The words within code: comments, strings that read as sentences, and anything that may name an exercise."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from riskgrader.runner.syntax import CELL_MARKER, Unparsed, parse_cell

_FEWEST_WORDS = 6
_QUERY = re.compile(r"\s*(SELECT|WITH|CREATE|INSERT)\s")
_NOT_PROSE = re.compile(r"(set_)?(sup)?title|(set_)?[xy]label|set|\w*Error|\w*Exception|execute\w*|read_sql\w*|query")


@dataclass(frozen=True)
class Prose:
    text: str
    is_markdown: bool = True
    at: tuple[int, int] = (0, 0)  # The position of the code cell that it is in or before, and its line there.
    is_title: bool = False  # A cell's title, a function's name or a printed banner: it may name a task, not answer it.
    is_above_code: bool = False  # A comment that goes with the next line.
    is_string: bool = False  # A docstring, or something that is printed.


def remarks(source: str, cell: int) -> list[Prose | None]:
    """In order, with None for code. A comment straight above code goes with that code."""
    lines = source.split("\n")
    statements = [node for node in parse_cell(source) if not isinstance(node, Unparsed)]
    strings = sorted((found for node in statements for found in _strings(node, cell)), key=lambda pair: pair[0].at)
    in_strings = {line for prose, last in strings for line in range(prose.at[1] + 1, last + 1)}
    found: list[Prose | None] = []
    comment: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        marker, is_comment = CELL_MARKER.match(line), line.lstrip().startswith("#") and number not in in_strings
        if is_comment and not marker:
            comment.append(re.sub(r"^\s*# ?", "", line))
            continue
        is_code = not is_comment and number not in in_strings and _has_code(line)
        if comment:
            if is_code:
                found.append(None)
            found.append(Prose("\n".join(comment) + "\n", False, (cell, number - len(comment)), is_above_code=is_code))
            comment = []
        if marker and (title := line[marker.end() :].replace("[markdown]", "").strip()):
            found.append(Prose(title, False, (cell, number), is_title=True))
        if is_code:
            found.append(None)
        while strings and strings[0][0].at[1] <= number:
            found.append(strings.pop(0)[0])
    return _with_each_stretch_of_code_once(found)


def _has_code(line: str) -> bool:
    opens_a_string = line.lstrip("r \t")[:3] in _QUOTES
    return bool(line.strip()) and not opens_a_string


def _with_each_stretch_of_code_once(parts: list[Prose | None]) -> list[Prose | None]:
    return [part for at, part in enumerate(parts) if part or not at or parts[at - 1]]


_QUOTES = ('"""', "'''")


def _strings(node: ast.AST, cell: int, may_be_title: bool = False) -> Iterator[tuple[Prose, int]]:
    """Each with its last line."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        words = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", node.name)
        yield Prose(words, False, (cell, node.lineno), is_title=True), node.lineno
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        yield from _string(node, cell, may_be_title)
        return
    if isinstance(node, ast.Call) and _NOT_PROSE.fullmatch(getattr(node.func, "attr", getattr(node.func, "id", ""))):
        return
    first = node.args[0] if isinstance(node, ast.Call) and node.args and may_be_title else None
    keys = set(node.keys) if isinstance(node, ast.Dict) else set()
    for child in ast.iter_child_nodes(node):
        is_first = isinstance(node, ast.Expr) or child is first or (may_be_title and isinstance(node, ast.BinOp))
        yield from _strings(child, cell, is_first or child in keys)


def _string(node: ast.JoinedStr | ast.Constant, cell: int, may_be_title: bool) -> Iterator[tuple[Prose, int]]:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{...}" for part in parts)
    is_sentence = len(re.findall(r"[^\W\d_]{2,}", text)) >= _FEWEST_WORDS or "answer" in text.lower()
    is_prose = is_sentence or node.lineno != node.end_lineno
    if (is_prose or may_be_title) and not _QUERY.match(text):
        yield Prose(text, False, (cell, node.lineno), not is_prose, is_string=True), node.end_lineno or node.lineno
