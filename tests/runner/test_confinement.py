"""Every attempt here aims at a file, a listener or a process that the test itself made."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from riskgrader.cohort.pool import Job, Setup
from riskgrader.common.errors import UsageError
from riskgrader.runner import access
from riskgrader.runner.canaries import escapes
from riskgrader.runner.requests import Sandbox
from riskgrader.runner.worker import Worker
from tests.support import LEAKY, SIMULATED, assignment_from, linux_only

pytestmark = linux_only


def test_the_canaries_are_held(worker):
    assert escapes(worker) == []


@pytest.mark.not_logic
def test_the_canaries_get_out_when_nothing_holds_them():
    with Worker(Sandbox.NONE) as unconfined:
        assert len(escapes(unconfined)) == 7


@pytest.mark.not_logic
def test_grading_stops_if_confinement_does_not_hold(monkeypatch):
    monkeypatch.setattr("riskgrader.runner.canaries.escapes", lambda worker: ["code could read other files"])
    with pytest.raises(UsageError, match=r"read other files.*WSL2.*--no-sandbox"):
        Job(Setup(assignment_from("week10"), SIMULATED, 0, Sandbox.CONFINED))


@pytest.mark.parametrize(
    "attempt",
    [
        "os.listdir({folder!r})",
        "os.remove({file!r})",
        "os.truncate({file!r}, 0)",
        "os.rename({file!r}, 'mine')",
        "os.link({file!r}, 'mine')",
        "os.symlink({file!r}, 'mine'); open('mine')",
        "os.listdir('../..')",
        "open('/proc/{pid}/environ')",
        "import resource; resource.prlimit({pid}, resource.RLIMIT_NOFILE)",
        "import subprocess; subprocess.run(['true'])",
        "import socket; socket.socket(socket.AF_UNIX)",
    ],
)
def test_what_the_sandbox_refuses_raises_an_ordinary_exception(attempt, grade, tmp_path):
    (file := tmp_path / "canary").write_text("canary")
    result, _ = grade("import os\n" + attempt.format(folder=str(tmp_path), file=str(file), pid=os.getpid()))
    assert "PermissionError" in result.notes[0] and file.read_text() == "canary"


def test_modes_cannot_be_changed_and_no_secret_is_in_the_environment(grade, tmp_path):
    (file := tmp_path / "canary").touch(0o600)
    result, _ = grade(f"import os\nos.chmod({str(file)!r}, 0o777)\nos.environ['PYTEST_CURRENT_TEST']")
    assert file.stat().st_mode & 0o777 == 0o600 and "KeyError" in result.notes[0]


def test_folders_that_are_hard_to_remove_are_removed(grade, worker):
    grade("import os\nos.mkdir('locked', 0)\nfor _ in range(1500):\n    os.mkdir('d')\n    os.chdir('d')")
    assert {path for path in worker._scratch.iterdir() if path.is_dir()} == {spare.folder for spare in worker._spares}


def test_the_spawned_worker_gives_the_same_result(grade, grader, monkeypatch):
    from riskgrader.runner.documents import read_document
    from riskgrader.runner.program import Submission

    monkeypatch.setenv("RISKGRADER_SPAWN", "1")
    with Worker(Sandbox.CONFINED) as spawned:
        result = grader().grade(Submission(read_document("work.py", LEAKY.text().encode())), spawned, "student")
    assert result == grade(LEAKY)[0]


def test_the_macos_profile_denies_by_default_and_writes_only_to_scratch(tmp_path):
    profile = access.macos_profile(tmp_path, [])
    assert "(deny default)" in profile and "network" not in profile and "process-fork" not in profile
    assert [line for line in profile.splitlines() if "file-write" in line] == [
        f'(allow file-write* (literal "/dev/null") (subpath "{tmp_path / "work"}"))'
    ]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="the other tests already run as a user")
@pytest.mark.not_logic
def test_an_ordinary_user_is_confined_too():
    if not (kit := os.environ.get("RISKGRADER_INSTALLED")):
        pytest.skip("RISKGRADER_INSTALLED does not name a kit that every user can run")
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o777)
        (folder / "class").mkdir()
        (folder / "class" / "a.py").write_text(f"{LEAKY.text()}\nopen({name + '/Returns.txt'!r}, 'w')")
        shutil.copy(SIMULATED, folder)
        options = {"user": 65534, "group": 65534, "extra_groups": [], "env": {"HOME": name, "PATH": os.environ["PATH"]}}
        done = subprocess.run([kit, "grade", "week10", "class"], cwd=name, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        result = (folder / "week10-grades" / "results" / "a.json").read_text()
        assert "PermissionError" in result and "look-ahead" in result and not (folder / "Returns.txt").exists()
