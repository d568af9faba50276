"""Finds the course to grade by: the kit's own, with whatever an instructor's folder adds to it."""

import hashlib
import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

from riskgrader.course import Course
from riskgrader.errors import UsageError

_MOST_FILES, _MOST_BYTES = 200, 20 * 2**20


def course_in(folder: Path | None) -> Course:
    # By name, so that the machinery depends on no course, and a handout can bring its own.
    course: Course = import_module("riskgrader.builtin").COURSE
    if folder is None:
        return course
    if course.sealed_settings is not None:
        raise UsageError("This riskgrader came with a handout, and checks only that. It needs no course folder.")
    files = course_files(folder)
    return _extended(course, folder.resolve(), hashlib.sha256(repr(files).encode()).hexdigest()[:16])


def course_files(folder: Path) -> dict[str, bytes]:
    """A course is the Python files in its folder."""
    paths = sorted(folder.glob("[!.]*.py"))
    if not paths:
        raise UsageError(f"{folder} is not a course: it has no .py file. `riskgrader new {folder}` writes one.")
    if len(paths) > _MOST_FILES or sum(path.stat().st_size for path in paths) > _MOST_BYTES:
        raise UsageError(f"{folder} is not a course: it has over {_MOST_FILES} .py files, or {_MOST_BYTES >> 20} MB.")
    return {path.name: path.read_bytes() for path in paths}


@cache
def _extended(course: Course, folder: Path, digest: str) -> Course:
    adding = import_module("riskgrader.authoring.adding")
    with _importing_from(folder):
        modules = [_run(folder / name, source, digest) for name, source in course_files(folder).items()]
    extended: Course = adding.extended(course, modules, folder, digest)
    return extended


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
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


def _run(path: Path, source: bytes, digest: str) -> types.ModuleType:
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
