"""A file as people save it gives the clean file's result, or a message that names the cause."""

import pytest

from riskgrader.cohort.roster import people_in
from riskgrader.cohort.tables import parse_table
from riskgrader.common.errors import UsageError
from riskgrader.courses.finding import assignment_here
from riskgrader.datafiles import Files
from riskgrader.exercises.returns_file import parse_returns
from riskgrader.prose.written import marked_answers
from riskgrader.runner.documents import SUFFIXES, read_document
from riskgrader.runner.program import Submission
from tests.cohort.test_marking_day import filling, student
from tests.cohort.test_rosters import saved
from tests.support import RIGHT, SIMULATED


def test_excels_code_page_is_refused_with_the_line_and_the_remedy():
    with pytest.raises(UsageError, match=r'not UTF-8.*line 2.*Save it as "CSV UTF-8"'):
        parse_table(saved("saved-by-excel"))


def test_blackboards_tab_separated_download_is_read_and_written_back_in_kind():
    text = (
        '"Last Name"\t"First Name"\t"Username"\t"Week 10 [Total Pts: 20 Score] |77"\r\n'
        '"Un, fils"\t"Étudiant"\t"ab12"\t"Needs Grading"\r\n"Two"\t" Student"\t"cd34"\t""\r\n'
    )
    assert people_in(parse_table(text.encode("utf-16")))[0].name == "Étudiant Un, fils"
    filled = filling(text.encode("utf-16"), [student("ab12")], {"ab12": 80}, None)
    assert filled.content == text.replace("Needs Grading", "16").encode("utf-16")


def test_settings_in_a_code_page_are_refused(tmp_path):
    (config := tmp_path / "riskgrader.toml").write_bytes('[prompts]\n"10.2" = "Café"\n'.encode("cp1252"))
    with pytest.raises(UsageError, match=r"riskgrader.toml: .*not UTF-8.*line 2"):
        assignment_here("week10", config)


def test_data_in_utf_16_gives_the_clean_numbers():
    text = SIMULATED.read_text("utf-8")
    assert parse_returns(text.encode("utf-16"), {"JPM": 9}).clean == parse_returns(text.encode(), {"JPM": 9}).clean
    assert Files.read({"a.csv": "é\tb\n1\t2\n".encode("utf-16")}).files == {"a.csv": "é,b\n1,2\n".encode()}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_work_in_utf_16_is_read(suffix):
    name, text = f"a{suffix}", RIGHT.text(suffix)
    assert read_document(name, text.encode("utf-16")) == read_document(name, text.encode())


def test_work_with_a_character_from_a_code_page_is_graded_and_that_is_said(grader, worker):
    document = read_document("a.py", b"# caf\xe9\n" + RIGHT.text().encode())
    result = grader().grade(Submission(document), worker, "student", ["10.2"])
    assert result.all_passed
    assert "not UTF-8" in result.notes[0] and "not UTF-8" in result.attention[0]


def test_a_title_does_not_decide_the_delimiter():
    roster = b"Risk, week 10, autumn, 2026, all groups\nid;name\ns1;Student One\ns2;Student Two\n"
    assert [person.name for person in people_in(parse_table(roster))] == ["Student One", "Student Two"]
    table = Files.read({"a.csv": b"Weights, rounded\nname;share\nA;0,6\nB;0,4\n"}).tables["a.csv"]
    assert table.numbers.squeeze().tolist() == [0.6, 0.4]


def test_a_quotation_mark_left_open_swallows_no_students():
    with pytest.raises(UsageError, match=r"quotation mark.*row 2"):
        parse_table(b'id,name\ns1,"Student One\ns2,Student Two\n')


def test_a_title_that_a_spreadsheet_padded_is_not_the_header():
    table = Files.read({"a.csv": b"Weights,\n,\nname,share\nA,0.6\nB,0.4\n"}).tables["a.csv"]
    assert (table.saved.names, table.numbers.squeeze().tolist()) == (["name", "share"], [0.6, 0.4])


def test_a_no_break_space_hides_no_maximum():
    gradebook = "Student,ID,Week 10 (2)\nPoints\N{NO-BREAK SPACE}Possible,,20\na,1,\n"
    filled = filling(gradebook.encode(), [student("a")], {"a": 50}, None)
    assert (filled.rescaled_to, filled.without_work) == (20, [])


@pytest.mark.parametrize(("name", "opening"), [("a.py", "# "), ("a.qmd", "")])
def test_a_no_break_space_hides_no_answer(name, opening):
    document = read_document(name, f"{opening}Answer\N{NO-BREAK SPACE}10.ex3: The null.".encode())
    assert marked_answers(document.prose, {}) == {"10.ex3": "The null."}
