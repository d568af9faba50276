"""Opens one student's hand-in, and chooses the file to grade."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from riskgrader.cohort import archives
from riskgrader.cohort.archives import Member
from riskgrader.cohort.attachments import attachments_among
from riskgrader.cohort.bases import digest
from riskgrader.cohort.handins import Handin
from riskgrader.common.errors import UngradableError
from riskgrader.model.results import Digests
from riskgrader.runner.beside import files_named, names_file
from riskgrader.runner.documents import SUFFIXES, Document, read_document
from riskgrader.runner.program import Program, Submission

_MOST_CANDIDATES = 50
_DRAFT = re.compile(r"(?i)draft|(?<![a-z])(old|scratch|rough|backup|tmp|test)(?![a-z])")
_FINAL = re.compile(r"(?i)final")


@dataclass(frozen=True)
class _File:
    path: PurePosixPath
    read: Callable[[], bytes]
    attempt: str
    upload: int

    @property
    def original(self) -> PurePosixPath:
        """Its path without the counter that Canvas, or a browser, adds to a repeated name."""
        return self.path.with_name(re.sub(r"(?<=.)(-\d+| ?\(\d+\))(?=\.)", "", self.path.name))


@dataclass(frozen=True)
class Opened:
    submission: Submission
    notes: list[str]  # On the choice of file, if there was one.
    doubt: str  # Why a person should make that choice.
    files: list[str]
    attachments: dict[str, bytes]
    path: str
    content: bytes  # Of the chosen file, with any outputs that were saved in it.

    @property
    def digests(self) -> Digests:
        attached = sorted(map(digest, self.attachments.values()))
        return Digests(
            file=digest(self.content),
            code=digest(_bare(self.submission.document), sorted(self.submission.beside.values())),
            attachments=digest(attached) if attached else "",
        )


def open_handin(handin: Handin, answer_names: Collection[str]) -> Opened:
    with _reading(handin):
        files = _unpacked(handin)
        documents, problems = _documents(files)
        helpers = {f for f in documents for g, other in documents.items() if _is_imported(f, g, other)}
        chosen, *rivals = _best(documents, helpers, handin.pinned_file, answer_names)
        document, content = documents[chosen], chosen.read()
        latest_first = sorted(files, key=lambda file: (file.attempt, file.upload), reverse=True)
        attachments = attachments_among([(file.path, file.read) for file in latest_first], document.code, content)
        submission = Submission(document, _beside(chosen, files, document))
    others = [_described(file) for file in documents if file is not chosen and file not in helpers]
    notes = [f"Graded {_described(chosen)}, and not {', '.join(others[:10])}."] if others else []
    notes += [f"Graded {_described(chosen)}. {problem}" for problem in problems[:3]]
    if (latest := latest_first[0].attempt) > chosen.attempt:
        notes.append(f"Graded {_described(chosen)}, since the attempt of {latest} has no file that can be graded.")
    doubt = f"{chosen.path} was graded, but {rivals[0].path} may be the one that is meant." if rivals else ""
    candidates = sorted({str(file.path) for file in documents})
    return Opened(submission, notes, doubt, candidates, attachments, str(chosen.path), content)


def all_files(handin: Handin) -> list[tuple[str, bytes]]:
    """Each path and its content, whether or not the work can be graded."""
    with _reading(handin):
        return [(str(file.path), file.read()) for file in _unpacked(handin)]


@contextmanager
def _reading(handin: Handin) -> Iterator[None]:
    if handin.problem:
        raise UngradableError(handin.problem)
    try:
        yield
    except archives.UNREADABLE as error:
        raise UngradableError(f"A file in the submission is damaged or locked by a password: {error}") from error


def _best(
    documents: dict[_File, Document], helpers: Collection[_File], pinned: str, answer_names: Collection[str]
) -> list[_File]:
    """The file to grade, and then any that are as likely to be meant.

    The rule: the pinned file; the latest attempt that has a readable file; not a module that another file imports;
    not named as a draft; the most answer names defined; the latest upload; the most code; .ipynb, then .qmd, then .py.
    """
    if len(documents) == 1:
        return list(documents)
    code = {file: _bare(document) for file, document in documents.items()}
    evidence = {
        file: (
            str(file.path) == pinned,
            file.attempt,
            file not in helpers,
            _finality(file.path.stem),
            len(Program(document).stored_names.intersection(answer_names)),
            file.upload,
        )
        for file, document in documents.items()
    }
    chosen = max(
        documents, key=lambda f: (evidence[f], len(code[f]), -SUFFIXES.index(f.path.suffix.lower()), f.path.stem)
    )
    tied = (file for file in documents if evidence[file] == evidence[chosen] and code[file] != code[chosen])
    return [chosen, *(file for file in tied if len(code[file]) > len(code[chosen]) / 2)]


def _finality(stem: str) -> int:
    is_final, is_draft = bool(_FINAL.search(stem)), bool(_DRAFT.search(stem))
    if is_final == is_draft:
        return 0
    return 1 if is_final else -1


def _beside(chosen: _File, files: list[_File], document: Document) -> dict[str, bytes]:
    near = {
        path.relative_to(chosen.path.parent): file
        for file in sorted(files, key=lambda file: (file.attempt, file.upload, file.path == file.original))
        for path in (file.original, file.path)
        if file is not chosen and file.path.is_relative_to(chosen.path.parent)
    }
    return files_named(document.code, near, lambda path: near[path].read())


def _bare(document: Document) -> str:
    """So that a notebook and the script exported from it have the same code."""
    return re.sub(r"#.*|\s", "", document.code)


def _is_imported(file: _File, by: _File, document: Document) -> bool:
    is_other_module = file.path.suffix == ".py" and file.original.stem != by.original.stem
    return is_other_module and any(names_file(document.code, path) for path in (file.path, file.original))


def _described(file: _File) -> str:
    return f"{file.path} (attempt of {file.attempt})" if file.attempt else str(file.path)


def _documents(files: list[_File]) -> tuple[dict[_File, Document], list[str]]:
    candidates = [file for file in files if file.path.suffix.lower() in SUFFIXES]
    if len(candidates) > _MOST_CANDIDATES:
        raise UngradableError(f"The submission has more than {_MOST_CANDIDATES} notebooks and scripts.")
    documents, problems = {}, []
    for file in candidates:
        try:
            documents[file] = read_document(file.path.name, file.read())
        except UngradableError as error:
            problems += [] if file.path.name == "__init__.py" else [str(error)]
    if not documents:
        found = ", ".join(file.path.name for file in files[:5]) or "nothing"
        raise UngradableError(" ".join(problems[:3]) or f"There is no .ipynb, .qmd or .py file. Handed in: {found}.")
    return documents, problems


def _unpacked(handin: Handin) -> list[_File]:
    members: list[Member] = [member for _, member in handin.files]
    archives.refuse_excess(members)
    pending = [(_File(PurePosixPath(m.path), m.read, claim.attempt, claim.upload), 0) for claim, m in handin.files]
    files = []
    while pending:
        file, depth = pending.pop(0)
        if file.path.suffix.lower() != ".zip":
            files.append(file)
            continue
        if depth == archives.MAX_NESTING:
            raise UngradableError(f"The submission has zips within zips more than {archives.MAX_NESTING} deep.")
        archive = archives.open_zip(io.BytesIO(file.read()))
        inner = list(archives.zip_members(archive, members[0].location))
        members += inner
        archives.refuse_excess(members)
        for member in inner:
            read = partial(archives.read_member, archive, member.position or 0)
            pending.append((replace(file, path=file.path.parent / member.path, read=read), depth + 1))
    return files
