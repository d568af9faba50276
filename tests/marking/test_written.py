import pytest

from benchmarks.work import as_file
from riskgrader.hosting.starters import starter
from riskgrader.prose.written import marked_answers
from riskgrader.runner.documents import read_document


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "x = 1\n# Answer 10.ex3: Two\n# lines.\ny = 2\n# Not this."),
        ("a.py", "# %% [markdown]\n# Answer 10.ex3:\n# Two\n# lines.\n# %%\n# Not this.\ny = 2"),
        ("a.py", '"""\nAnswer 10.ex3: Two\nlines.\n"""'),
        ("a.qmd", "**Answer 10.ex3:** Two\nlines.\n\n## Not this"),
        ("a.qmd", "### Answer 10.EX3\n\nTwo\nlines.\n\nAnswer 10.ex4:\n```{python}\n# Not this.\ny = 2\n```"),
        ("a.py", "# Answer 10.ex3: Two\n# lines.\n\n### Exercise 4 ###\n\ny = 2"),
        ("a.qmd", "Answer 10.ex3:\n```{python}\ny = 2\n```\nTwo\nlines.\n```{python}\ny = 2\n```\nNot this."),
        (
            "a.ipynb",
            as_file(["x = 1\n# Answer 10.ex3:\n# Answer 10.ex4: "], ".ipynb").replace(
                "Answer 10.ex4: ", "Two\\nlines."
            ),
        ),
    ],
)
def test_the_text_after_the_marker_is_the_answer(name, text):
    answers = marked_answers(read_document(name, text.encode()).prose, {})
    assert {task: words for task, words in answers.items() if words} == {"10.ex3": "Two\nlines."}


@pytest.mark.parametrize(
    ("suffix", "typed", "found"),
    [
        ("py", "Answer 10.ex3:\n# One.\n\n# Two.", "One.\n\nTwo."),
        ("py", "Answer 10.ex3:\n\n# %%\n# One.", "One."),
        ("py", "One.", "One."),
        ("qmd", "Answer 10.ex3:\n\n### Null\nOne.\n### Other\nTwo.", "### Null\nOne.\n### Other\nTwo."),
        ("qmd", "One.\n\nAnswer 10.ex3:", "One."),
        ("ipynb", "One.", "One."),
        ("ipynb", 'Answer 10.ex3: One."]}, {"cell_type": "markdown", "metadata": {}, "source": ["Two.', "One.\n\nTwo."),
    ],
)
def test_words_typed_near_the_starters_marker_are_all_kept(suffix, typed, found, grade, grader):
    text = starter(grader().assignment, suffix).replace("Answer 10.ex3:", typed)
    tasks = grade(text, f"a.{suffix}")[0].tasks
    assert {task.id: task.written.text for task in tasks if task.written and task.written.text} == {"10.ex3": found}


def test_words_wait_for_a_person_and_the_forbidden_phrase_is_only_flagged(grade):
    result, tasks = grade("# Answer 6.ex2: The number is  HIGH.", week="week06")
    assert (result.score, result.unmarked) == (0, 4)
    assert tasks["6.ex2"].written.mark is None and "forbidden" in tasks["6.ex2"].written.flag
    assert tasks["6.ex4"].written.mark == 0


def test_a_short_answer_on_the_line_of_a_bold_label_is_found(grade):
    text = "```{python}\nx = 1\n```\n\n**Answer 3:** The null is a rate of p.\n"
    assert grade(text, "work.qmd")[1]["10.ex3"].written.text == "The null is a rate of p."
