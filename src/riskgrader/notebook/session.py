"""The student's code, from within the notebook or script that is running it."""

import ast
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.runner.documents import SUFFIXES, read_document
from riskgrader.runner.syntax import Unparsed, parse_cell

_LIBRARIES = {"pd", "np", "pandas", "numpy", "dict", "list", "tuple", "float", "int"}


@dataclass(frozen=True)
class Work:
    file: Path
    content: bytes | None = None  # If it is not what is saved there.
    note: str = ""


def cells_run(namespace: Mapping[str, Any]) -> list[str]:
    """In the order in which they were run. A script is one."""
    if isinstance(history := namespace.get("_ih"), list):
        return [cell for cell in history if cell]
    with suppress(KeyError, OSError, UngradableError):
        path = Path(namespace["__file__"])
        return [cell.source for cell in read_document(path.name, path.read_bytes()).cells]
    return []


def work_in_hand(namespace: Mapping[str, Any], assignment: str) -> Work:
    """Colab's notebook as it is now, or else the saved file, or else the cells that have been run."""
    if "google.colab" in sys.modules and (notebook := _from_colab()):
        return Work(Path(f"{assignment}.ipynb"), json.dumps(notebook).encode())
    if file := _own_file(namespace) or _file_with(cells_run(namespace)):
        unsaved = f"This checked {file.name} as it was last saved, which may lack your latest changes."
        return Work(file, note="" if _is_saved(file, cells_run(namespace)) else f"{unsaved} Save, and check again.")
    if not (cells := cells_run(namespace)):
        raise UsageError(f"Your file cannot be found from here. In a terminal, run: riskgrader check {assignment} FILE")
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    note = (
        "Your file was not found, so this ran every cell that you have run since the kernel started, in that order, "
        "and saw no written answers. Attempts that you have since replaced ran too, and may be taken for answers. "
        "To check what you will hand in, save it in this folder and check again."
    )
    return Work(Path(f"{assignment}.ipynb"), json.dumps(notebook).encode(), note)


def _from_colab() -> Any:
    with suppress(Exception):  # It is not a public interface, and needs the browser's page to be open.
        from google.colab import _message

        return _message.blocking_request("get_ipynb", timeout_sec=30)["ipynb"]
    return None


def _own_file(namespace: Mapping[str, Any]) -> Path | None:
    """As VS Code, Jupyter or Python itself gives it."""
    named = (namespace.get("__vsc_ipynb_file__"), namespace.get("__session__"), os.environ.get("JPY_SESSION_NAME"))
    paths = [Path(name) for name in (namespace.get("__file__"), *named) if isinstance(name, str)]
    # Jupyter's may be relative to where its server was started.
    places = (place for path in paths for place in (path, Path(path.name)))
    return next((place for place in places if place.suffix in SUFFIXES and place.is_file()), None)


def _file_with(cells: Sequence[str]) -> Path | None:
    """The only notebook in this folder that has the last code that was run."""
    found = [file for file in Path().glob("[!.]*.ipynb") if cells and _is_saved(file, cells)]
    return found[0] if len(found) == 1 else None


def _is_saved(file: Path, cells: Sequence[str]) -> bool:
    """Whether the file has the last code that was run, apart from checks and magics."""
    latest = (cell for cell in reversed(cells) if not any(word in cell for word in ("check(", "hint(", "get_ipython(")))
    try:
        saved = read_document(file.name, file.read_bytes()).code
    except UngradableError:
        return False
    return "".join(next(latest, "").split()) in "".join(saved.split())


def names_set_again(cells: Sequence[str]) -> set[str]:
    """Those that a loop sets, or that two different statements set under the same key."""
    setters: dict[tuple[str, str], set[str]] = defaultdict(set)
    in_loops = set()
    for statement in _statements(cells):
        for node in ast.walk(statement):
            if isinstance(node, ast.Name | ast.Subscript) and isinstance(node.ctx, ast.Store):
                name, _, key = ast.unparse(node).partition("[")
                setters[name, key].add(ast.unparse(statement))
                if isinstance(statement, ast.For) and not key:
                    in_loops.add(name)
    return in_loops | {name for (name, _), statements in setters.items() if len(statements) > 1}


def _statements(cells: Sequence[str]) -> Iterator[ast.stmt]:
    return (each for cell in cells for each in parse_cell(cell) if not isinstance(each, Unparsed))


def typed_names(cells: Sequence[str]) -> frozenset[str]:
    """Those whose values come from nothing but numbers that are written in the code."""
    typed: set[str] = set()
    for statement in _statements(cells):
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        if isinstance(statement, ast.Assign) and all(map(_is_plain_target, statement.targets)):
            set_here = {node.id for node in names if isinstance(node.ctx, ast.Store)}
            if _is_written_out(statement.value, typed):
                typed |= set_here
            else:
                typed -= set_here
        elif not _only_shows(statement):
            typed -= {node.id for node in names}  # It may have filled any of them in.
    return frozenset(typed)


def _is_plain_target(target: ast.expr) -> bool:
    return isinstance(target, ast.Name) or (isinstance(target, ast.Tuple) and all(map(_is_plain_target, target.elts)))


def _is_written_out(value: ast.expr, typed: set[str]) -> bool:
    nodes = list(ast.walk(value))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    methods = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    has_numbers = any(isinstance(node, ast.Constant) and isinstance(node.value, int | float) for node in nodes)
    return (
        names <= typed | _LIBRARIES
        and methods <= {"DataFrame", "Series", "array", "T"}
        and bool(has_numbers or names & typed)
    )


def _only_shows(statement: ast.stmt) -> bool:
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return isinstance(statement, ast.Expr) and all(
        getattr(call, "id", "") in ("print", "display", "round") for call in calls
    )
