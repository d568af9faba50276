"""A worked solution is an assignment for every command."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from tests.support import ROOT, UNLESS_LINUX, installs, linux_only, results_in, run, verdicts, write_files

pytestmark = pytest.mark.sampled(one_in=3)

COURSEWORK = ROOT / "tests" / "submissions" / "coursework"
PORTFOLIO = COURSEWORK / "portfolio"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) / "out" for name in ("portfolio", "options")}
    for name, out in folders.items():
        given = COURSEWORK / name
        done = run(
            "grade", name, given / "class", "--course", given / "course", "--out", out, "--jobs", 1, *UNLESS_LINUX
        )
        assert done.returncode == 0, done.stderr
    return folders


@pytest.mark.parametrize("name", ["portfolio", "options"])
@pytest.mark.sampled(one_in=3)
def test_the_labels_hold(name, graded):
    results = results_in(graded[name])
    for student, label in json.loads((COURSEWORK / name / "labels.json").read_text("utf-8")).items():
        tasks = {task["id"]: task for task in results[student]["tasks"] if task["status"] != "manual"}
        passed = {task for task in tasks if tasks[task]["status"] == "passed" and not tasks[task].get("review")}
        assert passed == {*label["right"], *label["follow"]} & tasks.keys(), student


def test_export_and_total_take_its_marks(graded, tmp_path):
    rows = "".join(f"Student {at},{at},s{at},s{at},A,\n" for at in range(1, 7))
    gradebook = write_files(tmp_path / "in", {"g.csv": f"Student,ID,SIS User ID,SIS Login ID,Section,HW (1)\n{rows}"})
    done = run("export", graded["portfolio"], gradebook / "g.csv", "--column", "HW (1)")
    assert "canvas-upload.csv" in done.stdout and "s5 has written answers still to mark" in done.stdout, done.stderr
    run("total", graded["portfolio"], graded["options"], cwd=tmp_path)
    (written,) = tmp_path.glob("*.csv")
    rows = list(csv.DictReader(written.read_text("utf-8-sig").splitlines()))
    assert len(rows) == 6 and all(float(row["total"]) > 0 for row in rows)


def test_check_agrees_with_grade(graded):
    arguments = ["portfolio", PORTFOLIO / "class" / "s3.py"]
    expected = verdicts(results_in(graded["portfolio"])["s3"])
    assert verdicts(json.loads(run("check", *arguments, "--course", PORTFOLIO / "course", "--json").stdout)) == expected


@linux_only
def test_gradescope_agrees_with_grade(graded, tmp_path):
    assert run("gradescope", "portfolio", "--course", PORTFOLIO / "course", "--out", tmp_path / "a.zip").returncode == 0
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "source")
    (tmp_path / "venv").symlink_to(sys.prefix)
    (tmp_path / "submission").mkdir()
    shutil.copy(PORTFOLIO / "class" / "s3.py", tmp_path / "submission")
    run("source/run_autograder", command=["bash"], cwd=tmp_path, AUTOGRADER_ROOT=str(tmp_path))
    tests = json.loads((tmp_path / "results" / "results.json").read_text())["tests"]
    expected = verdicts(results_in(graded["portfolio"])["s3"])
    assert {test["number"]: test["extra_data"]["status"] for test in tests} == {k: v[0] for k, v in expected.items()}


@installs
def test_the_handout_holds_no_solution_and_agrees_on_a_first_mistake(graded, tmp_path):
    handout, student = tmp_path / "handout", tmp_path / "student"
    assert run("handout", "portfolio", handout, "--course", PORTFOLIO / "course").returncode == 0
    (wheel,) = handout.glob("*.whl")
    archive = zipfile.ZipFile(wheel)
    everything = b"".join([*map(archive.read, archive.namelist()), (handout / "portfolio.ipynb").read_bytes()])
    cells = json.loads((PORTFOLIO / "course" / "portfolio.ipynb").read_text("utf-8"))["cells"]
    lines = [(cell["cell_type"], line) for cell in cells for line in "".join(cell["source"]).splitlines()]
    secrets = [line.partition("#")[0].strip() for kind, line in lines if kind == "code" and " = " in line]
    secrets += [line[12:60] for _, line in lines if line.startswith("Answer")]
    assert len(secrets) > 10 and not [text for text in secrets if len(text) > 20 and text.encode() in everything]

    subprocess.run([find_uv_bin(), "venv", "-q", "--no-project", "--python", sys.executable, student], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", student, wheel], check=True)
    (python,) = [*student.glob("bin/python"), *student.glob("Scripts/python.exe")]
    for name in ("s1.ipynb", "s3.py"):
        shutil.copy(PORTFOLIO / "class" / name, handout)
        done = run("check", "portfolio", name, "--json", command=[python, "-m", "riskgrader"], cwd=handout)
        checked, expected = verdicts(json.loads(done.stdout)), verdicts(results_in(graded["portfolio"])[name[:2]])
        own = [task for task, (_, _, kinds) in expected.items() if "follow-through" not in kinds]
        assert {task: checked[task] for task in own} == {task: expected[task] for task in own}


def test_new_writes_a_solution_that_verifies_and_a_change_regrades(tmp_path):
    assert run("new", "mine", cwd=tmp_path).returncode == 0
    done = run("verify", "--course", "mine", cwd=tmp_path, COLUMNS="300")
    assert done.returncode == 0 and "`sigma` is 0.01" in done.stdout and "It builds on `returns`" in done.stdout
    solution = tmp_path / "mine" / "coursework.py"
    write_files(tmp_path / "class", {"ann.py": solution.read_text("utf-8")})
    statuses = []
    for text in (solution.read_text("utf-8"), solution.read_text("utf-8").replace("ppf(0.01)", "ppf(0.05)")):
        solution.write_text(text, "utf-8")
        run("grade", "coursework", "class", "--course", "mine", "--out", "out", *UNLESS_LINUX, cwd=tmp_path)
        statuses.append(verdicts(results_in(tmp_path / "out")["ann"])["Q2"][0])
    assert statuses == ["passed", "partial"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# %%\nx = 1\n# %%\n# ## Q1 A (5 points)\ny = 1 / 0  # answer\n", "line 5: ZeroDivisionError"),
        ("# %%\nx = 1  # answer\n", "no heading starts a question"),
    ],
)
def test_a_solution_that_cannot_be_used_is_refused_with_its_place(text, message, tmp_path):
    done = run("verify", "--course", write_files(tmp_path, {"hw.py": text}), COLUMNS="300")
    assert done.returncode == 2 and message in done.stderr and "hw.py" in done.stderr
