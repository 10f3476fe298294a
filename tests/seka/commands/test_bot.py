"""`seka bot` plays as `policy` does, from what the mover can see."""

import json
from collections import Counter

import pytest

from cardodds import seka
from cardodds.seka.commands.bot import bot as seka_bot
from helpers import SEKA_READER

BET = {
    "dealt": ["xx xx xx", "Ah Kh 7d"],
    "moves": [{"move": "bet", "paid": 10}],
    "stacks": [500, 500],
    "seed": 1,
}
# With so few cards, ties are common.
SMALL_DECK = {"lowest": "T", "joker": "Tc", "trips_points": {}, "pair_points": {}}


def ask(bot, request):
    return json.loads(bot.reply(json.dumps(request)))


def written(odds):
    return {
        move if isinstance(move, str) else "{}={}".format(*move): chance
        for move, chance in odds.items()
    }


def as_the_mover_knows_it(state, others):
    """The record, with `others` in place of every hand that the mover has not seen."""
    record, mover = state.record, state.seat - 1
    last = [record, *record.get("replays", [])][-1]
    if last["dealt"]:
        has_looked = state.view().holding is not None
        for seat, cards in enumerate(last["dealt"]):
            last["dealt"][seat] = cards if not cards or (seat == mover and has_looked) else others
    return record


@pytest.mark.parametrize(
    ("strategy", "rules", "stacks"),
    [
        ("aggressive", seka.Rules(), None),
        ("random", seka.Rules.load("russian", call="difference", **SMALL_DECK), [40, 90, 300]),
        (SEKA_READER, seka.Rules.load("bulgarian", **SMALL_DECK), None),
    ],
    ids=["classic", "russian", "bulgarian"],
)
def test_seka_replies_are_the_policy_and_the_legal_moves_whatever_is_hidden(
    strategy, rules, stacks
):
    bot, made = seka_bot(strategy, players=4), Counter()
    for hand in range(1, 31):
        state = seka.State.deal(1, hand, players=4, stacks=stacks, rules=rules)
        looks = []  # a record leaves them out
        while not state.is_over:
            requests = [
                state.record,
                *(as_the_mover_knows_it(state, each) for each in ("xx xx xx", "As As As")),
            ]
            reply, *others = (
                ask(bot, each | {"moves": each["moves"] + looks, "seed": hand}) for each in requests
            )
            assert others == [reply] * 2
            assert reply["odds"] == pytest.approx(written(seka.policy(strategy, state)))
            spans = {move: state.amounts(move) for move in state.legal}
            assert reply["legal"] == {
                move: [span[0], span[-1]] if span else None for move, span in spans.items()
            }
            assert reply["seat"] == state.seat
            state = state.after(reply["move"])
            looks = [reply["move"]] * (reply["move"]["move"] == "look")
            made[reply["move"]["move"]] += 1
        assert ask(bot, state.record) == {
            "id": None,
            "error": "the hand is over",
            "over": True,
            "net": [*state.result],
        }
    assert strategy != "random" or {"show", "join", "all-in", "blind"} <= set(made)


def test_any_amount_of_a_million_is_told_briefly():
    assert (
        len(ask(seka_bot("random"), BET | {"stacks": None, "rules": "max_bet=none"})["odds"]) == 102
    )


def test_a_tie_is_found_from_the_shown_cards_or_from_the_replay():
    moves = [{"move": move} for move in ("bet", "call", "fold", "open", "call")]
    bot, unseen = seka_bot("caller", players=3, rules=seka.Rules(ties="replay")), "xx xx xx"
    shown = ask(bot, {"dealt": ["Ah Kh 7d", "As Ks 7c", unseen], "moves": moves})
    request = {"dealt": [unseen] * 3, "moves": moves}
    assert shown == ask(
        bot, request | {"replays": [{"dealt": [unseen, unseen, None], "moves": []}]}
    )
    assert shown["move"] == {"move": "join", "paid": 35, "seat": 3}
    assert ask(bot, request) == {"id": None, "error": "the hand is over", "over": True}
