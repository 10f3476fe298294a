"""Every input gets a result or a one-line InputError.

For a long run, add `--hypothesis-profile long`.
"""

import hashlib
import json
import re
from contextlib import contextmanager
from copy import deepcopy
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardodds import InputError, batch, golf, seka, stored
from cardodds.game.play import Console
from cardodds.golf.commands.play import play as play_golf
from cardodds.seka.commands.play import play as play_seka
from helpers import ROOT

RELEASED = ROOT / "tests" / "released"
TINY = seka.Rules(max_bet=20, rounds=1)


def texts(*pieces):
    """Mostly near misses, built from the pieces of a grammar."""
    common = [
        *" ,:=+-._\t\n\"'0179e",
        "10",
        "21",
        "1e9",
        "9" * 30,
        "\0",
        "♥",
        "Т",
        "٣",
        "²",
        "\udc80",
        "İ",
    ]
    return st.text(max_size=12) | st.lists(
        st.sampled_from([*pieces, *pieces, *common]), max_size=9
    ).map("".join)


CARDS = texts(
    *(
        "Ah",
        "Kh",
        "7d",
        "6c",
        "10s",
        "xx",
        "joker",
        "A",
        "K",
        "random",
        "trips",
        "pair",
        "21+",
        "17-20",
        ":0.5",
        " vs ",
    ),
    *(
        "range=",
        "range=As9s9d,",
        "Ax",
        "xh",
        "??",
        "?",
        "Тч",
        "Кт",
        "7б",
        "т",
        "шаха",
        "[",
        "]",
        "21:30",
        "\ufe0f",
    ),
)
SCALARS = (
    st.integers(-3, 12)
    | st.integers()
    | st.floats()
    | st.booleans()
    | texts("none", "auto", "svara", "A=22", "7c", "{take}", "flip", "AhKh7d")
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("A7Kx"), inner, max_size=2)
    ),
    max_leaves=4,
)


@contextmanager
def answered_or_refused():
    try:
        yield
    except InputError as error:
        assert 0 < len(str(error)) < 2000 and "\n" not in str(error)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


@given(CARDS, CARDS)
def test_cards_and_ranges(one, other):
    for attempt in (
        lambda: golf.score(one),
        lambda: seka.score(one),
        lambda: golf.advise(up="2 3 4", top=one, seen=other),
        lambda: seka.equity([one, other], method="sample", samples=9),
        lambda: seka.equity("21+", dead=one),
        lambda: seka.equity([f"range={one}", f"range=Axxhxx,{other}"]),
    ):
        with answered_or_refused():
            attempt()


@given(
    st.sampled_from(["hands", "seed", "threads", "precision", "players", "by", "rotate"]),
    texts("k", "M", "B", "max") | VALUES,
)
def test_counts_and_options(name, value):
    with answered_or_refused():
        seka.simulate.prepare(**{name: value})
    with answered_or_refused():
        seka.odds.prepare(players=value, method="sample")
    with answered_or_refused():
        seka.solve.prepare(sizes=value, rules=TINY)


@given(
    texts(
        "blind ",
        "bet ",
        "call ",
        "raise ",
        "open ",
        "fold ",
        "look ",
        "bet=",
        "raise=",
        "max",
        "20 ",
    )
)
def test_histories(history):
    with answered_or_refused():
        seka.advise("AhKh7d", history=history, against="random", rules=TINY)


@given(
    st.sampled_from(["threshold:", "aggressive:", "odds:", "random", "", "x.py", "x.json"]),
    texts("take=", "stay=", "bluff=", "respect=", "raise=", "0.5"),
)
def test_strategy_options(name, options):
    for game in (golf, seka):
        with answered_or_refused():
            game.simulate(name + options, hands=9)


@pytest.mark.parametrize("game", [golf, seka])
@given(data=st.data())
def test_rules(tmp_path, game, data):
    settings = data.draw(
        st.dictionaries(
            st.sampled_from([*vars(game.Rules()), "preset", "format", "game"]), VALUES, max_size=2
        )
    )
    (tmp_path / "rules.toml").write_text(
        "".join(f"{key} = {toml(value)}\n" for key, value in settings.items())
    )
    with answered_or_refused():
        game.simulate("random", hands=9, rules=tmp_path / "rules.toml")


