"""Makes notebook habits harmless: magics, pip, the debugger, unseeded randomness and process pools."""

import ast
import builtins
import concurrent.futures
import functools
import importlib.machinery
import multiprocessing
import multiprocessing.pool
import os
import pdb
import queue
import random
import re
import subprocess
import sys
import threading
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from riskgrader.runner.asserts import SoftenAsserts
from riskgrader.runner.syntax import SHELL


class _Absorber:
    """Accepts any use and does nothing."""

    def __getattr__(self, name: str) -> "_Absorber":
        return self

    def __call__(self, *_: Any, **__: Any) -> "_Absorber":
        return self


class _Shell(_Absorber):
    """Stands in for IPython. Only magics that run or save the student's own code do anything."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "run":
            script = next(word for word in line.split() if not word.startswith("-")).strip("\"'")
            self._run(Path(script).with_suffix(".py").read_bytes())
        elif name == "time":
            self._run(line)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name == "writefile":
            with open(line.split()[-1], "a" if "-a" in line.split() else "w", encoding="utf-8") as file:
                file.write(cell)
            importlib.invalidate_caches()
        elif name in ("time", "capture"):
            self._run(cell)

    def _run(self, source: str | bytes) -> None:
        exec(_compile_softly(source, "<magic>"), self.user_ns)


def _compile_softly(source: str | bytes, name: str) -> types.CodeType:
    return compile(SoftenAsserts().visit(ast.parse(source, name)), name, "exec", dont_inherit=True)


def tolerate_habits(namespace: dict[str, Any], work: Path) -> None:
    vars(builtins).update({SHELL: _Shell(namespace), "display": _nothing})
    sys.breakpointhook = pdb.Pdb.set_trace = pdb.post_mortem = _nothing  # type: ignore[method-assign]
    _skip_installers()
    _run_pools_in_one_thread()
    _seed_randomness()
    _import_helpers_from(work)
    _replace_the_kit()


def _nothing(*_: Any, **__: Any) -> None:
    return None


def _skip_installers() -> None:
    def skipping(original: Callable[..., Any], success: Any) -> Callable[..., Any]:
        @functools.wraps(original)
        def run(*args: Any, **kwargs: Any) -> Any:
            return success if re.search(r"\b(pip3?|conda)\b.*\binstall\b", str(args)) else original(*args, **kwargs)

        return run

    completed = subprocess.CompletedProcess("pip", 0, "", "")
    for owner, name, success in ((subprocess, "run", completed), (subprocess, "call", 0), (os, "system", 0)):
        setattr(owner, name, skipping(getattr(owner, name), success))


def _run_pools_in_one_thread() -> None:
    """Confined code cannot start processes. Every route does this, so that `check` and `grade` agree."""

    class SerialExecutor(concurrent.futures.ThreadPoolExecutor):
        def __init__(
            self, max_workers: Any = None, mp_context: Any = None, initializer: Any = None, initargs: Any = (), **_: Any
        ) -> None:
            super().__init__(1, initializer=initializer, initargs=initargs)

    def pool(processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any) -> Any:
        return multiprocessing.pool.ThreadPool(1, initializer, initargs)

    class Process(threading.Thread):
        exitcode = 0

    stand_ins: dict[str, Any] = {
        "Pool": pool,
        "Lock": threading.Lock,
        "Queue": queue.Queue,
        "Manager": _Manager,
        "Process": Process,
    }
    for name, stand_in in stand_ins.items():
        setattr(multiprocessing, name, stand_in)
        for method in (None, *multiprocessing.get_all_start_methods()):
            setattr(type(multiprocessing.get_context(method)), name, staticmethod(stand_in))
    concurrent.futures.ProcessPoolExecutor = SerialExecutor  # type: ignore[assignment, misc]


class _Manager:
    dict, list, Queue, Lock = dict, list, queue.Queue, staticmethod(threading.Lock)

    def __enter__(self) -> "_Manager":
        return self

    __exit__ = shutdown = _nothing


def _seed_randomness() -> None:
    random.seed(0)
    np.random.seed(0)
    seeds, default_rng = iter(range(sys.maxsize)), np.random.default_rng
    np.random.default_rng = lambda seed=None: default_rng(next(seeds) if seed is None else seed)


def _import_helpers_from(work: Path) -> None:
    loader = importlib.machinery.SourceFileLoader
    original = loader.source_to_code

    def source_to_code(self: Any, data: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
        is_helper = Path(path).absolute().is_relative_to(work)
        return _compile_softly(data, path) if is_helper else original(self, data, path, *args, **kwargs)

    loader.source_to_code = source_to_code  # type: ignore[method-assign]
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(work))
    # A `sys.path.append` to a folder on the student's machine finds nothing here, so every folder is offered.
    sys.path.extend(sorted({str(module.parent) for module in work.glob("*/**/*.py")}))


def _replace_the_kit() -> None:
    for name in [name for name in sys.modules if name.split(".")[0] == "riskgrader"]:
        del sys.modules[name]
    sys.modules["riskgrader"] = types.ModuleType("riskgrader")
    vars(sys.modules["riskgrader"])["check"] = _nothing
