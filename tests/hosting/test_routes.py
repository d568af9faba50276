"""Every route gives the same verdicts, and the scripts that others will run are run here."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support import (
    PANDAS,
    ROOT,
    SIMULATED,
    grade_class,
    installs,
    linux_only,
    results_in,
    run,
    verdicts,
    write_files,
)

pytestmark = linux_only
WORK = PANDAS.only("10.7", "10.9", "10.ex4").edited(
    ("10.4", ".shift(1)", ""), ("10.5", " ** 0.5", ""), ("10.ex4", "hs_500 =", "1 / 0\nhs_500 =")
)
SNOOPING = "\n# %%\nopen({0!r} + '/source/class.json')\n# %%\nopen({0!r} + '/results/results.json', 'w')\n"


@pytest.fixture(scope="module")
def autograder():
    """The zip, unpacked as Gradescope unpacks it, in a folder that an unprivileged user could enter."""
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        assert run("gradescope", "week10", "--data", SIMULATED, "--out", root / "a.zip").returncode == 0
        zipfile.ZipFile(root / "a.zip").extractall(root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        if os.environ.get("RISKGRADER_TEST_INSTALLS"):
            # The system's Python, as in the image: a user's own may be unreadable to others.
            done = run(
                root / "source" / "setup.sh",
                command=["bash"],
                cwd=root,
                AUTOGRADER_ROOT=name,
                UV_PYTHON_PREFERENCE="only-system",
                PATH=f"/usr/sbin:/usr/bin:{os.environ['PATH']}",
            )
            assert done.returncode == 0, done.stderr
        else:
            (root / "venv").symlink_to(sys.prefix)
        write_files(root, {"submission/work.py": WORK.text() + SNOOPING.format(name)})
        yield root


def on_gradescope(root):
    subprocess.run(["bash", "run_autograder"], cwd=root, env=os.environ | {"AUTOGRADER_ROOT": str(root)})
    return json.loads((root / "results" / "results.json").read_text())


@pytest.mark.sampled(one_in=4)
def test_check_grade_pytest_and_gradescope_agree(autograder, tmp_path):
    file = autograder / "submission" / "work.py"
    checked = verdicts(json.loads(run("check", "week10", file, "--data", SIMULATED, "--json").stdout))
    assert {status for status, _, _ in checked.values()} == {
        "passed",
        "partial",
        "failed",
        "error",
        "missing",
        "manual",
    }
    grade_class(file.parent, tmp_path / "out")
    assert verdicts(results_in(tmp_path / "out")["work"]) == checked
    del checked["10.ex3"]

    results = on_gradescope(autograder)
    assert {
        t["number"]: (t["extra_data"]["status"], t["score"], t["extra_data"]["kinds"]) for t in results["tests"]
    } == checked
    assert results["output"].count("PermissionError") == 2

    options = [f"--riskgrader-data={SIMULATED}", "--junitxml=junit.xml", "-p", "no:cacheprovider"]
    run("--riskgrader", "week10", file, *options, command=[sys.executable, "-m", "pytest"], cwd=tmp_path)
    failures = {
        case.get("name"): case.findtext("failure")
        for case in ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    }
    assert failures.keys() == checked.keys()
    for task, (status, _, kinds) in checked.items():
        assert failures[task] is None if status == "passed" else all(k in failures[task] for k in {*kinds} - {"other"})


@installs
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.sampled(one_in=2)
def test_without_landlock_gradescope_runs_the_work_as_another_user(autograder):
    confine = autograder / "source" / "kit" / "riskgrader" / "runner" / "child" / "confine.py"
    original = confine.read_text()
    confine.write_text(original.replace("self._restrict_files(start)", "raise py_landlock.LandlockError"))
    results = on_gradescope(autograder)
    confine.write_text(original)
    assert results["score"] == 35.5 and results["output"].count("PermissionError") == 2


def test_gradescope_leaves_a_result_even_if_the_kit_cannot_start(autograder, tmp_path):
    (tmp_path / "source").mkdir()
    shutil.copy(autograder / "run_autograder", tmp_path)
    assert "not a mark of zero" in on_gradescope(tmp_path)["output"]


@pytest.fixture
def repository(tmp_path):
    assert (
        run("start", "week10", tmp_path / "repo", "--repo", "--kit", ROOT, "--format", "py", "--sample-data").returncode
        == 0
    )
    return tmp_path / "repo"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(repository):
    workflows = [*ROOT.glob(".github/workflows/*.yml"), *repository.glob(".github/workflows/*.yml")]
    done = run(*workflows, command=["actionlint"], cwd=ROOT)
    assert (len(workflows), done.returncode) == (2, 0), done.stdout


@installs
@pytest.mark.parametrize("route", ["action", "workflow"])
@pytest.mark.sampled(one_in=4)
def test_the_scripts_of_the_action_and_the_workflow_run(route, repository, tmp_path):
    (repository / "week10.py").write_text(WORK.text() + "\n# %%\nimport os\nos.environ['GITHUB_TOKEN']")
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    workflow = yaml.safe_load((repository / ".github" / "workflows" / "check.yml").read_text())
    inputs = {name: spec.get("default") for name, spec in action["inputs"].items()}
    inputs |= {"assignment": "week10", "file": "week10.py", "pass-mark": "40"}
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT, "GITHUB_TOKEN": "secret"}
    runner |= {"GITHUB_OUTPUT": tmp_path / "output", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
    statuses = []
    for step in (action["runs"] if route == "action" else workflow["jobs"]["check"])["steps"]:
        if "run" in step:
            variables = {
                k: inputs.get(v.strip("${} ").removeprefix("inputs."), v) for k, v in step.get("env", {}).items()
            }
            done = run(
                "-eo",
                "pipefail",
                "-c",
                step["run"],
                command=["bash"],
                cwd=repository,
                **{k: str(v) for k, v in (runner | variables).items()},
            )
            statuses.append(done.returncode)
    assert statuses == [0, 0 if route == "action" else 1], done.stderr
    assert "::error file=week10.py,line=" in done.stdout and "KeyError: 'GITHUB_TOKEN'" in done.stdout
    assert "score=35.5\n" in (tmp_path / "output").read_text() and "| 10" in (tmp_path / "summary").read_text()
