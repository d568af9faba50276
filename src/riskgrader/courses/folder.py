"""Finds the course to grade by: the kit's own, with whatever an instructor's folder adds to it."""

import copyreg
import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from riskgrader.assignments.course import Course
from riskgrader.assignments.instructors_code import importing_from, run_module
from riskgrader.common.errors import UsageError
from riskgrader.courses.builtin import COURSE

_MOST_FILES, _MOST_BYTES = 200, 100 * 2**20
_DOCUMENTS = (".py", ".ipynb", ".qmd")
_LISTS_EXERCISES = re.compile(rb"\b(EXERCISES|WEEKS)\b")
_HAS_MARKUP = re.compile(rb"(?im)# *answer *(\r?$|[,:(\"]|\\n)|\d *(points?|marks?) *[)\]]")


def course_in(folder: Path | None) -> Course:
    if folder is None:
        return COURSE
    if COURSE.sealed_settings is not None:
        raise UsageError("This riskgrader came with a handout, and checks only that. It needs no course folder.")
    files = course_files(folder)
    return _extended(folder.resolve(), hashlib.sha256(repr(files).encode()).hexdigest()[:16])


# A course holds functions that cannot be pickled, so another process loads it afresh.
copyreg.pickle(Course, lambda course: (course_in, (course.folder,)))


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
def _extended(folder: Path, digest: str) -> Course:
    # These are slow to import, and a handout lacks them.
    from riskgrader.authoring.adding import extended
    from riskgrader.worked.coursework import with_coursework
    from riskgrader.worked.solution import Solution

    course, files = COURSE, course_files(folder)
    solutions = _solutions(files)
    sources = {name: content for name, content in files.items() if name.endswith(".py") and name not in solutions}
    if any(map(_LISTS_EXERCISES.search, sources.values())):
        with importing_from(folder):
            modules = [run_module(folder / name, source, digest) for name, source in sources.items()]
        course = extended(course, modules, folder)
    for name in solutions:
        data = {table: files[table] for table in files if _is_csv(Path(table)) and _reads(files[name], table)}
        solution = Solution(folder / name, files[name], data)
        course = with_coursework(course, solution)
    return replace(course, folder=folder, digest=digest)
