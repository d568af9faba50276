"""The handout's wheel: what it holds, what it installs, and how far it agrees with `grade`."""

import ast
import json
import os
import re
import subprocess
import sys
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from riskgrader.common.files import package_files
from riskgrader.courses.finding import handout_heading
from riskgrader.courses.folder import course_in
from riskgrader.hosting.handout import write_handout
from riskgrader.requirements import requirements
from riskgrader.sealed.following import MAY_FOLLOW
from tests.authoring.test_course_folder import EXAMPLE, RIGHT
from tests.support import (
    LOOPS,
    ROOT,
    SIMULATED,
    assignment_from,
    installs,
    kinds,
    linux_only,
    run,
    sampled,
    write_files,
)

OWN = '[[questions]]\nweek = "week10"\nid = "10.why"\npoints = 1\nprompt = "Why?"\nrubric = "A secret of the marker"\n'
CHECK_MANY = """
import sys
from pathlib import Path
from riskgrader.selfcheck.saved_file import SelfCheck
with SelfCheck(sys.argv[1], Path(sys.argv[2]), Path("Returns.csv")) as check:
    for check.file in map(Path, sys.argv[2:]):
        print(check.result().model_dump_json())
"""


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    """A handout's folder, with its wheel unpacked in `kit`. It comes first on the path of whatever `within` runs."""

    @cache
    def handout(week, data):
        write_handout(assignment_from(week), data, folder := tmp_path.joinpath(week + data.parent.name), (), "py")
        zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "kit")
        return folder

    tmp_path = tmp_path_factory.mktemp("handouts")
    return handout


@pytest.fixture
def week10(handout):
    shared = os.environ.get("RISKGRADER_SHARED")  # If it is there, one handout serves every test.
    return handout("week10", Path(shared, "data", "Returns.csv") if shared else SIMULATED)


def within(folder, *arguments, **environment):
    return run(*arguments, command=[sys.executable], cwd=folder, PYTHONPATH=str(folder / "kit"), **environment)


def checked(folder, week, files):
    done = within(folder, "-c", CHECK_MANY, week, *files, RISKGRADER_SECOND_STACK="yes")
    return [{task["id"]: task for task in json.loads(line)["tasks"]} for line in done.stdout.splitlines()]


@pytest.mark.parametrize("week", ["week06", "week10"])
@pytest.mark.sampled(one_in=4)
def test_it_gives_the_verdicts_of_grade_apart_from_its_stated_limits(week, handout, real_data, grade):
    files = sampled(sorted((ROOT / "tests" / "submissions").glob(f"*/{week}/?[0-9]*.*")), one_in=20)
    differences = []
    for file, sealed in zip(files, checked(handout(week, real_data), week, files), strict=True):
        for task in grade(file.read_text("utf-8"), file.name, week=week, data=real_data, seed=7)[1].values():
            own = sealed[task.id]
            is_noted = any(finding["message"].startswith(MAY_FOLLOW) for finding in own["findings"])
            # Follow-through leaves no finding where it changes the answer only on a replay's data.
            may_follow = task.status == "passed" and is_noted
            is_unrecognised = "follow-through" in kinds(task) and own["status"] == "missing"
            is_a_stated_limit = may_follow or is_unrecognised or bool(task.review or own["review"])
            if (task.status == "passed") != (own["status"] == "passed") and not is_a_stated_limit:
                differences.append((file.name, task.id, task.status, own["status"]))
    assert not differences


@pytest.mark.sampled(one_in=4)
def test_it_gives_no_constant_away(handout, real_data, tmp_path):
    typed = write_files(tmp_path, {"typed.py": "omega_factor = 100\nloglik_shift = 29000\n"}) / "typed.py"
    task = checked(handout("week06", real_data), "week06", [typed])[0]["6.ex7"]
    hints = next(task.hints for task in assignment_from("week06").tasks if task.id == "6.ex7")
    assert task["status"] == "failed" and not re.search(r"10,?000|29,?79|ln 100", json.dumps([task, hints]))


