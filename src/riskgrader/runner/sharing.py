"""Lets the jobs that grade one class share what is slow to work out, through a folder that only they can reach."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

Shared = TypeVar("Shared")

_folders: list[Path] = []  # In a job's process, the one that it was started with.


def share_through(folder: Path) -> None:
    _folders.append(folder)


def from_any_job(key: str, work_out: Callable[[], Shared]) -> Shared:
    """What some job has already worked out under this key, or else this one's own result."""
    if not _folders:
        return work_out()
    path = _folders[0] / key
    with suppress(OSError):
        return cast(Shared, pickle.loads(path.read_bytes()))
    result = work_out()
    with suppress(OSError):  # A full disk, or a folder that has just been cleared away, costs only time.
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(pickle.dumps(result))
        unfinished.replace(path)
    return result
