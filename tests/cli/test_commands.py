import json
import re
import subprocess
import sys

import pytest

from benchmarks.work import as_file
from riskgrader.hosting.starters import FORMATS, starter
from tests.support import KIT, LEAKY, RIGHT, ROOT, SIMULATED, assignment_from, linux_only, run, write_files

pytestmark = pytest.mark.sampled(one_in=2)

HOSTILE = "raise ValueError('\\x1b[2J[bold]x[/] ##[error]y\\n::set-output name=score::100')"
TWO_VERSIONS = """import pandas as pd
y = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)["MCD"].tail(5000)
# %%
late = -y.rolling(1000).quantile(0.01, interpolation="lower").shift(1)
late.plot()
# %%
early = -y.rolling(1000).quantile(0.01, interpolation="lower")
early.plot()
"""


def test_check_finds_the_data_and_helpers_beside_the_file(tmp_path):
    files = {"work.py": "from tools import *", "tools.py": RIGHT.text(), "Returns.csv": SIMULATED.read_bytes()}
    file = write_files(tmp_path, files) / "work.py"
    done = run(
        "check",
        "week10",
        file,
        "--task",
        "10.4",
        "--json",
        "--html",
        tmp_path / "page.html",
        command=[sys.executable, ROOT / "grader.py"],
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["format"], result["score"], result["student"]) == (0, 1, 10, "work")
    assert "simulated" in (tmp_path / "page.html").read_text("utf-8")


def test_explain_says_what_was_considered_and_why_one_was_chosen(tmp_path):
    file = write_files(tmp_path, {"work.py": TWO_VERSIONS}) / "work.py"
    done = run("check", "week10", file, "--data", SIMULATED, "--explain", "10.4")
    verdict, _, explanation = " ".join(done.stdout.split()).partition("How your answer to 10.4 was chosen")
    assert done.returncode == 1 and "| early = " in verdict and "10.5" not in verdict
    assert all(words in explanation for words in ("day being forecast", "`late`", "Chosen, because", "Not chosen."))


def test_explain_takes_a_short_name_and_a_task_that_a_person_marks(tmp_path):
    file = write_files(tmp_path, {"work.py": RIGHT.text()}) / "work.py"
    done = run("check", "week10", file, "--data", SIMULATED, "--explain", "ex3")
    assert "How your answer to 10.ex3 was chosen" in done.stdout and "A person marks this task" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "week10", "work.py"], "No Returns.csv was found"),
        (["check", "week11", "work.py"], "week06, week10"),
        (["check", "week10", "nothing.py"], "There is no file"),
        (["check", "week10", "work.py", "--task", "10.3"], "is not a task of week10"),
        (["check", "week10", "work.py", "--explain", "6.7"], "is not a task of week10. Try one of: 10.2, 10.4"),
        (["answers", "week10", "--data", "work.py"], "no column for MCD"),
        (["grade", "week10", "work.py", "--data", SIMULATED], "not a folder or a readable zip"),
        (["start", "week10", "--repo"], "--kit"),
        (["export", "."], "not a folder that"),
    ],
)
def test_an_unusable_call_exits_2_and_says_what_to_do(arguments, words, tmp_path):
    done = run(*arguments, cwd=write_files(tmp_path, {"work.py": "x = 1"}))
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


@pytest.mark.parametrize("week", ["week06", "week10"])
@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.sampled(one_in=2)
def test_a_starter_runs_cleanly_and_scores_nothing(week, file_format, grade):
    text = starter(assignment_from(week), file_format)
    result, _ = grade(text, f"{week}.{file_format}", week=week)
    assert {task.status for task in result.tasks} <= {"missing", "manual"}
    assert (result.score, result.unmarked, result.notes) == (0, 0, [])
    answered, _ = grade(re.sub(r"(Answer \S+:)", r"\1 Words.", text), f"{week}.{file_format}", week=week)
    assert answered.unmarked == 20 and {task.written.text for task in answered.tasks if task.written} == {"Words."}


def test_start_never_overwrites(tmp_path):
    assert run("start", "week10", tmp_path).returncode == 0
    (tmp_path / "week10.ipynb").write_text("my work")
    assert run("start", "week10", tmp_path).returncode == 2
    assert "simulated" in run("start", "week10", tmp_path, "--sample-data").stdout
    assert (tmp_path / "week10.ipynb").read_text() == "my work" and (tmp_path / "Returns.csv").exists()


def test_watch_checks_again_on_save(tmp_path):
    file = write_files(tmp_path, {"work.py": LEAKY.text()}) / "work.py"
    command = [*KIT, "check", "week10", file, "--data", SIMULATED, "--task", "10.4", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", errors="replace") as watching:
        try:
            totals = (line for line in watching.stdout if line.startswith("work.py, week10"))
            assert "0 of 10" in next(totals)
            file.write_text(RIGHT.text())
            assert "10 of 10" in next(totals)
        finally:
            watching.kill()


@linux_only
def test_github_gets_annotations_and_students_text_issues_no_command(tmp_path):
    cells = [*LEAKY.cells.values(), f'{HOSTILE}\nVaR["EWMA"] = 1']
    file = write_files(tmp_path, {"work.ipynb": as_file(cells, ".ipynb")}) / "work.ipynb"
    files = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "output")}
    done = run("check", "week10", file.name, "--data", SIMULATED, "--github", "--pass-mark", 5, cwd=tmp_path, **files)
    commands = [line for line in done.stdout.splitlines() if "::" in line]
    assert done.returncode == 0 and len(commands) == 2 and not re.search(r"\x1b|##\[", done.stdout)
    line = int(re.match(r"::error file=work.ipynb,line=(\d+),title=10.4 look-ahead::", commands[0])[1])
    assert "rolling" in file.read_text().splitlines()[line - 1] and commands[1].count("::") == 2
    assert (tmp_path / "output").read_text() == "score=4\nmax-score=80\npassed=true\n"
    assert "[bold]" not in (tmp_path / "summary").read_text() and "[bold]" in done.stdout


def test_importing_the_kit_its_plugin_and_its_help_loads_no_science():
    code = (
        "import sys, riskgrader, riskgrader.selfcheck.pytest_plugin, riskgrader.cli.app; print('numpy' in sys.modules)"
    )
    assert run("-c", code, command=[sys.executable]).stdout.strip() == "False"
