"""Opens one student's hand-in, and chooses the file to grade."""

import io
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePosixPath

from riskgrader.cohort import archives
from riskgrader.cohort.archives import Member
from riskgrader.cohort.handins import Handin
from riskgrader.errors import UngradableError
from riskgrader.runner.beside import files_named, names_file
from riskgrader.runner.documents import SUFFIXES, Document, read_document
from riskgrader.runner.program import Program, Submission

_MOST_CANDIDATES = 50
_DRAFT = re.compile(r"(?i)draft|(?<![a-z])(old|scratch|rough|backup|tmp|test)(?![a-z])")
_FINAL = re.compile(r"(?i)final")
_ATTACHED = {".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages", ".txt", ".md", ".tex", ".html", ".png", ".jpg", ".jpeg"}
_NOT_ATTACHED = re.compile(
    r"(?i)note\.txt|requirements\.txt|simulated\.txt|link\.html"
)  # Platforms and tools add these.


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
    read: Callable[[], bytes]  # The chosen file, with any outputs that were saved in it.


def open_handin(handin: Handin, answer_names: Collection[str]) -> Opened:
    """The rule: the pinned file; the latest attempt that has a readable file; not a module that another file imports;
    not named as a draft; the most answer names defined; the latest upload; the most code; .ipynb, then .qmd, then .py.
    """
    if handin.problem:
        raise UngradableError(handin.problem)
    try:
        files = _unpacked(handin)
        documents, problems = _documents(files)
        helpers = {f for f in documents for g, other in documents.items() if _is_imported(f, g, other)}

        @cache
        def evidence(file: _File) -> tuple[object, ...]:
            defined = len(Program(documents[file]).stored_names.intersection(answer_names))
            is_final = bool(_FINAL.search(file.path.stem)) - bool(_DRAFT.search(file.path.stem))
            return (
                str(file.path) == handin.pinned_file,
                file.attempt,
                file not in helpers,
                is_final,
                defined,
                file.upload,
            )

        def rank(file: _File) -> tuple[object, ...]:
            return (
                evidence(file),
                len(_bare(documents[file])),
                -SUFFIXES.index(file.path.suffix.lower()),
                file.path.stem,
            )

        chosen = max(documents, key=rank) if len(documents) > 1 else next(iter(documents))
        rivals = [f for f in documents if f is not chosen and evidence(f) == evidence(chosen)]
        rivals = [
            f
            for f in rivals
            if len(_bare(documents[chosen])) / 2 < len(_bare(documents[f]))
            and _bare(documents[f]) != _bare(documents[chosen])
        ]
        attached = (f for f in files if f.path.suffix.lower() in _ATTACHED and not _NOT_ATTACHED.fullmatch(f.path.name))
        attachments = {file.path.name: file.read() for file in sorted(attached, key=lambda file: file.attempt)}
        near = {
            path.relative_to(chosen.path.parent): f
            for f in sorted(files, key=lambda file: (file.attempt, file.upload, file.path == file.original))
            for path in (f.original, f.path)
            if f is not chosen and f.path.is_relative_to(chosen.path.parent)
        }
        beside = files_named(documents[chosen].code, near, lambda path: near[path].read())
    except archives.UNREADABLE as error:
        raise UngradableError(f"A file in the submission is damaged or locked by a password: {error}") from error
    others = [_described(file) for file in documents if file is not chosen and file not in helpers]
    notes = [f"Graded {_described(chosen)}, and not {', '.join(others[:10])}."] if others else []
    notes += [f"Graded {_described(chosen)}. {problem}" for problem in problems[:3]]
    if (latest := max(file.attempt for file in files)) > chosen.attempt:
        notes.append(f"Graded {_described(chosen)}, since the attempt of {latest} has no file that can be graded.")
    doubt = f"{chosen.path} was graded, but {rivals[0].path} may be the one that is meant." if rivals else ""
    attachments = {name: content for name, content in attachments.items() if name not in documents[chosen].code}
    candidates = sorted({str(file.path) for file in documents})
    return Opened(Submission(documents[chosen], beside), notes, doubt, candidates, attachments, chosen.read)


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
