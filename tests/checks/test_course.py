"""The course's own data, code and printed figures."""

import json

import pytest
from pytest import approx

from tests.support import ROOT, kinds, run

LABELLED = [
    pytest.param(labels.parent / labels.name[:6] / name, label, id=f"{labels.parent.name}-{labels.name[:6]}-{name}")
    for labels in sorted((ROOT / "tests" / "submissions").glob("*/*-labels.json"))
    for name, label in json.loads(labels.read_text("utf-8")).items()
]


@pytest.mark.parametrize(("file", "label"), LABELLED)
@pytest.mark.sampled(one_in=12)
def test_labels_hold(file, label, grade, real_data):
    result, tasks = grade(file.read_text("utf-8"), file.name, week=file.parent.name, data=real_data)
    for task in label["right"]:
        assert (tasks[task].status, kinds(tasks[task])) == ("passed", set()), task
    for task in label["follow"]:
        # A slip that leaves a later answer within tolerance has nothing to follow through.
        allowed = [{"follow-through"}, *([set()] if file.parents[1].name == "unseen" else [])]
        assert tasks[task].status == "passed" and kinds(tasks[task]) in allowed, task
    for task, kind in label["wrong"].items():
        assert tasks[task].status != "passed" and kind in kinds(tasks[task]), task
    assert not result.attention
    assert not {task.id for task in result.held} - label["wrong"].keys() - set(label.get("half_done", ()))


@pytest.mark.parametrize("week", ["week06", "week10"])
def test_the_notes_pass_the_walk_through_and_no_exercise(week, grade, shared, real_data):
    result, _ = grade((shared / "course" / f"{week}.py").read_text("utf-8"), week=week, data=real_data)
    assert all(task.status == "passed" for task in result.tasks if "ex" not in task.id)
    assert all(task.status in ("missing", "manual") for task in result.tasks if "ex" in task.id)


def answers(week, data):
    tasks = json.loads(run("answers", week, "--data", data, "--json").stdout)["tasks"]
    return {name: value for task in tasks.values() for name, value in task.items()}


def test_week_6_answers_are_the_printed_ones(real_data):
    found = answers("week06", real_data)
    described = [6470, 0.000393, 0.023261, -0.232280, -0.008600, 0.000388, 0.009663, 0.223919]
    # The data comes from other closes than the notes', which moves single returns in the sixth decimal.
    assert list(found["returns"].values()) == approx(described, abs=3e-6)
    assert list(found["garch_normal"]["parameters"].values()) == approx([4e-6, 0.082582, 0.909955], abs=6e-6)
    assert list(found["garch_t"]["parameters"].values())[:3] == approx([3e-6, 0.083420, 0.912406], abs=6e-6)
    assert [found[name] for name in ("nu", "persistence", "t_persistence")] == approx(
        [5.39989, 0.9925, 0.9958], abs=2e-4
    )
    rows = [*found["comparison"].values(), *found["advanced_comparison"].values()]
    assert [row["AIC"] for row in rows] == approx([25320.76, 24827.78, 27530.82, 24682.13, 24679.92], abs=0.03)
    assert [row["BIC"] for row in rows] == approx([25341.09, 24854.88, 27544.37, 24722.78, 24727.34], abs=0.03)
    assert list(found["Ljung-Box on z squared, 10 lags"].values()) == approx([11.420496, 0.325709], rel=5e-4)


def test_week_10_answers_are_the_printed_ones(real_data):
    found = answers("week10", real_data)
    assert list(found["sample"].values()) == [1000, 4000, "2005-11-07", "2025-09-23"]
    assert found["initial fit"].pop("omega") == approx(2.755514595534986e-06, rel=3e-4)
    assert list(found["initial fit"].values()) == approx([0.0624, 0.9253, 0.9877], abs=6e-5)
    assert [row["Violations"] for row in found["violation_summary"].values()] == [38, 78, 51]
    assert [row["Violations"] for row in found["jpm_violation_summary"].values()] == [39, 85, 69]
    coverage = found["coverage_results"].values()
    assert [row["Test statistic"] for row in coverage] == approx([0.102720, 28.547201, 2.811094], abs=1e-6)
    assert [row["p-value"] for row in coverage] == approx([7.485901e-01, 9.144194e-08, 9.361451e-02], rel=1e-6)
    assert list(found["independence_results"]["HS"].values())[:5] == approx([3925, 36, 36, 2, 3.7148], abs=1e-4)
