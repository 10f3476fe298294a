"""`State` against the twin, and the kernel against `State`."""

import json
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

from cardodds import InputError, golf, seka
from helpers import read_log, twin_rules
from twins import golf as twin

TABLES = [
    (2, {}),
    (3, {"peek": 4, "forget": 0.4}),
    (7, {"peek": 0}),
    (12, {"decks": 1, "triples": "pair"}),
    (5, {"decks": 8, "values": {"K": -5}}),
    (28, {"forget": 0.1}),
    (3, {"jokers": 2, "peek": 3, "forget": 0.2}),
    (12, {"jokers": 4, "decks": 1}),
    (4, {"jokers": 1, "decks": 5}),
]


HANDS = ["Q Q 9 5", "8 Q 9 3"]


def played(state, moves):
    for move in moves:
        state = state.after(move)
    return state


@pytest.mark.parametrize(("players", "settings"), TABLES)
def test_the_kernel_deals_draws_and_scores_as_state_does(tmp_path, players, settings):
    rules = golf.Rules(**settings)
    golf.simulate(
        ["random", "lookahead"],
        rotate=False,
        players=players,
        hands=60,
        rules=rules,
        log=tmp_path / "log.jsonl",
        seed=3,
    )
    for record in read_log(tmp_path / "log.jsonl"):
        state = golf.State.deal(3, record["hand"], players=players, rules=rules)
        for move in record["moves"]:
            state = played(state, ["draw"] * ("drawn" in move) + [(move["move"], move["slot"])])
        assert state.record.items() >= record.items()


@pytest.mark.parametrize(("players", "settings"), TABLES)
def test_any_legal_moves_make_a_hand_that_the_twin_accepts(players, settings):
    rules, rng = golf.Rules(**settings), random.Random(1)
    for hand in range(1, 15):
        state, views = golf.State.deal(5, hand, players=players, rules=rules), []
        while not state.is_over:
            assert state.view(1).pile == tuple(state.pile)
            views += [state.view()] * (not state.drawn)
            state = state.after(
                "draw" if "draw" in state.legal and rng.random() < 0.6 else rng.choice(state.legal)
            )
        record = state.record
        replayed = twin.replay(record, twin_rules(rules))
        assert (state.seat, state.legal, list(state.result)) == (None, (), replayed.scores)
        for step, (view, turn) in enumerate(zip(views, replayed.turns, strict=True)):
            assert (view.seat, view.card, view.history) == (
                turn.seat,
                turn.top,
                tuple(record["moves"][:step]),
            )
            assert (sorted(view.up), sorted(view.known)) == (
                sorted(turn.up),
                sorted(turn.known.values()),
            )
            assert (view.unknown, list(map(sorted, view.opponents))) == (
                len(turn.unknown),
                turn.opponents,
            )
        given = golf.State.of(
            record["dealt"], record["top"], forgot=record.get("forgot"), rules=rules
        )
        assert {"hand": hand, **played(given, record["moves"]).record} == record


def test_a_state_is_a_value():
    state = golf.State.deal(1, 7)
    later = state.after("draw")
    assert state == golf.State.deal(1, 7) == pickle.loads(pickle.dumps(state)) != later
    assert len({state, golf.State.deal(1, 7), later}) == 2
    with pytest.raises(AttributeError):
        state.pile = "K"


def test_only_the_player_who_drew_sees_the_card():
    state = golf.State.of(HANDS, "7", totals=[44, 31]).after(("draw", "Kh"))
    mine, theirs = state.view(), state.view(2)
    assert (mine.card, mine.drawn, mine.known, mine.totals) == ("K", True, ("Q", "Q"), (44, 31))
    assert (theirs.card, theirs.drawn, theirs.known, theirs.totals) == (
        "7",
        False,
        ("8", "Q"),
        (31, 44),
    )
    assert state.after(("keep", 3)).view().pile == ("7", "9")


