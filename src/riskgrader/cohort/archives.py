"""Lists and reads files in folders and zips. Nothing is ever extracted, so no path in a zip can escape."""

import io
import os
import re
import stat
import time
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from riskgrader.common.errors import UngradableError

MAX_BYTES = 200 * 2**20  # For one student, unpacked.
MAX_FILES = 1000
MAX_NESTING = 3
_MOST_ENTRIES = 100_000  # In a student's own zip, counting those that are ignored, such as a virtual environment's.
_ENTRY = b"PK\x01\x02"
UNREADABLE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError, NotImplementedError)

_CLUTTER = re.compile(
    r"__MACOSX|__pycache__|\.(?!\.?$)(?!.*\.(ipynb|qmd|py|zip)$).*|\._.*|~\$.*|venv|node_modules|Thumbs\.db|desktop\.ini"
)


@dataclass(frozen=True)
class Member:
    path: str  # With forward slashes.
    size: int
    location: Path  # The file itself, or the zip that holds it.
    position: int | None = None  # Within the zip.
    modified: float = 0
    refusal: str = ""

    def read(self) -> bytes:
        if self.position is None:
            return self.location.read_bytes()
        archive = _class_zip(self.location, self.location.stat().st_mtime_ns)
        return read_member(archive, self.position)


def open_zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    # Counted first, since zipfile lists every entry as it opens.
    if isinstance(source, io.BytesIO) and source.getvalue().count(_ENTRY) > _MOST_ENTRIES:
        raise UngradableError(f"A zip in the submission has more than {_MOST_ENTRIES:,} entries.")
    try:
        return zipfile.ZipFile(source, metadata_encoding="utf-8")  # macOS writes UTF-8 names without saying so.
    except UnicodeDecodeError:
        return zipfile.ZipFile(source)


@lru_cache(maxsize=1)
def _class_zip(path: Path, modified: int) -> zipfile.ZipFile:
    return open_zip(path)


def read_member(archive: zipfile.ZipFile, position: int) -> bytes:
    info = archive.infolist()[position]
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # The others unpack without bound.
        raise UngradableError(f"{info.filename} is compressed in an unusual way. Zip it again with the usual settings.")
    with archive.open(info) as file:
        return file.read(info.file_size)


def zip_members(archive: zipfile.ZipFile, location: Path) -> Iterator[Member]:
    for position, info in enumerate(archive.infolist()):
        path = info.filename.replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".", "..")]
        if path.endswith("/") or not parts or any(map(_CLUTTER.fullmatch, parts)):
            continue
        refusal = "is a link" if stat.S_ISLNK(info.external_attr >> 16) else ""
        if ".." in path.split("/") or re.match(r"/|[A-Za-z]:/", path):
            refusal = "has a path that leads out of its archive"
        yield Member("/".join(parts), info.file_size, location, position, _modified(info), refusal)


def _modified(info: zipfile.ZipInfo) -> float:
    """0 for the date that zips get when they have none."""
    return time.mktime((*info.date_time, 0, 0, -1)) if info.date_time[0] > 1980 else 0


def folder_members(root: Path, leave_out: Path) -> Iterator[Member]:
    """One student's folder is listed only far enough to show that it is too big."""
    tops = sorted(root.iterdir())
    for top in tops:
        may_be_the_class = top.is_dir() and len(tops) == 1
        pending, count = [top], 0
        while pending and count <= MAX_FILES * (50 if may_be_the_class else 1):
            path = pending.pop()
            name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
            if _CLUTTER.fullmatch(path.name) or path == leave_out:
                continue
            try:
                status = path.lstat()
                if stat.S_ISDIR(status.st_mode):
                    pending.extend(sorted(path.iterdir(), reverse=True))
                    continue
                refusal = "" if stat.S_ISREG(status.st_mode) else "is a link, or is not an ordinary file"
                yield Member(name, status.st_size, path, modified=status.st_mtime, refusal=refusal)
            except OSError as error:
                yield Member(name, 0, path, refusal=f"cannot be read ({error.strerror})")
            count += 1
        if not count and top.is_dir() and top != leave_out and not _CLUTTER.fullmatch(top.name):
            yield Member(f"{os.fsencode(top.name).decode(errors='replace')}/folder", 0, top, refusal="is empty")


def refuse_excess(members: list[Member]) -> None:
    if refused := next((member for member in members if member.refusal), None):
        raise UngradableError(f"{refused.path} {refused.refusal}.")
    if len(members) > MAX_FILES:
        raise UngradableError(f"The submission has more than {MAX_FILES:,} files.")
    if sum(member.size for member in members) > MAX_BYTES:
        raise UngradableError(f"The submission unpacks to more than {MAX_BYTES >> 20} MB.")
