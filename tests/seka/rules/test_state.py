"""`State` against worked hands, the twin and the kernel."""

import json

import numpy as np
import pytest
from generated import house_rules, stacks
from hypothesis import given
from hypothesis import strategies as st

from cardodds import InputError, seka
from helpers import SEKA_READER, read_log, twin_rules
from twins import seka as twin

CARDS = ["Ah Kh Qh", "As Ks 7d", "9c 8c 7h"]
TIED = ["Ah Kh 7d", "As Ks 7h", "9c 8d Qs"]


def after(state, moves):
    for name, _, amount in (word.partition("=") for word in moves.split()):
        state = state.after((name, int(amount)) if amount else name)
    return state


@pytest.mark.parametrize(
    ("chips", "settings", "moves", "paid", "net"),
    [
        ("25,500", {}, "bet raise call all-in open call", [25, 50, 50], (50, 0, -50)),
        ("25,60,500", {}, "bet raise=50 call all-in", [25, 60, 60], (50, 10, -60)),
        ((7, 500), {"rake_percent": 10}, "bet call open call", [7, 30, 30], (12, 12, -30)),
        (None, {"showdown": "called"}, "bet raise call call", [40, 30, 30], (60, -30, -30)),
        (
            None,
            {"showdown": "pairwise"},
            "bet call call call show show",
            [30, 30, 30],
            (60, -30, -30),
        ),
        (
            None,
            {"showdown": "called", "first_blind": 1, "blind_growth": 2},
            "blind blind call call",
            [60, 30, 50],
            (80, -30, -50),
        ),
    ],
)
def test_the_worked_hands(chips, settings, moves, paid, net):
    end = after(seka.State.of(CARDS, stacks=chips, rules=seka.Rules(**settings)), moves)
    antes = [min(10, each) for each in end.record.get("stacks", [10] * 3)]
    assert [
        ante + sum(m["paid"] for m in end.history if m["seat"] == seat)
        for seat, ante in enumerate(antes, 1)
    ] == paid
    assert (end.is_over, end.seat, end.legal, end.result) == (True, None, (), net)


@given(house_rules(), st.integers(2, 6), st.data(), st.randoms(use_true_random=True))
def test_random_play_is_what_the_twin_allows(rules, players, data, random):
    chips = data.draw(stacks(rules, players))
    for hand in range(1, 16):
        state = seka.State.deal(1, hand, players=players, stacks=chips, rules=rules)
        betting = twin.Betting(twin_rules(rules), players, stacks=state.record.get("stacks"))
        has_looked = False
        while not state.is_over:
            move = random.choice(
                [each for each in state.legal if each != "fold"] * 3 + [*state.legal]
            )
            amount = random.choice(state.amounts(move) or [None])
            if betting.seat and move != "look":
                looked = state.after("look") if "look" in state.legal else state
                ours = {
                    name: state.amounts(name) for name in {*state.legal, *looked.legal} - {"look"}
                }
                theirs = {
                    name: range(span[0], span[1] + 1) if span else range(0)
                    for name, span in betting.legal().items()
                }
                assert ours == {
                    name: span for name, span in theirs.items() if name != "blind" or not has_looked
                }
            state = state.after(move if amount is None else (move, amount))
            if not (has_looked := move == "look") and betting.seat:
                betting.play(move, amount, state.history[-1].get("loser"))
        twin.replay(state.record, twin_rules(rules))


@given(
    house_rules(),
    st.lists(
        st.sampled_from(["random", "aggressive", "caller", SEKA_READER]), min_size=2, max_size=6
    ),
    st.data(),
)
def test_the_kernel_plays_the_same_hands_and_only_moves_that_policy_gives(
    tmp_path, rules, strategies, data
):
    players, chips = len(strategies), data.draw(stacks(rules, len(strategies)))
    seka.simulate(
        strategies,
        rotate=False,
        hands=12,
        seed=5,
        stack=chips,
        rules=rules,
        log=tmp_path / "log.jsonl",
    )
    for record in read_log(tmp_path / "log.jsonl"):
        state, number = (
            seka.State.deal(5, record["hand"], players=players, stacks=chips, rules=rules),
            record.pop("hand"),
        )
        for move in (
            move for deal in (record, *record.get("replays", [])) for move in deal["moves"]
        ):
            strategy = strategies[move["seat"] - 1]
            if "look" in state.legal and move["move"] != "blind":
                state = state.after("look")
            following = state.after(move)
            if strategy != "random" or rules.largest_bet < 1000:
                odds = seka.policy(strategy, state)
                assert sum(odds.values()) == pytest.approx(1) and following in map(
                    state.after, odds
                ), number
            state = following
        assert state.record == record