FIRST_ATTEMPTS = """
import numpy as np, pandas as pd, riskgrader.notebook.live
from riskgrader import check
riskgrader.notebook.live._SECONDS = 1
y = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)["MCD"].tail(5000)
variance, VaR = (y**2).ewm(alpha=0.06, adjust=False).mean(), {}
def attempt(task):
    check(task)
    print("=====")
VaR["HS"] = y.rolling(1000).quantile(0.01); attempt("10.4")
VaR["EWMA"] = 2.33 * variance**0.5; attempt("10.5")
VaR["EWMA"] = 233 * variance**0.5; attempt("10.5")
VaR["EWMA"] = 2.33 * variance.shift(-1) ** 0.5; attempt("10.5")
VaR["EWMA"] = y * np.nan; attempt("10.5")
def bernoulli_coverage_test(probability, violation_series):
    print(violation_series.mean())
attempt("10.9")
def independence_test(violation_series):
    while True:
        pass
attempt("10.ex7")
hs_500 = -y.rolling(500).quantile(0.01, interpolation="lower").shift(1) * 1.0371 + 0.001; attempt("10.ex4")
garch_rolling_violations = 0; garch_rolling = variance + 0.01; attempt("10.ex6")
ewma_rates = {0.9: 0.02175, 0.97: 0.01825}; attempt("10.ex5")
attempt("6.5")
"""


ALL_DAYS = """
import pandas as pd
from riskgrader import check
Returns = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
y = Returns["MCD"].tail(5000)
ewma_090 = 2.326 * (y**2).ewm(alpha=0.1, adjust=False).mean().shift(1) ** 0.5
ewma_rates = {0.9: (y < -ewma_090).iloc[1000:].sum() / 5000}
check("10.ex5")
"""


def test_a_number_that_may_match_a_mistake_by_chance_is_named_only_by_the_full_check(week10, tmp_path):
    script = write_files(tmp_path, {"work.py": ALL_DAYS + 'print("=====")\ncheck("10.ex5", full=True)'}) / "work.py"
    quick, full = (" ".join(part.split()) for part in within(week10, script).stdout.split("====="))
    assert "counts the estimation days" not in quick and "can name more mistakes" in quick
    assert "`ewma_rates[0.9]` counts the estimation days" in full


UNSHIFTED = """
import pandas as pd
# Answer 10.ex3: The null is that the rate is p.
from arch import arch_model
y = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)["MCD"].tail(5000)
# %% 10.4 HS
VaR = {"HS": -y.rolling(1000).quantile(0.01, interpolation="lower").shift(1)}
# %% 10.5 EWMA
VaR |= {"EWMA": 2.3263 * (y**2).ewm(alpha=0.06, adjust=False).mean() ** 0.5}  # Unshifted, it has GARCH's count.
# %% 10.6 GARCH
fit = arch_model(100 * y, mean="Zero").fit(last_obs=1000, disp="off")
VaR["GARCH"] = 0.023263 * fit.forecast(start=999, reindex=True).variance["h.1"].shift(1) ** 0.5
# %% 10.8 Violations
violations = pd.DataFrame({method: y < -var for method, var in VaR.items()}).iloc[1000:]
violation_summary = pd.DataFrame({"Violations": violations.sum(), "Rate": violations.mean()})
violation_summary["Rate / expected rate"] = violation_summary["Rate"] / 0.01
"""


def test_a_count_that_another_method_has_by_chance_is_not_called_that_methods(handout, real_data, tmp_path):
    work = write_files(tmp_path, {"work.py": UNSHIFTED}) / "work.py"
    (tasks,) = checked(handout("week10", real_data), "week10", [work])
    named = {finding["mistake"] for finding in tasks["10.8"]["findings"]}
    assert tasks["10.8"]["status"] == "partial" and "another-answer" not in named


