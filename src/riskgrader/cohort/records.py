"""A class's records: every piece of work, and a history of what people decided. Nothing in them is overwritten."""

import getpass
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from riskgrader.errors import UsageError

RECORDS_NAME = "records.sqlite"
WAIT_SECONDS = 30  # For another program to finish with them.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY, student, task, kind, value, why, basis, who, source, at
);
CREATE INDEX IF NOT EXISTS events_by_student ON events (student);
CREATE TABLE IF NOT EXISTS attempts (id INTEGER PRIMARY KEY, student, digest, about, at, UNIQUE (student, digest));
CREATE TABLE IF NOT EXISTS results (id INTEGER PRIMARY KEY, attempt REFERENCES attempts, fingerprint, result);
CREATE INDEX IF NOT EXISTS results_by_attempt ON results (attempt);
CREATE TABLE IF NOT EXISTS published (name PRIMARY KEY, digest);
""" + "".join(
    f"CREATE TRIGGER IF NOT EXISTS keep_{table}_{change} BEFORE {change} ON {table} "
    "BEGIN SELECT RAISE(ABORT, 'records are never changed'); END;"
    for table in ("events", "attempts", "results")
    for change in ("UPDATE", "DELETE")
)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # An account with no name, as in some containers.
        return "unknown"


@dataclass(frozen=True)
class Event:
    """One decision. The last of its kind for a student and task is the one in force."""

    student: str  # Empty if it is about the whole class.
    task: str
    kind: str
    value: Any
    why: str = ""
    basis: str = ""  # A digest of what the person was looking at.
    who: str = field(default_factory=user)
    source: str = ""  # The workbook that it came from, if any.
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
            self._database.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            self.close()
            raise UsageError(f"{path} cannot be read ({error}). Restore it from a copy.") from error

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def together(self) -> Iterator[None]:
        """All that is added within it is kept, or none. No other writer comes between."""
        if self._database.in_transaction:
            yield
            return
        try:
            self._database.execute("BEGIN EXCLUSIVE")  # So that a reader stops it now, and not at the commit.
        except sqlite3.OperationalError as error:
            raise UsageError(f"Nothing was saved: {RECORDS_NAME} is in use or read-only ({error}).") from error
        try:
            yield
            self._database.commit()
        except BaseException:
            self._database.rollback()
            raise

    def add(self, event: Event) -> int:
        student, task, kind, _, *rest, _ = astuple(event)
        row = (student, task, kind, json.dumps(event.value), *rest)
        return self._database.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def events(self, student: str | None = None, after: int = 0) -> list[Event]:
        query, values = ("", ()) if student is None else ("student = ? AND", (student,))
        rows = self._database.execute(f"SELECT * FROM events WHERE {query} id > ? ORDER BY id", (*values, after))
        return [
            Event(student, task, kind, json.loads(value), why, basis, who, source, at, number)
            for number, student, task, kind, value, why, basis, who, source, at in rows
        ]

    def add_attempt(self, student: str, digest: str, about: dict[str, Any]) -> Attempt:
        at = now()
        row = (student, digest, json.dumps(about), at)
        number = self._database.execute("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
        return Attempt(number, student, digest, about, at)

    def attempts(self) -> dict[str, list[Attempt]]:
        """By student, in the order in which they came."""
        found: dict[str, list[Attempt]] = {}
        for number, student, digest, about, at in self._database.execute("SELECT * FROM attempts ORDER BY id"):
            found.setdefault(student, []).append(Attempt(number, student, digest, json.loads(about), at))
        return found

    def add_result(self, attempt: Attempt, fingerprint: str, result: str) -> None:
        self._database.execute("INSERT INTO results VALUES (NULL, ?, ?, ?)", (attempt.id, fingerprint, result))

    def result(self, attempt: Attempt) -> str | None:
        query = "SELECT result FROM results WHERE attempt = ? ORDER BY id DESC LIMIT 1"
        return next((str(result) for (result,) in self._database.execute(query, (attempt.id,))), None)

    def graded_so_far(self) -> int:
        """It grows with each attempt and each result."""
        query = "SELECT (SELECT ifnull(max(id), 0) FROM results) + (SELECT ifnull(max(id), 0) FROM attempts)"
        return int(self._database.execute(query).fetchone()[0])

    def published(self) -> dict[str, str]:
        """A digest of each file as it was last written. This alone is not history: it only saves work."""
        return dict(self._database.execute("SELECT * FROM published"))

    def note_published(self, digests: dict[str, str | None]) -> None:
        with self.together():
            self._database.executemany("INSERT OR REPLACE INTO published VALUES (?, ?)", digests.items())
            self._database.execute("DELETE FROM published WHERE digest IS NULL")
