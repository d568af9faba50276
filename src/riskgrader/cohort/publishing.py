"""Folds in the workbooks, and makes the results, pages, totals and workbooks again where they have changed."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from riskgrader.cohort.bases import digest
from riskgrader.cohort.choosing import open_handin
from riskgrader.cohort.folding import fold_in
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook import MarkingBook, Share
from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.common.files import kit_digest
from riskgrader.model.results import Result
from riskgrader.reports.overview import Overview, overview_page
from riskgrader.reports.pages import feedback_page

MARKERS_FOLDER = "workbooks"


def fold_workbooks(store: Store, others: Sequence[Path] = (), marker: str = "") -> list[str]:
    """The folder's own workbooks, and any others. Returns what there is to say of them."""
    refuse_open(store.workbook)
    published = store.records.published()
    own = [
        path for path in (store.workbook, *sorted((store.folder / MARKERS_FOLDER).glob("[!~.]*.xlsx"))) if path.exists()
    ]
    digests = {f"read/{path.name}": digest(path.read_bytes()) for path in own}
    changed = [path for path in own if published.get(f"read/{path.name}") != digests[f"read/{path.name}"]]
    notices = fold_in(store, list({path.resolve(): path for path in (*changed, *others)}.values()), marker)
    if notices:
        with store.acting(marker):  # Now, so that they are not put down to whatever the command does next.
            store.note_totals({result.student: result.score for result in store.results()})
    if changed:
        store.records.note_published(digests)
    return notices


def refuse_open(workbook: Path) -> None:
    """It is about to be replaced, and a program that has it open would then save over the new one."""
    for lock in (f"~${workbook.name}", f".~lock.{workbook.name}#"):
        if workbook.with_name(lock).exists():
            raise UsageError(
                f"{workbook} is open in Excel or LibreOffice. Save and close it, and run this again. "
                f"If it is not open, delete the hidden file {lock} beside it."
            )


def publish(store: Store, notices: Sequence[str] = ()) -> Overview:
    """The totals are written even if the workbook cannot be, so that they are never left stale."""
    try:
        notices = [*notices, *fold_workbooks(store)]
    except UsageError:
        write_results(store, notices)
        raise
    overview, book = write_results(store, notices)
    write_workbook(store, store.workbook, book)
    return overview


def write_results(store: Store, notices: Sequence[str] = ()) -> tuple[Overview, MarkingBook]:
    """Every output but the workbook, which it returns."""
    published, written, kit = store.records.published(), {}, kit_digest()
    as_of = _progress(store)
    overview, book = Overview(store.assignment), MarkingBook(store, Share())
    there = {
        f"{path.parent.name}/{path.name}"
        for part in ("results", "feedback")
        for path in (store.folder / part).glob("*")
    }
    for result in store.results():
        content, name = result.model_dump_json(indent=1), f"results/{result.student}"
        files = {f"{name}.json", f"feedback/{result.student}.html"}
        if published.get(name) != (state := digest(content, kit)) or not files <= there:
            store.write(f"feedback/{result.student}.html", feedback_page(result, store.assignment.settings.title()))
            store.write(f"{name}.json", content)
            written[name] = state
        _write_attachments(store, result, published)
        overview.add(result)
        book.add(result)
    _delete_former_students(store, published)
    overview.notices, overview.similar_groups = list(notices), int(published.get("similar groups", 0))
    store.write("grades.csv", overview.as_csv())
    store.write("index.html", overview_page(overview))
    if written or as_of != published.get("as of"):
        with store.acting():
            if as_of == _progress(store):  # Or the desk has moved on since these were made.
                store.note_totals({row.student: row.score for row in overview.rows})
                written["as of"] = _progress(store)
            store.records.note_published(written)
    return overview, book


def is_behind(store: Store) -> bool:
    """Whether the records have more than the results and totals show."""
    return store.records.published().get("as of") != _progress(store)


def _progress(store: Store) -> str:
    return f"{store.decisions.last_id} {store.records.graded_so_far()}"


def _write_attachments(store: Store, result: Result, published: Mapping[str, str]) -> None:
    """Those of the attempt that counts, in place of any that the kit wrote before."""
    name = f"attachments/{result.student}"
    before = json.loads(published.get(name, '{"digest": "", "names": []}'))
    are_there = all((store.folder / name / file).is_file() for file in before["names"])
    if before["digest"] == result.digests.attachments and are_there and (before["digest"] or not before["names"]):
        return
    if not (handin := store.handin(result.student)):
        return
    files: dict[str, bytes] = {}
    with suppress(UngradableError):
        files = open_handin(handin, store.assignment.settings.watched_names()).attachments
    for file in set(before["names"]) - files.keys():
        (store.folder / name / file).unlink(missing_ok=True)
    for file, content in files.items():
        store.write(f"{name}/{file}", content)
    store.records.note_published({name: json.dumps({"digest": result.digests.attachments, "names": list(files)})})


def _delete_former_students(store: Store, published: Mapping[str, str]) -> None:
    """Only files that the kit wrote: an instructor may keep their own in these folders."""
    written = {name.removeprefix("results/") for name in published if name.startswith("results/")}
    current = {student.casefold() for student in store.students()}  # A disk may not tell cases apart.
    for student in (each for each in {*written, *store.records.attempts()} if each.casefold() not in current):
        for name in (f"results/{student}.json", f"feedback/{student}.html"):
            (store.folder / name).unlink(missing_ok=True)


def write_workbook(store: Store, path: Path, book: MarkingBook) -> None:
    """Only if it would show something new. A copy that a person saved is kept, with whatever else they typed in it."""
    published = store.records.published()
    if path.exists() and published.get(f"shows/{path.name}") == book.state():
        return
    refuse_open(path)
    content = book.content()
    if path.exists() and published.get(f"wrote/{path.name}") != digest(saved := path.read_bytes()):
        if published.get(f"read/{path.name}") != digest(saved):
            raise UsageError(f"{path} was saved while this command ran. Its marks are folded in the next time.")
        store.write(f"earlier-workbooks/{path.stem}-{digest(saved)[:9]}.xlsx", saved)
        if path == store.workbook:
            store.write("marking-previous.xlsx", saved)
    store.write(str(path.relative_to(store.folder)), content)
    store.records.note_published(
        {
            f"shows/{path.name}": book.state(),
            f"wrote/{path.name}": digest(content),
            f"read/{path.name}": digest(content),
        }
    )


def write_for_markers(store: Store, markers: Sequence[str], how: Share) -> list[Path]:
    if len({name.casefold() for name in markers} - {"marking"}) < len(markers) or not all(map(_is_plain, markers)):
        raise UsageError("Give each marker a different name, of letters, digits and spaces.")
    publish(store)
    books = [MarkingBook(store, replace(how, marker=name, markers=tuple(markers))) for name in markers]
    for result in store.results():
        for book in books:
            book.add(result)
    if how.is_second and all(book.is_empty for book in books):
        raise UsageError("No answer waits for a second mark from these markers. Choose some with `second-marking`.")
    ending = " (second marks).xlsx" if how.is_second else ".xlsx"
    paths = [store.folder / MARKERS_FOLDER / f"{name}{ending}" for name in markers]
    for path, book in zip(paths, books, strict=True):
        write_workbook(store, path, book)
    return paths


def _is_plain(name: str) -> bool:
    return name.replace(" ", "").replace("-", "").replace("_", "").isalnum()
