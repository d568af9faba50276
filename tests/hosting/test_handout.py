"""The handout's wheel, installed in an environment of its own."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from riskgrader.config import assignment_from
from riskgrader.course_folder import course_in
from riskgrader.hosting.handout import write_handout
from tests.authoring.test_course_folder import EXAMPLE, RIGHT
from tests.checks.test_course import LABELLED
from tests.support import ROOT, SAMPLED, SIMULATED, installs, run

OWN = '[[questions]]\nweek = "week10"\nid = "10.why"\npoints = 1\nprompt = "Why?"\nrubric = "A secret of the marker"\n'
CHECK_MANY = """
import json, sys
from pathlib import Path
from riskgrader.selfcheck import SelfCheck
with SelfCheck(sys.argv[1], Path(sys.argv[2]), Path("Returns.csv")) as check:
    for check.file in map(Path, sys.argv[2:]):
        print(check.result().model_dump_json())
"""
pytestmark = installs


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    subprocess.run([find_uv_bin(), "venv", "-q", "--no-project", "--python", sys.executable, folder], check=True)
    return folder / ("Scripts" if os.name == "nt" else "bin") / "python"


def hand_out(python, folder, assignment, data, tasks=()):
    write_handout(assignment, data, folder, tasks, "py")
    (wheel,) = folder.glob("*.whl")
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", python, wheel], check=True)
    return wheel


def checked(python, folder, week, files):
    done = run(week, *files, command=[python, "-c", CHECK_MANY], cwd=folder)
    return [{task["id"]: task for task in json.loads(line)["tasks"]} for line in done.stdout.splitlines()]


def test_it_withholds_the_solutions_and_checks_by_every_route(python, tmp_path):
    assignment = assignment_from("week10", OWN, course_in(EXAMPLE))
    wheel = hand_out(python, tmp_path, assignment, SIMULATED, ["10.2", "10.4", "10.es", "10.basel"])
    archive, command = zipfile.ZipFile(wheel), [python.with_name("riskgrader")]
    everything = b"".join([*map(archive.read, archive.namelist()), *(p.read_bytes() for p in tmp_path.glob("[!.]*"))])
    written = [task.written for task in assignment.tasks if task.written]
    secrets = [text for part in written for text in (part.rubric, part.model_answer, *(item for _, item in part.items))]
    for folder in ("reference", "checks/week10", "checks/shared", "examples/course"):
        lines = (
            line.strip() for path in (ROOT / folder).rglob("*.py") for line in path.read_text("utf-8").splitlines()
        )
        secrets += [line for line in lines if line.startswith("return ") and len(line) > 60]
    assert len(secrets) > 60 and not [text for text in secrets if text and text.encode() in everything]
    assert not [
        name for name in archive.namelist() if re.search("reference|week\\d|/examples|cohort|desk|hosting", name)
    ]
    assert {
        run("-c", f"import {name}", command=[python], allows_traceback=True).returncode
        for name in ("flask", "openpyxl")
    } == {1}
    assert run("answers", "week10", command=command, cwd=tmp_path).returncode == 2

    (tmp_path / "week10.py").write_text(RIGHT)
    done = run("check", "week10", "week10.py", command=command, cwd=tmp_path)
    assert done.returncode == 0 and "This task is checked at grading" in done.stdout and "28 of 117" in done.stdout
    done = run("-m", "pytest", "--riskgrader", "week10", "week10.py", command=[python], cwd=tmp_path)
    assert "4 passed, 11 skipped" in done.stdout
    live = RIGHT.replace("[:10].mean()", "[9]") + 'from riskgrader import check; check("10.es")'
    assert "`es` is VaR" in run("-c", live, command=[python], cwd=tmp_path).stdout
    assert f"./{wheel.name}" in (tmp_path / ".github" / "workflows" / "check.yml").read_text()

    (tmp_path / "Returns.csv").write_text("".join(SIMULATED.read_text().splitlines(keepends=True)[:-1]))
    done = run("check", "week10", "week10.py", command=command, cwd=tmp_path)
    assert done.returncode == 2 and "not what came with the handout" in done.stderr


@pytest.mark.parametrize("week", ["week06", "week10"])
def test_its_verdicts_are_the_labels_except_for_follow_through(week, python, tmp_path, real_data):
    hand_out(python, tmp_path, assignment_from(week), real_data)
    cases = [case.values for case in LABELLED if week in case.id]
    cases = [case for case in cases if "labelled" in case[0].parts][::2] if SAMPLED > 1 else cases
    differences = []
    for (file, label), tasks in zip(cases, checked(python, tmp_path, week, [file for file, _ in cases]), strict=True):
        differences += [(file.name, task) for task in label["right"] if tasks[task]["status"] != "passed"]
        differences += [(file.name, task) for task in label["wrong"] if tasks[task]["status"] == "passed"]
    assert not differences
    if week == "week06":
        (typed := tmp_path / "typed.py").write_text("omega_factor = 100\nloglik_shift = 29000\n")
        task = checked(python, tmp_path, week, [Path(typed)])[0]["6.ex7"]
        assert task["status"] == "failed" and not re.search(r"10,?000|29,?79|ln 100", json.dumps(task))
