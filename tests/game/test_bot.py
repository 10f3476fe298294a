"""The protocol of `bot`: one reply to each line, and no request stops it."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cardodds import seka
from cardodds.golf.commands.bot import bot as golf_bot
from cardodds.seka.commands.bot import bot as seka_bot
from helpers import ROOT, start

BET = {
    "dealt": ["xx xx xx", "Ah Kh 7d"],
    "moves": [{"move": "bet", "paid": 10}],
    "stacks": [500, 500],
    "seed": 1,
}


def ask(bot, request):
    return json.loads(bot.reply(json.dumps(request)))


def test_a_seed_fixes_the_move_and_seeds_follow_the_odds():
    bot = seka_bot("aggressive:bluff=0.3")
    request = BET | {"dealt": ["xx xx xx", "7h 8d 9s"]}
    moves = [
        ask(bot, request | {"seed": seed})["move"]["move"] for seed in [*range(500), *range(20)]
    ]
    assert moves[:20] == moves[500:]
    assert 120 < moves[:500].count("raise") < 180
    assert len({ask(bot, request | {"seed": None})["move"]["move"] for _ in range(80)}) == 2


@pytest.mark.parametrize("key", ["hand", "session", "stacks"])
def test_one_seed_follows_the_odds_from_hand_to_hand(key):
    bot = seka_bot("aggressive:blind=0.3")
    first_move = {"dealt": ["xx xx xx", "xx xx xx"], "moves": [], "seed": 5}
    values = [[500, number] if key == "stacks" else number for number in range(100, 400)]
    moves = [ask(bot, first_move | {key: value})["move"]["move"] for value in values + values[:20]]
    assert moves[:20] == moves[300:]
    assert 65 < moves[:300].count("blind") < 115


def test_one_seed_varies_a_golf_move_between_matches_and_not_between_ids():
    bot = golf_bot("random")
    request = {"dealt": ["7 K xx xx", "xx xx xx xx"], "top": "9", "moves": [], "seed": 5}

    def distinct_moves(key):
        return {str(ask(bot, request | {key: number})["move"]) for number in range(30)}

    assert len(distinct_moves("match")) > 2
    assert len(distinct_moves("id")) == 1


@pytest.mark.parametrize("is_typed", [True, False])
def test_the_bot_says_that_it_is_waiting_only_at_a_terminal(cli, monkeypatch, is_typed):
    requests = io.TextIOWrapper(io.BytesIO())
    requests.isatty = lambda: is_typed
    monkeypatch.setattr("sys.stdin", requests)
    result = cli("seka bot caller")
    assert (result.out, "one JSON request" in result.err) == ("", is_typed)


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
    assert "unknown strategy" in cli("golf bot nobody").error
    assert "players" in cli("seka bot odds --players 12").error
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
    assert "| golf" in printed
    assert "| seka" in printed
