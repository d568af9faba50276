"""A class's records: all its work, and a history of what people decided. Only an erasure takes any away."""

import getpass
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from riskgrader.common.errors import UsageError

RECORDS_NAME = "records.sqlite"
WAIT_SECONDS = 15  # For another program to finish with them.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, student, task, kind, value, why, basis, who, source, at
);
CREATE INDEX IF NOT EXISTS events_by_student ON events (student);
CREATE TABLE IF NOT EXISTS attempts (id INTEGER PRIMARY KEY, student, digest, about, at, UNIQUE (student, digest));
CREATE TABLE IF NOT EXISTS results (id INTEGER PRIMARY KEY, attempt REFERENCES attempts, fingerprint, result);
CREATE INDEX IF NOT EXISTS results_by_attempt ON results (attempt);
CREATE TABLE IF NOT EXISTS published (name PRIMARY KEY, digest);
"""
_GUARDS = {
    f"keep_{table}_{change}": f"BEFORE {change} ON {table} BEGIN SELECT RAISE(ABORT, 'records are never changed'); END"
    for table in ("events", "attempts", "results")
    for change in ("UPDATE", "DELETE")
}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # An account with no name, as in some containers.
        return "unknown"


@dataclass(frozen=True)
class Event:
    """One decision. The last of its kind for a student, a task and a basis is the one in force."""

    student: str  # Empty if it is about the whole class.
    task: str
    kind: str
    value: Any
    why: str = ""
    basis: str = ""  # What it was given for.
    who: str = field(default_factory=user)
    source: str = ""  # The workbook or the action at the desk that it came from, if any.
    at: str = field(default_factory=now)
    id: int = 0


@dataclass(frozen=True)
class Attempt:
    id: int
    student: str
    digest: str  # Of its files. They are kept under that name.
    about: dict[str, Any]
    at: str  # When the class first saw it.


class Records:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self._database.executescript(f"PRAGMA secure_delete = ON; {_SCHEMA}")
            self._add_guards()
        except sqlite3.OperationalError as error:
            self.close()
            raise _in_use(error) from error
        except sqlite3.DatabaseError as error:
            self.close()
            raise UsageError(f"{path} cannot be read ({error}). Restore it from a copy.") from error

    def close(self) -> None:
        self._database.close()

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise _in_use(error) from error

    def _add_guards(self) -> None:
        for name, rule in _GUARDS.items():
            self._run(f"CREATE TRIGGER IF NOT EXISTS {name} {rule}")

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is added within it is kept, or none. No other writer comes between."""
        if self._database.in_transaction:
            yield
            return
        self._run("BEGIN EXCLUSIVE")  # So that a reader stops it now, and not at the commit.
        try:
            yield
            self._run("COMMIT")
        except BaseException:
            self._database.rollback()
            raise

    @contextmanager
    def rewriting(self) -> Iterator[None]:
        """Only within this can the history be changed."""
        with self.together():
            for name in _GUARDS:
                self._run(f"DROP TRIGGER {name}")
            yield
            self._add_guards()

    @property
    def format(self) -> int:
        """0 if they are new, or were written before format 3."""
        return int(self._run("PRAGMA user_version").fetchone()[0])

    def set_format(self, number: int) -> None:
        self._run(f"PRAGMA user_version = {number}")

    def add(self, event: Event) -> None:
        self._run("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *_row(event))

    def rewrite(self, event: Event) -> None:
        self._run("INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", event.id, *_row(event))

    def delete(self, student: str) -> None:
        self._run("DELETE FROM results WHERE attempt IN (SELECT id FROM attempts WHERE student = ?)", student)
        self._run("DELETE FROM attempts WHERE student = ?", student)
        self._run("DELETE FROM events WHERE student = ?", student)

    def compact(self) -> None:
        """Writes the file afresh, so that nothing which was deleted lingers in its free pages."""
        self._run("VACUUM")

    def events(self, student: str | None = None, after: int = 0) -> list[Event]:
        query, values = ("", ()) if student is None else ("student = ? AND", (student,))
        rows = self._run(f"SELECT * FROM events WHERE {query} id > ? ORDER BY id", *values, after)
        return [
            Event(student, task, kind, json.loads(value), why, basis, who, source, at, number)
            for number, student, task, kind, value, why, basis, who, source, at in rows
        ]

    def add_attempt(self, student: str, digest: str, about: dict[str, Any]) -> Attempt:
        at = now()
        added = self._run("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?)", student, digest, json.dumps(about), at)
        return Attempt(added.lastrowid or 0, student, digest, about, at)

    def attempts(self) -> dict[str, list[Attempt]]:
        """By student, in the order in which they came."""
        found: dict[str, list[Attempt]] = {}
        for number, student, digest, about, at in self._run("SELECT * FROM attempts ORDER BY id"):
            found.setdefault(student, []).append(Attempt(number, student, digest, json.loads(about), at))
        return found

    def add_result(self, attempt: Attempt, fingerprint: str, result: str) -> None:
        self._run("INSERT INTO results VALUES (NULL, ?, ?, ?)", attempt.id, fingerprint, result)

    def result(self, attempt: Attempt) -> str | None:
        row = self._run("SELECT result FROM results WHERE attempt = ? ORDER BY id DESC LIMIT 1", attempt.id).fetchone()
        return str(row[0]) if row else None

    def graded_so_far(self) -> int:
        """It grows with each attempt and each result."""
        query = "SELECT (SELECT ifnull(max(id), 0) FROM results) + (SELECT ifnull(max(id), 0) FROM attempts)"
        return int(self._run(query).fetchone()[0])

    def published(self) -> dict[str, str]:
        """Notes on the files that the kit has written. They alone are not history."""
        return dict(self._run("SELECT * FROM published"))

    def note_published(self, notes: Mapping[str, str | None]) -> None:
        with self.together():
            for name, note in notes.items():
                self._run("INSERT OR REPLACE INTO published VALUES (?, ?)", name, note)
            self._run("DELETE FROM published WHERE digest IS NULL")


def _row(event: Event) -> tuple[object, ...]:
    about = (event.student, event.task, event.kind)
    return (*about, json.dumps(event.value), event.why, event.basis, event.who, event.source, event.at)


def _in_use(error: sqlite3.OperationalError) -> UsageError:
    return UsageError(
        f"Nothing was saved: {RECORDS_NAME} is in use or read-only ({error}). "
        "Close any other program that has it open, and try again."
    )
