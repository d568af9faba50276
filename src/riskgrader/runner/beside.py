"""Picks the files that go with a submission: those that its code names, such as a helper module."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from riskgrader.common.files import decoded
from riskgrader.runner.documents import MAX_TEXT_CHARACTERS
from riskgrader.runner.requests import DATA_NAME, as_downloaded


def names_file(code: str, path: PurePosixPath) -> bool:
    """Whether the code imports this module, or has this file's name in it."""
    stem = path.parent.name if path.name == "__init__.py" else path.stem
    if stem not in code:  # Far quicker than the patterns, and most files are not named.
        return False
    if path.suffix != ".py":
        return (
            path.name in code
            or (path.suffix == ".ipynb" and bool(re.search(rf"run.{{0,200}}{re.escape(stem)}", code)))
            or bool(re.search(rf"[\"']{re.escape(stem)}[\"']", code))
        )
    module = re.escape(stem)
    imports = rf"(?m)^[ \t]*(from|import)\b[^#\n]*\b{module}\b|%run.{{0,200}}\b{module}\b|[\"'/]{module}(\.py)?[\"']"
    return bool(re.search(imports, code))


def files_named(code: str, paths: Iterable[PurePosixPath], read: Callable[[PurePosixPath], bytes]) -> dict[str, bytes]:
    """A student's own Returns.csv is never among them."""
    left = {path for path in paths if not as_downloaded(DATA_NAME).fullmatch(path.name)}
    chosen: dict[str, bytes] = {}
    while found := sorted(path for path in left if names_file(code, path)):
        left.difference_update(found)
        chosen.update({str(path): read(path) for path in found})
        modules = (chosen[str(path)][:MAX_TEXT_CHARACTERS] for path in found if path.suffix == ".py")
        code = "\n".join(decoded(module, marks_unread=True) for module in modules)
    return chosen
