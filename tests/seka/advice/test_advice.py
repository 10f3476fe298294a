"""`advise` against brute force, its samples against its exact answers, and histories outside the solutions."""

import gc
import random
import tracemalloc
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from cardodds import InputError, seka
from cardodds.seka.advice import ranges, spots, values
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.rules.state import position_of
from helpers import near
from twins import seka_advice as twin

SMALL = {"max_bet": 40, "rounds": 2}
TWENTY_CARDS = {"lowest": "T", "joker": None, **SMALL}
OWN = ["Ah", "Kh", "Td"]
TWIN = {"sizes": "min,max", "seed": 1}  # the twin tries only these amounts


def by_move(report):
    return {
        (row["move"], row["target"]) if row["target"] else row["move"]: row for row in report.rows
    }


def bluffer(view):
    if "look" in view.legal:
        return {"blind": 0.4, "look": 0.6}
    presses = next((move for move in ("raise", "show", "open") if move in view.legal), "stay")
    return (
        presses
        if view.points >= 22
        else "stay"
        if view.points >= 20
        else {"fold": 0.75, presses: 0.25}
    )


def watcher(view):
    """It plays as `bluffer` does, but has to be asked during the search."""
    return bluffer(view) if view.seat else None


def likes_hearts(view):
    return "stay" if "look" not in view.legal and "h" in "".join(view.cards) else bluffer(view)


def plainly(function):
    def strategy(state):
        answer, odds = function(state.view()), Counter()
        stay = next((move for move in ("call", *state.legal[1:]) if move in state.legal), None)
        for move, chance in answer.items() if isinstance(answer, dict) else [(answer, 1)]:
            odds[stay if move == "stay" else move] += chance
        return odds

    return strategy


@cache
def kinds_of_deal():
    """A deal for each pair of holdings that the other two can have, and in how many ways."""
    ranking, ways, examples = ranking_of(seka.Rules(**TWENTY_CARDS)), Counter(), {}
    rest = [name for name in ranking.deck.names if name not in OWN]
    hands = [(set(cards), ranking.holding_named(cards)) for cards in combinations(rest, 3)]
    for one, first in hands:
        for other, second in hands:
            if one.isdisjoint(other):
                ways[first, second] += 1
                examples.setdefault((first, second), (sorted(one), sorted(other)))
    return [(examples[pair], count) for pair, count in ways.items()]


@pytest.mark.parametrize(
    ("history", "seat", "stack", "settings"),
    [
        ("look bet", 2, None, {}),
        ("blind look fold", 3, None, {"rake_percent": 10, "call": "difference"}),
        ("look bet call", 3, "25,45,200", {"rake_percent": 5}),
        ("look bet call call", 1, None, {"showdown": "pairwise"}),
        ("look bet raise raise show=1", 2, None, {"showdown": "pairwise"}),
        ("look bet raise raise show=3", 2, None, {"showdown": "pairwise"}),
        ("look bet raise", 3, "500,500,35", {"showdown": "called"}),
    ],
)
def test_three_players_against_brute_force(history, seat, stack, settings, monkeypatch):
    rules = seka.Rules(**TWENTY_CARDS, **settings)
    strategies = [None if each == seat else plainly(bluffer) for each in (1, 2, 3)]
    moves = [
        (move, int(loser or 0))
        for move, _, loser in (word.partition("=") for word in history.split())
    ]
    weighted = []
    for others, ways in kinds_of_deal():
        cards = [*others[: seat - 1], OWN, *others[seat - 1 :]]
        found = twin.after_history([cards], moves, strategies, stacks=stack, rules=rules)
        weighted += [
            (state.after("look") if "look" in state.legal else state, ways * x)
            for state, x in found
        ]
    expected = twin.values(weighted, strategies)

    def advice(against):
        told = history.replace("look", "")
        return by_move(
            seka.advise(
                OWN, history=told, players=3, stack=stack, against=against, **TWIN, rules=rules
            )
        )

    for against in (bluffer, [watcher, bluffer]):
        found = advice(against)
        assert {move: row["value"] for move, row in found.items()} == pytest.approx(expected)
        assert {row["method"] for row in found.values()} == {"exact"}
    monkeypatch.setattr(values, "_EXACT_WORK", 0)
    monkeypatch.setattr(values, "_MAX_DEALS", 20_000)
    for against in (bluffer, watcher):
        for move, row in advice(against).items():
            assert row["method"] == "sample" and near(row, "value", expected[move], slack=0.1), (
                move,
                row,
            )


