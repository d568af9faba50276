"""Reading, writing and removing files safely."""

import hashlib
import json
import os
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from riskgrader.common.errors import UsageError

PACKAGE = Path(__file__).parents[1]
UNREAD = "\N{REPLACEMENT CHARACTER}"


def decoded(content: bytes, *, marks_unread: bool = False, save_as: str = "UTF-8") -> str:
    """The text of a file that someone gave us: UTF-8, or UTF-16 or 32. A code page is never guessed.

    Anything else is a `UsageError`, whose message goes after the file's name. With `marks_unread` there is no error,
    and each bad byte becomes `UNREAD`. That is for students' work, and for text that is only searched.
    """
    encoding = json.detect_encoding(content)  # It reads the byte-order mark, and is not particular to JSON.
    if marks_unread:
        return content.decode(encoding, "replace")
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        cause = f"line {line} has a character in another encoding, or this is another kind of file"
        raise UsageError(f"it is not UTF-8 text: {cause}. Save it as {save_as}.") from error
    if "\0" in text:
        raise UsageError(f"it is not UTF-8 text, and may be another kind of file. Save it as {save_as}.")
    return text


def write_atomically(path: Path, content: str | bytes, staging: Path | None = None) -> None:
    """Readers see the old file or the new one, whenever the process dies. `staging` holds the unfinished copy."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = (staging or path.parent) / ".unfinished"
    unfinished.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
    try:
        os.replace(unfinished, path)
    except PermissionError as error:
        unfinished.unlink()
        raise UsageError(f"{path} cannot be replaced. If it is open in another program, close it and retry.") from error


def remove_tree(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.name == "posix" and folder.exists():
        # shutil gives up on the mode-0 and very deep folders that students' code can leave.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder.absolute()], stderr=subprocess.DEVNULL, check=False)


@cache
def kit_digest() -> str:
    """Changes whenever the kit does."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in package_files())).hexdigest()


def package_files() -> list[Path]:
    """The kit's own files. Links are followed, since a checkout reaches most of them that way."""
    found = [Path(folder, name) for folder, _, names in os.walk(PACKAGE, followlinks=True) for name in names]
    return sorted(path for path in found if "__pycache__" not in path.parts)
