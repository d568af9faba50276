import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskgrader.cohort import choosing
from riskgrader.cohort.handins import find_handins
from riskgrader.common.errors import UngradableError, UsageError
from tests.support import write_files, zipped


def open_handin(*arguments):
    opened = choosing.open_handin(*arguments)
    return opened.submission, opened.notes


CODE = "y = 1\nVaR = 2"


def handins(folder, files):
    (download := folder / "download.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
    return {handin.student: handin for handin in find_handins(download, folder / "out", "week10")}


def chosen(handin):
    return open_handin(handin, {"y", "VaR", "hs_var"})


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            [
                "Test Student_11_assignsubmission_file/a.py",
                "Test Student_12_assignsubmission_file_/sub/a.py",
                "Élève Test_13_assignsubmission_file_my_work.py",
                "Participant_14_assignsubmission_onlinetext/onlinetext.html",
            ],
            {"Test Student_11": "11", "Test Student_12": "12", "Élève Test_13": "13", "Participant_14": "14"},
        ),
        (
            [
                "studenttest_LATE_501_902_week_10_2-1.py",
                "de_test_502_903_a.py",
                "anon_x7Y_904_a.py",
                "other_503_text.html",
            ],
            {"studenttest_501": "501", "de_test_502": "502", "anon_x7Y": "x7Y", "other_503": "503"},
        ),
        (
            ["Week_10_ab_1_attempt_2026-10-05-09-30-00_a.py", "Week_10_cd2_attempt_2026-10-05-09-30-00.txt"],
            {"ab_1": "ab_1", "cd2": "cd2"},
        ),
        (
            [
                "class/s1.py",
                "class/s2/a.py",
                "class/s_1_2_b.py",
                "class/Returns.csv",
                "__MACOSX/class/._s1.py",
                "class/.DS_Store",
            ],
            {"s1": "", "s2": "", "s_1_2_b": ""},
        ),
        (["s1/week10.py", "s1/helpers.py"], {"s1": ""}),
    ],
    ids=["moodle", "canvas", "blackboard", "plain", "one student"],
)
def test_students_and_ids_come_from_the_names(names, students, tmp_path):
    found = handins(tmp_path, dict.fromkeys(names, CODE))
    assert {student: handin.owner.platform_id for student, handin in found.items()} == students


def test_names_become_distinct_safe_file_names(tmp_path):
    found = handins(tmp_path, dict.fromkeys(["s1.py", "S1.py", "a:b.py", "a?b.py", "con.py", "\x1b[2J.py"], CODE))
    assert len({student.casefold() for student in found}) == 6
    assert all(student.isprintable() and not set(student) & set(":?") and student != "con" for student in found)


def test_the_choice_among_files_is_stated(tmp_path):
    files = {
        "s/draft.py": "y = 1",
        "s/final.py": f"import tools\n{CODE}",
        "s/tools.py": "hs_var = y = VaR = 1",
        "t.py": CODE,
    }
    files["s/.ipynb_checkpoints/final-checkpoint.py"] = "hs_var = y = VaR = 1"
    submission, notes = chosen(handins(tmp_path, files)["s"])
    assert (submission.document.name, list(submission.beside)) == ("final.py", ["tools.py"])
    assert notes == ["Graded final.py, and not draft.py."]


def test_the_latest_attempt_counts(tmp_path):
    files = {
        f"W_ab_attempt_2026-10-0{day}-09-30-00_{name}.py": code
        for day, name, code in ((5, "z", CODE), (6, "a", "y = 1"))
    }
    assert chosen(handins(tmp_path, files)["ab"])[0].document.name == "a.py"


def test_a_later_attempt_that_cannot_be_graded_is_mentioned(tmp_path):
    files = {"W_ab_attempt_2026-10-05-09-30-00_a.py": CODE, "W_ab_attempt_2026-10-06-09-30-00_a.pdf": "%PDF"}
    assert "the attempt of 2026-10-06-09-30-00 has no file" in chosen(handins(tmp_path, files)["ab"])[1][0]


@pytest.mark.parametrize("name", ["tools-1.py", "tools (2).py"])
def test_a_helper_keeps_the_name_it_had_before_it_was_numbered(name, tmp_path):
    files = {"s_501_1_work.py": "import tools\ny = 1", f"s_501_2_{name}": CODE}
    submission, notes = chosen(handins(tmp_path, files)["s_501"])
    assert (submission.document.name, submission.beside, notes) == ("work.py", {"tools.py": CODE.encode()}, [])


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else {"a.py": CODE})


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (lambda: {"bad/../../a.py": CODE}, "leads out"),
        (lambda: {"bad.zip": zipped({"/tmp/a.py": CODE})}, "leads out"),
        (lambda: {link("bad/a.py"): "elsewhere"}, "is a link"),
        (lambda: {"bad.zip": zipped({"a.py": CODE, "big": bytes(201 * 2**20)})}, "more than 200 MB"),
        (lambda: {f"bad/{n}.txt": "" for n in range(1001)}, "more than 1,000 files"),
        (lambda: {"bad.zip": nested(3)}, "3 deep"),
        (lambda: {"bad.zip": b"not a zip"}, "damaged"),
        (lambda: {"bad.pdf": b"%PDF"}, "Handed in: bad.pdf"),
    ],
)
def test_a_refusal_is_for_that_student_alone(files, words, tmp_path):
    found = handins(tmp_path, {"good.zip": nested(2), **files()})
    assert chosen(found["good"])[0].document.name == "a.py"
    with pytest.raises(UngradableError, match=words):
        chosen(found["bad"])


def test_in_a_folder_links_are_refused_and_an_empty_folder_is_a_student(tmp_path):
    folder = write_files(tmp_path / "class", {"good.py": CODE, "out/results/good.json": "{}"})
    (folder / "empty").mkdir()
    (folder / "linked.py").symlink_to(folder / "good.py")
    found = {handin.student: handin for handin in find_handins(folder, folder / "out", "week10")}
    assert found.keys() == {"good", "empty", "linked"}
    for student, words in (("empty", "is empty"), ("linked", "is a link")):
        with pytest.raises(UngradableError, match=words):
            chosen(found[student])


@given(st.binary(max_size=8), st.integers(0, 400))
def test_a_damaged_zip_gives_submissions_or_a_clear_error(tmp_path_factory, junk, at):
    content = zipped({"a.py": CODE, "b.zip": nested(0)})
    try:
        for handin in handins(tmp_path_factory.mktemp("zip"), content[:at] + junk + content[at + len(junk) :]).values():
            assert chosen(handin)[0].document.cells
    except (UsageError, UngradableError) as error:
        assert str(error)
