"""The text that a student prints beside a value."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

Piece = str | ast.expr  # Of a printed line: text that is written in the code, or something that is filled in.

MOST_CHARACTERS = 80
_MOST_PIECES = 24
_MOST_SEARCHED = 400  # Characters. The last piece is searched again for each piece before it.
_BRACES = re.compile(r"\{[^{}]*\}")
_PERCENT = re.compile(r"%[-+ #\d.]*[sdfgeir]")


@dataclass(frozen=True)
class Caption:
    """As far as the code shows it. A number stands for whatever that site held last, when the value is seen."""

    before: tuple[str | int, ...] = ()  # On the same line, nearest first.
    after: str = ""  # Only where words follow their numbers, as in "38 violations".
    loops: tuple[int, ...] = ()  # The loop variables that say which round this is.

    def texts(self, latest: Mapping[int, str | float]) -> tuple[str, ...]:
        """The text that touches the value, and then each piece that is further off."""
        touching: list[str] = []
        further: list[str] = []
        for piece in self.before:
            held = piece if isinstance(piece, str) else latest.get(piece)
            if isinstance(held, str) and not further:
                touching.insert(0, held)
            else:
                further.append(_as_text(held))
        further += [_as_text(latest.get(site)) for site in self.loops]
        return " ".join([*touching, self.after]).strip(), *filter(None, further)


def _as_text(held: str | float | None) -> str:
    """A number says something only if it is as round as a setting is."""
    if isinstance(held, float):
        return f"{held:g}" if float(f"{held:.3g}") == held else ""
    return held or ""


def text_of(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def pieces_of(arguments: Sequence[ast.expr]) -> list[Piece]:
    """What `print` would show of these, in order. The first may be a template for the rest, as in logging."""
    template = text_of(arguments[0]) if arguments else None
    if template and len(_PERCENT.findall(template)) == len(arguments) - 1 > 0:
        return _filled(_PERCENT.split(template), arguments[1:])
    return [piece for argument in arguments for piece in _pieces(argument)]


def _pieces(node: ast.expr) -> Iterator[Piece]:
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.JoinedStr(parts):
            yield from pieces_of([part.value if isinstance(part, ast.FormattedValue) else part for part in parts])
        case ast.BinOp(left, ast.Add(), right) if is_text(node):
            yield from _pieces(left)
            yield from _pieces(right)
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), values):
            yield from _filled(_PERCENT.split(template), values.elts if isinstance(values, ast.Tuple) else [values])
        case ast.Call(ast.Attribute(ast.Constant(str(template)), "format"), values, []):
            yield from _filled(_BRACES.split(template), values)
        case _:
            yield node


def is_text(node: ast.expr) -> bool:
    """Whether it plainly builds a string."""
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.BinOp(ast.Constant(str()), ast.Mod()):
            return True
        case ast.Call(ast.Attribute(ast.Constant(str()), "format"), _, []):
            return True
        case ast.BinOp(left, ast.Add(), right):
            return is_text(left) or is_text(right)
    return False


def _filled(texts: Sequence[str], values: Sequence[ast.expr]) -> list[Piece]:
    """`*values` fills all the gaps that the others leave, so the text beside each of its values is not known."""
    starred = [at for at, value in enumerate(values) if isinstance(value, ast.Starred)]
    if starred:
        before, after = starred[0], len(values) - starred[-1] - 1
        texts = [*texts[:before], *["\n"] * (len(values) - before - after), *texts[len(texts) - after - 1 :]]
    pieces: list[Piece] = []
    for at in range(max(len(texts), len(values))):
        pieces += [*texts[at : at + 1], *values[at : at + 1]]
    return pieces


def caption_at(pieces: Sequence[Piece], at: int, sites: Mapping[ast.expr, int]) -> Caption:
    """`sites` has the site of each earlier piece that is filled in."""
    before: list[str | int] = []
    for piece in reversed(pieces[max(at - _MOST_PIECES, 0) : at]):
        if not isinstance(piece, str):
            before.append(sites.get(piece, -1))
            continue
        lines = piece.split("\n")
        before.append(lines[-1][-MOST_CHARACTERS:])
        if len(lines) > 1:
            break
    last, following = pieces[-1], next(iter(pieces[at + 1 : at + 2]), None)
    words_follow = isinstance(last, str) and bool(re.search(r"[^\W\d]{2}", last[:_MOST_SEARCHED]))
    after = following.split("\n")[0][:MOST_CHARACTERS] if words_follow and isinstance(following, str) else ""
    return Caption(tuple(before), after)
