"""What a class remembers of its settings, course and data, and what replaces them."""

import hashlib
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from riskgrader.assignments.config import CONFIG_NAME, Assignment
from riskgrader.cohort.bases import digest
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError
from riskgrader.common.files import decoded, kit_digest
from riskgrader.courses.finding import assignment_here, course_here, find_data, find_file
from riskgrader.courses.folder import course_files, course_in
from riskgrader.runner.requests import DATA_NAME

_MOST_DATA_BYTES = 50 * 2**20


@dataclass(frozen=True)
class Given:
    """What was named on the command line. For the rest, a class keeps what it had."""

    data: Path | None = None
    config: Path | None = None
    timeout: float | None = None
    roster: Path | None = None
    course: Path | None = None
    against: tuple[Path, ...] = ()
    material: tuple[Path, ...] = ()
    folders: tuple[Path, ...] = (Path(),)  # Where to look for files that are not named.


def data_of(store: Store) -> Path:
    """The class's own copy."""
    return store.folder / "data" / f"{store.setting('data')}.csv"


def take_settings(store: Store, given: Given) -> list[str]:
    """A file is taken if it is named, if the class has none yet, or if it is the class's own file and was edited."""
    is_new = store.setting("setup") is None
    config, notices = given.config, []
    if not config and (here := find_file(None, CONFIG_NAME, given.folders)):
        if is_new or str(here.resolve()) == store.setting("settings file"):
            config = here
        elif decoded(here.read_bytes(), marks_unread=True).split() != (store.setting("settings") or "").split():
            notices.append(_not_used(CONFIG_NAME, "--config"))
    named_course = course_here(config, given.course).folder if given.folders else None
    course = named_course or _own_course(store)
    _copy_course(store, course)  # Before the settings are read, in case the copy was lost.
    before = None if is_new else store.assignment
    notices += _take_course(store, course)
    if config or given.timeout is not None:
        _take_config(store, config, given.timeout, before)
        notices += _differences(before, store.assignment) if before else []
    if not store.assignment.is_worked:
        notices += _take_data(store, given)
    else:
        find_data(store.assignment, given.data)  # It refuses any, since the data is in the course.
    if (setup := setup_digest(store.assignment, store.setting("data"))) != store.setting("setup"):
        _refuse_unusable(store.assignment, given.data or data_of(store))  # Before anything is changed.
        store.remember("setup", setup)
    return notices


def _not_used(name: str, option: str) -> str:
    return f"The {name} in this folder is not the class's own, and was not used. To use it, add {option}."


def _take_config(store: Store, config: Path | None, timeout: float | None, before: Assignment | None) -> None:
    if timeout is not None and not 0 < timeout < float("inf"):
        raise UsageError("--timeout must be a positive number of seconds.")
    if config:
        assignment = assignment_here(store.record.assignment, config, course=store.course_folder)
        store.remember("settings", assignment.source)
        store.remember("settings file", str(config.resolve()))
        if before and tomllib.loads(before.source).get("limits") != tomllib.loads(assignment.source).get("limits"):
            store.remember("timeout", None)
    if timeout:
        store.remember("timeout", timeout)


def _own_course(store: Store) -> Path | None:
    known = store.setting("course folder")
    return Path(known) if known and Path(known).is_dir() else None


def _copy_course(store: Store, folder: Path | None) -> None:
    if folder:
        copy = f"courses/{course_in(folder).digest}"
        for name, source in course_files(folder).items():
            store.write(f"{copy}/{name}", source)


def _take_course(store: Store, folder: Path | None) -> list[str]:
    if not folder:
        return []
    before, course = store.setting("course"), course_in(folder)
    store.remember("course", course.digest)
    store.remember("course folder", str(course.folder))
    return [] if before in (None, course.digest) else [f"The course in {folder} has changed, so everyone is regraded."]


def _take_data(store: Store, given: Given) -> list[str]:
    before, own = store.setting("data"), Path(store.setting("data file") or DATA_NAME)
    here = find_file(None, DATA_NAME, given.folders)
    if given.data or not before or (here and here.resolve() == own):
        return _use_data(store, find_data(store.assignment, given.data))
    if not data_of(store).is_file():
        for path in filter(None, (own, here)):
            if path.is_file() and digest(path.read_bytes()) == before:
                return _use_data(store, path)
        raise UsageError(f"The class's copy of its data, {data_of(store)}, is lost. Name the data with --data.")
    return [_not_used(DATA_NAME, "--data")] if here and digest(here.read_bytes()) != before else []


def _use_data(store: Store, path: Path) -> list[str]:
    if path.stat().st_size > _MOST_DATA_BYTES:
        raise UsageError(f"{path} cannot be used: it is larger than {_MOST_DATA_BYTES >> 20} MB.")
    content, before = path.read_bytes(), store.setting("data")
    store.remember("data", digest(content))
    store.remember("data file", str(path.resolve()))
    if not data_of(store).is_file() or data_of(store).read_bytes() != content:
        store.write(f"data/{data_of(store).name}", content)
    if before in (None, digest(content)):
        return []
    return [f"The data is now {path}, which differs from what the class had."]


def _refuse_unusable(assignment: Assignment, data: Path) -> None:
    from riskgrader.grader import Grader  # Slow to import.

    Grader(assignment, data)


def _differences(before: Assignment, after: Assignment) -> list[str]:
    changes = changes_between(before.source, after.source)
    if before.limits.seconds != after.limits.seconds and not any("limits.seconds" in change for change in changes):
        changes.append(f"limits.seconds from {before.limits.seconds} to {after.limits.seconds}")
    return [f"The settings changed: {'; '.join(changes)}."] if changes else []


def changes_between(before: str, after: str) -> list[str]:
    """Two texts of the settings file."""
    old, new = (dict(_flat(tomllib.loads(text))) for text in (before, after))
    return [
        f"{key} from {str(old.get(key, 'its default'))[:80]} to {str(new.get(key, 'its default'))[:80]}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        value = {each["id"]: each for each in value} if key == "questions" else value
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def setup_digest(assignment: Assignment, data: str) -> str:
    terms = (
        assignment.name,
        assignment.settings,
        assignment.tasks,
        sorted(assignment.credit.items()),
        assignment.limits,
        assignment.course.digest,
    )
    return hashlib.sha256(repr((terms, data, kit_digest())).encode()).hexdigest()[:20]
