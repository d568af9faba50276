"""A handout has no recipes to work out follow-through with. It does know which tasks use which."""

from collections.abc import Mapping, Sequence

from riskgrader.model.results import Finding, TaskResult

MAY_FOLLOW = "This task can build on your answer to"


def note_what_may_follow(
    tasks: Mapping[str, TaskResult], follows_from: Mapping[str, Sequence[str]], knows_the_names: bool
) -> None:
    for task in tasks.values():
        # A function is called on the kit's own inputs, so its faults, which come with an example, are its own.
        is_its_own = all(finding.kind == "hard-coded" or finding.example for finding in task.findings)
        used = [earlier for earlier in follows_from.get(task.id, ()) if earlier in tasks and _is_astray(tasks[earlier])]
        # Under the student's own names, an answer is known only by its values.
        may_be_unrecognised = task.status == "missing" and bool(task.review or not knows_the_names)
        if not used or not (may_be_unrecognised or (task.status in ("failed", "partial") and not is_its_own)):
            continue
        message = (
            f"{MAY_FOLLOW} {used[0]}, which is not right yet. If yours does, mend that and check this again: "
            "it may come right too, or need work of its own. At grading, one mistake is charged once."
        )
        if any(finding.mistake for finding in task.findings):
            task.findings.append(Finding(kind="other", message=message))
        else:
            task.findings.insert(0, Finding(kind="other", message=message))
            task.review = ""  # Whether a person must look is decided at grading.


def _is_astray(task: TaskResult) -> bool:
    """Whether its values are not the right ones, charged for or not."""
    is_excused = any(finding.kind == "follow-through" for finding in task.findings)
    return task.status in ("failed", "partial") or is_excused