def test_a_wrong_start_is_named_and_not_called_hard_coded(week10, tmp_path):
    work = LOOPS.only("10.6").edited(("10.6", "[-1] / 100) ** 2", "[-1]) / 100**2")).text()
    (tasks,) = checked(week10, "week10", [write_files(tmp_path, {"work.py": work}) / "work.py"])
    assert [finding["mistake"] for finding in tasks["10.6"]["findings"]] == ["late-start"]


def test_a_name_that_went_on_to_other_work_gets_the_full_check(week10, tmp_path):
    script = write_files(tmp_path, {"work.py": ALL_DAYS + 'y = Returns["JPM"].tail(5000)\ncheck("10.2")'}) / "work.py"
    said = within(week10, script).stdout
    assert "So this is the full check" in said and "10.2   passed" in said


def test_first_attempts_are_named_and_only_what_uses_a_mistake_is_said_to(week10, tmp_path):
    script = write_files(tmp_path, {"work.py": FIRST_ATTEMPTS}) / "work.py"
    said = [" ".join(part.split()) for part in within(week10, script).stdout.split("=====")]
    expected = [
        ("includes the day being forecast", "interpolates", "negative number"),
        ("look-ahead",),
        ("look-ahead", "units"),
        ("a shift the wrong way",),
        ("all NaN",),
        ("has no `return`",),
        ("a loop that never ends",),
        (f"{MAY_FOLLOW} 10.4",),
        ("10.ex6 failed",),
        ("hard-coded", "`ewma_rates[0.9]`"),
        ("is for week10", "restart the kernel"),
    ]
    assert [
        (words, text) for each, text in zip(expected, said, strict=False) for words in each if words not in text
    ] == []
    assert [at for at, text in enumerate(said) if MAY_FOLLOW in text] == [7]
    assert not any("matches no mistake" in text for text in said[:7])
    assert not any("Held" in text for text in said)


def test_its_starter_runs_and_a_bare_check_finds_it(week10):
    ran, full = within(week10, "week10.py"), within(week10, "-m", "riskgrader", "check")
    assert ran.returncode == 0 and "failed" not in ran.stdout and 'hint("10.2")' in ran.stdout
    assert "week10.py, week10: 0 of 13 tasks pass" in full.stdout and "failed" not in full.stdout


def test_it_does_not_check_the_folder_of_another_handout(week10, tmp_path):
    work = write_files(tmp_path, {"week06.py": "y = 1", "riskgrader.toml": handout_heading("week06")})
    for arguments in (["-m", "riskgrader", "check"], ["-c", "from riskgrader import check; check()"]):
        done = run(*arguments, command=[sys.executable], cwd=work, PYTHONPATH=str(week10 / "kit"))
        assert "is for week10, and not week06" in " ".join((done.stdout + done.stderr).split())


def test_a_kernel_is_told_when_its_checker_has_been_replaced(week10):
    about = week10 / "kit" / "riskgrader" / "sealed" / "about.json"
    before = about.read_bytes()
    code = f"from riskgrader import hint; hint('10.2'); print(file=open({str(about)!r}, 'a'), flush=True); hint('10.2')"
    said = within(week10, "-c", code).stdout
    about.write_bytes(before)
    assert "That is 1 of 3" in said and "Restart the kernel" in said


def test_it_builds_no_second_stack_unasked(week10, tmp_path):
    old = (
        'import pandas as pd\ny = pd.read_csv("Returns.csv", index_col="date")["MCD"].fillna(method="ffill").tail(5000)'
    )
    file = write_files(tmp_path, {"old.py": old}) / "old.py"
    done = within(
        week10,
        "-m",
        "riskgrader",
        "check",
        file,
        "--task",
        "10.2",
        "--data",
        "Returns.csv",
        RISKGRADER_CACHE=str(tmp_path / "cache"),
    )
    assert not (tmp_path / "cache").exists() and ("550 MB" in " ".join(done.stdout.split()) or done.returncode == 0)


def imported_by(sources):
    nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
    modules = (
        name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names])
    )
    tops = {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "riskgrader", "google"}
    return {canonicalize_name(metadata.packages_distributions()[top][0]) for top in tops}


