"""`riskgrader sample`: one zip for an external examiner, with anonymous work from each band."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePosixPath

from riskgrader.cohort.anonymity import Mask, mask_of_parts, people_of
from riskgrader.cohort.decisions import NAMES_THE_ERASED
from riskgrader.cohort.publishing import publish
from riskgrader.cohort.sampling import band_name, spread
from riskgrader.cohort.second_marking import agreements, boundaries_of, percentages_of
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook import alias
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person, Result
from riskgrader.reports.pages import PAGES, feedback_page
from riskgrader.viewing import rendering
from riskgrader.viewing.previews import Preview, Wanted, preview
from riskgrader.viewing.shelves import File, shelf_of

SAMPLE_NAME = "sample.zip"
USUAL_SIZE = 10
_MOST_FILES = 30  # Of one student's.


@dataclass(frozen=True)
class Script:
    code: str
    band: str
    result: Result  # With nothing in it that says whose.
    files: list[tuple[str, Preview]]


def write_sample(store: Store, size: int = USUAL_SIZE, boundaries: Sequence[float] = ()) -> list[str]:
    """Returns what there is to say."""
    overview, boundaries = publish(store), boundaries or boundaries_of(store)
    results = {result.student: result for result in store.results()}
    percentages = percentages_of(results.values())
    unmaskable = {student for student in percentages if store.decisions.value(student, "", NAMES_THE_ERASED)}
    candidates = {student: percentages[student] for student in percentages if student not in unmaskable}
    if not candidates or size < 1:
        raise UsageError("A sample needs at least one student who handed in work and has a total.")
    chosen = spread(candidates, size, boundaries, _preferred(results.values()))[::-1]
    classmates, markers = _Classmates(store, list(results.values())), _Markers()
    with ThreadPoolExecutor(4) as pool:
        shown = [
            pool.submit(_previews, _files_of(store, results[student]), store.mask(results[student]))
            for student in chosen
        ]
    scripts = []
    for student, files in zip(chosen, shown, strict=True):
        code, band = alias(store, student), band_name(percentages[student], boundaries)
        result = _anonymous(results[student], code, store.mask(results[student]))
        scripts.append(Script(code, band, markers.numbered(result), files.result()))
    bands = [band_name(percentage, boundaries) for percentage in sorted(percentages.values(), reverse=True)]
    values = {
        "title": store.assignment.settings.title(),
        "scripts": scripts,
        "overview": overview,
        "bands": [(band, bands.count(band)) for band in dict.fromkeys(bands)],
        "agreement": agreements(results.values())[0],
        "rubric": store.rubric,
        "markdown": rendering.markdown,
        "words": rendering.words,
    }
    pages = {name: PAGES.get_template(f"sample-{name}").render(values) for name in ("index.html", "questions.html")}
    for script in scripts:
        pages[f"{script.code}/feedback.html"] = feedback_page(script.result, store.assignment.settings.title())
        pages[f"{script.code}/work.html"] = PAGES.get_template("sample-work.html").render(values, script=script)
    store.write(SAMPLE_NAME, _zipped({name: classmates.hidden_in(page) for name, page in pages.items()}))
    remarks = list(_remarks(scripts, len(percentages)))
    if unmaskable:
        remarks.append(
            f"Not eligible, since they name somebody who was erased, which cannot be masked: {len(unmaskable)}."
        )
    return remarks


def _preferred(results: Iterable[Result]) -> set[str]:
    """Those whose totals are final, and if possible were marked twice."""
    final = [result for result in results if result.standing == "final"]
    marked_twice = [result for result in final if any(task.written and task.written.second for task in result.tasks)]
    return {result.student for result in marked_twice or final}


def _remarks(scripts: Sequence[Script], of: int) -> Iterator[str]:
    yield f"It has {len(scripts)} of the {of} submissions, from each band, under the codes that the desk uses."
    if provisional := [script.code for script in scripts if script.result.standing != "final"]:
        yield f"These totals are not final yet, and it says so: {', '.join(provisional)}."
    if pictured := [script.code for script in scripts if any("<img" in shown.html for _, shown in script.files)]:
        yield f"A name within a picture cannot be masked. Look through these first: {', '.join(pictured)}."


def _anonymous(result: Result, code: str, mask: Mask) -> Result:
    anonymous = mask.throughout(result)
    anonymous.student, anonymous.name, anonymous.platform_id, anonymous.members = code, "", "", []
    anonymous.file = f"their {PurePosixPath(result.file).suffix} file" if result.file else ""
    anonymous.notes = [note for note in anonymous.notes if not note.startswith("Graded ")]  # They name files.
    if anonymous.late:  # An extension's reason is private, and a time can tell who it was.
        anonymous.late.note = ""
    return anonymous


class _Markers:
    def __init__(self) -> None:
        self._numbers: dict[str, str] = {"": ""}

    def numbered(self, result: Result) -> Result:
        for task in result.tasks:
            task.review = task.review and "It is waiting for a decision."
            if second := task.written and task.written.second:
                for name in (second.first_by, second.by):
                    self._numbers.setdefault(name, f"Marker {len(self._numbers)}")
                second.first_by, second.by = self._numbers[second.first_by], self._numbers[second.by]
        return result


class _Classmates:
    """Work and comments may name other students. Only those who share a word with a page are looked for in it."""

    def __init__(self, store: Store, results: Sequence[Result]) -> None:
        withdrawn = map(store.result, store.withdrawn())
        people = [*store.roster.people, *(person for each in (*results, *withdrawn) for person in people_of(each))]
        self._course_words = store.course_words
        self._by_word: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            for text in (*person.name.split(), *person.logins):
                rarest = max(re.findall(r"[^\W_]+", text.partition("@")[0].casefold()), key=len, default="")
                self._by_word[rarest].append(person)

    def hidden_in(self, page: str) -> str:
        head, opening, body = page.partition("<body>")
        words = set(re.findall(r"[^\W_]+", re.sub(r"<[^>]*>", " ", body).casefold()))
        people = [person for word in words & self._by_word.keys() for person in self._by_word[word]]
        return head + opening + mask_of_parts(people, self._course_words).in_html(body)


def _files_of(store: Store, result: Result) -> list[File]:
    shelf = shelf_of(store, result.student)
    graded = shelf.file(None)
    others = [file for file in shelf.files if file is not graded and (file.is_attachment or not shelf.opened)]
    return [graded, *others][:_MOST_FILES] if graded else []


def _previews(files: Sequence[File], mask: Mask) -> list[tuple[str, Preview]]:
    """Each under the kind of file that it is, since its name often says whose."""
    shown: list[tuple[str, Preview]] = []
    for file in files:
        page, suffix = 1, PurePosixPath(file.name).suffix
        while page and len(shown) < _MOST_FILES:
            shown.append((mask(suffix), part := preview(Wanted(file.name, file.content, page, mask=mask))))
            page = part.next_page
    return shown


def _zipped(pages: dict[str, str]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return content.getvalue()