@given(
    st.sampled_from(
        ["golf simulate", "seka compare", "seka equity", "seka odds", "seka solve", "golf solve"]
    ),
    st.data(),
)
def test_plans(tmp_path, command, data):
    keys = st.sampled_from(
        [
            "strategy",
            "players",
            "hands",
            "rules",
            "take",
            "peek",
            "ante",
            "field",
            "seed",
            "by",
            "sizes",
            "dead",
            "all",
            "sweep",
        ]
    )
    options = data.draw(st.dictionaries(keys, VALUES, max_size=2))
    sweep = data.draw(st.dictionaries(keys, st.lists(VALUES, max_size=2), max_size=2))
    lines = {"command": command, "sweep": sweep, **options}
    (tmp_path / "plan.toml").write_text(
        "".join(f"{key} = {toml(value)}\n" for key, value in lines.items())
    )
    with answered_or_refused():
        batch(tmp_path / "plan.toml", dry_run=True)


@given(
    st.lists(
        CARDS
        | st.sampled_from(
            ["cards", "range", "id", "sep=", ";", ",", "\t", "\n", "\n", '"', "Ah Kh 7d", "6 6 K A"]
        ),
        max_size=12,
    ).map("".join),
    st.sampled_from(["utf-8", "utf-16", "utf-16-be", "cp1251"]),
    st.sampled_from(
        [
            {},
            {},
            {"encoding": "cp1252"},
            {"encoding": "utf-16"},
            {"columns": "1,2"},
            {"columns": "cards"},
        ]
    ),
)
def test_hand_lists(tmp_path, text, encoding, options):
    (tmp_path / "hands.csv").write_bytes(text.encode(encoding, "replace"))
    for command in (golf.score, seka.score, seka.equity.prepare):
        with answered_or_refused():
            command(file=tmp_path / "hands.csv", **options)


SIZES = st.sampled_from([3, 19, 21, 300, 980, 3000, 20_000])
NESTS = [("[", "1", "]"), ('{"a":', "1", "}"), ("[{},", "1", "]"), ("9", "", "9"), ("", '"', "a")]
TOML_NESTS = [
    ("{a=", "1", "}"),
    ("", "0x", "f"),
    ("", "1e", "9"),
    ("", "1.", "0"),
    ("", "1\na", ".a"),
    ("", "1\n[a", ".'a'"),
]


@given(
    st.sampled_from(["ante", "values", "format", "sweep.ante"]),
    st.sampled_from(NESTS + TOML_NESTS),
    SIZES,
    st.data(),
)
def test_deep_and_long_toml(tmp_path, key, nest, size, data):
    value = (
        nest[0] * size
        + nest[1]
        + nest[2] * size
        + data.draw(st.sampled_from(["", "", " = 1", "]"]))
    )
    (tmp_path / "rules.toml").write_text(f"{key} = {value}")
    (tmp_path / "plan.toml").write_text(f'command = "seka odds"\n{key} = {value}')
    with answered_or_refused():
        seka.odds(rules=tmp_path / "rules.toml")
    with answered_or_refused():
        batch(tmp_path / "plan.toml", dry_run=True)


def open_stored(name, path):
    if name == "solved-1":
        return seka.simulate(path, hands=9, rules=TINY)
    return seka.simulate(
        "random", hands=6000, rules=RELEASED / "seka-rules-1.toml", checkpoint=path
    )


@pytest.mark.parametrize("name", ["solved-1", "seka-checkpoint-1"])
@given(data=st.data())
def test_stored_files_with_bytes_changed(tmp_path, name, data):
    content = (RELEASED / f"{name}.json").read_bytes()
    at = data.draw(st.integers(0, len(content)))
    (tmp_path / "file.json").write_bytes(
        content[:at]
        + data.draw(st.binary(max_size=3))
        + content[at + data.draw(st.integers(0, 9)) :]
    )
    with answered_or_refused():
        open_stored(name, tmp_path / "file.json")


@pytest.mark.parametrize("name", ["solved-1", "seka-checkpoint-1"])
@given(data=st.data())
def test_stored_files_with_a_part_changed_and_a_fresh_checksum(tmp_path, name, data):
    document = json.loads((RELEASED / f"{name}.json").read_text())
    del document["checksum"]
    parent, key = {"": document}, ""
    while (
        isinstance(part := parent[key], dict | list)
        and part
        and (key == "" or data.draw(st.integers(0, 5)))
    ):
        parent, key = (
            part,
            data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part)))),
        )
    parent[key] = data.draw(VALUES | st.none())
    (tmp_path / "file.json").write_text(
        json.dumps(document | {"checksum": stored.json_digest(document)})
    )
    with answered_or_refused():
        open_stored(name, tmp_path / "file.json")


