"""Opens the folder that `grade` writes, and brings one from an earlier release up to date."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from riskgrader.cohort.records import RECORDS_NAME, Records
from riskgrader.cohort.store import ClassRecord, Store
from riskgrader.common.errors import UsageError

FORMAT = 3


@contextmanager
def open_store(folder: Path, assignment: str | None = None, is_shared: bool = False) -> Iterator[Store]:
    """With an assignment, the folder is made if need be. One command at a time may write its files."""
    if not assignment and not (folder / "class.json").is_file():
        raise UsageError(f"{folder} is not a folder that `riskgrader grade` wrote.")
    folder.mkdir(parents=True, exist_ok=True)
    with _writing_to(folder) as lock:
        stored = _class_record(folder)
        record = stored or ClassRecord(assignment=assignment or "", seed=secrets.randbelow(2**31))
        if assignment not in (None, record.assignment):
            raise UsageError(f"{folder} holds the results of {record.assignment}. Choose another folder with --out.")
        database = folder / RECORDS_NAME
        has_records = database.exists() and database.stat().st_size > 0
        if stored and stored.format > 1 and not has_records:
            raise UsageError(f"{database} is missing or empty, and it holds the class's marks. Restore it from a copy.")
        with closing(Records(database)) as records:
            store = Store(folder, record.model_copy(update={"format": FORMAT}), records)
            if records.format < FORMAT:
                _upgrade(store, record)
            if stored != store.record:
                store.write("class.json", store.record.model_dump_json(indent=1))
            if is_shared:
                lock.release()
            yield store


def _upgrade(store: Store, record: ClassRecord) -> None:
    """In one transaction, so one that is cut short can simply be run again."""
    from riskgrader.cohort.migration import from_format_1, from_format_2

    with store.records.rewriting():
        if record.format == 1:
            from_format_1(store)
        if store.records.attempts():
            from_format_2(store)
        store.records.set_format(FORMAT)
    store.decisions.start_again()
    store.forget()


@contextmanager
def only_desk(folder: Path, advice: str) -> Iterator[None]:
    """No desk is open on the folder, and none can be opened until this ends."""
    try:
        held = FileLock(folder / ".desk.lock").acquire(timeout=0)
    except Timeout as error:
        raise UsageError(f"A desk is open on {folder}. {advice}") from error
    with held:
        yield


@contextmanager
def _writing_to(folder: Path) -> Iterator[FileLock]:
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=5)
    except Timeout as error:
        raise UsageError(f"Something else is writing to {folder}. Wait for it to finish, and try again.") from error
    try:
        yield lock
    finally:
        lock.release()


def _class_record(folder: Path) -> ClassRecord | None:
    try:
        return ClassRecord.model_validate_json((folder / "class.json").read_text("utf-8-sig"))
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise UsageError(f"{folder / 'class.json'} is damaged, or is from a newer riskgrader. Restore it.") from error