def test_the_known_value_of_a_call_against_two():
    report = seka.advise(
        "AhKh7d", history="bet call call open call", players=3, against="threshold", sizes="min,max"
    )
    assert by_move(report)["call"]["value"] == pytest.approx(Fraction(33055220, 793657), abs=1e-10)
    assert list(report.details) == ["What seat 1 probably holds", "What seat 2 probably holds"]


def test_a_sample_before_looking_comes_near_the_best_response(monkeypatch):
    options = {
        "against": "aggressive",
        "stack": "75,200",
        "rules": seka.Rules(**SMALL, ties="replay"),
        "seed": 1,
    }
    exact = by_move(seka.advise("unseen", **options))
    monkeypatch.setattr(values, "_before_looking", lambda *_: None)
    for move, row in by_move(seka.advise("unseen", **options)).items():
        assert (exact[move]["method"], row["method"]) == ("exact", "sample")
        assert near(row, "value", exact[move]["value"], slack=0.2)


def test_a_sample_at_a_crowded_table_gives_the_showdown_equity():
    """`threshold` folds under 19 and raises from 27. The last call ends the hand, with 140 in the pot."""
    history, options = (
        "bet fold call fold call call open call call",
        {"players": 6, "against": "threshold", "seed": 1},
    )
    report = seka.advise("AhKh7d", history=history, threads=1, **options)
    assert report.rows == seka.advise("AhKh7d", history=history, threads=3, **options).rows
    ranking, dice = ranking_of(seka.Rules()), np.random.default_rng(1)
    deck, own = ranking.deck, ranking.deck.read_hand("AhKh7d")
    grade = np.add(ranking.at_least(19), ranking.at_least(27), dtype=int)[ranking.holding]
    free = deck.masks & sum(1 << card for card in own) == 0
    hands = np.array(
        [dice.choice(np.flatnonzero(free & (grade == each)), 500_000) for each in (1, 1, 1, 0, 0)]
    )
    hands = hands[:, deck.masks[hands].sum(axis=0) == np.bitwise_or.reduce(deck.masks[hands])]
    lead = ranking.level[hands[:3]] - ranking.level[deck.number_of(own)]
    wins = 140 * (lead <= 0).all(axis=0) / (1 + (lead == 0).sum(axis=0)) - 10
    assert near(
        by_move(report)["call"], "value", wins.mean(), slack=3 * wins.std() / len(wins) ** 0.5 + 0.1
    )


@pytest.mark.slow
def test_a_function_that_reads_its_cards():
    """It is sampled, once it turns out to play hands of one class apart."""
    rules = seka.Rules(**TWENTY_CARDS)
    rest = [name for name in ranking_of(rules).deck.names if name not in OWN]
    weighted = [
        (seka.State.of([OWN, cards], rules=rules).after("look"), 1)
        for cards in combinations(rest, 3)
    ]
    expected = twin.values(weighted, [None, plainly(likes_hearts)])
    for move, row in by_move(
        seka.advise(OWN, against=likes_hearts, rules=rules, samples=1500, **TWIN)
    ).items():
        assert row["method"] == "sample" and near(row, "value", expected[move]), row


@pytest.mark.parametrize(
    ("cards", "history", "players", "move", "value"),
    [("AhKh7d", "bet call", 11, "call", 29), ("unseen", "", 6, "blind", 44.7)],
)
def test_a_thin_sample_gives_a_range_that_holds_the_value(cards, history, players, move, value):
    """With 300,000 deals, even the estimate that errs low comes to these values."""
    report = seka.advise(
        cards, history=history, players=players, against="aggressive", samples=5000, **TWIN
    )
    [row] = [row for row in report.rows if row["move"] == move]
    assert near(row, "value", value, errors=1.96) and move in report.meta["undersampled"]


