"""Makes mutants of a right solution, one small mechanical change each."""

import ast
import copy
import re
from dataclasses import dataclass

from benchmarks.work import Solution

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
}
COMPARISONS = {ast.Lt: [ast.Gt, ast.LtE], ast.Gt: [ast.Lt], ast.GtE: [ast.Gt], ast.Eq: [ast.NotEq]}
WORDS = {
    "lower": ["linear", "higher"],
    "Zero": ["Constant"],
    "normal": ["t"],
    "t": ["normal"],
    "skewt": ["t"],
    "MCD": ["XOM"],
    "JPM": ["C"],
    "AAPL": ["MSFT"],
    "left": ["right"],
    "APARCH": ["GARCH"],
    "alpha[1]": ["beta[1]"],
    "beta[1]": ["alpha[1]"],
}
ATTRIBUTES = {"tail": "head", "sf": "cdf", "cdf": "sf", "ppf": "isf", "isf": "ppf", "mean": "std", "log": "log10"}
ATTRIBUTES |= {"aic": "bic", "idxmin": "idxmax", "lt": "gt", "sqrt": "abs"}
# The independent comparison has no notion of a figure, a clock, a period or a stalled fit.
NOT_COMPARED = re.compile(r"plt\.|ax\.|fig\.|\.plot\(|time\.|turbulent|peak|wildest|unscaled|decimal_parameters")


@dataclass(frozen=True)
class Mutant:
    solution: Solution
    task: str
    change: str


def variations(node):
    """Nodes that could stand in this one's place."""

    def altered(**fields):
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    def stepped(index):
        return [ast.BinOp(index, step(), ast.Constant(1)) for step in (ast.Add, ast.Sub)]

    match node:
        case ast.BinOp(op=op):
            yield from (altered(op=other()) for other in OPERATORS.get(type(op), ()))
            yield node.left
        case ast.UnaryOp(op=ast.USub() | ast.Invert()):
            yield node.operand
        case ast.Compare(ops=[op]):
            yield from (altered(ops=[other()]) for other in COMPARISONS.get(type(op), ()))
        case ast.Constant(value=bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(value=int(number)):
            yield from (ast.Constant(other) for other in (number + 1, number - 1))
        case ast.Constant(value=float(number)):
            yield from (ast.Constant(other) for other in (round(number * 1.02, 8), number / 2))
        case ast.Constant(value=str(word)):
            yield from (ast.Constant(other) for other in WORDS.get(word, ()))
        case ast.Attribute(attr=name) if name in ATTRIBUTES:
            yield altered(attr=ATTRIBUTES[name])
        case ast.Slice():
            for end in ("lower", "upper"):
                if isinstance(index := getattr(node, end), ast.Name | ast.BinOp):
                    yield from (altered(**{end: other}) for other in stepped(index))
        case ast.Subscript(slice=ast.Name(id="day") as index):
            yield from (altered(slice=other) for other in stepped(index))
        case ast.Call(keywords=[_, *_] as keywords):
            yield from (altered(keywords=[k for k in keywords if k is not gone]) for gone in keywords)
        case ast.Call(func=ast.Attribute(attr="shift", value=series)):
            yield series


class _Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(solution):
    for task in solution.tasks:
        kept, source = solution.only(task), solution.cells[task]
        statements = ast.parse(source).body
        for at in (at for at, statement in enumerate(statements) if not NOT_COMPARED.search(ast.unparse(statement))):
            for position, node in enumerate(ast.walk(statements[at])):
                for which in range(len(list(variations(node)))):
                    tree = ast.parse(source)
                    old = list(ast.walk(tree.body[at]))[position]
                    new = list(variations(old))[which]
                    change = f"line {getattr(old, 'lineno', '?')}: {ast.unparse(old)} -> {ast.unparse(new)}"
                    mutated = ast.unparse(_Replace(old, new).visit(tree))
                    yield Mutant(kept.edited((task, source, mutated)), task, change)
