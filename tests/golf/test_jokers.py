"""Golf with jokers, command by command. The kernels' own tests cover playing with them."""

import json
from collections import Counter
from itertools import combinations, permutations
from pathlib import Path
from random import Random

import pytest
from keyboard_player import at_random, played

from cardodds import InputError, golf, seka
from cardodds.golf.commands.bot import bot
from cardodds.golf.commands.play import play
from helpers import csv_rows, near, read_log, twin_rules
from twins import golf as twin

TWO_JOKERS = golf.Rules(jokers=2)


def test_a_jokers_value_outlives_every_way_of_writing_the_rules(tmp_path):
    rules = golf.Rules(jokers=3, values="*=-5,K=-1")
    assert rules == golf.Rules(jokers="3", values={"Joker": -5, "K": -1})
    assert rules.describe() == "classic jokers=3 values=K=-1,joker=-5"
    assert golf.Rules.described(rules.describe()) == rules
    assert golf.Rules.load(**json.loads(json.dumps(rules.to_dict()))) == rules
    path = tmp_path / "club.toml"
    path.write_text(rules.to_toml())
    assert golf.Rules.load(path) == rules
    assert golf.Rules.load(golf.Rules.load(path, jokers=0), jokers=3) == rules


def test_a_game_without_jokers_does_not_mention_them():
    rules = golf.Rules.load(TWO_JOKERS, jokers=0)
    assert rules == golf.Rules()
    assert list(golf.State.deal(1, rules=rules).view().values) == list(twin.RANKS)
    assert "joker" not in json.dumps(golf.score("6 6 K A", rules=rules).meta)
    assert rules.as_flags()["jokers"] == "0"


def test_a_value_for_jokers_that_are_not_in_play_gets_a_note():
    assert "--jokers" in golf.odds(values="joker=-5").notes[0]
    assert not golf.odds(values="joker=-5", jokers=1).notes


@pytest.mark.parametrize(
    ("cards", "settings", "score", "kind"),
    [
        ("joker 6 6 K", {"jokers": 1}, -2, "pair"),
        ("A*2h3c", {"jokers": 1, "values": "joker=-5"}, 1, "no-pair"),
        ("JOKER, джокер, 9, 4", {"jokers": 1, "decks": 2}, 13, "pair"),
        ("***7", {"jokers": 3}, 7, "triple"),
        ("***7", {"jokers": 3, "triples": "pair"}, 5, "triple"),
    ],
)
def test_scores(cards, settings, score, kind):
    (row,) = golf.score(cards, **settings).rows
    assert (row["score"], row["kind"]) == (score, kind)


@pytest.mark.parametrize(
    "text",
    [
        "joker 6 6 K\n* * 2 3\n4 5 6 *\n",
        "name,a,b,c,d\nAnn,joker,6,6,K\nBob,*,Joker,2,3\nCat,4,5,6,*\n",
    ],
)
def test_a_file_is_scored_only_with_enough_jokers(tmp_path, text):
    path = tmp_path / "hands.csv"
    path.write_text(text)
    assert [row["score"] for row in golf.score(file=path, jokers=2).rows] == [-2, 5, 13]
    with pytest.raises(InputError, match=r"line \d: the joker appears twice"):
        golf.score(file=path, jokers=1)
    with pytest.raises(InputError, match=r"line \d: these rules have no joker"):
        golf.score(file=path)


def test_without_jokers_a_star_may_mark_a_row(tmp_path):
    path = tmp_path / "hands.csv"
    path.write_text("best,w,x,y,z\n*,6,6,K,A\n,2,3,4,5\n")
    assert [row["score"] for row in golf.score(file=path).rows] == [1, 14]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: golf.Rules(jokers=5), "jokers must be a whole number from 0 to 4"),
        (lambda: golf.Rules(values="joker=-5,*=1"), "joker is set twice"),
        (lambda: golf.advise(top="joker"), "--top: these rules have no joker"),
        (lambda: golf.advise(top="*", seen="* *", jokers=2), "the joker appears 3 times"),
        (lambda: golf.State.of(["A23*", "5678"], "9"), "these rules have no joker"),
        (lambda: golf.State.of(["A234", "xx" * 4], "9").after(("draw", "*")), "have no joker"),
        (lambda: golf.State.of(["A23*", "567*"], "*", rules=TWO_JOKERS), "appears 3 times"),
        (lambda: golf.simulate(players=14, decks=1, jokers=4), "use --decks 2"),
        (lambda: seka.score("* Ah Kh"), "is Golf's joker"),
        (lambda: seka.equity(["AhKh*", "random"]), "is Golf's joker"),
        (lambda: seka.Rules(pair_points="joker=22"), "'joker' is not a rank"),
    ],
)
def test_a_joker_that_the_rules_do_not_have_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    "settings",
    [{"jokers": 1, "values": "joker=-20"}, {"jokers": 4, "triples": "pair"}],
)
def test_the_dealt_odds_count_every_hand(settings):
    rules = golf.Rules(**settings)
    plain = twin_rules(rules)
    scores = Counter()
    kinds = Counter()
    deck = sorted(twin.cards_without("", plain, 2))
    for hand, count in Counter(combinations(deck, 4)).items():
        scores[twin.score(hand, plain)] += count
        kinds[twin.kind(hand)] += count
    assert {row["score"]: row["hands"] for row in golf.odds(rules=rules).rows} == dict(scores)
    assert {row["kind"]: row["hands"] for row in golf.odds(by="kind", rules=rules).rows} == kinds


