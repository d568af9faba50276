"""Reads the comments in a worked solution's code: `# answer`, `# also:` and `# mistake:`."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from riskgrader.authoring.validating import KINDS
from riskgrader.common.errors import UsageError, refuse_unknown
from riskgrader.marking.tolerance import Tolerance
from riskgrader.runner.documents import Document
from riskgrader.worked.editing import Edit, Idea
from riskgrader.worked.statements import Statement

_ANSWER = re.compile(r"(?i)(?P<code>.*?)#\s*answer\s*(?P<options>[,:(].*)?$")
_OPTION = re.compile(r"(?i)(within|weight) +(\d*\.?\d+(?:e-?\d+)?) *(%?)")
_NOTE = re.compile(r"\s*# *(?P<what>also|mistake) *(?:\((?P<terms>[^)]*)\))?: *(?P<code>.*?)(?: +# *(?P<words>.*))?$")


@dataclass(frozen=True)
class Marked:
    """What `# answer` asks for."""

    name: str
    row: str | None  # If it is one column or entry of that variable.
    statement: Statement
    is_a_function: bool = False
    tolerance: Tolerance | None = None
    weight: float = 1.0


def marked_answers(document: Document, statements: Sequence[Statement]) -> tuple[list[Marked], list[str]]:
    """With a remark for each mark that cannot be used."""
    found: list[Marked] = []
    remarks = []
    for cell, line, text in _lines(document):
        if not (mark := _ANSWER.match(text)) or (not mark["code"].strip() and mark["options"]):
            continue
        statement = next((each for each in statements if each.holds(cell, line)), None)
        node = statement.innermost(line) if statement else None
        targets = list(_targets(node)) if statement and node and not statement.is_in_a_function(node) else []
        if not (statement and targets and statement.task):
            why = "it is not on a line that sets a variable or defines a function, outside any function"
            why = "it is above the first heading" if targets else why
            remarks.append(f"`# answer` at {document.place(cell, line)} is not used: {why}.")
            continue
        options = _options(mark["options"] or "")
        found += [Marked(name, row, statement, isinstance(node, ast.FunctionDef), *options) for name, row in targets]
    return found, remarks


def _lines(document: Document) -> Iterator[tuple[int, int, str]]:
    for cell, each in enumerate(document.cells):
        yield from ((cell, line, text) for line, text in enumerate(each.source.split("\n"), 1) if "#" in text)


def _targets(node: ast.AST) -> Iterator[tuple[str, str | None]]:
    match node:
        case ast.FunctionDef(name=name) | ast.Name(id=name):
            yield name, None
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            yield from _targets(target)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            yield from (target for part in parts for target in _targets(part) if target[0] != "_")
        case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(row))):
            yield name, row
        case ast.Subscript(value=within) | ast.Attribute(value=within) | ast.Expr(value=ast.Name() as within):
            yield from _targets(within)


def _options(text: str) -> tuple[Tolerance | None, float]:
    tolerance, weight = None, 1.0
    for what, number, percent in _OPTION.findall(text):
        if what.lower() == "weight":
            weight = float(number)
        else:
            tolerance = Tolerance(rel=float(number) / 100) if percent else Tolerance(abs=float(number))
    return tolerance, weight


def own_ideas(document: Document, statements: Sequence[Statement]) -> list[tuple[Edit, Idea]]:
    """The lecturer's own conventions and mistakes. Each stands in for the line above it."""
    found: list[tuple[Edit, Idea]] = []
    for cell, line, text in _lines(document):
        if not (note := _NOTE.match(text)):
            continue
        try:
            ast.parse(note["code"])
        except SyntaxError:
            if note["what"] == "also":
                continue  # It is an ordinary comment.
            raise UsageError(f"{document.place(cell, line)}: give the mistake as a line of code.") from None
        above = [each for each in statements if each.cell == cell and each.node.lineno < line]
        if not above:
            raise UsageError(f"{document.place(cell, line)}: put it below the line that it replaces.")
        node = above[-1].last_before(line)
        edit = Edit(above[-1].number, above[-1].nodes.index(node), note["code"])
        found.append((edit, _idea(note, len(found) + 1, str(document.place(cell, line)))))
    return found


def _idea(note: re.Match[str], number: int, place: str) -> Idea:
    if note["what"] == "also":
        return Idea("convention", "method", f"follows the convention at {place}", "", is_always_accepted=True)
    terms = [term.strip() for term in (note["terms"] or "").split(",") if term.strip()]
    kept = [match for term in terms if (match := re.fullmatch(r"keeps (100|\d?\d) ?%", term))]
    kinds = [term for term in terms if not any(term == match[0] for match in kept)] or ["method"]
    try:
        refuse_unknown(kinds, KINDS, 'a kind of mistake, or a share such as "keeps 50%"')
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from error
    if not note["words"]:
        raise UsageError(f"{place}: say what is wrong after the code, as in `  # is the variance. Take its root.`")
    diagnosis, _, hint = note["words"].partition(". ")
    credit = int(kept[0][1]) / 100 if kept else 0.0
    return Idea(f"own-mistake-{number}", tuple(kinds), diagnosis.rstrip("."), hint, credit, is_an_attempt=True)  # type: ignore[arg-type]
