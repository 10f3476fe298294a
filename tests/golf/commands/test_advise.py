"""`golf advise`: expected scores, and the choice of a goal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardodds import InputError, golf
from helpers import twin_rules
from twins import golf as twin

LAST_TURN = {"up": "7 7 K", "known": "4", "top": "3", "opponents": ["A A 2 K"]}


@given(
    st.permutations("A23456789TJQK" * 4),
    st.booleans(),
    st.booleans(),
    st.integers(0, 44),
    st.sampled_from(["zero", "pair"]),
)
def test_the_last_turn_matches_brute_force(deck, remembers, has_drawn, out, triples):
    rules = golf.Rules(triples=triples)
    up, known, top, drawn, seen = (
        deck[:3],
        deck[3:4] * remembers,
        deck[4],
        deck[5] if has_drawn else None,
        deck[6 : 6 + out],
    )
    rows = golf.advise(up=up, known=known, top=top, drawn=drawn or "", seen=seen, rules=rules).rows
    expected = twin.last_turn_values(up, known, top, drawn, seen, twin_rules(rules))
    assert {(row["move"], row["target"] or ""): row["value"] for row in rows} == pytest.approx(
        expected, abs=1e-12
    )
    assert [round(row["value"], 8) for row in rows] == sorted(
        round(row["value"], 8) for row in rows
    )
    assert {row["method"] for row in rows} == {"exact"}


def test_earlier_turns_count_the_cards_that_are_out():
    def value_of_keeping_the_nine(**more):
        rows = golf.advise(up="2", known="9 K", top="Q", **more).rows
        assert {row["method"] for row in rows} == {"lookahead"}
        return next(row["value"] for row in rows if (row["move"], row["target"]) == ("flip", "9"))

    assert value_of_keeping_the_nine(seen="9", opponents=["9 9"]) > value_of_keeping_the_nine() + 2


@pytest.mark.parametrize(
    ("position", "move"),
    [
        ({"up": "Q K", "known": "K K", "top": "5", "seen": "Q Q Q"}, ("flip", "K")),
        ({"up": "Q K", "known": "K K", "top": "Q", "seen": "Q Q"}, ("draw", None)),
        ({"up": "Q K", "known": "Q K", "top": "K", "seen": "Q Q"}, ("take", "Q")),
    ],
)
def test_no_later_turn_pairs_a_rank_that_is_all_out(position, move):
    values = {(row["move"], row["target"]): row["value"] for row in golf.advise(**position).rows}
    assert values[move] >= 10 - 1e-9


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ({"up": "2 3 4 5", "top": "6"}, "at most 3"),
        ({"up": "2 3 4", "known": "5 6", "top": "6"}, "make 5 cards"),
        ({"known": "2 3 4", "top": "6"}, "--peek"),
        ({"up": "7 7", "top": "7", "seen": "7 7"}, "7 appears 5 times"),
        ({"up": "7"}, "--top"),
        ({"up": "7", "top": "2", "opponents": ["3 4 5"]}, "shows 1 or 2"),
    ],
)
def test_impossible_positions(position, message):
    with pytest.raises(InputError, match=message):
        golf.advise(**position)


def test_the_answer_names_its_goal_and_the_move_that_winning_needs():
    """Against a finished 4, taking the 3 makes a sure 5."""
    report = golf.advise(up="2 9 9", top="3", opponents=["4 T T K"])
    assert report.answer == (
        "For the lowest score, take the 3 in place of an unknown card. To win the hand, draw."
    )
    by_wins = golf.advise(up="2 9 9", top="3", opponents=["4 T T K"], goal="hand")
    assert by_wins.answer == "To win the hand, draw."
    shares = {row["move"]: row["win_share"] for row in report.rows}
    assert shares == {row["move"]: row["value"] for row in by_wins.rows}
    assert shares["take"] == 0 and shares["draw"] == pytest.approx(0.476, abs=0.0005)


@pytest.mark.parametrize(
    ("opponent", "ending"), [("A A 3 K", "To win the hand, draw."), ("5 6 8 9", "")]
)
def test_the_other_move_is_found_by_sampling_before_the_last_turn(opponent, ending):
    position = {"up": "7 7 K", "known": "9", "top": "4", "opponents": [opponent, "T J Q"]}
    report = golf.advise(**position, threads=1)
    by_score = "For the lowest score, take the 4 in place of your 9."
    assert report.answer == f"{by_score} {ending}".strip()
    assert report == golf.advise(**position, threads=1)


def test_part_of_the_table_gives_no_wins():
    report = golf.advise(**LAST_TURN, players=3)
    assert "win_share" not in report.columns and "every other player" in report.notes[0]


@pytest.mark.parametrize("match", [{"totals": "41,48"}, {"rules": golf.Rules(holes=1)}])
def test_totals_or_holes_mean_the_match(match):
    report = golf.advise(**LAST_TURN, **match)
    assert report == golf.advise(**LAST_TURN, **match, goal="match")
    assert report.answer.startswith("To win the match, ")


def test_the_score_can_still_be_asked_for_in_a_match():
    by_score = golf.advise(top="5", rules=golf.Rules(holes=9), goal="score")
    assert by_score.rows == golf.advise(top="5").rows


def test_sampled_advice_names_its_method_as_seka_does():
    rows = golf.advise(**LAST_TURN, totals="1,2", samples=100, seed=1).rows
    assert {row["method"] for row in rows} == {"sample"}