@pytest.mark.parametrize("decks", [1, 6])
def test_a_player_who_only_flips_has_the_dealt_odds(decks):
    rules = golf.Rules(jokers=3, decks=decks, values="joker=-20")
    exact = sum(row["score"] * row["probability"] for row in golf.odds(rules=rules).rows)
    for row in golf.simulate("flip", hands="200k", rules=rules, seed=1).rows:
        assert near(row, "mean_score", exact)


def test_advice_on_the_last_turn_matches_brute_force():
    random = Random(1)
    rules = golf.Rules(jokers=3)
    for _ in range(40):
        cards = random.sample("***AA2KK99", 10)
        up = cards[:3]
        known = cards[3 : random.choice([3, 4])]
        drawn = random.choice([cards[5], ""])
        seen = cards[6:8]
        rows = golf.advise(
            up=up, known=known, top=cards[4], drawn=drawn, seen=seen, rules=rules
        ).rows
        expected = twin.last_turn_values(up, known, cards[4], drawn, seen, twin_rules(rules))
        values = {(row["move"], row["target"] or ""): row["value"] for row in rows}
        assert values == pytest.approx(expected)


def test_advice_spells_out_the_joker():
    report = golf.advise(up="9 9 K", known="Q", top="*", jokers=1)
    assert report.answer == "For the lowest score, take the joker in place of your Q."


def test_rollouts_deal_the_jokers_that_are_unseen():
    """The player needs the opponent's last card to be a joker, which cancels the one that shows."""
    plain = {"jokers": 3}
    position = {"up": "K K 7", "top": "7", "opponents": ["* 2 2"], "against": "flip"}
    rows = golf.advise(**position, goal="hand", samples="40k", seed=1, **plain).rows
    values = {row["move"]: row for row in rows}
    unseen = twin.cards_without("KK77*22", plain, 2)
    for move, ending in (("take", "7"), ("flip", None)):
        wins = []
        for ours, theirs in permutations(unseen, 2):
            lead = twin.score([*"*22", theirs], plain) - twin.score([*"KK7", ending or ours], plain)
            wins.append(0.5 if lead == 0 else lead > 0)
        assert near(values[move], "value", twin.mean(wins))


@pytest.mark.parametrize("jokers", [1, 4])
def test_a_function_is_asked_about_every_joker_that_the_deck_holds_and_no_more(jokers):
    most = 0

    def strategy(view):
        nonlocal most
        most = max(most, [*view.up, *view.known, view.card].count("*"))
        return ("keep" if view.drawn else "take", view.targets[0])

    golf.simulate(strategy, hands=1, jokers=jokers, peek=0)
    assert most == jokers


@pytest.mark.parametrize("strategy", ["chart", "lookahead", "expert", "winner"])
def test_strategies_want_one_joker_and_not_two(strategy):
    rules = golf.Rules(jokers=2, values="joker=-10")
    (move,) = golf.policy(strategy, golf.State.of(["5789", "2346"], "*", rules=rules))
    assert move[0] == "take"
    holding_one = golf.State.of(["5*89", "2346"], "Q", rules=rules).after(("flip", 2))
    (move,) = golf.policy(strategy, holding_one.after(("flip", 1)).after(("draw", "*")))
    assert move[0] == "reject"


