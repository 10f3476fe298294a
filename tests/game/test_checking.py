"""A log is read a line at a time, and no line can do worse than give one fault."""

import gzip
import io
import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logged_hands import (
    GOLF,
    RELEASED,
    SEKA,
    TABLES,
    changed,
    faults,
    paths_in,
    problems,
    seka_records,
    write_log,
)

from cardodds import golf, seka
from cardodds.game.checking import logged_hands
from cardodds.inputs.text import TextFile
from cardodds.seka.logs.referee import referee
from helpers import csv_rows


@pytest.mark.parametrize(
    ("game", "path", "value", "problem"),
    [
        (seka, ("dealt", 1, 0), "Ah", "Ah appears twice"),
        (seka, ("dealt", 1, 0), "2h", "2h is not in the deck"),
        (seka, ("moves", 1, "seat"), 1, "move 2: seat 1 plays out of turn"),
        (seka, ("moves", 1, "seat"), "2", "move 2: seat '2' is not a number"),
        (
            seka,
            ("moves", 1, "paid"),
            19,
            "move 2: ('raise', 19) is not legal; seat 2 may play fold, call, raise=20..100",
        ),
        (seka, ("moves", 3, "paid"), 15, "move 4: seat 2's call has paid 15, and it should be 25"),
        (
            seka,
            ("moves",),
            SEKA["moves"][:3],
            "the moves stop before the hand is over: seat 2 is to play",
        ),
        (seka, ("moves",), SEKA["moves"] * 2, "move 5: 'bet' is not legal: the hand is over"),
        (seka, ("net", 1), -59, "net: seat 2's should be -60, not -59"),
        (seka, ("rake",), 3, "rake should be 0, not 3"),
        (seka, ("stacks",), [500, 50], "move 4: 'call' is not legal; seat 2 may play fold, all-in"),
        (seka, ("stacks",), [500], "stacks must give the chips of each of 2 seats"),
        (seka, ("players",), [1, 1], "players must name a different player"),
        (seka, ("rules",), "classic max_bet=20", "move 2: "),
        (seka, ("rules",), "club.toml", "rules: unknown preset 'club.toml'"),
        (
            seka,
            ("replays",),
            [{"dealt": SEKA["dealt"], "moves": []}],
            "the hand has 0 replays, not 1",
        ),
        (golf, ("dealt", 1), list("JJJ6"), "J appears 5 times"),
        (golf, ("moves", 3, "slot"), 2, "move 4: ('take', 2) is not a legal move"),
        (golf, ("scores", 2), 21, "scores: seat 3's should be 20, not 21"),
        (golf, ("forgot",), [[1], [], []], "these rules let nobody forget"),
        (golf, ("rules",), "classic values=A=5", "scores: seat 2's should be 18"),
    ],
)
def test_the_first_fault_is_named(tmp_path, game, path, value, problem):
    good = SEKA if game is seka else GOLF
    found = problems(
        tmp_path, game, [good, changed({path[0]: None} | good, path, lambda _: value), good]
    )
    assert found[::2] == [None, None] and problem in found[1]


@pytest.mark.parametrize(
    "line",
    [
        b"oops",
        b'{"hand":',
        b"[1]",
        b"\xff\xfe\x81",
        b"\0" * 99,
        b"[" * 99_999,
        b"9" * 9999,
        b"x" * 2_500_000,
    ],
    ids=lambda line: repr(line[:6]),
)
def test_a_line_that_is_no_hand_is_one_row(cli, monkeypatch, line):
    records = [SEKA | {"hand": 5}, SEKA | {"hand": 6}, SEKA | {"net": [0, 0]}]
    good, next_good, bad = (json.dumps(record).encode() for record in records)
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(b"\r\n".join([good, b"", line, next_good, bad])))
    )
    result = cli("seka check - --format csv")
    assert (result.code, [(row["line"], row["hand"]) for row in csv_rows(result.out)]) == (
        1,
        [("3", ""), ("5", "7")],
    )


def test_what_is_no_log_is_bad_input(cli, tmp_path):
    (tmp_path / "empty.jsonl").write_text("\n")
    (tmp_path / "log.jsonl.gz").write_bytes(gzip.compress(json.dumps(GOLF).encode()))
    (tmp_path / "pretty.json").write_text(json.dumps([GOLF, GOLF], indent=2))
    (tmp_path / "array.json").write_text(json.dumps([GOLF, GOLF]))
    (tmp_path / "object.json").write_text(json.dumps(GOLF, indent=2))
    for name, message in [
        ("log.jsonl.gz", "is compressed"),
        *[(f"{each}.json", "one hand on each line") for each in ("pretty", "array", "object")],
        ("empty.jsonl", "holds no hands"),
        ("log.csv", "holds no moves"),
        ("no.jsonl", "cannot read"),
    ]:
        assert message in cli("golf check", name).error


def test_a_hand_comes_with_the_state_before_each_move():
    for hand in logged_hands(
        TextFile(RELEASED / "seka-log-1.jsonl"), referee, seka.Rules.load("svara")
    ):
        moves = [
            move
            for deal in (hand.record, *hand.record.get("replays", []))
            for move in deal["moves"]
        ]
        assert [state.seat for state in hand.states] == [*(move["seat"] for move in moves), None]


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.sampled_from(["A", "Ah", "call"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["move", "dealt", "moves"]), inner)
    ),
    max_leaves=5,
)


@cache
def rich_records(game):
    if game is golf:
        return [
            GOLF | {"rules": "classic forget=0.5", "forgot": [[1], [], [2]], "totals": [1, 2, 3]}
        ]
    return [
        record | {"hand": 1, "session": 1, "players": list(range(9))}
        for record in seka_records(TABLES[3], 60)
        if "replays" in record
    ][:2]


@pytest.mark.parametrize("game", [golf, seka])
@settings(max_examples=8)
@given(junk=JUNK)
def test_junk_in_any_field_is_a_one_line_problem_at_worst(tmp_path, game, junk):
    records = [
        changed(record, path, lambda _: junk)
        for record in rich_records(game)[:1]
        for path in paths_in(record)
    ]
    assert records
    for _, _, problem in faults(tmp_path, game, records):
        assert 0 < len(problem) < 999 and "\n" not in problem


def test_a_servers_own_habits_get_a_message_that_says_what_to_write(tmp_path):
    exactly = SEKA | {"stacks": [500, 20], "moves": [SEKA["moves"][0], {"move": "all-in"}]}
    assert "cannot pay in full" in problems(tmp_path, seka, [exactly])[0]
    assert (
        'log "keep" or "reject"'
        in problems(tmp_path, golf, [GOLF | {"moves": [{"move": "draw"}]}])[0]
    )


@pytest.mark.parametrize("name", ["O'Neil стол\\1", "x" * 300, 'a "b", c', " 007"])
def test_a_hands_name_comes_back_as_it_came(cli, tmp_path, name):
    write_log(tmp_path, [SEKA | {"hand": name, "rake": 1}])
    assert csv_rows(cli("seka check log.jsonl --format csv").out)[0]["hand"] == name