def test_policy_gives_a_strategys_stated_odds():
    state = seka.State.of(["9c 8d 7h", "Ah Kh 7d"])
    assert seka.policy("aggressive:blind=0.25", state) == {"blind": 0.25, "look": 0.75}
    assert seka.policy("aggressive", state.after("look")) == {"fold": 0.8, ("bet", 10): 0.2}
    assert seka.policy("random", after(state, "bet=49")) == pytest.approx(
        {"fold": 1 / 3, "call": 1 / 3} | {("raise", n): 1 / 9 for n in (98, 99, 100)}
    )


@pytest.mark.parametrize(
    ("moves", "move", "message"),
    [
        ("", "call", r"seat 1 may play blind, look, fold, bet=10\.\.100"),
        ("bet=30", ("raise", 59), r"seat 2 may play fold, call, raise=60\.\.100"),
        ("bet", ("call", 10), "not legal"),
        ("bet", "blind", "not legal"),
        ("bet", ["raise"], "not legal"),
        ("bet", {"seat": 3, "move": "call"}, "seat 3 plays out of turn"),
        ("bet", {"move": "call", "paid": 5}, "should be 10"),
        ("fold fold", "fold", "the hand is over"),
    ],
)
def test_an_illegal_move_names_the_legal_ones(moves, move, message):
    with pytest.raises(InputError, match=message):
        after(seka.State.of(CARDS), moves).after(move)


def test_a_state_is_a_value():
    start = seka.State.of(CARDS)
    start.after("bet").history[0]["paid"] = start.record["dealt"][0][0] = None
    assert {start, after(start, "bet"), after(start, "look bet=10")} == {
        seka.State.of(CARDS),
        seka.State.of(CARDS).after("bet"),
    }
    assert start.history == () and start.record["dealt"][0] == ["Ah", "Kh", "Qh"]
    with pytest.raises(AttributeError):
        start._position = None
    with pytest.raises(InputError, match="no result yet"):
        _ = start.result


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        (CARDS[:1], "2 to 11 hands"),
        ([CARDS[0]] * 2, "Ah appears twice"),
        ([CARDS[0], None], "needs cards"),
    ],
)
def test_bad_deals(cards, message):
    with pytest.raises(InputError, match=message):
        seka.State.of(cards)


def test_a_replay_takes_given_cards():
    moves, rules = "bet call fold open call join", seka.Rules(ties="replay")
    assert after(
        seka.State.of(TIED, replays=[CARDS], rules=rules), f"{moves} fold fold"
    ).result == (-30, -30, 60)
    with pytest.raises(InputError, match="replay 1 needs cards for seats 1, 2, 3"):
        after(seka.State.of(TIED, rules=rules), moves)


def test_a_seat_sees_the_table_and_its_own_cards_once_it_has_looked():
    state = after(seka.State.of(CARDS, stacks=[100, 50]), "blind")
    assert [state.view(seat).holding for seat in (2, 3)] == [None, None] and state.view(
        1
    ).cards == ("Ah", "Kh", "Qh")
    view = after(state, "raise=25 fold").view()
    assert (
        view.seat,
        view.bet,
        view.pot,
        view.to_call,
        view.chips,
        view.seats_in,
        view.points,
    ) == (
        1,
        25,
        60,
        25,
        85,
        (1, 2),
        31,
    )
    assert [move["move"] for move in view.history] == ["blind", "raise", "fold"] and seka.State.of(
        CARDS
    ).view().chips is None
    assert (
        view
        == after(
            seka.State.of([CARDS[0], *CARDS[:0:-1]], stacks=[100, 50]), "blind raise=25 fold"
        ).view()
    )
    assert view != after(state, "raise=26 fold").view() and tuple(view) == tuple(
        after(state, "raise=25 fold").view()
    )


def test_numpys_numbers_and_arrays_do_as_pythons_do():
    cards = [["Ah", "Kh", "7d"], ["9s", "8s", "7s"]]
    plain = (
        seka.State.of(cards, stacks=[50, 60])
        .after(("bet", 15))
        .after({"seat": 2, "move": "raise", "paid": 35})
    )
    state = seka.State.of(
        np.array(cards), stacks=np.array([50, 60]), replays=np.array([cards])
    ).after(("bet", np.int8(15)))
    state = state.after({"seat": np.int64(2), "move": "raise", "paid": np.int32(35)})
    assert json.dumps(state.record) == json.dumps(plain.record) and state.view(
        np.int64(1)
    ) == plain.view(1)
    assert seka.State.deal(
        np.uint64(1), np.int32(2), players=np.int8(3), stacks=np.int64(40)
    ) == seka.State.deal(1, 2, players=3, stacks=40)


def test_nothing_is_told_that_rests_on_cards_that_are_xx():
    state = seka.State.of(["Ah Kh 7d", "xx xx xx"]).after("bet")
    assert state.view(1).points == 21 and state.after("fold").result == (10, -10)
    shown = state.after("call").after("open").after("call")
    assert shown.is_over and shown.record["dealt"][1] == ["xx"] * 3 and "net" not in shown.record
    for attempt in (state.view, lambda: shown.result, lambda: seka.policy("odds", state)):
        with pytest.raises(InputError, match="xx"):
            attempt()
