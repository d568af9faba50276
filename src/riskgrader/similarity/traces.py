"""Reduces work to traces that survive disguise, each with the lines that it came from.

A statement's shape is its syntax without the student's own names or text. Its traces are short runs of that shape, and
the shape paired with that of each statement whose result it reads. None depends on the order of statements, on the
lines between them, or on the kind of file.
"""

import ast
import builtins
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from zlib import crc32

from riskgrader.model.results import TaskResult
from riskgrader.runner.documents import Document
from riskgrader.runner.syntax import parse_cell

_RUN_OF_CODE, _RUN_OF_WORDS = 8, 5
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_IGNORED = {*_BLOCKS, "ctx", "type_comment", "annotation", "returns", "decorator_list", "kind", "format_spec"}
_BUILTINS = frozenset(dir(builtins))
_MOST_TRACES = 20_000

Lines = tuple[int, int, int]  # A code cell, and the first and last line in it.


@dataclass
class Work:
    label: str
    document: Document | None = None
    answers: Mapping[str, str] = field(default_factory=dict)  # The written ones, by task.
    unexplained: Sequence[TaskResult] = ()  # The tasks with a wrong answer that no known mistake gives.
    explained_values: frozenset[str] = frozenset()  # The digests of its wrong answers that a known mistake gives.
    teams: frozenset[str] = frozenset()  # Those that its authors are in.


def _hashed(*parts: object) -> int:
    text = repr(parts).encode()
    return crc32(text) << 31 ^ crc32(text[::-1])


def code_traces(document: Document | None) -> dict[int, list[Lines]]:
    traces: dict[int, list[Lines]] = {}
    shapes: dict[str, int] = {}  # For each name, that of the statement that last set it.
    for cell, source in enumerate(document.cells if document else ()):
        for statement in _statements(parse_cell(source.source)):
            tokens: list[str] = []
            read: list[str] = []
            stored: list[str] = []
            try:
                last = _flatten(statement, tokens, read, stored)
            except RecursionError:
                continue
            shape = _hashed(*tokens)
            runs = (_hashed(*tokens[at : at + _RUN_OF_CODE]) for at in range(len(tokens) - _RUN_OF_CODE + 1))
            flows = [_hashed(shape, shapes[name]) for name in read if name in shapes]
            for trace in {*runs, *flows} if len(traces) < _MOST_TRACES else ():
                traces.setdefault(trace, []).append((cell, statement.lineno, last))
            shapes |= dict.fromkeys(stored, shape)
    return traces


def _statements(nodes: Iterable[object]) -> Iterator[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.stmt) and not isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        for block in _BLOCKS:
            yield from _statements(getattr(node, block, ()))


def _flatten(node: ast.AST, tokens: list[str], read: list[str], stored: list[str]) -> int:
    """Adds the node's shape, without any block inside it, and returns its last line."""
    if isinstance(node, ast.Name):
        tokens.append(node.id if node.id in _BUILTINS else "name")
        (read if isinstance(node.ctx, ast.Load) else stored).append(node.id)
        return node.lineno
    if isinstance(node, ast.Constant):
        tokens.append("text" if isinstance(node.value, str) else repr(node.value)[:30])
        return node.end_lineno or 0
    tokens.append(getattr(node, "attr", None) or (isinstance(node, ast.keyword) and node.arg) or type(node).__name__)
    stored += [node.name] if isinstance(node, ast.FunctionDef) else []
    last, is_statement = getattr(node, "lineno", 0), isinstance(node, ast.stmt)
    for name in node._fields:
        if name not in _IGNORED or (name in _BLOCKS and not is_statement):
            value = getattr(node, name, None)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    last = max(last, _flatten(child, tokens, read, stored))
    return last


def word_traces(text: str) -> dict[int, list[tuple[int, int]]]:
    """Runs of words, each with where it starts and ends. Numbers are left out, since right ones are the same."""
    words = list(re.finditer(r"(?:[^\W\d_]|[\u0300-\u036f])+", text))  # An accent may be a character of its own.
    spellings = [unicodedata.normalize("NFKC", word[0]).casefold() for word in words]
    traces: dict[int, list[tuple[int, int]]] = {}
    for at in range(len(words) - _RUN_OF_WORDS + 1):
        run = words[at : at + _RUN_OF_WORDS]
        traces.setdefault(_hashed(*spellings[at : at + _RUN_OF_WORDS]), []).append((run[0].start(), run[-1].end()))
    return traces
