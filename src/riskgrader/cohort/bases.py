"""A basis names the thing that a person judged: these words with these attachments, or this result of this code.

Every mark and comment is stored against one. So changed work has no mark, and an earlier attempt has its own again.
"""

import hashlib

from riskgrader.model.results import Result, TaskResult, WrittenAnswer


def digest(*parts: object) -> str:
    return "d" + hashlib.sha256(repr(parts).encode()).hexdigest()[:16]  # The letter keeps it text in a spreadsheet.


def fits(stored: str, basis: str) -> bool:
    """A basis may have several forms, with spaces between, and one in common is enough.

    A stored form may stop short, if less was known when it was made.
    """
    return stored == basis or any(form.startswith(known) for known in stored.split() for form in basis.split())


def words_digest(written: WrittenAnswer) -> str:
    return digest(written.text.split(), written.max_score)


def outcome_digest(task: TaskResult) -> str:
    return digest(task.automatic_score, task.automatic_max, sorted({finding.kind for finding in task.findings}))


def add_bases(result: Result) -> None:
    """To a result that has only what the kit found."""
    for task in result.tasks:
        task.basis = _automatic_basis(task, result)
        if task.written:
            task.written.basis = _written_basis(task.written, result)


def _written_basis(written: WrittenAnswer, result: Result) -> str:
    # With no words to read, the marker looked through the whole file.
    elsewhere = [result.digests.attachments, "" if written.text else result.digests.file]
    return digest(words_digest(written), elsewhere) if any(elsewhere) else words_digest(written)


def _automatic_basis(task: TaskResult, result: Result) -> str:
    outcome, digests = outcome_digest(task), result.digests
    if not digests.code:  # The class does not have this work's files.
        return outcome
    # All the code outlasts a new version of the kit. The task's own lines outlast a change to another task.
    codes = [digests.code]
    if task.code and task.status != "missing" and not task.review:
        codes.append(task.code)
    return " ".join(f"{outcome}.{digest(code, digests.attachments)}" for code in codes)
