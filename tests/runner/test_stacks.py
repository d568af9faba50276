"""The second stack is built once, and again if any of it is lost."""

import shutil
import subprocess

import pytest

from riskgrader.runner import stacks


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """The folder of each install. A few empty files stand for what uv would write."""
    folders = []

    def uv(folder, command, *arguments):
        names = ["bin/python", "Scripts/python.exe"] if command == "venv" else ["lib/pandas/frame.py"]
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        if command == "pip":
            folders.append(folder)

    monkeypatch.setenv("RISKGRADER_CACHE", str(tmp_path))
    monkeypatch.setattr(stacks, "_uv", uv)
    return folders


@pytest.mark.parametrize("lost", [".", "lib/pandas"])
def test_a_stack_that_has_lost_files_is_built_again(installs, lost):
    python = stacks.second_python()
    assert (stacks.second_python(), len(installs)) == (python, 1)
    shutil.rmtree(installs[0] / lost)
    assert (stacks.second_python(), len(installs)) == (python, 2)
    assert (installs[0] / "lib/pandas/frame.py").exists()


def test_a_build_that_failed_is_not_tried_for_each_student(installs, monkeypatch):
    def offline(*arguments):
        raise subprocess.CalledProcessError(1, "uv", stderr="No network")

    with monkeypatch.context() as patch:
        patch.setattr(stacks, "_uv", offline)
        assert stacks.second_python() == "No network"
    assert (stacks.second_python(), installs) == ("No network", [])
