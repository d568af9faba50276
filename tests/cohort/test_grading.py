import csv
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from benchmarks.work import as_file
from riskgrader.cohort.store import NOT_YET_GRADED
from tests.cohort.pretend import work as pretend_work
from tests.runner.test_habits import HS, MISHAPS, SETUP
from tests.support import (
    KIT,
    LEAKY,
    PLAIN,
    RIGHT,
    SIMULATED,
    grade_class,
    linux_only,
    results_in,
    run,
    verdicts,
    write_files,
    zipped,
)

WELL_BEHAVED = {
    "right.qmd": RIGHT.text(".qmd"),
    "leaky/Wëek 10 (1).ipynb": LEAKY.text(".ipynb"),
    "zipped.zip": zipped({"a/b.py": RIGHT.text()}),
}
UNGRADABLE = {
    "empty.ipynb": "",
    "truncated.ipynb": RIGHT.text(".ipynb")[:300],
    "essay.docx": "words",
    "other-week.py": PLAIN.only("6.5").text(),
    "escapes.zip": zipped({"../a.py": RIGHT.text()}),
}
UNRULY = {f"unruly-{at}.ipynb": as_file([SETUP, mishap, HS], ".ipynb") for at, mishap in enumerate(MISHAPS)}
LIMITS = "[limits]\nseconds = 8\nmemory_mb = 300\ndisk_mb = 16"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classroom")
    write_files(folder / "class", WELL_BEHAVED | UNGRADABLE | UNRULY)
    (folder / "limits.toml").write_text(LIMITS)
    grade_class(folder / "class", folder / "out", "--jobs", 1, "--config", folder / "limits.toml")
    return folder


def marks(out):
    return {student: (result["score"], verdicts(result)) for student, result in results_in(out).items()}


@pytest.mark.sampled(one_in=2)
def test_everybody_has_a_row_and_ungraded_is_not_zero(classroom, grade):
    rows = {row["student"]: row for row in csv.DictReader((classroom / "out" / "grades.csv").open(encoding="utf-8"))}
    results = results_in(classroom / "out")
    assert rows.keys() == results.keys() and len(rows) == len(WELL_BEHAVED | UNGRADABLE | UNRULY)
    for student in (name.split(".")[0] for name in UNGRADABLE):
        assert (rows[student]["score"], rows[student]["standing"]) == ("", "not graded")
        assert results[student]["score"] is None and results[student]["tasks"] == []
    assert "week06" in rows["other-week"]["attention"]
    assert {rows[name.removesuffix(".ipynb")]["score"] for name in UNRULY} == {"14"}
    for student, alone in (("right", RIGHT), ("zipped", RIGHT), ("leaky", LEAKY)):
        assert verdicts(results[student]) == verdicts(grade(alone)[0].model_dump())


@linux_only
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
@pytest.mark.sampled(one_in=4)
def test_marks_are_the_same_with_four_jobs_under_load_after_a_stop(stop, classroom, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    out, options = (
        tmp_path / "out",
        ["--jobs", "4" if stop == "SIGKILL" else "2", "--config", classroom / "limits.toml"],
    )
    command = [*KIT, "grade", "week10", classroom / "class", "--data", SIMULATED, "--out", out, *options]
    load = subprocess.Popen(
        [sys.executable, "-c", "import time\nend = time.time() + 120\nwhile time.time() < end: pass"]
    )
    try:
        grading = psutil.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE)
        while len(list(out.glob("results/*"))) < 9 and grading.poll() is None:
            time.sleep(0.1)
        descendants = grading.children(recursive=True)
        grading.send_signal(getattr(signal, stop))
        assert b"Traceback" not in grading.communicate()[1]
        _, alive = psutil.wait_procs(descendants, timeout=30)
        assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive) and not list(scratch.iterdir())
        # After Ctrl-C, work that was not reached has a result that says so.
        kept = sum(1 for result in results_in(out).values() if result["problem"] != NOT_YET_GRADED)
        assert f"kept {kept} from before" in grade_class(classroom / "class", out, *options, TMPDIR=str(scratch)).stdout
    finally:
        load.kill()
        load.wait()
    assert marks(out) == marks(classroom / "out") and not list(scratch.iterdir())


def test_only_what_changed_is_regraded(tmp_path):
    work, out = write_files(tmp_path / "class", {"a.py": RIGHT.text(), "b.py": "x = 1"}), tmp_path / "out"
    grade_class(work, out, "--jobs", 1)
    seed = results_in(out)["a"]["seed"]
    assert "Graded 0, and kept 2" in grade_class(work, out).stdout
    (work / "b.py").write_text(RIGHT.text())
    assert "Graded 1, and kept 1" in grade_class(work, out).stdout
    (work / "a.py").unlink()
    assert "Graded 2" in grade_class(work, out, "--timeout", 99).stdout  # The absent student's work was kept.
    assert {(result["score"], result["seed"]) for result in results_in(out).values()} == {(14, seed)}
    assert "week10" in run("grade", "week06", work, "--data", SIMULATED, "--out", out).stderr


def test_late_work_alone_goes_to_the_same_student_and_a_fall_is_flagged(pretend):
    name = "Week 10_{}_attempt_2026-10-0{}-09-30-00_w.py".format
    pretend.grade({name(who, 5): pretend_work() for who in ("a_b", "cd")})
    pretend.grade({name("a_b", 6): pretend_work(score=0)})
    results = pretend.results()
    assert list(results) == ["a_b", "cd"] and "which had 10 automatic points" in results["a_b"].attention[0]
