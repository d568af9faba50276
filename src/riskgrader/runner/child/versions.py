"""Notices errors and warnings that another version of pandas or NumPy could explain."""

import re
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

_LIBRARIES = ("pandas", "numpy", "scipy", "matplotlib")
_NUMPYS_OWN = re.compile(r"read-only|arrays can be converted|setting an array element|unexpected keyword argument")
_CHANGES = re.compile(r"(?i)chained ?assignment|keys as positions|incompatible dtype|deprecated|removed in")


def may_be_the_version(error: BaseException, arguments: tuple[Any, ...]) -> bool:
    """`arguments` are those that the kit passed, if it was calling a function."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, KeyError):
        return _is_a_librarys(*modules) and bool(error.args) and hasattr(error.args[0], "__index__")
    if isinstance(error, AttributeError):
        was_given_an_array = any(isinstance(argument, np.ndarray) for argument in arguments)
        if was_given_an_array and isinstance(error.obj, np.ndarray) and hasattr(pd.Series, error.name or ""):
            return False  # The function is written for a Series, with which it is called too.
        return _is_a_librarys(*modules, type(error.obj).__module__, getattr(error.obj, "__name__", ""))
    if isinstance(error, ImportError):
        return _is_a_librarys(error.name)
    is_numpys = bool(error.args) and isinstance(error.args[0], str) and _NUMPYS_OWN.search(error.args[0])
    return isinstance(error, TypeError | ValueError) and bool(is_numpys or "pandas" in "".join(map(str, modules)))


def _is_a_librarys(*modules: object) -> bool:
    return any(str(module).split(".")[0] in _LIBRARIES for module in modules)


def watch_warnings(note: Callable[[str], None]) -> None:
    """Not by a filter, since most students turn warnings off."""
    original = warnings.warn

    def warn(message: Any, category: Any = None, stacklevel: int = 1, *args: Any, **kwargs: Any) -> None:
        kind = getattr(category, "__name__", "")
        if kind in ("FutureWarning", "ChainedAssignmentError") and _CHANGES.search(str(message)):
            note(kind + ": " + re.split(r"(?<=[.!])\s", str(message).strip())[0])
        original(message, category, stacklevel + 1, *args, **kwargs)

    warnings.warn = warn
