"""The files and pasted pictures beside a student's code, any of which may hold a written answer."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import PurePosixPath

from riskgrader.cohort.handins import label_of
from riskgrader.cohort.platforms import Owner

_ATTACHED = {
    *(".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages", ".txt", ".md", ".tex", ".html"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic"),
}
_ADDED_BY_TOOLS = {"note.txt", "requirements.txt", "simulated.txt", "link.html"}
_INLINE_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,([\w+/=]+)")
_MOST_PASTED = 200
PASTED = "picture from cell"


def attachments_among(
    files: Iterable[tuple[PurePosixPath, Callable[[], bytes]]], code: str, graded: bytes
) -> dict[str, bytes]:
    """By names that are safe on every system. Of files with one name, the first keeps it and the rest are numbered."""
    named = [(path, read()) for path, read in files if _is_attached(path, code)]
    found: dict[str, bytes] = {}
    for path, content in (*named, *islice(_pasted_pictures(graded), _MOST_PASTED)):
        if content not in found.values():
            found[free_name(path, {name.casefold() for name in found})] = content
    return found


def _is_attached(path: PurePosixPath, code: str) -> bool:
    if path.suffix.lower() not in _ATTACHED or path.name.lower() in _ADDED_BY_TOOLS:
        return False
    is_used_by_the_code = re.search(rf"""["'/\\]{re.escape(path.name)}["']""", code)
    return not is_used_by_the_code


def free_name(path: PurePosixPath, taken: set[str]) -> str:
    """One that is safe on every system, and is not among those taken, whatever its case."""
    stem, suffix = label_of(Owner(path.stem)), re.sub(r"[^\w.]", "", path.suffix.lower())
    names = (f"{stem}{suffix}" if number == 1 else f"{stem} ({number}){suffix}" for number in count(1))
    return next(name for name in names if name.casefold() not in taken)


def _pasted_pictures(notebook: bytes) -> Iterator[tuple[PurePosixPath, bytes]]:
    """Jupyter keeps them beside the cell, and Colab within its text."""
    cells = []
    with suppress(ValueError, LookupError, TypeError, RecursionError):  # Any other file has none.
        cells = list(json.loads(notebook)["cells"])
    for number, cell in enumerate(cells, 1):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            if cell["cell_type"] != "markdown":
                continue
            pictures = _INLINE_PICTURE.findall("".join(cell["source"]))
            for bundle in cell.get("attachments", {}).values():
                pictures += [(kind.removeprefix("image/"), "".join(data)) for kind, data in bundle.items()]
            for kind, data in pictures:
                if f".{kind}" in _ATTACHED:
                    yield PurePosixPath(f"{PASTED} {number}.{kind}"), base64.b64decode(data)
