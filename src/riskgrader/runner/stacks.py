"""The second stack: Colab's Python and pandas, for right work that fails on newer ones. It is built once, and kept."""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from riskgrader.common.files import remove_tree, write_atomically
from riskgrader.requirements import requirements

NAME = "pandas 2.2"
_PYTHONS = ">=3.12,<3.14"
_PINNED = {
    "pandas": "2.2.3",
    "numpy": "2.1.3",
    "scipy": "1.15.3",
    "arch": "7.2.0",
    "matplotlib": "3.10.0",
    "statsmodels": "0.14.4",
    "seaborn": "0.13.2",
    "scikit-learn": "1.6.1",
    "ipython": "8.31.0",
}
# The kit fixes this list. Nothing that a student names is ever installed.
_LIBRARIES = [*requirements("checker", "classwork", "grading"), *map("==".join, _PINNED.items())]
CONSENT = "RISKGRADER_SECOND_STACK"  # The environment variable that says "yes" or "no" to building it.
_BUILD_SECONDS = 900
_CONTENTS = "ready"  # Lists the files of a finished build.
_failures: dict[Path, str] = {}  # So that a class does not try the same failing install for each student.


def second_python(asks_first: bool = False) -> Path | str:
    """The stack's interpreter, or why there is none. On a student's own machine it is built only if they agree."""
    home = Path(os.environ.get("RISKGRADER_CACHE") or user_cache_path("riskgrader")).absolute()
    folder = home / f"stack-{hashlib.sha256(repr((_PYTHONS, _LIBRARIES)).encode()).hexdigest()[:10]}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    try:
        if folder not in _failures and not _is_whole(folder, python):
            if not _may_build(asks_first):
                _failures[folder] = f"it takes about 550 MB, so is built only if {CONSENT}=yes is set"
                return _failures[folder]
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "stack.lock"):
                if not _is_whole(folder, python):
                    _build(folder, python)
    except subprocess.CalledProcessError as error:
        _failures[folder] = next(iter(error.stderr.strip().splitlines()), "uv failed")[:200]
    except (OSError, subprocess.TimeoutExpired) as error:
        _failures[folder] = str(error)[:200]
    return _failures.get(folder, python)


def _may_build(asks_first: bool) -> bool:
    answer = os.environ.get(CONSENT, "" if asks_first else "yes")
    if not answer and sys.stdin and sys.stdin.isatty():
        print(
            f"\nThis work may need {NAME}. Download it, which takes about 550 MB? [y/N] ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        answer = sys.stdin.readline()
    return answer.strip().lower() in ("y", "yes")


def _uv_program() -> str:
    """A handout does not bring it."""
    with suppress(ImportError):
        from uv import find_uv_bin

        return find_uv_bin()
    if not (found := shutil.which("uv")):
        raise OSError("it is built with uv, which `pip install uv` installs")
    return found


def _is_whole(folder: Path, python: Path) -> bool:
    """Cleaners of caches remove files one by one, so every file that was installed is looked for."""
    try:
        installed = (folder / _CONTENTS).read_text("utf-8").splitlines()
    except FileNotFoundError:
        return False
    return python.exists() and all(os.path.exists(os.path.join(folder, name)) for name in installed)


def _build(folder: Path, python: Path) -> None:
    print(f"Some work may need {NAME}. Setting that up once, in {folder}.", file=sys.stderr, flush=True)
    remove_tree(folder)
    try:
        _uv(folder, "venv", "--no-project", "--python", _PYTHONS, folder)
    except subprocess.CalledProcessError:  # No newer Python can be had, but the older pandas may be enough.
        _uv(folder, "venv", "--no-project", "--python", sys.executable, folder)
    _uv(folder, "pip", "install", "--only-binary", ":all:", "--python", python, *_LIBRARIES)
    installed = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    write_atomically(folder / _CONTENTS, "\n".join(str(path.relative_to(folder)) for path in installed))


def _uv(folder: Path, *arguments: str | Path) -> None:
    pyenv = sorted(Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv").glob("versions/3.1[23]*/bin"))
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, reversed(pyenv))])
    subprocess.run(
        [_uv_program(), "--quiet", *arguments],
        cwd=folder.parent,  # Not a student's repository, whose settings could name another index.
        env={"UV_NATIVE_TLS": "1", "UV_SYSTEM_CERTS": "1", **os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_BUILD_SECONDS,
        check=True,
    )
