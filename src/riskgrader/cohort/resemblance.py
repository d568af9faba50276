"""Gathers a class's work, earlier years' and the kit's own, and writes what is alike among them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from riskgrader.assignments.config import Assignment
from riskgrader.cohort.bases import digest
from riskgrader.cohort.choosing import open_handin
from riskgrader.cohort.handins import Handin, find_handins
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.common.files import decoded, kit_digest
from riskgrader.runner.documents import MAX_FILE_BYTES, SUFFIXES, Document, read_document
from riskgrader.similarity.traces import Work

_PROSE = (".txt", ".md", ".html")
_LARGEST_TEAM = 8  # A larger group on the roster is a seminar or a tutorial, whose members work alone.


def remember_sources(store: Store, against: Sequence[Path], material: Sequence[Path]) -> None:
    for name, paths in (("against", against), ("material", material)):
        for path in paths:
            if not path.exists():
                raise UsageError(f"There is no file or folder {path}, for --{name}.")
            if path.is_file() and path.suffix.lower() not in (*SUFFIXES, *((".zip",) if name == "against" else _PROSE)):
                raise UsageError(f"{path} cannot be compared with. Name a folder, or a .ipynb, .qmd or .py file.")
        if paths:
            store.remember(name, [str(path.resolve()) for path in paths])


def write_similarity(store: Store) -> list[str]:
    """Only if the work or its sources have changed. Returns what there is to say."""
    named = {name: [Path(path) for path in store.setting(name) or ()] for name in ("against", "material")}
    notices = [
        f"{path} has gone, so nothing was compared with it."
        for paths in named.values()
        for path in paths
        if not path.exists()
    ]
    files = [(str(file), file.stat().st_mtime_ns) for paths in named.values() for file in _files_in(paths)]
    teams = _teams(store)
    attempts = [store.current(student).id for student in store.attempts]
    state = digest(store.records.graded_so_far(), attempts, teams, files, kit_digest())
    if store.records.published().get("similarity") == state and (store.folder / "similarity.csv").exists():
        return notices
    from riskgrader.similarity import report  # SciPy is slow to import.
    from riskgrader.similarity.groups import groups_of
    from riskgrader.similarity.pairs import compare

    assignment = store.assignment
    names = assignment.settings.watched_names()
    students, own = list(_students(store, names, teams)), list(_kits_own(assignment))
    earlier = [work for path in named["against"] if path.exists() for work in _earlier(path, store, names)]
    works = [*students, *earlier, *own]
    comparison = compare(works, len(students), len(own), [_starter(assignment), *_material(named["material"])])
    groups = groups_of(comparison.pairs)
    store.write("similarity.csv", report.as_csv(works, groups))
    store.write("similarity.html", report.page(assignment.settings.title(), works, groups, comparison.teammates))
    store.records.note_published({"similarity": state, "similar groups": str(len(groups))})
    return notices


def _teams(store: Store) -> dict[str, list[str]]:
    """For each submission, the roster's teams that its authors are in."""
    people = store.roster.people
    sizes = Counter(person.group for person in people if person.group)
    teams = {group for group, size in sizes.items() if size <= _LARGEST_TEAM}
    return {student: sorted(teams & {people[at].group for at in members}) for student, members in store.members.items()}


def _files_in(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from [path] if path.is_file() else sorted(file for file in path.rglob("[!.]*") if file.is_file())


def _document(handin: Handin | None, names: Collection[str]) -> Document | None:
    with suppress(UngradableError):
        return open_handin(handin, names).submission.document if handin else None
    return None


def _read(path: Path) -> Document | None:
    with suppress(UngradableError), path.open("rb") as file:
        return read_document(path.name, file.read(MAX_FILE_BYTES + 1))
    return None


def _students(store: Store, names: Collection[str], teams: Mapping[str, Sequence[str]]) -> Iterator[Work]:
    for student in store.attempts:
        result = store.found(store.current(student))
        tasks = result.tasks if result else []
        yield Work(
            student,
            _document(store.handin(student), names),
            {task.id: task.written.text for task in tasks if task.written and task.written.text},
            [task for task in tasks if task.unnamed_values],
            frozenset(value for task in tasks for value in task.wrong_values if value not in task.unnamed_values),
            frozenset(teams[student]),
        )


def _with_all_its_prose(label: str, document: Document | None) -> Work:
    prose = "\n".join(part.text for part in (document.prose if document else ()) if part)
    return Work(label, document, {"Its prose": prose})


def _earlier(path: Path, store: Store, names: Collection[str]) -> Iterator[Work]:
    if path.is_file() and path.suffix.lower() in SUFFIXES:
        yield _with_all_its_prose(f"earlier work: {path.name}", _read(path))
        return
    for handin in find_handins(path, store.folder, store.record.assignment):
        yield _with_all_its_prose(f"earlier work: {path.name}/{handin.student}", _document(handin, names))


def _kits_own(assignment: Assignment) -> Iterator[Work]:
    for name, path in assignment.course.solutions(assignment.name).items():
        yield Work(f"riskgrader: {name}", _read(path))
    answers = {task.id: task.written.model_answer for task in assignment.tasks if task.written}
    yield Work("riskgrader: model answers", None, answers)


def _starter(assignment: Assignment) -> Work:
    given = (f"{task.title} {task.prompt} {task.written.question if task.written else ''}" for task in assignment.tasks)
    code = assignment.course.opening_code + '\nReturns = pd.read_csv("", index_col="", parse_dates=True)'
    return Work("the starter", read_document("starter.py", code.encode()), {"": "\n".join(given)})


def _material(paths: Sequence[Path]) -> Iterator[Work]:
    for path in _files_in(paths):
        if path.suffix.lower() in SUFFIXES:
            yield _with_all_its_prose(path.name, _read(path))
        elif path.suffix.lower() in _PROSE:
            yield Work(path.name, None, {"": decoded(path.read_bytes(), marks_unread=True)})
