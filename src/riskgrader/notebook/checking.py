"""`check()`: quickly, on the variables as they are, or in full, on all the code run afresh."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from riskgrader.assignments.config import Assignment
from riskgrader.common.errors import UsageError
from riskgrader.courses.finding import find_data
from riskgrader.model.results import Result
from riskgrader.notebook.asking import folders_of, meant
from riskgrader.notebook.session import work_in_hand
from riskgrader.reports.pages import notebook_verdict
from riskgrader.reports.progress import Progress
from riskgrader.reports.terminal import progress_as_text


def check_namespace(what: str, namespace: dict[str, Any], data: str | None, course: str | None, full: bool) -> None:
    folders = folders_of(namespace)
    try:
        if not isinstance(data, str | Path | None):
            raise UsageError('`data` is the path of the file, as in data="../Returns.csv", and not the returns.')
        assignment, tasks = meant(str(what), namespace, folders, Path(course) if course else None)
        path = find_data(assignment, Path(data) if data else None, *folders).resolve()
        quick = None if full else _quickly(assignment, tasks, namespace, path)
        result = quick or _in_full(assignment, tasks, namespace, path)
    except UsageError as error:
        show(f"riskgrader: {error}".replace("--data", 'data="..."'))
        return
    with_hints = {task.id for task in assignment.tasks if task.hints}
    progress = Progress(result, is_quick=result is quick, with_hints=with_hints)
    show(progress_as_text(progress), notebook_verdict(progress))


def _quickly(assignment: Assignment, tasks: Sequence[str], namespace: dict[str, Any], data: Path) -> Result | None:
    """None if only the full check can tell."""
    from riskgrader.notebook.live import NameReusedError, live_result

    try:
        return live_result(assignment, tasks, namespace, data)
    except NameReusedError as name:
        show(f"`{name}`, or a part of it, was set again and may now hold other work. So this is the full check.")
        return None


def _in_full(assignment: Assignment, tasks: Sequence[str], namespace: dict[str, Any], data: Path) -> Result:
    from riskgrader.notebook.live import state_kept
    from riskgrader.selfcheck.saved_file import SelfCheck

    work = work_in_hand(namespace, assignment.name)
    show("Running all your code afresh, and then on other data…")
    given = None if assignment.is_worked else data
    with state_kept(), SelfCheck(assignment, work.file, given, tasks=tasks, content=work.content) as check:
        result = check.result()
    result.notes = [*filter(None, [work.note]), *result.notes]
    return result


def show(text: str, html: str = "") -> None:
    if html and (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
        from IPython.display import publish_display_data

        publish_display_data({"text/html": html, "text/plain": text})
    else:
        encoding = sys.stdout.encoding or "utf-8"  # A Windows console cannot show every character.
        print(text.encode(encoding, "replace").decode(encoding), flush=True)
