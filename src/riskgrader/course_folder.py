"""Finds the course to grade by: the kit's own, with whatever an instructor's folder adds to it."""

import hashlib
import re
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from riskgrader.course import Course
from riskgrader.errors import UsageError

_MOST_FILES, _MOST_BYTES = 200, 100 * 2**20
_DOCUMENTS = (".py", ".ipynb", ".qmd")
_LISTS_EXERCISES = re.compile(rb"\b(EXERCISES|WEEKS)\b")
_HAS_MARKUP = re.compile(rb"(?im)# *answer *(\r?$|[,:(\"]|\\n)|\d *(points?|marks?) *[)\]]")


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
    """A course is the Python files in its folder, its worked solutions, and the data that those read."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. `riskgrader new {folder}` writes a course.")
    documents = _contents(folder, sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in _DOCUMENTS))
    solutions = _solutions(documents)
    if not (solutions or any(name.endswith(".py") for name in documents)):
        raise UsageError(
            f"{folder} is not a course: it has no .ipynb, .qmd or .py file. `riskgrader new {folder}` writes one."
        )
    files = {name: content for name, content in documents.items() if name.endswith(".py") or name in solutions}
    tables = sorted(path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(pattern) if _is_csv(path))
    read = {path for name in solutions for path in tables if _reads(documents[name], path.name)}
    return files | _contents(folder, sorted(read, key=lambda path: (-len(path.parts), path.name)))


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv" and not (path.parent / "class.json").exists()


def _contents(folder: Path, paths: list[Path]) -> dict[str, bytes]:
    if len(paths) > _MOST_FILES or sum(path.stat().st_size for path in paths) > _MOST_BYTES:
        raise UsageError(f"{folder} is not a course: it has over {_MOST_FILES} files, or {_MOST_BYTES >> 20} MB.")
    return {path.name: path.read_bytes() for path in paths}


def _solutions(files: Mapping[str, bytes]) -> list[str]:
    """If nothing is marked up, a lone document is taken for one, so that the lecturer is told what it lacks."""
    documents = [name for name in files if name.lower().endswith(_DOCUMENTS)]
    others = [name for name in documents if not (name.endswith(".py") and _LISTS_EXERCISES.search(files[name]))]
    marked_up = [name for name in others if _HAS_MARKUP.search(files[name])]
    return marked_up or (others[:1] if others == documents else [])


def _reads(solution: bytes, table: str) -> bool:
    stem = re.escape(table.rpartition(".")[0].encode())
    return bool(re.search(rb"\b" + stem + rb"(?i:\.csv)|[\"']" + stem + rb"\\?[\"']|\*\.csv", solution))


@cache
def _extended(course: Course, folder: Path, digest: str) -> Course:
    files = course_files(folder)
    solutions = _solutions(files)
    sources = {name: content for name, content in files.items() if name.endswith(".py") and name not in solutions}
    if any(map(_LISTS_EXERCISES.search, sources.values())):
        with importing_from(folder):
            modules = [_run(folder / name, source, digest) for name, source in sources.items()]
        course = import_module("riskgrader.authoring.adding").extended(course, modules, folder)
    for name in solutions:
        data = {table: files[table] for table in files if _is_csv(Path(table)) and _reads(files[name], table)}
        solution = import_module("riskgrader.worked.solution").Solution(folder / name, files[name], data)
        course = import_module("riskgrader.worked.coursework").with_coursework(course, solution)
    return replace(course, folder=folder, digest=digest)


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
