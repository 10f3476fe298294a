"""`bot` plays as `policy` does, from what the mover can see, and no request stops it."""

import io
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from cardodds import golf, seka
from cardodds.golf.commands.bot import bot as golf_bot
from cardodds.seka.commands.bot import bot as seka_bot
from helpers import GOLF_EXAMPLE, ROOT, SEKA_READER, start

BET = {
    "dealt": ["xx xx xx", "Ah Kh 7d"],
    "moves": [{"move": "bet", "paid": 10}],
    "stacks": [500, 500],
    "seed": 1,
}
SMALL_DECK = {
    "lowest": "T",
    "joker": "Tc",
    "trips_points": {},
    "pair_points": {},
}  # so that ties are common


def ask(bot, request):
    return json.loads(bot.reply(json.dumps(request)))


def written(odds):
    return {
        move if isinstance(move, str) else "{}={}".format(*move): chance
        for move, chance in odds.items()
    }


def as_the_mover_knows_it(state, others):
    """The record, with `others` in place of every other hand, and of the mover's own before they look."""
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
            assert others == [reply] * 2 and reply["odds"] == pytest.approx(
                written(seka.policy(strategy, state))
            )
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
            assert (
                reply["odds"] == written(golf.policy(strategy, state))
                and reply["seat"] == state.seat
            )
            legal = {
                (word, slot) if slot else word
                for word, slots in reply["legal"].items()
                for slot in slots or [0]
            }
            assert legal == set(state.legal)
            state = state.after("draw" if reply["move"] == {"move": "draw"} else reply["move"])
        assert ask(bot, state.record)["scores"] == list(state.result)


def test_a_seed_fixes_the_move_and_seeds_follow_the_odds():
    bot = seka_bot("aggressive:bluff=0.3")
    request = BET | {"dealt": ["xx xx xx", "7h 8d 9s"]}
    moves = [
        ask(bot, request | {"seed": seed})["move"]["move"] for seed in [*range(500), *range(20)]
    ]
    assert moves[:20] == moves[500:] and 120 < moves[:500].count("raise") < 180
    assert len({ask(bot, request | {"seed": None})["move"]["move"] for _ in range(80)}) == 2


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


def test_every_line_gets_one_reply_and_none_ends_the_bot(cli, monkeypatch):
    bad = [
        b"",
        b"oops",
        b"[1]",
        b"\xff\xfe",
        b"[" * 99_999,
        b"x" * 4_500_000,
        b'{"id": NaN}',
        b'{"id": "\\udc80"}',
    ]
    changes = [
        {"dealt": ["Ah Kh 7d", "xx xx xx"]},
        {"moves": [{"move": "call"}]},
        {"seed": -1},
        {"rules": "a.toml"},
    ]
    bad += [json.dumps(BET | each).encode() for each in changes]
    good = json.dumps(BET | {"id": ["стол", 7]}, ensure_ascii=False).encode()
    lines = [
        b'\xef\xbb\xbf{"id": 0, "ready": true}',
        *(line for each in bad for line in (each, good)),
    ]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"\r\n".join(lines))))
    result = cli("seka bot caller")
    ready, *replies = (
        json.loads(line, parse_constant=pytest.fail) for line in result.out.splitlines()
    )
    assert (result.code, ready, len(replies)) == (0, {"id": 0, "ready": True}, 2 * len(bad))
    assert all(set(reply) == {"id", "error"} for reply in replies[::2])
    legal = {"fold": None, "call": None, "raise": [20, 100]}
    call = {
        "id": ["стол", 7],
        "seat": 2,
        "move": {"move": "call", "paid": 10},
        "odds": {"call": 1},
        "legal": legal,
    }
    assert replies[1::2] == [call] * len(bad)


def test_a_bad_start_is_refused_and_a_card_that_was_seen_must_be_given(cli):
    assert (
        "unknown strategy" in cli("golf bot nobody").error
        and "players" in cli("seka bot odds --players 12").error
    )
    request = {
        "dealt": ["xx xx xx xx", "5 6 xx xx"],
        "top": "9",
        "moves": [{"move": "flip", "slot": 3}],
    }
    assert "seat 1's card in slot 3" in ask(golf_bot("flip"), request)["error"]


@pytest.mark.slow
def test_a_reply_comes_before_the_next_request_and_a_strategys_prints_stay_out_of_it(tmp_path):
    (tmp_path / "loud.py").write_text(
        "def play(view):\n    print(view.seat)\n    return view.legal[-1 if view.history else 1]"
    )
    child = start("seka", "bot", tmp_path / "loud.py", "--no-blinds", stdin=subprocess.PIPE)
    for number in range(3):
        print(json.dumps(BET | {"id": number}), file=child.stdin, flush=True)
        assert json.loads(child.stdout.readline())["id"] == number
    assert (child.communicate(timeout=60)[0], child.returncode) == ("", 0)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_node_client_plays_a_hand_that_passes_check(tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["node", ROOT / "docs" / "examples" / "bot_client.mjs"]
    (tmp_path / "log.jsonl").write_bytes(subprocess.check_output(command, env=env, timeout=120))
    assert seka.check(tmp_path / "log.jsonl").notes == ["Hands checked: 1. With a fault: 0."]
    assert (
        b"ended with code 2"
        in subprocess.run([*command, "nobody"], env=env, timeout=120, capture_output=True).stderr
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bots", "audits"])
def test_the_benchmarks_of_bot_and_audit_run(name):
    printed = subprocess.check_output(
        [sys.executable, ROOT / "benchmarks" / f"{name}.py", "--quick"], encoding="utf-8"
    )
    assert "| golf" in printed and "| seka" in printed
