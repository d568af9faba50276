"""Starts the processes that run students' code: forked from a warm one on Linux, spawned elsewhere."""

import itertools
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import psutil

from riskgrader.common.errors import MachineError
from riskgrader.common.files import PACKAGE, remove_tree
from riskgrader.runner.access import library_folders, macos_profile
from riskgrader.runner.requests import SLOW_AT_FIRST, Sandbox

_SCRATCH_PREFIX = "riskgrader-scratch-"
_KEPT_VARIABLES = (
    *("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "CONDA_PREFIX", "MPLCONFIGDIR", "XDG_CACHE_HOME"),
    *("SYSTEMROOT", "WINDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"),
)
_KEPT_PREFIXES = ("OPENBLAS_", "MKL_", "NPY_")  # They choose the numerical routines, and so the last bits.
_SET_VARIABLES = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "2",  # Each arena reserves address space, which the memory limit counts.
    "MPLBACKEND": "agg",
    "PLOTLY_RENDERER": "json",  # Any other would look for a browser.
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
_BOOTSTRAP = (
    "import gc, sys; gc.disable(); sys.path.append(sys.argv.pop(1)); "  # Imports make little garbage.
    "from riskgrader.runner.child.main import main; gc.freeze(); gc.enable(); main()"
)


@dataclass
class Child:
    """A process waiting to be told what to run."""

    folder: Path
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]
    reap: Callable[[], int]


class Worker:
    """A source of children. Making one returns at once; the scientific stack loads in the background."""

    def __init__(self, sandbox: Sandbox, hidden: Iterable[Path] = (), spares: int = 1) -> None:
        """`hidden` paths stay unreadable even if they lie among Python's libraries. Where children are spawned,
        so many `spares` are kept ready.
        """
        sweep_abandoned_scratch()
        self.sandbox = sandbox
        self.hidden = tuple(str(path.resolve()) for path in hidden)
        self._numbers = itertools.count()
        self._scratch = new_scratch()
        if sandbox is Sandbox.OTHER_USER:
            self._scratch.chmod(0o711)
        self._wanted = spares
        self._spares: list[Child] = []
        self._lock = threading.Lock()
        self._warm: subprocess.Popen[bytes] | None = None
        if sys.platform == "linux" and not os.environ.get("RISKGRADER_SPAWN"):
            self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            with theirs:
                self._warm = self._start("fork", self._scratch, stdin=theirs, stdout=subprocess.DEVNULL)
        else:
            self.restock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._warm:
            _kill_family(self._warm.pid)
            self._warm.wait()
            self._warm = None
            self._control.close()
        while self._spares:
            end(self._spares.pop())
        remove_tree(self._scratch)

    def child(self, code: str) -> Child:
        if not self._warm:
            with self._lock:
                ready = self._spares.pop(0) if self._spares else self._spawn()
                if self._wanted == 1:  # One after another, so the next loads while this one runs.
                    self.restock()
            return ready
        return self._fork([use for use, pattern in SLOW_AT_FIRST.items() if re.search(pattern, code)])

    def restock(self) -> None:
        """Start the spare children for what comes next."""
        while not self._warm and len(self._spares) < self._wanted:
            self._spares.append(self._spawn())

    def last_words(self) -> str:
        lines = (self._scratch / "errors.log").read_text(errors="replace").strip().splitlines()
        return lines[-1] if lines else "it stopped without a message"

    def _fork(self, uses: list[str]) -> Child:
        (request_out, request_in), (reply_out, reply_in) = os.pipe(), os.pipe()
        try:
            pid = self._ask(["fork", *uses], [request_out, reply_in])
        finally:
            os.close(request_out)
            os.close(reply_in)
        requests, replies = os.fdopen(request_in, "wb"), os.fdopen(reply_out, "rb")
        return Child(
            self._new_folder(), requests, replies, lambda: _kill_family(pid), lambda: self._ask(["reap", str(pid)], [])
        )

    def _ask(self, words: list[str], descriptors: list[int]) -> int:
        assert sys.platform == "linux"
        try:
            with self._lock:
                socket.send_fds(self._control, [" ".join(words).encode()], descriptors)
                return int(self._control.recv(64))
        except (OSError, ValueError) as error:
            raise MachineError(f"The process that runs submissions failed: {self.last_words()}") from error

    def _spawn(self) -> Child:
        folder = self._new_folder()
        process = self._start("spawn", folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        return Child(folder, process.stdin, process.stdout, lambda: _kill_family(process.pid), process.wait)

    def _new_folder(self) -> Path:
        folder = self._scratch / str(next(self._numbers))
        (folder / "work").mkdir(parents=True)
        return folder

    def _start(self, mode: str, folder: Path, **streams: Any) -> subprocess.Popen[bytes]:
        environment = {n: v for n, v in os.environ.items() if n in _KEPT_VARIABLES or n.startswith(_KEPT_PREFIXES)}
        environment |= _SET_VARIABLES
        environment["PYTHONPATH"] = os.pathsep.join(map(str, library_folders()))
        command = [sys.executable, "-P", "-c", _BOOTSTRAP, str(PACKAGE.parent), mode, *self.hidden]
        if sys.platform == "darwin" and self.sandbox is not Sandbox.NONE:
            command = ["sandbox-exec", "-p", macos_profile(folder, self.hidden), *command]
            environment["HOME"] = environment["MPLCONFIGDIR"] = str(folder / "work")
            for fonts in Path.home().glob(".matplotlib/fontlist-*.json"):  # Or every run would list the fonts again.
                shutil.copy(fonts, folder / "work")
        with (self._scratch / "errors.log").open("ab") as log:
            # In a session of its own, the warm process outlives a killed grader long enough to clean up.
            return subprocess.Popen(command, cwd=folder, env=environment, stderr=log, start_new_session=True, **streams)


def end(child: Child) -> int:
    """Stop the child, remove its folder and return its exit status."""
    child.kill()
    for pipe in (child.requests, child.replies):
        with suppress(OSError):
            pipe.close()
    try:
        return child.reap()
    finally:
        remove_tree(child.folder)


def _kill_family(pid: int) -> None:
    """Only unconfined code has descendants. The process is not yet reaped, so its id cannot have been reused."""
    if sys.platform == "win32":
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            for member in [*process.children(recursive=True), process]:
                member.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
            os.killpg(pid, signal.SIGKILL)


def new_scratch() -> Path:
    """A private folder. If this process is killed, the next one removes it."""
    return Path(tempfile.mkdtemp(prefix=f"{_SCRATCH_PREFIX}{os.getpid()}-")).resolve()


def sweep_abandoned_scratch() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*-*"):
        owner = folder.name.removeprefix(_SCRATCH_PREFIX).split("-")[0]
        if owner.isdigit() and not folder.is_symlink() and not psutil.pid_exists(int(owner)):
            remove_tree(folder)
