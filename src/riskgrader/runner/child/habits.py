"""Makes notebook habits harmless: pip, the debugger, unseeded randomness, Colab's uploads and the kit's own `check`."""

import functools
import os
import pdb
import random
import re
import subprocess
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from riskgrader.runner.child.bars import remember_bars
from riskgrader.runner.child.pools import copy_for_joblib, run_pools_in_one_thread
from riskgrader.runner.child.quantiles import remember_quantiles
from riskgrader.runner.requests import Start


def tolerate_habits() -> None:
    """Once, before any fork. No module of the kit can be imported after it."""
    sys.breakpointhook = pdb.Pdb.set_trace = pdb.post_mortem = _nothing  # type: ignore[method-assign]
    _skip_installers()
    run_pools_in_one_thread()
    remember_bars()
    for name in [name for name in sys.modules if name.split(".")[0] == "riskgrader"]:
        del sys.modules[name]
    _module("riskgrader", check=_nothing, hint=_nothing)


def prepare_for(start: Start) -> None:
    """What depends on the submission."""
    if "joblib" in start.code:
        copy_for_joblib()
    if "numba" not in start.code:  # It compiles only the library's own functions.
        remember_quantiles()
    _seed_randomness(start.seed)
    _import_helpers_from(start.folder / "work")
    if "colab" in start.code:
        _stand_in_for_colab(start.data_names)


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


def _seed_randomness(first: int) -> None:
    random.seed(first)
    np.random.seed(first)
    seeds, default_rng = iter(range(sys.maxsize)), np.random.default_rng
    np.random.default_rng = lambda seed=None: default_rng(next(seeds) if seed is None else seed)


def _import_helpers_from(work: Path) -> None:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(work))
    # A `sys.path.append` to a folder on the student's machine finds nothing here, so every folder is offered.
    sys.path.extend(sorted({str(module.parent) for module in work.glob("*/**/*.py")}))


class _Upload(dict[str, bytes]):
    def __missing__(self, name: str) -> bytes:
        return next(iter(self.values()))


def _stand_in_for_colab(data_names: tuple[str, ...]) -> None:
    def upload(*_: Any) -> _Upload:
        return _Upload({name: Path(name).read_bytes() for name in data_names})

    files = _module("google.colab.files", upload=upload, download=_nothing, view=_nothing)
    drive = _module("google.colab.drive", mount=_nothing, flush_and_unmount=_nothing)
    _module("google", colab=_module("google.colab", files=files, drive=drive))


def _module(name: str, **members: Any) -> types.ModuleType:
    module = sys.modules.setdefault(name, types.ModuleType(name))
    vars(module).update(members)
    return module
