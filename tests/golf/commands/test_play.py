"""`golf play`."""

import pytest
from keyboard_player import at_random, played

from cardodds import golf
from cardodds.golf.commands.play import play
from helpers import read_log

# Two hands at a table of three, up to the last turn of the match. The person then holds 5 A A and
# a 7, and is offered a 3. Only a lucky draw can catch player 2, who ends on 10.
TABLE = {"players": 3, "rules": golf.Rules(holes=2), "seed": 1}
FIRST_HAND = ["draw", "reject 3", "take 2", "draw", "keep 4", "draw", "reject 1"]
SECOND_HAND = ["take 3", "take 4", "draw", "reject 1"]


def screen_of_the_last_turn(typed, **options):
    lines = iter([*FIRST_HAND, *SECOND_HAND, *typed])
    _, screen = played(
        play, lambda prompt: "y" if "sure" in prompt else next(lines, None), **options
    )
    return screen[screen.index("draw, take 2, flip 2?") + 1 :]


@pytest.mark.parametrize(("options", "warns"), [({}, False), ({"goal": "score"}, True)])
def test_the_coach_lets_you_make_the_only_move_that_can_win_the_match(options, warns):
    screen = screen_of_the_last_turn(["draw"], **TABLE, **options)
    assert screen[0].startswith("Coach:" if warns else "  You draw")


def test_moves_in_russian_are_the_moves_in_english():
    options = {"against": "flip", "goal": "score", "coach": "off", "seed": 1}
    in_english = ["draw", "reject 3", "take 2", "draw", "keep 4", "flip 1", "quit"]
    in_russian = ["да", "тяну", "сбросить 3", "беру 2", "тяну", "оставить 4", "открыть 1", "хватит"]
    english, _ = played(play, in_english, **options)
    russian, screen = played(play, in_russian, **options)
    assert russian.rows == english.rows != []
    refusals = [line for line in screen if "try again" in line]
    assert refusals == ["'да' is not a move that you can make now; try again."]


def test_hints_give_the_chance_of_winning_the_match():
    heading, draw, take, *_ = screen_of_the_last_turn(["hint"], coach="off", **TABLE)
    assert heading == "Your chance of winning the match after each move:"
    assert draw.split() == ["1.6%", "draw"] and take.split()[:3] == ["0.0%", "take", "2"]


@pytest.mark.parametrize(
    ("options", "reviewed"),
    [
        ({"goal": "score"}, {"goal": "score"}),
        pytest.param({}, {"against": "threshold", "seed": 1}, marks=pytest.mark.slow),
    ],
)
def test_it_plays_a_match_and_ends_with_its_review(tmp_path, options, reviewed):
    log = tmp_path / "log.jsonl"
    table = {"players": 3, "against": "threshold", "rules": golf.Rules(target=30), "seed": 1}
    report, screen = played(play, at_random(1), coach="tell", log=log, **table, **options)
    totals = [
        sum(hand["scores"][hand["players"].index(player)] for hand in read_log(log))
        for player in (1, 2, 3)
    ]
    assert max(totals) >= 30 and f"Player {totals.index(min(totals)) + 1} wins the match." in screen
    assert not golf.check(log).rows
    assert report.details == golf.review(log, player=1, threads=1, **reviewed).details
    assert sum(line.startswith("Coach:") for line in screen) == len(report.rows)


def test_the_coach_gives_a_lost_chance_as_a_percentage():
    comment = screen_of_the_last_turn(["take"], coach="tell", **TABLE)[0]
    assert comment == "Coach: a slight slip, which costs 1.6%. Better was to draw."


def flips(prompt):
    return "flip " + prompt[-2]


def ending(**options):
    """Return the last line of the dialogue, and the last note of the review."""
    options = {"against": "flip", "goal": "score", "coach": "off"} | options
    report, screen = played(play, flips, **options)
    assert not any("seat" in line for line in screen)
    return screen[-2], report.notes[-1]


def test_the_review_ends_with_the_totals_and_the_winner(tmp_path):
    log = tmp_path / "log.jsonl"
    line, note = ending(rules=golf.Rules(holes=1), seed=3, log=log)
    own, other = read_log(log)[0]["scores"]
    assert own < other
    assert line == "You win the match."
    assert note == f"After 1 hand, you have {own} and player 2 has {other}. You win the match."


def test_a_tied_match_is_shared_and_an_unfinished_one_has_no_winner():
    no_points = golf.Rules(holes=1, values=dict.fromkeys("A23456789TJQK", 0))
    line, note = ending(rules=no_points, players=3, seed=1)
    assert line == "You, player 2 and player 3 share the match." and note.endswith(line)
    assert ending(hands=1, seed=1)[1].endswith(". The match is unfinished.")
