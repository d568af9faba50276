"""The desk's pages for a task that is held between two versions of an answer."""

from benchmarks.desk import desk_on
from tests.cli.test_commands import TWO_VERSIONS
from tests.support import UNLESS_LINUX, grade_class, inaccessible, write_files


def test_the_held_page_shows_the_rivals_and_their_code_but_no_name(browser, tmp_path):
    work = write_files(tmp_path / "class", {"lovelace.py": f"# By Ada Lovelace\n{TWO_VERSIONS}"})
    grade_class(work, tmp_path / "out")
    with desk_on(tmp_path / "out", *UNLESS_LINUX) as (_, address), browser.new_page() as page:
        page.goto(address.replace("/?", "/held?as=A&"))
        hold = page.locator(".hold", has_text="10.4")
        assert hold.locator(".rivals li").count() == 2 and "late" in hold.locator(".rivals code").all_inner_texts()
        assert all(line in hold.locator(".code").inner_text() for line in ("early = -y", "late = -y"))
        assert "lovelace" not in page.content().lower() and not inaccessible(page)
