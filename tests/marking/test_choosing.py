"""The ranking of an answer's versions, which needs no run."""

from dataclasses import fields
from itertools import combinations, permutations

import pytest

from riskgrader.marking.choosing import MISLABELLED, REASONS, UNCLEAR, Standing, Version, choose
from riskgrader.marking.scene import Section

# What counts, the weightiest first: its worse value and its better one.
RANKING = {
    "is_named": (False, True),
    "is_labelled_truly": (False, True),
    "is_shown_here": (False, True),
    "is_current": (False, True),
    "is_explained": (False, True),
    "is_computed": (False, True),
    "is_for_this_task": (False, True),
    "is_reported": (False, True),
    "section": (Section.ANOTHER_TASKS, Section.OWN),
    "label_fit": (0, 2),
}
REPORTED = Standing(is_reported=True)
SHOWN_HERE = Standing(is_reported=True, is_shown_here=True, section=Section.OWN)


def right(standing=REPORTED, **traits):
    return Version("right", standing, passes=True, **traits)


def wrong(standing=REPORTED, **traits):
    return Version("wrong", standing, passes=False, **traits)


def guessed(standing=SHOWN_HERE, **traits):
    """A wrong version that is taken for the answer only because of where it is."""
    return wrong(standing, is_meant_beyond_doubt=False, **traits)


# The versions, the one that is chosen, and why a person must look.
CASES = {
    "a lone right one": ([right()], "right", ""),
    "a lone wrong one": ([wrong()], "wrong", ""),
    "the name beats a right value that is shown": ([wrong(Standing(is_named=True)), right(SHOWN_HERE)], "wrong", ""),
    "what is shown beats a right value that is not": ([wrong(SHOWN_HERE), right(Standing())], "wrong", ""),
    "a wrong draft takes nothing away": ([right(), wrong(Standing())], "right", ""),
    "a right value that was replaced does not count": (
        [wrong(Standing()), right(Standing(is_current=False, is_reported=True))],
        "wrong",
        "",
    ),
    "two that stand level are held": ([right(), wrong()], "wrong", UNCLEAR),
    "two that are reported in turn are held": ([right(reported_in=(1,)), wrong(reported_in=(2,))], "wrong", UNCLEAR),
    "the right one is carried on": ([right(reported_in=(1, 3)), wrong(reported_in=(2,))], "right", ""),
    "the wrong one is carried on": ([right(reported_in=(2,)), wrong(reported_in=(1, 3))], "wrong", ""),
    "both are carried on": ([right(reported_in=(1, 3)), wrong(reported_in=(2, 4))], "wrong", UNCLEAR),
    "a use before the other is reported is no choice": (
        [right(reported_in=(1, 2)), wrong(reported_in=(3,))],
        "wrong",
        UNCLEAR,
    ),
    "a right value under another's label is held": ([right(Standing(is_labelled_truly=False))], "right", MISLABELLED),
    "a true label beats a right value": ([wrong(), right(Standing(is_labelled_truly=False))], "wrong", ""),
    "the chosen one's doubt is kept": ([right(doubt="look"), wrong(Standing())], "right", "look"),
    "a loser's doubt is dropped": ([right(), wrong(Standing(), doubt="look")], "right", ""),
    "a guess is contested by a right value shown elsewhere": ([guessed(), right()], "wrong", UNCLEAR),
    "a guess is not contested by one that is unshown": ([guessed(), right(Standing())], "wrong", ""),
    "a guess is not contested by one that was replaced": (
        [guessed(), right(Standing(is_reported=True, is_current=False))],
        "wrong",
        "",
    ),
    "a guess is not contested by one that is mislabelled": (
        [guessed(), right(Standing(is_reported=True, is_labelled_truly=False))],
        "wrong",
        "",
    ),
    "a guess under a heading is not contested by another task's": ([guessed(), right(is_borrowed=True)], "wrong", ""),
    "a guess under no heading is": ([guessed(is_under_a_heading=False), right(is_borrowed=True)], "wrong", UNCLEAR),
}


@pytest.mark.parametrize(("versions", "held", "doubt"), CASES.values(), ids=CASES)
def test_the_choice_is_the_same_in_any_order(versions, held, doubt):
    for ordered in permutations(versions):
        chosen = choose(ordered)
        assert (chosen.version.reading, chosen.doubt) == (held, doubt)
        assert list(chosen.others) == [version for version in versions if version.reading != held]
        assert chosen.rival == (chosen.others[0] if doubt == UNCLEAR else None)


def test_nothing_is_chosen_from_nothing():
    assert choose([]) is None


def test_the_ranking_is_the_one_listed_and_each_step_has_a_reason():
    assert [field.name for field in fields(Standing)] == list(RANKING)
    assert REASONS.keys() == RANKING.keys()


@pytest.mark.parametrize("passes", [True, False])
def test_the_first_difference_decides_whichever_is_right(passes):
    for weightier, lighter in combinations(RANKING, 2):
        winner = Version("", Standing(**{weightier: RANKING[weightier][1], lighter: RANKING[lighter][0]}), passes)
        loser = Version("", Standing(**{weightier: RANKING[weightier][0], lighter: RANKING[lighter][1]}), not passes)
        chosen = choose([loser, winner])
        assert (chosen.version, chosen.reason) == (winner, REASONS[weightier])


def test_of_equals_that_agree_the_first_is_taken_and_the_rest_are_listed_best_first():
    first, second = (Version(name, REPORTED, passes=True) for name in ("first", "second"))
    draft = wrong(Standing())
    chosen = choose([draft, first, second])
    assert (chosen.version, list(chosen.others), chosen.doubt) == (first, [second, draft], "")


@pytest.mark.parametrize(
    ("versions", "words"),
    [
        ([right()], "only candidate"),
        ([right(), wrong()], "stands level"),
        ([right(reported_in=(1, 3)), wrong(reported_in=(2,))], "later work"),
    ],
)
def test_a_choice_that_the_ranking_did_not_make_has_its_own_reason(versions, words):
    assert words in choose(versions).reason
