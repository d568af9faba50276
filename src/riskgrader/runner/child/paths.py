"""Makes paths from a student's own machine work: any read of a Returns.csv gets the course's data."""

import builtins
import functools
import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from riskgrader.runner.requests import DATA_NAME

# These describe a student's own saved copy of the data, not the clean file that they are handed.
_DIALECT_OPTIONS = ("sep", "delimiter", "decimal", "thousands", "encoding", "dayfirst", "date_format")


def redirect_paths(folder: Path, data_is_clean: bool) -> None:
    data, work = str(folder / DATA_NAME), str(folder / "work")
    stat, chdir, read_csv = os.stat, os.chdir, pd.read_csv

    def located(path: Any, writing: bool = False) -> Any:
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(text, str):
            return path
        name = re.split(r"[\\/]", text)[-1]
        if name.lower() == DATA_NAME.lower():
            return os.path.join(work, name) if writing else data
        try:
            stat(text.removesuffix(name) or ".")
        except (FileNotFoundError, NotADirectoryError):
            return os.path.join(work, name)  # Its folder exists only on the student's machine.
        except (OSError, ValueError):
            pass
        return path

    def opening(original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def redirected(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            return original(located(file, writing=not set(mode) <= set("rbt")), mode, *args, **kwargs)

        return redirected

    def asking(original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def redirected(path: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                if (answer := original(path, *args, **kwargs)) or located(path) is not data:
                    return answer
            except OSError:
                if located(path) is not data:
                    raise
            return original(data, *args, **kwargs)

        return redirected

    @functools.wraps(read_csv)
    def read_data(filepath_or_buffer: Any, *args: Any, **options: Any) -> Any:
        if located(filepath_or_buffer) is not data:
            return read_csv(filepath_or_buffer, *args, **options)
        kept = {name: value for name, value in options.items() if not (data_is_clean and name in _DIALECT_OPTIONS)}
        return read_csv(data, *args, **kept)

    def change_folder(path: Any) -> None:
        with suppress(OSError, TypeError):
            if Path(path).resolve().is_relative_to(work):
                chdir(path)

    numpy_files = import_module("numpy.lib._datasource")
    replacements = [
        *((owner, "open", opening(vars(owner)["open"])) for owner in (builtins, io, numpy_files)),
        *((os.path, name, asking(getattr(os.path, name))) for name in ("exists", "isfile")),
        (os, "stat", asking(stat)),
        (os, "chdir", change_folder),
        (pd, "read_csv", read_data),
        (pd.io.common, "check_parent_directory", lambda path: None),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
