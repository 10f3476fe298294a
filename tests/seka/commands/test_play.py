"""`seka play`."""

import json
import re

import pytest
from keyboard_player import at_random, played

from cardodds import seka
from cardodds.seka.advice import table_talk
from cardodds.seka.commands.bot import bot
from cardodds.seka.commands.play import play as play_seka
from cardodds.seka.solver import expert
from helpers import read_log, twin_rules
from twins import seka as twin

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


def test_a_game_in_russian_is_the_game_in_english():
    options = {"against": "caller", "rules": SMALL, "seed": 3}
    english, screen = played(play_seka, ["look", "fold", "no", "hint", "f", "y", "quit"], **options)
    typed = ["смотрю", "Пас", "нет", "подсказка", "пас", "да", "выход"]
    russian, other_screen = played(play_seka, typed, **options)
    assert russian.rows == english.rows != [] and len(other_screen) == len(screen)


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


def stays_in(prompt):
    return re.search("look|show|open|call|bet|all-in|join|decline", prompt)[0]


def evening(folder, answer=stays_in, **options):
    """Return the report, the text of each hand on the screen, and the log."""
    log = folder / "log.jsonl"
    options = {"against": "caller", "rules": SMALL, "coach": "off", "log": log} | options
    report, screen = played(play_seka, answer, **options)
    return report, "\n".join(screen).split("--- Hand")[1:], read_log(log)


def test_the_deal_passes_as_in_a_session_when_the_first_seat_goes_bust(tmp_path):
    stacks = [900, 50, 900, 900]
    _, texts, hands = evening(tmp_path, players=4, stack=stacks, hands=4, seed=3)
    assert [hand["players"] for hand in hands[1:3]] == [[2, 3, 4, 1], [4, 1, 3]]
    assert "Order of play: player 4, you, player 3." in texts[2]
    twin.session(hands, twin_rules(SMALL), stacks, 4)


def test_the_screen_says_whose_chips_are_whose(tmp_path):
    report, (text,), (hand,) = evening(tmp_path, players=3, stack="900,10,500", hands=1, seed=1)
    assert "Still in: player 2 (all-in) and player 3 (490 chips)." in text
    own, second, third = (stack + net for stack, net in zip(hand["stacks"], hand["net"]))
    assert second == 0 and "Player 2 goes bust." in text
    assert f"You have {own} chips and player 3 has {third}." in text
    assert report.notes[-1] == f"After 1 hand, you have {own} chips and player 3 has {third}."


def test_the_payout_gives_the_pot_the_rake_and_everybodys_winnings(tmp_path):
    rules = seka.Rules.load(SMALL, rake_percent=10)
    _, (text,), (hand,) = evening(tmp_path, lambda _: "fold", rules=rules, hands=1, seed=1)
    assert hand["net"] == [-10, 8]
    assert text.strip().splitlines()[-4:] == [
        "Player 2 takes 18 from the pot (net +8).",
        "The house takes 2.",
        "You lose 10.",
        "So far, you are down 10 and player 2 is up 8.",
    ]


def test_the_joker_is_marked_in_hands_showdowns_and_the_review(tmp_path):
    rules = seka.Rules.load(SMALL, lowest="T", joker="Qd")
    report, texts, _ = evening(tmp_path, rules=rules, hands=12, seed=1)
    review = [row["position"] for row in report.layout.arrange(report.rows)]
    lines = [line for line in "".join(texts).splitlines() + review if "Qd" in line]
    assert all("Qd(joker)" in line for line in lines)
    for words in ("You hold", "You show", "Player 2 shows", "you chose"):
        assert any(words in line for line in lines), words


def test_a_private_show_names_players_and_shows_cards_only_to_those_who_compare(tmp_path):
    rules = seka.Rules.load(SMALL, showdown="pairwise", lowest="T", joker=None)
    report, texts, hands = evening(tmp_path, rules=rules, players=4, hands=4, seed=1)
    onlooker = set()
    for text, hand in zip(texts, hands, strict=True):
        assert "seat" not in text
        shows = re.findall(r"(.*) pays? \d+ to compare cards with (.*)\.\n(.*)", text)
        assert len(shows) == sum("loser" in move for move in hand["moves"])
        for asker, rival, next_line in shows:
            takes_part = "you" in (asker.lower(), rival)
            assert ("shows you" in next_line) == takes_part
            onlooker.add(not takes_part)
            if takes_part:
                other = int(next_line.split()[1])
                assert " ".join(hand["dealt"][hand["players"].index(other)]) in next_line
    assert onlooker == {True, False}
    assert "seat" not in [
        column.name for column in report.layout.visible_columns(["seat"], report.rows)
    ]


def test_the_review_names_the_player_who_lost_a_show():
    row = {"position": "Ah Kh 7d after 'bet=10 call call show=3'", "move": "fold", "best": "call"}
    words = table_talk.reviewed_decision(row, SMALL, [3, 1, 2])
    assert "call show (player 2 lost)'" in words