def test_a_range_is_named_though_the_best_move_has_none():
    """The largest raise leaves nothing to choose later. A call is worth 300 to 331, by 300,000 deals."""
    report = seka.advise(
        "AhAcKd", history="blind blind call", players=11, against="aggressive", **TWIN
    )
    assert report.rows[0]["target"] == 100 and report.rows[0]["value_se"] < 5
    assert near(by_move(report)["call"], "value", 315, errors=1.96)
    assert {"call", "raise=32"} & set(report.meta["undersampled"])
    ample = seka.advise(
        "AhKh7d", history="bet call", players=4, against="threshold", samples=5000, **TWIN
    )
    assert not ample.meta["undersampled"]


def test_the_range_holds_against_the_default_opponents_too(hasty_expert):
    thin, full = (
        next(
            row
            for row in seka.advise("unseen", players=4, samples=deals, seed=1).rows
            if row["move"] == "look"
        )
        for deals in (2_000, 100_000)
    )
    assert near(thin, "value", full["value"], errors=2)


def test_the_share_of_decisions_left_to_the_rule_is_told(hasty_expert):
    """No replay of more than six is solved."""
    options = {"history": "bet", "players": 3, "rules": seka.Rules(**SMALL), "seed": 1}
    assert seka.advise("AhKh7d", against="odds", **options).meta["fallback_share"] == 0
    options |= {"history": "", "players": 7, "against": ["expert"] * 3 + ["caller"], "samples": 500}
    replay = seka.advise(replay=True, pot=200, tied=6, **options)
    # It makes all of three opponents' decisions, and none of the other three's.
    assert 0.3 < replay.meta["fallback_share"] < 0.7