@pytest.mark.parametrize("name", ["solved-1", "seka-checkpoint-1"])
@given(st.sampled_from(NESTS), SIZES, st.data())
def test_deep_and_long_json(tmp_path, name, nest, size, data):
    document = json.loads((RELEASED / f"{name}.json").read_text())
    del document["checksum"]
    document[data.draw(st.sampled_from(sorted(document)))] = "@"
    value = nest[0] * size + nest[1] + nest[2] * size
    compact = json.dumps(document, sort_keys=True, separators=(",", ":")).replace('"@"', value)
    document["checksum"] = hashlib.sha256(compact.encode()).hexdigest()
    (tmp_path / "file.json").write_text(json.dumps(document).replace('"@"', value))
    with answered_or_refused():
        open_stored(name, tmp_path / "file.json")


LOGGED = {
    golf: {
        "dealt": ["xx 5h K 2", ["6", "7", "xx", "xx"]],
        "top": "9",
        "moves": [{"move": "keep", "slot": 2, "drawn": "4"}],
        **{
            "drawn": "A",
            "totals": [3, 4],
            "forgot": [[], [1]],
            "rules": "forget=0.5 holes=2",
            "match": 1,
            "hand": 2,
        },
    },
    seka: {
        "dealt": ["xx xx xx", "Ah Kh xx", ["7d", "8d", "9c"]],
        "moves": [
            *({"move": move} for move in ("bet", "call", "call")),
            {"move": "show", "loser": 3},
            {"move": "show"},
        ],
        "replays": [
            {"dealt": ["Ah Kh 7d", "xx xx xx", "xx xx xx"], "moves": [{"seat": 3, "move": "join"}]}
        ],
        **{
            "stacks": [90, 90, 90],
            "net": [0, 0, 0],
            "rules": "russian",
            "session": 1,
            "players": ["a", "b", "c"],
        },
    },
}


@pytest.mark.parametrize("game", [golf, seka])
@given(data=st.data())
def test_requests_and_logs_with_a_part_changed(tmp_path, game, data):
    bot = import_module(f"{game.__name__}.commands.bot").bot("random")
    record = deepcopy(LOGGED[game]) | {"id": 1, "seed": 1}
    assert "move" in json.loads(bot.reply(json.dumps(record)))
    for count in range(10):
        parent, key = {"": deepcopy(record)}, ""
        changed = parent[key]
        while (
            isinstance(part := parent[key], dict | list)
            and part
            and (key == "" or data.draw(st.integers(0, 3)))
        ):
            parent, key = (
                part,
                data.draw(
                    st.sampled_from(list(part) if isinstance(part, dict) else range(len(part)))
                ),
            )
        parent[key] = data.draw(VALUES | CARDS | st.none())
        error = json.loads(bot.reply(json.dumps(changed))).get("error", "")
        assert not re.match(r"\w+Error: ", error) and len(error) < 2000
        with (tmp_path / f"log{game.__name__}.jsonl").open("a" if count else "w") as log:
            print(json.dumps(changed), file=log)
    for command in (game.check, game.audit):
        with answered_or_refused():
            command(log.name)


MOVES = texts(
    "bet ",
    "call ",
    "fold ",
    "show",
    "raise",
    "tie=",
    "1,2 ",
    "deal=",
    "join ",
    "AhKh7d ",
    "max",
    "trips",
)
HISTORIES = st.builds(
    str.__add__, st.sampled_from(["", "bet call show ", "bet call show tie=1,2 "]), MOVES
)


@given(
    st.lists(
        st.sampled_from(["1", "2", "21", "AhKh7d"]) | CARDS | HISTORIES, min_size=3, max_size=7
    ),
    HISTORIES,
)
def test_notebooks(tmp_path, cells, history):
    text = f"seat;cards;history;players;stacks;net\n{';'.join(cells)}\n1;{cells[1]};{history}"
    (tmp_path / "night.csv").write_text(text, "utf-8", "replace")
    with answered_or_refused():
        seka.review(
            tmp_path / "night.csv",
            against="caller",
            samples=1,
            rules=seka.Rules.load("russian", max_bet=20),
        )


@given(st.lists(MOVES | texts("take", "d", "k", "f ", "r", "2", "3", "y", "hint"), max_size=6))
def test_whatever_is_typed_in_play_is_a_move_or_is_asked_again(lines):
    for play, options in (
        (play_golf, {"against": "flip"}),
        (play_seka, {"against": "caller", "rules": TINY}),
    ):
        typed = iter([*lines, "quit"])
        play(
            Console(lambda text: None, lambda prompt, typed=typed: next(typed)),
            seed=1,
            threads=1,
            **options,
        ).run()
