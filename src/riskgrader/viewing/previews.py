"""Shows a student's file. It is read in a process of its own, which is ended if it takes too much time or memory."""

import json
import pickle
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil
from markupsafe import Markup

from riskgrader.cohort.anonymity import NO_MASK, Mask
from riskgrader.viewing import rendering

MOST_SECONDS = 30
MOST_BYTES = 600 * 2**20
_MOST_PICTURE_BYTES = 30 * 2**20
_PICTURES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}


@dataclass(frozen=True)
class Wanted:
    name: str
    content: bytes
    first_page: int = 1
    beside: tuple[str, bytes] | None = None  # Another file. Lines that it lacks are marked.
    mask: Mask = NO_MASK


@dataclass
class Preview:
    html: str = ""
    left_out: str = ""  # What the marker must download the file to see.
    next_page: int = 0
    has_figures: bool = False  # Saved in it.


def preview(wanted: Wanted) -> Preview:
    if kind := _PICTURES.get(PurePosixPath(wanted.name).suffix.lower()):
        if len(wanted.content) > _MOST_PICTURE_BYTES:
            return Preview(left_out="It is too large to show here.")
        return Preview(rendering.picture(wanted.content, kind))
    with tempfile.TemporaryDirectory() as scratch:
        asked, answered = Path(scratch, "wanted"), Path(scratch, "preview")
        asked.write_bytes(pickle.dumps(wanted))
        command = [sys.executable, "-P", "-m", "riskgrader.viewing.converting", str(asked), str(answered)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            if not _ends_within_limits(process):
                process.kill()
                return Preview(left_out="It is too large to show here.")
        if process.returncode:
            return Preview(left_out="It cannot be read here. It may be damaged, or locked by a password.")
        shown = Preview(**json.loads(answered.read_bytes()))
    shown.html = Markup(shown.html)
    return shown


def _ends_within_limits(process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + MOST_SECONDS
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            if time.monotonic() > deadline or psutil.Process(process.pid).memory_info().rss > MOST_BYTES:
                return False
        time.sleep(0.02)
    return True
