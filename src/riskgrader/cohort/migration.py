"""Brings a class that was stored as format 1 into the records. Its workbook is folded in like any other."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from riskgrader.cohort.decisions import COMMENT, MARK, OVERRIDE, automatic_basis, digest
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.records import Event, Records
from riskgrader.errors import UsageError
from riskgrader.results import Result

_WHO = "a marker"  # Format 1 did not record who.


def migrate(folder: Path, old_class: dict[str, Any], records: Records) -> None:
    """It only reads the old files, so a migration that is cut short can simply be run again."""
    with records.together():
        if records.events(""):
            return
        for key in ("settings", "setup", "title"):
            records.add(Event("", "", key, old_class.get(key, ""), who=_WHO))
        results = {}
        for path in sorted((folder / "results").glob("[!.]*.json")):
            result = results[path.stem] = _read(path, Result.model_validate)
            _as_the_kit_found_it(result)
            about = {"owner": asdict(Owner(result.name or result.student, result.platform, result.platform_id))}
            attempt = records.add_attempt(result.student, digest(result.fingerprint), about)
            records.add_result(attempt, result.fingerprint, result.model_dump_json())
        marks = _read(folder / "marks.json", dict) if (folder / "marks.json").exists() else {}
        for student, tasks in marks.get("written", {}).items():
            for task, typed in tasks.items():
                records.add(Event(student, task, MARK, typed["mark"], basis=typed["basis"], who=_WHO))
                records.add(Event(student, task, COMMENT, typed["comment"], who=_WHO))
        for student, tasks in marks.get("overrides", {}).items():
            graded = {task.id: task for task in results[student].tasks} if student in results else {}
            for task_id, typed in tasks.items():
                task = graded.get(task_id)
                is_current = task and typed["basis"] == digest(task.automatic_score, task.automatic_max, task.code)
                basis = automatic_basis(task) if task and is_current else typed["basis"]
                records.add(Event(student, task_id, OVERRIDE, typed["mark"], typed["comment"], basis, _WHO))


def _as_the_kit_found_it(result: Result) -> None:
    for task in result.tasks:
        task.override = None
        if task.written:
            task.written.mark, task.written.comment, task.written.changed = None, "", False


def _read(path: Path, convert: Any) -> Any:
    try:
        return convert(json.loads(path.read_text("utf-8-sig")))
    except ValueError as error:
        raise UsageError(f"{path} is damaged. Restore it, or move it away.") from error