def test_a_search_keeps_no_memory():
    gc.disable()
    tracemalloc.start()
    try:
        seka.advise("AhKh7d", history="bet", against=watcher, rules=seka.Rules(**SMALL))
        largest = max(trace.size for trace in tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
        gc.enable()
    assert largest < 4e6


def test_a_fault_in_a_function_is_reported():
    def fails_late(view):
        return "stay" if len(view.history) < 3 else 1 / 0

    with pytest.raises(InputError, match="ZeroDivisionError"):
        seka.advise("AhKh7d", history="bet", against=fails_late)


def test_a_holding_stands_for_its_commonest_hand():
    options = {"history": "bet", "against": "threshold"}
    report = seka.advise("21", **options)
    assert report.rows == seka.advise("AhKhQd", **options).rows and "taken to be" in str(
        report.notes
    )
    assert (
        seka.score(seka.advise("Trips 21", **options).meta["options"]["cards"]).rows[0]["kind"]
        == "trips"
    )


def test_a_history_goes_on_through_a_replay():
    options = {
        "players": 3,
        "against": "caller",
        "rules": seka.Rules(**SMALL, ties="replay"),
        "seed": 1,
    }
    tied = "bet call call call call call open call call tie 1, 2"
    asked = seka.advise("9h8c7d", history=tied, samples=500, **options)
    assert asked.rows == seka.advise(replay=True, pot=120, samples=500, **options).rows
    later = seka.advise("9h8c7d", history=f"{tied} join deal=Ah Kh 7d bet call", **options)
    assert (
        later.rows
        == seka.advise("AhKh7d", replay=True, pot=120, history="join bet call", **options).rows
    )
    assert (
        later.rows
        == seka.advise("9h8c7d", history=later.meta["options"]["history"], **options).rows
    )


def test_the_answer_comes_first_and_fits_a_screen(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli(
        "seka advise 19 --players 6 --against threshold --seed 1 --history", "bet" + " call" * 5
    ).out.splitlines()
    assert lines[0].startswith("Fold. If you ") and len(lines) <= 24 and max(map(len, lines)) <= 80
    assert (
        "raise to 20" in str(lines)
        and next(line for line in lines if "beats you" in line).count("%") == 5
    )


def test_joining_a_replay():
    """Against callers, where no bet can be raised and the one round is all paid for, it is worth at least a share."""
    rules = seka.Rules(ante=1, max_bet=1, rounds=1)
    options = {
        "replay": True,
        "pot": 2000,
        "tied": 2,
        "joined": 1,
        "players": 6,
        "rules": rules,
        "seed": 1,
    }
    options["samples"] = 20_000
    for against, players_in in (("caller", 6), ("caller:join=0", 4)):
        rows = by_move(seka.advise(against=against, **options))
        assert rows["decline"]["value"] == 0
        assert near(
            rows["join"], "value", (2000 + 1000 * (players_in - 2)) / players_in - 1000, slack=2
        )
    assert list(by_move(seka.advise(against="caller", stack=999, **options | {"joined": 0}))) == [
        "decline"
    ]
    assert "join" in by_move(seka.advise(against="caller", stack="9000,0,9000", **options))
    later = seka.advise(
        "AhKhQh", against="caller", history="join decline decline bet call call", **options
    )
    assert "seat 4" in later.notes[0] and later.rows[0]["value"] > 3000


@pytest.fixture
def quick_solutions(hasty_expert, monkeypatch):
    monkeypatch.setattr(spots, "_RESOLVE_VISITS", 10_000)
    monkeypatch.setattr(ranges, "_VISITS", 2_500)
    monkeypatch.setattr("cardodds.seka.solver.subgames.DEFAULT_ITERATIONS", 200)


@pytest.mark.slow
@pytest.mark.usefixtures("quick_solutions")
@pytest.mark.parametrize(
    ("players", "settings"),
    [(2, {}), (3, {"showdown": "called"}), (4, {"showdown": "pairwise"}), (8, {})],
)
def test_the_usual_opponents_answer_any_history(players, settings):
    rules, dice = seka.Rules(**SMALL, **settings), random.Random(players)
    for number in range(1, 6):
        stack = dice.choice([None, None, "60,200"])
        states = [seka.State.deal(1, number, players=players, stacks=stack, rules=rules)]
        while not (state := states[-1]).is_over:
            move = dice.choice(
                [each for each in state.legal if each != "fold" or dice.random() < 0.3]
            )
            states.append(
                state.after((move, dice.choice(span)) if (span := state.amounts(move)) else move)
            )
        state = dice.choice(states[len(states) // 2 : -1])
        cards, history = (
            state.view().cards if state.view().holding else "unseen",
            position_of(state).history_text,
        )
        report = seka.advise(
            cards, history=history, players=players, stack=stack, rules=rules, samples=2000, seed=1
        )
        assert {row["move"] for row in report.rows} == set(state.legal)
        assert "seldom" not in str(report.notes)
        rows, view = by_move(report), state.view()
        if "fold" in rows:
            assert rows["fold"]["value"] == 0
            # Folding at the next turn loses just the move's price, and better cards are worth more.
            assert all(
                row["value"] >= -(row["target"] or view.bet) - 4 * row["value_se"]
                for row in report.rows
            )
            strongest, weakest = (
                seka.advise(
                    each,
                    history=history,
                    players=players,
                    stack=stack,
                    rules=rules,
                    samples=2000,
                    seed=1,
                )
                for each in ("AhAcAd", "9h8c7d")
            )
            assert (
                strongest.rows[0]["value"]
                >= max(report.rows[0]["value"], weakest.rows[0]["value"])
                - 4 * report.rows[0]["value_se"]
            )
            assert strongest.rows[0]["value"] > weakest.rows[0]["value"] + view.pot / 4


@pytest.mark.slow
def test_expert_knows_stacks_shows_and_replays(hasty_expert, monkeypatch):
    """The best first move is worth what a best response wins in that seat."""
    monkeypatch.setattr("cardodds.seka.solver.expert.VISITS", 600_000)
    rules = seka.Rules.load("russian", **SMALL)
    for players, stack in [(3, 60), (2, 60)]:
        table = {"players": players, "stack": stack, "rules": rules, "seed": 1}
        advice = seka.advise("unseen", against="expert", samples=20_000, **table)
        effort = {"samples": 50_000} if players > 2 else {}
        best = seka.exploit("expert", sizes=advice.meta["sizes"], **table, **effort).rows[
            players == 2
        ]
        assert near(
            advice.rows[0],
            "value",
            best["loss"] + rules.ante,
            errors=2.5,
            slack=0.2 + 3 * best["loss_se"],
        )
        assert not advice.meta["ties_split"]
    named = seka.advise("AhKh7d", against="equilibrium", **table)
    assert "as if the stacks were deep" in str(named.notes)
    table |= {"players": 3, "stack": "200,90,150", "samples": 2000}
    history = "bet call call call show=2 call show tie=1,3 join deal=AhKhQh fold"
    rows = sorted(
        seka.review("AhKh7d", seat=1, history=history, **table).rows, key=lambda row: row["step"]
    )
    assert [row["move"] for row in rows] == ["look", "bet=10", "call", "show", "fold"]
    assert rows[-1]["verdict"] == "blunder" and rows[-1]["cost"] > 100


@pytest.mark.slow
def test_an_odd_raise_is_read_as_strong_and_solved_again():
    def advice(cards, history):
        return seka.advise(cards, history=history, against="equilibrium", rules=seka.Rules(**SMALL))

    weak, strong = advice("9h8c7d", "bet=11 raise=33"), advice("AhAcAd", "bet=11 raise=33")
    assert weak.meta["re_solved"]
    assert weak.rows[0]["move"] == "fold" and strong.rows[0]["value"] > 64
    small, large = (
        by_move(advice("Ah9h7d", f"bet={amount}"))["call"]["value"] for amount in (11, 19)
    )
    assert large < small
    assert not advice("AhKh7d", "blind").meta["re_solved"]


@pytest.mark.parametrize(
    ("cards", "options", "message"),
    [
        (
            "AhKh7d",
            {"history": "bet raise", "players": 3, "against": "caller"},
            "caller in seat 2 would never play raise",
        ),
        ("AhKh7d", {"against": ["odds", "caller"]}, "2 opponents are named for a table of 2"),
        ("", {}, "give your three cards"),
        ("AhKh7d", {"stack": 5}, "no move to advise on"),
        (
            "AhKh7d",
            {"players": 3, "rules": "russian", "history": "bet call fold show=3"},
            "show=1 or show=2",
        ),
        ("12", {}, "no hand holds 12"),
        ("21", {"history": "bet tie=1,2"}, "after the betting has ended"),
        ("21", {"history": "bet call open call tie=1,3"}, "two or more of the seats"),
        ("21", {"history": "bet deal=AhKh7d"}, "after tie="),
        ("21", {"history": "bet call show tie=1,2 bet", "rules": "russian"}, "give your new cards"),
        ("AhKh7d", {"pot": 100}, "--pot is for --replay"),
        ("", {"replay": True, "players": 4}, "needs the --pot"),
        ("", {"replay": True, "pot": 100}, "nobody is asked to join"),
        ("", {"replay": True, "pot": 100, "players": 4, "tied": 2, "joined": 2}, "joined"),
        ("AhKh7d", {"replay": True, "pot": 100, "players": 4}, "give no cards"),
        (
            "AhKh7d",
            {"players": 3, "rules": "russian", "history": "bet call call show"},
            "show=1 or show=3",
        ),
        (
            "7h8c8d",
            {"players": 3, "against": "random", "rules": seka.Rules(showdown="pairwise")}
            | {"history": "bet call call call show=1 call"},
            "no deal fits",
        ),
    ],
)
def test_bad_questions(cards, options, message):
    with pytest.raises(InputError, match=message):
        seka.advise(cards, **options)
