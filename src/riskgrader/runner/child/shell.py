"""IPython's own shell. Only what needs a terminal, a process or the network is made harmless."""

import re
import sys
import tempfile
import types
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from IPython.utils.text import SList
from traitlets.config import Config

_SKIPPED = re.compile(
    r"pip|conda|(micro)?mamba|uv|debug|pdb|edit|load(py)?|pastebin|(re|un)?load_ext|pinfo2?|gui|sx|system|!"
    r"|script|bash|sh|cmd|perl|ruby|python\d?|pypy"
)
_REPEATS = re.compile(r"(?<!\S)-[nr] ?\d+(?!\S)")
_OPTIONS = re.compile(r"\s*(-[nrp] ?\d+\s*|-[a-z]+(\s+|$))*")


class Shell(InteractiveShell):
    @classmethod
    def made(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"cache_size": 0}})
        hook = sys.excepthook
        with tempfile.TemporaryDirectory(dir="work" if Path("work").is_dir() else ".") as profile:
            shell = cls.instance(config=config, ipython_dir=profile, user_module=types.ModuleType("__main__"))
        shell.db = {}  # For `%cd` and `%store`, which would write to the profile.
        sys.excepthook, shell.until_cell_ends = hook, ExitStack()
        return shell

    until_cell_ends: ExitStack

    def as_magic(self, line: str) -> str | None:
        """The call that a line stands for, if it is a magic without its %."""
        manager: Any = self.prefilter_manager
        call: str = manager.prefilter_lines(line)
        return call if call != line and call.startswith("get_ipython()") else None

    def capture_rest_of_cell(self) -> Any:
        """`%%capture`, for a body that is run as ordinary statements so that its values are seen."""
        return self.until_cell_ends.enter_context(capture_output())

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if _SKIPPED.fullmatch(magic_name) or magic_name not in self._known("line"):  # It may be an extension's.
            return None
        return super().run_line_magic(magic_name, _timed_once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if _SKIPPED.fullmatch(magic_name) or magic_name not in self._known("cell"):
            return None
        return super().run_cell_magic(magic_name, _timed_once(magic_name, line), cell)  # type: ignore[no-untyped-call]

    def _known(self, kind: str) -> list[str]:
        manager: Any = self.magics_manager
        return [*manager.magics[kind], *getattr(manager, "lazy_magics", ())]

    def system(self, command: str) -> None:
        return None

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return SList() if split else ""

    def enable_gui(self, gui: Any = None) -> None:
        return None

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def init_virtualenv(self) -> None:
        return None

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """An error within `%run` is the cell's error."""
        if error := sys.exc_info()[1]:
            raise error


def _timed_once(magic: str, line: str) -> str:
    """Or one `%timeit` would use up the submission's time."""
    options = _OPTIONS.match(line)
    return (
        f"-n 1 -r 1 {_REPEATS.sub('', options[0])} {line[options.end() :]}" if magic == "timeit" and options else line
    )
