"""`golf bot` plays as `policy` does, from what the mover can see."""

import json

import pytest

from cardodds import golf
from cardodds.golf.commands.bot import bot as golf_bot
from helpers import GOLF_EXAMPLE


def ask(bot, request):
    return json.loads(bot.reply(json.dumps(request)))


def written(odds):
    return {
        move if isinstance(move, str) else "{}={}".format(*move): chance
        for move, chance in odds.items()
    }


@pytest.mark.parametrize("strategy", ["random", "lookahead", "expert", "winner", GOLF_EXAMPLE])
def test_golf_replies_are_the_policy_and_the_legal_moves_whatever_is_hidden(strategy):
    rules = golf.Rules(forget=0.3, holes=3)
    bot = golf_bot(strategy, players=3)
    for hand in (1, 3):
        state = golf.State.deal(1, hand, match=1, players=3, totals=[20, 4, 9], rules=rules)
        while not state.is_over:
            request = state.record | {"seed": 1, "drawn": state.drawn}
            reply = ask(bot, request)
            for filler in ("xx", "K"):
                for seat, cards in enumerate(request["dealt"], 1):
                    for slot in set(state.face_down(seat)) - set(
                        state.remembered(seat) * (seat == state.seat)
                    ):
                        cards[slot - 1] = filler
                assert ask(bot, request) == reply
            assert reply["odds"] == written(golf.policy(strategy, state))
            assert reply["seat"] == state.seat
            legal = {
                (word, slot) if slot else word
                for word, slots in reply["legal"].items()
                for slot in slots or [0]
            }
            assert legal == set(state.legal)
            state = state.after("draw" if reply["move"] == {"move": "draw"} else reply["move"])
        assert ask(bot, state.record)["scores"] == list(state.result)
