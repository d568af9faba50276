"""Makes paths from a student's own machine work: a read of their copy of the data gets the course's."""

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

from riskgrader.runner.requests import DATA_NAME, DATA_NAMES, Start

# These describe a student's own saved copy of the data, not the clean file that they are handed.
_DIALECT_OPTIONS = ("sep", "delimiter", "decimal", "thousands", "encoding", "dayfirst", "date_format")


class Paths:
    def __init__(self, start: Start) -> None:
        self.data, self._work = str(start.folder / DATA_NAME), str(start.folder / "work")
        self._is_clean, self._stat = start.data_is_clean, os.stat
        self._copies, self._written = set(start.data_copies), set[str]()
        # Code that never uses the course's name has its own: the first CSV file that it reads and that is not here.
        self._is_name_open = not (self._copies or DATA_NAMES.search(start.code))
        self.was_data_read = False

    def redirect(self) -> None:
        numpy_files = import_module("numpy.lib._datasource")
        replacements = [
            *((owner, "open", self._opening(vars(owner)["open"])) for owner in (builtins, io, numpy_files)),
            *((os.path, name, self._asking(getattr(os.path, name))) for name in ("exists", "isfile")),
            (os, "stat", self._asking(os.stat)),
            (os, "chdir", functools.partial(self._change_folder, os.chdir)),
            (pd, "read_csv", self._reading(pd.read_csv)),
            (pd.io.common, "check_parent_directory", lambda path: None),
        ]
        for owner, name, replacement in replacements:
            setattr(owner, name, replacement)

    def _located(self, path: Any, purpose: str) -> Any:
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if not isinstance(text, str):
            return path
        name = re.split(r"[\\/]", text)[-1]
        has_folder = text != self.data and self._exists(text.removesuffix(name) or ".")
        here = path if has_folder else os.path.join(self._work, name)  # Its folder is only on the student's machine.
        if purpose == "write":
            self._written.add(name)
        elif name not in self._written and self._is_data(name, here, is_url="://" in text):
            if purpose == "read":
                self._copies.add(name)
                self._is_name_open, self.was_data_read = False, True
            return self.data
        return here

    def _is_data(self, name: str, here: Any, is_url: bool) -> bool:
        if name in self._copies or DATA_NAMES.fullmatch(name.split("?")[0]):
            return True
        return self._is_name_open and (is_url or name.lower().endswith(".csv")) and not self._exists(here)

    def _exists(self, path: Any) -> bool:
        try:
            return bool(self._stat(path))
        except (OSError, ValueError) as error:
            return isinstance(error, PermissionError)

    def _opening(self, original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def redirected(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            return original(self._located(file, "read" if set(mode) <= set("rbt") else "write"), mode, *args, **kwargs)

        return redirected

    def _asking(self, original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)
        def redirected(path: Any, *args: Any, **kwargs: Any) -> Any:
            is_data = self._located(path, "ask") is self.data and not self._exists(path)
            return original(self.data if is_data else path, *args, **kwargs)

        return redirected

    def _reading(self, read_csv: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read_csv)
        def read(filepath_or_buffer: Any, *args: Any, **options: Any) -> Any:
            if self._located(filepath_or_buffer, "read") is not self.data:
                return read_csv(filepath_or_buffer, *args, **options)
            kept = {name: value for name, value in options.items() if not (self._is_clean and name in _DIALECT_OPTIONS)}
            with io.FileIO(self.data) as file:
                return read_csv(io.BytesIO(file.read()), *args, **kept)

        return read

    def _change_folder(self, chdir: Callable[[Any], None], path: Any) -> None:
        with suppress(OSError, TypeError):
            if Path(path).resolve().is_relative_to(self._work):
                chdir(path)
