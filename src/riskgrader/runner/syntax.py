"""Turns a cell, with whatever notebook syntax it has, into Python statements on their original lines."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

CELL_MARKER = re.compile(r"#\s*(%%|In ?\[[ \d*]*\]:)")
_CELL_START = re.compile(r"(?m)^((?:#\s*%%|#\s*In ?\[[ \d*]*\]:).*\n)")  # In a script, each cell may have its magic.
_MOST_SYNTAX_ERRORS = 20
_MOST_COMMANDS = 50  # IPython reads the whole cell again for each magic or shell command.
_MOST_REREAD = 3_000_000  # Characters, for one cell.
_DEEPEST = 250  # What reads a statement recurses, by up to three calls for each level.
_MOST_BITS = 10_000  # Python refuses to print a much longer whole number.
_WRAPPERS = re.compile(r"^[ \t]*%%(time|capture|prun)\b.*|(?<![^ \t\n])%time[ \t]+", re.MULTILINE)
_NAMED_CAPTURE = re.compile(r"^[ \t]*%%capture(?: +--[\w-]+)* +(\w+).*", re.MULTILINE)
# Without their %, as IPython allows.
_BARE_MAGICS = re.compile(
    r"^([ \t]*)(?:python3? -m )?((?:pip3?|conda|mamba|cd|ls|run|matplotlib|pylab|load_ext)[ \t]+[^=\s(].*)",
    re.MULTILINE,
)
_CONTINUATION = re.compile(r"\s|$|[#)\]}]|(else|elif|except|finally)\b")


@dataclass(frozen=True)
class Unparsed:
    """A top-level statement that is not Python."""

    source: str
    first_line: int
    error_line: int
    message: str


@lru_cache(maxsize=64)
def parse_cell(source: str) -> Sequence[ast.stmt | Unparsed]:
    """For reading only, since the statements are shared."""
    return parse_afresh(source)


def parse_afresh(source: str) -> list[ast.stmt | Unparsed]:
    """The cell's top-level statements. A syntax error spoils only the statement that holds it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            try:
                return _top_level(source)
            except SyntaxError:
                return _parse_around_errors("".join(map(_without_notebook_syntax, _CELL_START.split(source))))
        except (ValueError, RecursionError, MemoryError):
            return [Unparsed(source, 1, 1, "the code is nested too deeply, or is not text")]


def levels(statement: ast.stmt) -> Iterator[list[ast.AST]]:
    """The nodes at each depth, found without recursion."""
    level: list[ast.AST] = [statement]
    while level:
        yield level
        level = [child for node in level for child in ast.iter_child_nodes(node) if child._fields]


@lru_cache(maxsize=128)
def _without_notebook_syntax(source: str) -> str:
    # The body of a timed or captured cell is run as ordinary statements, so that its values are seen.
    source = _NAMED_CAPTURE.sub(r"\1 = get_ipython().capture_rest_of_cell()", source)
    source = _BARE_MAGICS.sub(r"\1%\2", _WRAPPERS.sub("", source))
    body = re.sub(r"\A(?:[ \t]*\n)+", "", source)
    try:
        python = "\n" * (source.count("\n") - body.count("\n")) + _transformed(body)
    except (SyntaxError, RuntimeError, IndexError):
        return source
    python = python.rstrip("\n")
    return python + "\n" * (source.count("\n") - python.count("\n"))


def _transformed(cell: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # Slow to import, and seldom needed.

    class Bounded(TransformerManager):
        def do_token_transforms(self, lines: list[str]) -> list[str]:
            for _ in range(min(_MOST_COMMANDS, _MOST_REREAD // len(cell or " "))):
                has_changed, lines = self.do_one_token_transform(lines)  # type: ignore[no-untyped-call]
                if not has_changed:
                    break
            return lines

    return str(Bounded().transform_cell(cell))  # type: ignore[no-untyped-call]


def _parse_around_errors(source: str) -> list[ast.stmt | Unparsed]:
    lines = source.split("\n")
    broken: list[Unparsed] = []
    while len(broken) < _MOST_SYNTAX_ERRORS:
        try:
            parsed: list[ast.stmt | Unparsed] = [*_top_level("\n".join(lines)), *broken]
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            first = next((n for n in range(at, 0, -1) if not _CONTINUATION.match(lines[n])), 0)
            end = next((n for n in range(at + 1, len(lines)) if not _CONTINUATION.match(lines[n])), len(lines))
            broken.append(Unparsed("\n".join(lines[first:end]), first + 1, at + 1, error.msg))
            lines[first:end] = [""] * (end - first)
        else:
            return sorted(parsed, key=lambda item: item.first_line if isinstance(item, Unparsed) else item.lineno)
    return [Unparsed(source, 1, broken[0].error_line, broken[0].message)]


def _top_level(source: str) -> list[ast.stmt | Unparsed]:
    lines = source.split("\n")
    statements: list[ast.stmt | Unparsed] = []
    for node in ast.parse(source).body:
        own_lines = lines[node.lineno - 1 : node.end_lineno]
        is_too_short_for_excess = sum(map(len, own_lines)) < _DEEPEST // 2
        if not is_too_short_for_excess and (excess := _excess(node)):
            statements.append(Unparsed("\n".join(own_lines), node.lineno, node.lineno, excess))
        elif isinstance(node, ast.If) and set(ast.unparse(node.test).split()) == {"__name__", "==", "'__main__'"}:
            statements += node.body
        else:
            statements.append(node)
    return statements


def _excess(statement: ast.stmt) -> str:
    """Why a statement that parses cannot be read any further."""
    for depth, level in enumerate(levels(statement)):
        if depth > _DEEPEST:
            return "the code is nested too deeply"
        constants = (node.value for node in level if isinstance(node, ast.Constant))
        if any(isinstance(value, int) and value.bit_length() > _MOST_BITS for value in constants):
            return "a number is too long"
    return ""
