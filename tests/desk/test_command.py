"""`riskgrader review` itself, on work that was really graded."""

import http.client
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.desk import desk_on
from tests.cli.test_commands import TWO_VERSIONS
from tests.desk.test_marking import press
from tests.support import UNLESS_LINUX, grade_class, inaccessible, results_in, run, write_files


def test_the_desk_shows_rivals_and_figures_answers_only_itself_and_survives_a_kill(browser, tmp_path):
    text = f"# By Ada Lovelace\n{TWO_VERSIONS}\ny.plot()\n\n# Answer 10.ex3: The null.\n"
    grade_class(write_files(tmp_path / "class", {"lovelace.py": text}), out := tmp_path / "out")
    with desk_on(out, *UNLESS_LINUX) as (_, address), browser.new_page() as page:
        page.goto(address.replace("/?", "/held?as=A&"))
        hold = page.locator(".hold", has_text="10.4")
        assert hold.locator(".rivals li").count() == 2 and "late" in hold.locator(".rivals code").all_inner_texts()
        assert all(line in hold.locator(".code").inner_text() for line in ("early = -y", "late = -y"))
        assert "lovelace" not in page.content().lower() and not inaccessible(page)

        page.goto(address.replace("/?", "/mark/10.ex3?as=A&"))
        press(page, "2", "n")
        expect(page.locator("dialog img")).to_have_count(1, timeout=120_000)

        parts = urlsplit(address)
        assert parts.hostname == "127.0.0.1" and status(parts, f"/?{parts.query}") == 200
        unkeyed = ("/", "/?key=guess", "/static/desk.js", "/students", "/pages/guess/index.html")
        assert {status(parts, target) for target in unkeyed} == {403}
        assert status(parts, f"/?{parts.query}", Host="elsewhere.invalid") == 403
        assert status(parts, f"/undo?{parts.query}", "POST", Origin="http://elsewhere.invalid") == 403
        assert "open on" in run("review", out, "--no-browser").stderr
    assert run("marks", out).returncode == 0
    assert next(task for task in results_in(out)["lovelace"]["tasks"] if task["id"] == "10.ex3")["score"] == 1.5


def status(address, target, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", address.port)
    connection.request(method, target, headers=headers)
    return connection.getresponse().status
