"""Seka's referee finds the faults that the twin finds, whichever cards are unseen."""

from functools import reduce
from operator import getitem
from random import Random

import pytest
from logged_hands import SEKA, TABLES, changed, faults, paths_in, problems, seka_records

from cardodds import seka
from cardodds.seka.logs.referee import referee
from helpers import ROOT, read_log, twin_rules
from twins import seka as twin


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table[0].describe())
def test_seka_faults_are_the_ones_that_the_twin_finds(tmp_path, table):
    """A change may give another legal hand, so the twin is the judge."""
    good = seka_records(table, 60)
    chosen = [good[0], *[record for record in good if "replays" in record][:1]]
    assert len(chosen) == 2 or table[0].ties == "split"
    changes = {
        int: [lambda n: n + 1, lambda n: n - 1],
        str: [lambda word: "call" if word.islower() and len(word) > 2 else "As", lambda _: "fold"],
        dict: [None],
    }
    damaged = [
        changed(record, path, change)
        for record in chosen
        for path in paths_in(record)
        if path != ("rules",)
        for change in changes.get(type(reduce(getitem, path, record)), [])
    ]

    def is_legal(record):
        try:
            twin.replay(record, twin_rules(table[0]))
        except (AssertionError, LookupError, ValueError, StopIteration):
            return False
        return True

    found = problems(tmp_path, seka, good + damaged)
    assert [problem is None for problem in found] == [is_legal(record) for record in good + damaged]
    assert not any(found[: len(good)]) and sum(map(bool, found)) > len(damaged) / 2


def test_a_server_needs_few_keys_and_may_spell_cards_its_own_way(tmp_path):
    moves = [
        {"move": "look"},
        {"move": "bet", "paid": 10.0, "at": "21:30"},
        {"move": "fold", "loser": None},
    ]
    record = {
        "table": "x",
        "players": ["Оля", "Bob"],
        "dealt": ["Тч Тб Вб", ["Q♠", "10s", "joker"]],
        "moves": moves,
    }
    assert problems(tmp_path, seka, [record, record | {"net": [10.0, -10.0]}]) == [None, None]


def test_the_worked_examples_of_the_rules_page_pass_with_the_nets_that_it_gives():
    log, page = (
        ROOT / "docs" / "examples" / "worked.jsonl",
        (ROOT / "docs" / "seka.md").read_text(encoding="utf-8"),
    )
    assert not seka.check(log).rows
    for *nets, last in (record["net"] for record in read_log(log)):
        assert f"nets are {', '.join(map(str, nets))} and {last}." in page


def hidden(record, random, share):
    """A Seka record with about that share of its hands written as xx, wholly or in part."""

    def deal(each):
        ways = (lambda cards: "xx xx xx", lambda cards: [*cards[:2], "??"])
        dealt = [
            random.choice(ways)(cards) if cards and random.random() < share else cards
            for cards in each["dealt"]
        ]
        return each | {"dealt": dealt}

    return deal(record) | {"replays": list(map(deal, record.get("replays", [])))}


SHORT_STACKS = (
    seka.Rules.load("russian", lowest="9", trips_points={}, rake_percent=2),
    8,
    [15, 25, 40, 60, 90, 400],
)


@pytest.mark.parametrize("table", [*TABLES, SHORT_STACKS], ids=lambda table: table[0].describe())
def test_a_good_seka_hand_passes_whichever_cards_are_unseen(tmp_path, table):
    good = seka_records(table, 150)
    records = [
        hidden(record, Random(number), share)
        for share in (0.5, 1)
        for number, record in enumerate(good)
    ]
    assert not any(problems(tmp_path, seka, records))
    assert all(
        problems(
            tmp_path, seka, [changed(each, ("net", 0), lambda n: n + 1) for each in records[::5]]
        )
    )
    for record, whole in zip(records[::5], good[::5]):
        states = referee(record, table[0])
        assert [each.history for each in states] == [
            each.history for each in referee(whole, table[0])
        ]
        assert list(states[-1].result) == whole["net"]


def test_unseen_seka_cards_must_still_fit_the_shows_and_the_nets(tmp_path):
    def hand(cards, *losers):
        moves = [{"move": move} for move in ("bet", "call", "call", "call")]
        moves += [{"move": "show", "loser": loser} for loser in losers]
        return {"dealt": cards, "moves": [*moves, {"move": "fold"}], "rules": "showdown=pairwise"}

    strong, weak, unseen = "Ah Kh Qh", "7d 8c 9s", "xx xx xx"
    records = [
        hand([unseen, weak, unseen, strong], 4, 2),
        hand([unseen, weak, unseen, strong], 4, 1),  # seat 1 has beaten 31, and cannot lose to 9
        hand([unseen, weak, unseen, strong], None),
        hand([unseen, weak, unseen, strong], 3),
        SEKA | {"dealt": ["Ah Ad Ac", unseen], "net": [-45, 45]},
        SEKA | {"dealt": [strong, unseen], "net": [-45, 45]},
        SEKA | {"dealt": [strong, unseen], "net": [8, -8]},
        SEKA | {"dealt": [strong, unseen], "net": None},
        SEKA | {"dealt": [strong, "Ah xx xx"]},
    ]
    found = [fault[:2] for fault in faults(tmp_path, seka, records)]
    assert found == [(2, "show"), (3, "show"), (4, "show"), (5, "net"), (9, "cards")]
