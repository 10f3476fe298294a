"""Counts, rules files and users' strategies."""

import re
from functools import partial

import pytest

from cardodds import InputError, golf, seka
from cardodds.inputs.validators import COUNT
from helpers import read_log, run


@pytest.mark.parametrize(
    "text",
    [
        "1000000",
        "1_000_000",
        "1,000,000",
        "1e6",
        "1M",
        "1m",
        "1000k",
        "0.001B",
        " 1E+6 ",
        1e6,
        10**6,
    ],
)
def test_ways_to_write_a_million(text):
    assert COUNT.read("hands", text) == 10**6


@pytest.mark.parametrize(
    "text",
    [
        "0",
        "-5",
        "1.5",
        "1,5M",
        "1,00",
        "0,500",
        "1e16",
        "1e999",
        "nan",
        "",
        "1MM",
        "١٢",
        True,
        "9" * 5000,
    ],
)
def test_bad_counts(text):
    with pytest.raises(InputError, match="hands must be a count"):
        COUNT.read("hands", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_rules_file_however_it_is_saved(tmp_path, encoding, newline):
    text = 'preset = "svara"\nMax-Bet = "none"\nrake_percent = 2.9\nlowest = 7\n[pair_points]\n10 = 20\n'
    (tmp_path / "club.toml").write_text(text, encoding, newline=newline)
    expected = seka.Rules.load(
        "svara", max_bet=None, rake_percent="2.9", pair_points={"T": 20}, ante=4
    )
    assert seka.Rules.load(tmp_path / "club.toml", ante=4) == expected


def test_values_change_only_the_ranks_named_and_flags_add_to_a_file(tmp_path):
    (tmp_path / "club.toml").write_text("values = { J = 20 }")
    rules = golf.Rules.load(tmp_path / "club.toml", values="K=-2")
    assert (rules.values["J"], rules.values["Q"], rules.describe()) == (
        20,
        10,
        "classic values=J=20,K=-2",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("maxbet = 5", "unknown setting 'maxbet'. Did you mean max_bet"),
        ("ante = 1.5", "ante must be a whole number"),
        ("ante = true", "ante must be"),
        ("blinds = 'maybe'", "true or false"),
        ("joker = '6'", "joker must be a card"),
        ("pair_points = { X = 4 }", "'X' is not a rank"),
        ("trips_points = { 6 = 34 }", "deck starts at 7"),
        ("game = 'golf'", "rules for 'golf'"),
        ("format = 2", "upgrade"),
        ("", "is empty"),
        ("ties = “replay”", "line 1.*straight quotes"),
    ],
)
def test_bad_rules_files(tmp_path, text, message):
    (tmp_path / "club.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        seka.Rules.load(tmp_path / "club.toml")


def script(folder, text):
    (folder / "mine.py").write_text(text)
    return str(folder / "mine.py")


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        (
            seka,
            "def strategy(view):\n    if view.points == 31:\n        return 1 / 0\n    return 'fold'",
            "line 3: ZeroDivisionError.*three-suited 31",
        ),
        (
            seka,
            "def strategy(view):\n    if view.round == 1:\n        return 'stay'\n    return 'raise'",
            "line 4: 'raise' is not a legal move.*room=0",
        ),
        (seka, "def strategy(view):\n    return {'fold': 0.5, 'stay': 0.6}", "add up to 1.1"),
        (seka, "def strategy(view):\n    return ('bet', 2.5)", "an amount is"),
        (
            seka,
            "import random\ndef strategy(view):\n    return random.choice(['fold', 'stay'])",
            "answered differently",
        ),
        (seka, "def strategy(view):\n    raise SystemExit", "line 2: SystemExit"),
        (
            golf,
            "def strategy(view):\n    return 'draw'",
            "line 2: 'draw' is not a legal move.*drawn=True",
        ),
        (
            golf,
            "def strategy(view):\n    return ('take', 'K')",
            r"\('take', 'K'\) is not a legal move",
        ),
        (golf, "def strategy(view):\n    pass", "None is not a legal move"),
        (golf, "def strategy(view):\n    return view.hidden", "line 2: AttributeError"),
        (golf, "\ndef strategy(view:\n", "line 2: SyntaxError"),
        (golf, "def one(view): pass\ndef two(view): pass", "name one of one, two"),
    ],
)
def test_a_faulty_strategy_is_reported_before_any_hand(tmp_path, game, text, message):
    with pytest.raises(InputError, match=f"mine.py.*{message}"):
        game.simulate.prepare(script(tmp_path, text))


def test_a_named_function_with_parameters(tmp_path):
    path = script(
        tmp_path,
        "def other(view): pass\ndef bets(view, size=10, first=False):\n"
        "    return ('bet', size) if first and 'bet' in view.legal else 'fold'",
    )
    for spec in (f"{path}:bets,size=33,first=true", f"{path}:bets:size=33,first=true"):
        assert seka.deal(spec).rows[0]["paid"] == 33
    assert seka.deal(f"{path}:bets,size=9999,first=true").rows[0]["paid"] == 100
    for spec, message in [
        (":bets,sise=3", "Did you mean size"),
        (":bets,size=big", "must be a number"),
        (":bet", "Did you mean bets"),
    ]:
        with pytest.raises(InputError, match=message):
            seka.deal(path + spec)


def test_a_function_sees_the_situation_that_the_log_shows(tmp_path):
    """The function spells what it sees into the amounts that it bets."""

    def teller(view, most):
        if "blind" in view.legal:
            return {"blind": 0.5, "look": 0.5}
        if "join" in view.legal:
            return "join"
        if "bet" in view.legal:
            return ("bet", 10 + view.points + view.players_left)
        return "stay" if view.price < most else "fold"

    rules = seka.Rules(ties="replay")
    seka.simulate(
        partial(teller, most=0.3),
        players=3,
        hands=2000,
        rules=rules,
        seed=1,
        log=tmp_path / "log.jsonl",
    )
    records = read_log(tmp_path / "log.jsonl")
    looked = [record for record in records if record["moves"][0]["move"] != "blind"]
    assert 900 < len(looked) < 1100 and '"join"' in (tmp_path / "log.jsonl").read_text()
    for record in looked:
        bet, reply = record["moves"][0]["paid"], record["moves"][1]["move"]
        assert bet == 13 + seka.score(record["dealt"][0]).rows[0]["points"]
        assert reply == ("call" if bet / (30 + 2 * bet) < 0.3 else "fold")


def test_a_wrong_keyword_in_the_api_is_named():
    with pytest.raises(InputError, match=re.escape("unknown option 'sead'. Did you mean seed?")):
        golf.simulate(sead=1)


@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_dice_rolled_in_one_rare_position_are_noticed(tmp_path, module):
    text = f"import {module} as dice\ndef strategy(view):\n"
    text += "    return 'blind' if 'blind' in view.legal and dice.random() < 1e-9 else 'stay'"
    result = run("seka", "simulate", "-s", script(tmp_path, text))
    assert result.returncode == 2 and "draws random numbers" in result.stderr
