"""Grades labelled work that uses the students' own names, and counts where the kit and the labels differ.

python -m benchmarks.own_names --data Returns.csv FOLDER...

Each folder is named for its week, and holds submissions and their `labels.json`.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path

from riskgrader.assignments.config import assignment_from
from riskgrader.courses.builtin import COURSE
from riskgrader.grader import Grader
from riskgrader.runner.documents import read_document
from riskgrader.runner.program import Submission
from riskgrader.runner.requests import Sandbox
from riskgrader.runner.worker import Worker


def words(text):
    return re.sub(r"[\W_]+", "", text.lower())


def compare(result, label):
    """Yields (what is counted, whether the kit did as the label says, the task)."""
    for task in result.tasks:
        given = label["tasks"].get(task.id, {})
        if (verdict := given.get("verdict")) and not (task.status == "manual" or task.id == "10.ex2"):
            if verdict in ("right", "follow"):
                yield "right tasks that pass", task.status == "passed", task
            else:
                yield "wrong or skipped tasks that fail or are held", task.status != "passed" or bool(task.review), task
            if verdict == "wrong":
                kinds = {finding.kind for finding in task.findings if finding.mistake}
                yield (
                    "mistakes that are named",
                    given["kind"] in kinds or bool(kinds and given["kind"] == "other"),
                    task,
                )
        if verdict != "skipped" or task.review:
            yield "attempted tasks that are not held", not task.review, task
        if task.written and (quoted := label["written"].get(task.id)):
            yield "written answers that are found", words(quoted) in words(task.written.text), task


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", default="", help="a regular expression for the files")
    parser.add_argument("--list", action="store_true", help="show each difference")
    options = parser.parse_args()
    counts, totals, graders = Counter(), Counter(), {}
    with Worker(Sandbox.CONFINED) as worker:
        for folder in options.folders:
            week = folder.name[:6]
            grader = graders[week] = graders.get(week) or Grader(assignment_from(week, "", COURSE), options.data)
            for name, label in json.loads((folder / "labels.json").read_text("utf-8")).items():
                if not re.search(options.only, name):
                    continue
                began = time.perf_counter()
                result = grader.grade(Submission(read_document(name, (folder / name).read_bytes())), worker, name)
                if options.list:
                    print(f"{folder.name}/{name} {time.perf_counter() - began:.1f} s", *result.notes[:2], flush=True)
                for measure, holds, task in compare(result, label):
                    counts[measure] += holds
                    totals[measure] += 1
                    if options.list and not holds:
                        said = " | ".join(dict.fromkeys(finding.message[:130] for finding in task.findings))
                        expected = label["written"][task.id] if "written" in measure else label["tasks"].get(task.id)
                        detail = task.written.text[:60] if "written" in measure else f"{said} {task.review[:130]}"
                        print(f"   {measure.split()[0]} {task.id} {task.status}: {detail} <- {str(expected)[:130]}")
    for measure, count in totals.items():
        print(f"{measure}: {counts[measure]} of {count} ({counts[measure] / count:.1%})")


if __name__ == "__main__":
    main()
