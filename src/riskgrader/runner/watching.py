"""Adds calls to students' code that report the values it keeps, shows and compares. No call changes a value."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from riskgrader.runner.captions import Caption, caption_at, is_text, pieces_of

SEE = "__see__"
How = Literal["kept", "shown", "compared", "drawn", "marked", "fitted", "looped"]

_PRINTING_CALLS = {"print", "display", "pprint", "info"}
_FORMATTING_CALLS = {"round", "around", "format", "tabulate", "str", "repr"}
_SHOWING_ATTRIBUTES = re.compile(r"round|summary|style|to_(string|markdown|csv|html|latex|excel)")
_CHANGING_METHODS = {"append", "extend", "insert", "update", "setdefault"}
_COMPARING_METHODS = {"lt", "gt", "le", "ge"}
_ORDERINGS = (ast.Lt, ast.Gt, ast.LtE, ast.GtE)
_COMPILERS = re.compile(r"jit|vectorize")  # These decorators accept only plain numerical code.
_MOST_CHARACTERS = 60
_MOST_LOOP_VARIABLES = 24  # Each is listed in the caption of every value in the loop.
_NO_CAPTION = Caption()


@dataclass(frozen=True)
class Site:
    """A place in the code where a value is seen."""

    how: How
    label: str  # The code for the value, as the student wrote it.
    cell: int = 0  # Its position among the document's code cells.
    line: int = 0  # Within that cell. 0 if it has no line.
    name: str = ""  # The global variable, if the value is the whole of one.
    caption: Caption = _NO_CAPTION


@dataclass(frozen=True)
class _Loop:
    sites: dict[str, int]  # Of each of its variables.
    is_announced: bool  # One of them is printed, and so heads all that the round shows.


class Watcher(ast.NodeTransformer):
    """`new_site` stores a site and returns its number."""

    def __init__(self, cell: int, new_site: Callable[[Site], int]) -> None:
        self._cell, self._new_site = cell, new_site
        self._locals: set[str] | None = None  # Inside a function or class, the names that it declares global.
        self._in_loop = False
        self._loops: list[_Loop] = []  # Those around the code in hand, outermost first.
        self._caption = _NO_CAPTION  # Of the printed piece that the code in hand is part of.

    def watched(self, statement: ast.stmt) -> list[ast.stmt]:
        visited = self.visit(statement)
        return [ast.fix_missing_locations(node) for node in (visited if isinstance(visited, list) else [visited])]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if any(_COMPILERS.search(ast.unparse(decorator)) for decorator in node.decorator_list):
            return node
        self._in_own_scope(node)
        parameters = [
            p.arg for p in ast.iter_child_nodes(node.args) if isinstance(p, ast.arg) and p.arg not in ("self", "cls")
        ]
        start = int(ast.get_docstring(node) is not None)
        node.body[start:start] = [self._report(ast.Name(name, ast.Load()), node, name="") for name in parameters]
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self._in_own_scope(node)
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        self._in_own_scope(node)
        return node

    def visit_For(self, node: ast.For | ast.While) -> list[ast.stmt]:
        """What a loop fills is looked at once, when it ends."""
        filled = {ast.unparse(found): found for part in ast.walk(node) for found in changed_in_place(part)}
        was_in_loop, self._in_loop = self._in_loop, True
        loop, reports = self._watched_loop(node)
        self._loops.append(loop)
        self.generic_visit(node)
        node.body[:0] = reports
        self._loops.pop()
        self._in_loop = was_in_loop
        return [node, *(self._report_if_bound(found, node) for found in filled.values())]

    visit_While = visit_For

    def _watched_loop(self, node: ast.For | ast.While) -> tuple[_Loop, list[ast.stmt]]:
        """With the statements that report its variables. Those of a loop over positions say nothing."""
        if not isinstance(node, ast.For) or ast.unparse(node.iter).startswith("range("):
            return _Loop({}, False), []
        variables = list(_names_bound(node.target))[:_MOST_LOOP_VARIABLES]
        sites = {name: self._new_site(Site("looped", name)) for name in variables}
        reports = [ast.Expr(_seeing(site, ast.Name(name, ast.Load()))) for name, site in sites.items()]
        prints = (part for part in ast.walk(node) if isinstance(part, ast.Call) and called(part) in _PRINTING_CALLS)
        printed = {getattr(piece, "id", "") for call in prints for piece in pieces_of(call.args)}
        return _Loop(sites, bool(printed & sites.keys())), [ast.copy_location(report, node) for report in reports]

    def visit_Assign(self, node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> list[ast.stmt]:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if node.value is None:
            return [node]
        changed = list(changed_in_place(node))
        node.value = self.visit(node.value)
        if isinstance(targets[0], ast.Subscript | ast.Attribute) and not isinstance(node, ast.AugAssign):
            node.value = self._wrapped(node.value, "kept", label=ast.unparse(targets[0]))
        bound = [ast.Name(name, ast.Load()) for target in targets for name in _names_bound(target)]
        reports = [self._report(name, node) for name in bound]
        return [node, *reports, *(self._report_if_bound(found, node) for found in changed if not self._in_loop)]

    visit_AugAssign = visit_AnnAssign = visit_Assign

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        if isinstance(node.value, ast.Constant):
            return [node]
        changed, label = list(changed_in_place(node)), ast.unparse(node.value)
        node.value = self.visit(node.value)
        if self._locals is None and not self._in_loop:  # A notebook shows it.
            node.value = self._wrapped(node.value, "shown", label=label)
        return [node, *(self._report_if_bound(found, node) for found in changed if not self._in_loop)]

    def visit_Return(self, node: ast.Return) -> ast.AST:
        node.value = node.value and self._seen(node.value, "kept")
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function, label = called(node), ast.unparse(node)
        if is_text(node):
            return self._shown([node])[0]
        if function in _PRINTING_CALLS | _FORMATTING_CALLS:
            is_line = function in _PRINTING_CALLS
            node.args = self._shown(node.args) if is_line else [self._seen(part, "shown") for part in node.args]
            node.func, node.keywords = self.visit(node.func), [self.visit(keyword) for keyword in node.keywords]
            return node
        self.generic_visit(node)
        if function in _COMPARING_METHODS and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
            node.func.value = self._wrapped(node.func.value, "compared", label=label)
            node.args = [self._wrapped(node.args[0], "compared", label=label)]
            return self._wrapped(node, "compared", label=label)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_shown = isinstance(node.ctx, ast.Load) and _SHOWING_ATTRIBUTES.fullmatch(node.attr)
        node.value = self._seen(node.value, "shown") if is_shown else self.visit(node.value)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr | ast.BinOp) -> ast.AST:
        return self._shown([node])[0] if is_text(node) else self.generic_visit(node)

    visit_BinOp = visit_JoinedStr

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 or not isinstance(node.ops[0], _ORDERINGS):
            return self.generic_visit(node)
        label = ast.unparse(node)
        node.left, node.comparators = self._seen(node.left, "compared"), [self._seen(node.comparators[0], "compared")]
        return self._wrapped(node, "compared", label=label)

    def visit_arg(self, node: ast.AST) -> ast.AST:
        return node

    visit_MatchValue = visit_MatchMapping = visit_MatchClass = visit_arg

    def _in_own_scope(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        outside = self._locals, self._in_loop
        declared = {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}
        self._locals, self._in_loop = declared, False
        node.body = [watched for statement in node.body for watched in self.watched(statement)]
        self._locals, self._in_loop = outside

    def _shown(self, arguments: Sequence[ast.expr]) -> list[ast.expr]:
        """Each piece of a printed line is seen with the text around it."""
        pieces, outside = pieces_of(arguments), self._caption
        sites: dict[ast.expr, int] = {}
        watched: dict[ast.AST, ast.expr] = {}
        for at, piece in enumerate(pieces):
            if isinstance(piece, ast.expr):
                self._caption = caption_at(pieces, at, sites)
                watched[piece] = seen = self._seen(piece, "shown")
                # A name may hold a label or a setting. Anything else is a result, which labels nothing.
                if isinstance(piece, ast.Name | ast.Attribute | ast.Subscript):
                    sites[piece] = _site_of(seen)
        self._caption = outside
        return [_Replacer(watched).visit(argument) for argument in arguments]

    def _seen(self, node: ast.expr, how: How) -> ast.expr:
        label = ast.unparse(node)
        return self._wrapped(self.visit(node), how, label=label)

    def _wrapped(self, node: ast.expr, how: How, label: str, **known: Any) -> ast.expr:
        if isinstance(node, ast.Starred):
            node.value = self._wrapped(node.value, how, label, **known)
        if isinstance(node, ast.Starred) or is_text(node):
            return node
        read = set(re.findall(r"\w+", label))
        loops = [loop for loop in reversed(self._loops) if loop.is_announced or read & loop.sites.keys()]
        caption = replace(self._caption, loops=tuple(site for loop in loops for site in loop.sites.values()))
        short = label if len(label) <= _MOST_CHARACTERS else label[: _MOST_CHARACTERS - 3] + "..."
        site = self._new_site(Site(how, short, self._cell, node.lineno, caption=caption, **known))
        return ast.copy_location(_seeing(site, node), node)

    def _report(self, value: ast.expr, at: ast.stmt, name: str | None = None) -> ast.stmt:
        if name is None:
            is_global = isinstance(value, ast.Name) and (self._locals is None or value.id in self._locals)
            name = value.id if is_global and isinstance(value, ast.Name) else ""
        seen = self._wrapped(ast.copy_location(value, at), "kept", ast.unparse(value), name=name)
        return ast.copy_location(ast.Expr(seen), at)

    def _report_if_bound(self, name: ast.Name, at: ast.stmt) -> ast.stmt:
        """The loop that would have made it may not have run."""
        handler = ast.ExceptHandler(ast.Name("NameError", ast.Load()), None, [ast.Pass()])
        return ast.copy_location(ast.Try([self._report(ast.Name(name.id, ast.Load()), at)], [handler], [], []), at)


class _Replacer(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.AST, ast.expr]) -> None:
        self._replacements = replacements

    def visit(self, node: ast.AST) -> Any:
        return self._replacements.get(node) or self.generic_visit(node)


def _seeing(site: int, node: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(SEE, ast.Load()), [ast.Constant(site), node], [])


def _site_of(seen: ast.expr) -> int:
    match seen:
        case ast.Call(args=[ast.Constant(int(site)), _]):
            return site
    return -1


def called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _names_bound(target: ast.expr) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    for part in target.elts if isinstance(target, ast.Tuple | ast.List) else ():
        yield from _names_bound(part)


def changed_in_place(node: ast.AST) -> Iterator[ast.Name]:
    """The variables whose contents this statement changes, as in `table[key] = ...` or `rows.append(...)`."""
    parts: list[ast.expr] = []
    if isinstance(node, ast.Assign | ast.AugAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for target in targets for part in getattr(target, "elts", [target])]
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        is_changing = getattr(call.func, "attr", "") in _CHANGING_METHODS or "inplace" in (k.arg for k in call.keywords)
        parts = [call.func] if is_changing else []
    for part in (part for part in parts if not isinstance(part, ast.Name)):
        while isinstance(part, ast.Subscript | ast.Attribute):
            part = part.value
        if isinstance(part, ast.Name):
            yield part
