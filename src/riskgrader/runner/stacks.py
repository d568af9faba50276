"""The second stack: Colab's Python and pandas, for right work that fails on newer ones. It is built once, and kept."""

import hashlib
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from riskgrader.files import remove_tree

NAME = "pandas 2.2"
_PYTHONS = ">=3.12,<3.14"
# The kit fixes this list. Nothing that a student names is ever installed.
_LIBRARIES = [
    "pandas==2.2.3",
    "numpy==2.1.3",
    "scipy==1.15.3",
    "arch==7.2.0",
    "matplotlib==3.10.0",
    "statsmodels==0.14.4",
    "seaborn==0.13.2",
    "scikit-learn==1.6.1",
    "ipython==8.31.0",
    "ipywidgets",
    "joblib",
    "openpyxl",
    "plotly",
    "tabulate",
    "tqdm",
    "xlsxwriter",
    "filelock",
    "hypothesis",
    "jinja2",
    "nbformat",
    "platformdirs",
    "psutil",
    "pydantic",
    "python-dateutil",
    "pyyaml",
    "tzdata",
] + ["py-landlock", "pyseccomp"] * (sys.platform == "linux")
_BUILD_SECONDS = 900


@cache
def second_python() -> Path | str:
    """The stack's interpreter, or why there is none."""
    home = Path(os.environ.get("RISKGRADER_CACHE") or user_cache_path("riskgrader")).absolute()
    folder = home / f"stack-{hashlib.sha256(repr((_PYTHONS, _LIBRARIES)).encode()).hexdigest()[:10]}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    try:
        if not ((folder / "ready").exists() and python.exists()):
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "stack.lock"):
                if not ((folder / "ready").exists() and python.exists()):
                    _build(folder, python)
    except subprocess.CalledProcessError as error:
        return next(iter(error.stderr.strip().splitlines()), "uv failed")[:200]
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)[:200]
    return python


def _build(folder: Path, python: Path) -> None:
    print(f"Some work may need {NAME}. Setting that up once, in {folder}.", file=sys.stderr, flush=True)
    remove_tree(folder)
    try:
        _uv(folder, "venv", "--no-project", "--python", _PYTHONS, folder)
    except subprocess.CalledProcessError:  # No newer Python can be had, but the older pandas may be enough.
        _uv(folder, "venv", "--no-project", "--python", sys.executable, folder)
    _uv(folder, "pip", "install", "--only-binary", ":all:", "--python", python, *_LIBRARIES)
    (folder / "ready").touch()


def _uv(folder: Path, *arguments: str | Path) -> None:
    from uv import find_uv_bin

    pyenv = sorted(Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv").glob("versions/3.1[23]*/bin"))
    path = os.pathsep.join([os.environ.get("PATH", ""), *map(str, reversed(pyenv))])
    subprocess.run(
        [find_uv_bin(), "--quiet", *arguments],
        cwd=folder.parent,  # Not a student's repository, whose settings could name another index.
        env={"UV_NATIVE_TLS": "1", "UV_SYSTEM_CERTS": "1", **os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_BUILD_SECONDS,
        check=True,
    )
