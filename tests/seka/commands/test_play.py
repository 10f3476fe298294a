"""`seka play`."""

import json
import re

import pytest
from keyboard_player import at_random, played

from cardodds import seka
from cardodds.seka.commands.bot import bot
from cardodds.seka.commands.play import play as play_seka
from cardodds.seka.solver import expert
from helpers import read_log

SMALL = seka.Rules(max_bet=40, rounds=2)


@pytest.mark.parametrize("coach", ["warn", "off"])
def test_seka_ends_with_the_review_of_its_log(coach, tmp_path):
    log, rules = (
        tmp_path / "log.jsonl",
        seka.Rules.load("russian", lowest="T", joker=None, trips_points={}, max_bet=20),
    )
    table = {"against": ["caller", "threshold"], "seed": 5}
    report, screen = played(
        play_seka,
        at_random(1),
        players=3,
        stack="900,60",
        hands=8,
        coach=coach,
        log=log,
        rules=rules,
        **table,
    )
    hands = read_log(log)
    assert not seka.check(log).rows and hands[0]["players"][0] == hands[1]["players"][-1] == 1
    assert len(hands[-1]["players"]) == 2 and any("goes bust" in line for line in screen)
    assert report.details == seka.review(log, player=1, **table).details


def test_expert_is_not_solved_again_when_the_table_shrinks(hasty_expert, monkeypatch, tmp_path):
    solved, solve, log = [], expert.expert, tmp_path / "log.jsonl"
    monkeypatch.setattr(expert, "expert", lambda *table: solved.append(table[1]) or solve(*table))

    def answer(prompt):
        return "y" if "sure" in prompt else re.search("look|call|bet|all-in|open", prompt)[0]

    report, _ = played(
        play_seka, answer, players=4, stack="900,10,900", hands=3, log=log, rules=SMALL, seed=3
    )
    assert [len(hand["players"]) for hand in read_log(log)] == [4, 3, 3]
    assert report.details == seka.review(log, player=1, seed=3).details
    request = {"dealt": ["Ah Kh 7d", "xx xx xx", "xx xx xx"], "moves": []}
    assert "odds" in json.loads(
        bot("expert", players=4, rules=SMALL).reply(json.dumps(request))
    ) and solved == [4]


def test_the_coach_warns_without_naming_the_better_move():
    typed = ["look", "", "fly", "call", "bet 5", "fold", "no", "hint", "f", "f"]
    report, screen = played(play_seka, typed, against="caller", rules=SMALL, hands=1, seed=3)
    assert (
        sum("try again" in line for line in screen) == 3
        and screen.count("Coach: that looks like a blunder.") == 2
    )
    assert (
        next(line for line in screen if line.startswith("Bet 40."))
        and report.rows[0]["move"] == "fold"
    )


@pytest.mark.parametrize("typed", ["bet=20", "b20", "BET  20", "bet to 20", "20", "be = 20"])
def test_the_prompt_forgives(typed):
    assert (
        "You bet 20."
        in played(play_seka, [typed], against="caller", rules=SMALL, coach="off", seed=1)[1]
    )
