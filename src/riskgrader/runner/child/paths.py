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

from riskgrader.runner.requests import DATA_NAME, DIALECT_OPTIONS, Start, as_downloaded


class Paths:
    def __init__(self, start: Start) -> None:
        self._data, self._work = (
            {name: str(start.folder / name) for name in start.data_names},
            str(start.folder / "work"),
        )
        self._is_clean, self._stat = start.data_is_clean, os.stat
        self._copies, self._written = dict(start.data_copies), set[str]()
        self._patterns = {name: as_downloaded(name) for name in start.data_names}
        # Code that never uses the course's name has its own: the first CSV file that it reads and that is not here.
        is_named = bool(self._copies) or any(pattern.search(start.code) for pattern in self._patterns.values())
        self._is_name_open = len(self._data) == 1 and not is_named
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
        has_folder = text not in self._data.values() and self._exists(text.removesuffix(name) or ".")
        here = path if has_folder else os.path.join(self._work, name)  # Its folder is only on the student's machine.
        if purpose == "write":
            self._written.add(name)
        elif name not in self._written and (original := self._original(name, here, is_url="://" in text)):
            if purpose == "read":
                self._copies[name] = original
                self._is_name_open, self.was_data_read = False, True
            return self._data[original]
        return here

    def _original(self, name: str, here: Any, is_url: bool) -> str | None:
        """The course's file that is meant, if any is."""
        if name in self._data or name in self._copies:
            return self._copies.get(name, name)
        renamed = (each for each, pattern in self._patterns.items() if pattern.fullmatch(name.split("?")[0]))
        if original := next(renamed, None):
            return original
        is_of_another_kind = DATA_NAME in self._data and bool(re.search("(?i)price|close", name))
        may_be_data = self._is_name_open and (is_url or name.lower().endswith(".csv")) and not is_of_another_kind
        return next(iter(self._data)) if may_be_data and not self._exists(here) else None

    def _is_data(self, located: Any) -> bool:
        return any(located is path for path in self._data.values())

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
            located = self._located(path, "ask")
            return original(located if self._is_data(located) and not self._exists(path) else path, *args, **kwargs)

        return redirected

    def _reading(self, read_csv: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read_csv)
        def read(filepath_or_buffer: Any, *args: Any, **options: Any) -> Any:
            if not self._is_data(located := self._located(filepath_or_buffer, "read")):
                return read_csv(filepath_or_buffer, *args, **options)
            kept = {name: value for name, value in options.items() if not (self._is_clean and name in DIALECT_OPTIONS)}
            with io.FileIO(located) as file:
                return read_csv(io.BytesIO(file.read()), *args, **kept)

        return read

    def _change_folder(self, chdir: Callable[[Any], None], path: Any) -> None:
        with suppress(OSError, TypeError):
            if Path(path).resolve().is_relative_to(self._work):
                chdir(path)