def test_a_log_is_checked_reviewed_and_dealt_again(tmp_path):
    log = tmp_path / "log.jsonl"
    table = {"strategies": ["random", "lookahead"], "seed": 1, "jokers": 4}
    golf.simulate(**table, hands=30, log=log)
    records = read_log(log)
    assert {record["rules"] for record in records} == {"classic jokers=4"}
    assert not golf.check(log).rows
    assert any("*" in row["position"] for row in golf.review(log, player=1).rows)
    assert golf.deal(**table, hand=7).meta["record"] == records[6]

    with_joker = next(record for record in records if "*" in record["dealt"][0])
    log.write_text(json.dumps(with_joker).replace('"*"', '"joker"'))
    assert not golf.check(log).rows
    log.write_text(json.dumps(with_joker | {"rules": "classic"}))
    assert "these rules have no joker" in str(golf.check(log).rows)


@pytest.mark.parametrize("length", [{"hands": 200}, {"matches": 10}])
def test_rows_of_hands_hold_the_jokers_that_the_json_log_does(tmp_path, length):
    table = {"strategies": ["random"], "seed": 1, "jokers": 4, **length}
    for name in ("log.jsonl", "log.csv"):
        golf.simulate(**table, log=tmp_path / name)
    expected = []
    for record in read_log(tmp_path / "log.jsonl"):
        final = twin.replay(record, {"jokers": 4}).final
        expected += zip(map(" ".join, record["dealt"]), map(" ".join, final))
    assert any("*" in dealt and "*" in final for dealt, final in expected)
    rows = csv_rows((tmp_path / "log.csv").read_text())
    assert sorted((row["dealt"], row["final"]) for row in rows) == sorted(expected)
    columns = golf.outcomes(**table)
    assert sorted(zip(columns["dealt"], columns["final"])) == sorted(expected)


def test_a_suited_card_is_not_both_dealt_and_drawn_under_a_joker(tmp_path):
    moves = [{"move": "reject", "drawn": "Ah", "slot": 1}]
    request = {"dealt": ["Ah 2c 3c 4c", "5c 6c 7c 8c"], "top": "*", "moves": moves}
    reply = json.loads(bot("flip", rules=TWO_JOKERS).reply(json.dumps(request)))
    assert "Ah appears twice" in reply["error"]


def test_the_bot_takes_a_joker():
    request = {"dealt": ["9 Q xx xx", "xx xx xx xx"], "top": "joker", "moves": []}
    reply = json.loads(bot("lookahead").reply(json.dumps(request | {"rules": "jokers=1"})))
    assert reply["move"]["move"] == "take"


def test_play_names_every_joker_that_it_shows():
    rules = golf.Rules(jokers=4, values="joker=-3", holes=12)
    _, screen = played(play, at_random(1), against="random", goal="score", rules=rules, seed=1)
    tables = [line for line in screen if "[" in line and "*" in line and line.startswith("  ")]
    assert tables
    assert all(line.endswith("(* is a joker, worth -3)") for line in tables)
    assert any(line.endswith("Pile: joker") for line in screen)
    moves = [line for line in screen if line.startswith(("You ", "Player 2 ", "Coach"))]
    assert any("a joker" in line for line in moves)
    assert not any("*" in line for line in moves)


def test_the_chart_says_what_a_joker_costs():
    report = golf.solve(jokers=2, values="joker=-12", deals="20k", seed=1)
    assert "A joker costs -12, or 12 if it makes a pair." in report.notes
    assert report.rows[1]["give_up"] == "12"
    assert 0 < report.rows[0]["loss"] < 0.3


def shuffle_verdicts(path, jokers_dealt, jokers_named):
    """Audit 700 deals by the twin's deck, and return the verdicts on the table's shuffle."""
    random = Random(1)
    deck = twin.cards_without("", {"jokers": jokers_dealt}, 2)
    records = []
    for _ in range(700):
        cards = random.sample(deck, 9)
        records.append({"dealt": [cards[:4], cards[4:8]], "top": cards[8], "moves": []})
    Path(path).write_text("\n".join(map(json.dumps, records)))
    rows = golf.audit(path, jokers=jokers_named).rows
    return {row["test"]: row["verdict"] for row in rows if row["player"] is None}


def test_the_audit_expects_as_many_jokers_as_the_rules_have(tmp_path):
    path = tmp_path / "log.jsonl"
    assert set(shuffle_verdicts(path, 1, 1).values()) == {"clear"}
    assert set(shuffle_verdicts(path, 3, 3).values()) == {"clear"}
    assert shuffle_verdicts(path, 1, 2)["shuffle"] == "suspicious"


def test_the_audit_clears_honest_players_who_hunt_for_jokers(tmp_path):
    log = tmp_path / "log.jsonl"
    golf.simulate(hands=1500, jokers=2, values="joker=-20", seed=1, log=log)
    assert {row["verdict"] for row in golf.audit(log).rows} == {"clear"}