def test_views_that_differ_only_at_the_table_are_not_equal():
    one, same, other = (golf.State.of(HANDS, "7", totals=[0, total]).view() for total in (1, 1, 2))
    assert tuple(one) == tuple(other) and one != other and one == same
    assert len({one, same, other}) == 2


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ([("keep", 1)], r"legal ones are 'draw', \('take', 1\)"),
        (["draw", "draw"], r"legal ones are \('keep', 1\)"),
        ([("flip", 2), ("flip", 1), ("take", 2)], r"seat 1; .*\('take', 1\), \('take', 3\)"),
        ([("take", True)], "not a legal move"),
        ([None], "not a legal move"),
        ([("draw", "Q"), ("keep", 1), ("draw", "Q")], "'Q' cannot be drawn"),
        ([("draw", "23")], "cannot be drawn"),
        ([{"seat": 2, "move": "flip", "slot": 1}], "out of turn"),
        ([{"seat": "1", "move": "flip", "slot": 1}], "not a number"),
        ([{"move": "keep", "slot": 1}], "which card"),
        ([{"move": "take", "slot": 1, "drawn": "K"}], "cannot draw"),
        ([("flip", slot // 2) for slot in range(2, 10)] + ["draw"], "the hand is over"),
    ],
)
def test_illegal_moves(moves, message):
    state = played(golf.State.of(HANDS, "7"), moves[:-1])
    with pytest.raises(InputError, match=message):
        state.after(moves[-1])


@pytest.mark.parametrize(
    ("cards", "more", "message"),
    [
        (["QQQQ", "Q234"], {}, "Q appears 5 times"),
        (["Qh Qh 2 3", "2345"], {}, "Qh appears twice"),
        (["QQ9", "2345"], {}, "seat 1 is dealt 3"),
        ("QQ95", {}, "2 to 28 hands"),
        ([None, 5], {}, "cannot read"),
        (HANDS, {"forgot": [[1], []]}, "nobody forget"),
        (HANDS, {"forgot": [[3], []], "rules": golf.Rules(forget=0.5)}, "from 1 to 2"),
        (HANDS, {"totals": "50,3"}, "already ended"),
        (HANDS, {"totals": [1]}, "each of the 2"),
    ],
)
def test_impossible_deals(cards, more, message):
    with pytest.raises(InputError, match=message):
        golf.State.of(cards, "7", **more)


def test_a_state_needs_no_compiler():
    code = (
        "import sys, cardodds; cardodds.golf.State.deal(1).after('draw').view(); "
        "print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_numpys_numbers_and_arrays_serve_as_pythons_do():
    cards, totals = ["A234", "5678"], [4, 9]
    ours = (
        golf.State.of(cards, "9", totals=totals, seed=3)
        .after(("flip", 1))
        .after({"move": "take", "slot": 2})
    )
    theirs = golf.State.of(
        np.array([*map(list, cards)]), np.str_("9"), totals=np.array(totals), seed=np.int64(3)
    )
    theirs = theirs.after(("flip", np.int64(1))).after(
        {"seat": np.uint8(2), "move": "take", "slot": np.uint8(2)}
    )
    assert theirs == ours and json.dumps(theirs.record) == json.dumps(ours.record)
    assert theirs.view(np.int8(2)) == ours.view(2)
    for slot in (np.float64(3), np.True_, np.array([3, 4])):
        with pytest.raises(InputError, match="not a legal move"):
            ours.after(("flip", slot))
    rules, names = golf.Rules(peek=np.int8(3), forget=np.float32(0.5)), ["flip", "random"]
    assert rules == golf.Rules(peek=3, forget=0.5)
    given = golf.simulate(
        np.array(names), matches=np.int64(9), totals=np.array(totals), seed=np.uint64(1)
    )
    assert given == golf.simulate(names, matches=9, totals=totals, seed=1)
    assert golf.score(np.array(list("66KA"))).rows == golf.score("66KA").rows
    assert seka.equity(np.array(["AhKh7d", "21+"])).rows == seka.equity(["AhKh7d", "21+"]).rows
