"""Runs the Python files in an instructor's course folder, and says where they fail."""

import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from riskgrader.common.errors import UsageError


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Its files may import each other. None stays in `sys.modules`, where an edited copy would find the old one."""
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode
        for name in {path.stem for path in folder.glob("*.py")} - before:
            if Path(getattr(sys.modules.get(name), "__file__", None) or "").parent == folder:
                del sys.modules[name]


def run_module(path: Path, source: bytes, digest: str) -> types.ModuleType:
    module = types.ModuleType(f"course_{digest}_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except Exception as error:
        raise course_error(error, path.parent) from error
    return module


def course_error(error: Exception, folder: Path) -> UsageError:
    """Names the line of the instructor's own that raised it."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == folder]
    where = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(folder)
    return UsageError(f"{where}: {error if isinstance(error, UsageError) else f'{type(error).__name__}: {error}'}")