def declared(*groups):
    return {canonicalize_name(Requirement(line).name) for line in requirements(*groups)}


@linux_only
def test_all_that_is_imported_is_declared_and_a_student_gets_no_more(week10):
    whole = (
        path.read_text("utf-8") for path in package_files() if path.suffix == ".py" and "examples" not in path.parts
    )
    assert imported_by(whole) <= declared("checker", "classwork", "grading", "teaching")
    own = imported_by(path.read_text("utf-8") for path in (week10 / "kit").rglob("*.py"))
    # These are imported only for work, a command or settings that need them.
    assert own - declared("checker") == {"plotly", "joblib", "pytest", "tomlkit", "uv"}
    assert declared("checker") - own == {"tzdata"}


@installs
@pytest.mark.sampled(one_in=2)
def test_it_withholds_the_solutions_and_checks_from_a_light_install(tmp_path):
    assignment, folder = assignment_from("week10", OWN, course_in(EXAMPLE)), tmp_path / "handout"
    write_handout(assignment, SIMULATED, folder, ["10.2", "10.4", "10.es", "10.basel"], "py")
    (wheel,) = folder.glob("*.whl")
    python = tmp_path / "student" / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run(
        [find_uv_bin(), "venv", "-q", "--no-project", "--python", sys.executable, tmp_path / "student"], check=True
    )
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", python, wheel, "pytest"], check=True)
    archive, command = zipfile.ZipFile(wheel), [python.with_name("riskgrader")]
    everything = b"".join([*map(archive.read, archive.namelist()), *(p.read_bytes() for p in folder.glob("[!.]*"))])
    written = [task.written for task in assignment.tasks if task.written]
    secrets = [text for part in written for text in (part.rubric, part.model_answer, *(item for _, item in part.items))]
    for part in ("reference", "checks/week10", "checks/shared", "examples/course"):
        lines = (line.strip() for path in (ROOT / part).rglob("*.py") for line in path.read_text("utf-8").splitlines())
        secrets += [line for line in lines if line.startswith("return ") and len(line) > 60]
    assert len(secrets) > 60 and not [text for text in secrets if text and text.encode() in everything]
    assert not [
        name for name in archive.namelist() if re.search(r"reference|week\d|/examples|cohort|desk|hosting", name)
    ]
    unwanted = ("flask", "openpyxl", "plotly", "sklearn", "seaborn", "ipywidgets", "uv")
    finding = f"from importlib.util import find_spec; print(list(filter(find_spec, {unwanted})))"
    assert run("-c", finding, command=[python]).stdout.strip() == "[]"
    assert run("answers", "week10", command=command, cwd=folder).returncode == 2

    (folder / "week10.py").write_text(RIGHT)
    done = run("check", command=command, cwd=folder)
    assert done.returncode == 0 and "checked at grading" in done.stdout and "checked: 28 of 28" in done.stdout
    done = run("-m", "pytest", "--riskgrader", "week10", "week10.py", command=[python], cwd=folder)
    assert "4 passed, 11 skipped" in done.stdout
    live = RIGHT.replace("[:10].mean()", "[9]") + 'from riskgrader import check; check("10.es")'
    assert "`es` is VaR" in run("-c", live, command=[python], cwd=folder).stdout
    live = RIGHT + 'VaR = {"HS": y.rolling(1000).std()}; from riskgrader import check; check("10.4")'
    assert "10.4" in run("-c", live, command=[python], cwd=folder).stdout  # Wrong work needs more libraries than right.
    assert f"./{wheel.name}" in (folder / ".github" / "workflows" / "check.yml").read_text()

    (folder / "Returns.csv").write_text("".join(SIMULATED.read_text().splitlines(keepends=True)[:-1]))
    done = run("check", "week10", "week10.py", command=command, cwd=folder)
    assert done.returncode == 2 and "not what came with the handout" in done.stderr
