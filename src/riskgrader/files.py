"""Writing and removing files safely."""

import hashlib
import os
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from riskgrader.errors import UsageError

PACKAGE = Path(__file__).parent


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
