"""What the grader asks of a child process. Requests are pickled; replies never are."""

import functools
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

DATA_NAME = "Returns.csv"
FIT_SITE, FIGURE_SITE, MARK_SITE = 0, 1, 2  # Every program's first sites.
# These describe somebody's own saved copy of the data, and not the clean file that their code is handed.
DIALECT_OPTIONS = ("sep", "delimiter", "decimal", "thousands", "encoding", "dayfirst", "date_format")
MARKS = "<marks>"  # Watched like a name, if all that is drawn is wanted.
# What code may use that loads more of a library, each with a regular expression for that code.
SLOW_AT_FIRST = {"plotly": r"plotly", "pdf": r"""\.pdf["']""", "styler": r"\.style\b(?!\.use)"}


def as_downloaded(name: str) -> re.Pattern[str]:
    """A data file's name, and what browsers and file managers turn it into."""
    stem, _, suffix = map(re.escape, name.rpartition("."))
    return re.compile(rf"(?i)\b{stem}( ?\(\d+\)|[-_ ]?\d|( -)? copy( \d)?)*(\.{suffix})+")


class Sandbox(Enum):
    NONE = "none"
    CONFINED = "confined"  # Landlock and seccomp on Linux, sandbox-exec on macOS.
    OTHER_USER = "other user"  # For root in a throwaway container that may lack Landlock.


@dataclass(frozen=True)
class Limits:
    seconds: float = 240  # Processor time, and time asleep, for all the work on one submission.
    memory_mb: int = 2048
    disk_mb: int = 256


@dataclass(frozen=True)
class Start:
    folder: Path  # Holds the data files, which are read-only, and `work`, the only place that can be written.
    file_name: str
    watched: tuple[str, ...]
    sandbox: Sandbox
    limits: Limits
    data_is_clean: bool
    code: str
    data_copies: dict[str, str]  # The names under which the student handed in the data, and the file that each is.
    wants_pictures: bool = False
    data_names: tuple[str, ...] = (DATA_NAME,)
    seed: int = 0


@dataclass(frozen=True)
class RunStep:
    statements: tuple[tuple[int, bytes], ...]  # Each statement's number and marshalled code.
    stop_at_error: bool
    close_figures: bool
    only_line: str = ""  # A cell of one line, which IPython may take for a magic without its %.


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Any, ...]
    as_defined: bool  # With the globals as they stood at the end of the step that defined it.


def cell_file(cell: int) -> str:
    """The file name that a cell's code is compiled under."""
    return f"<cell {cell}>"


@functools.lru_cache(maxsize=1000)
def cell_of(file_name: str) -> int | None:
    return int(match[1]) if (match := re.fullmatch(r"<cell (\d+)>", file_name)) else None


def function_key(name: str) -> str:
    """Where a name's last definition as a function is reported, whatever the name has held since."""
    return f"{name}()"
