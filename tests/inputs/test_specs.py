"""Users' own strategies, named by a file or passed as a function."""

from functools import partial

import pytest

from cardodds import InputError, golf, seka
from helpers import read_log, run


def script(folder, text):
    (folder / "mine.py").write_text(text)
    return str(folder / "mine.py")


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        (
            seka,
            "def strategy(view):\n    if view.points == 31:\n        return 1 / 0\n"
            "    return 'fold'",
            "line 3: ZeroDivisionError.*three-suited 31",
        ),
        (
            seka,
            "def strategy(view):\n    if view.round == 1:\n        return 'stay'\n"
            "    return 'raise'",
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
    """The function encodes what it sees in the amounts that it bets."""

    def encoder(view, most):
        if "blind" in view.legal:
            return {"blind": 0.5, "look": 0.5}
        if "join" in view.legal:
            return "join"
        if "bet" in view.legal:
            return ("bet", 10 + view.points + view.players_left)
        return "stay" if view.price < most else "fold"

    rules = seka.Rules(ties="replay")
    seka.simulate(
        partial(encoder, most=0.3),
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


@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_random_numbers_drawn_in_one_rare_position_are_noticed(tmp_path, module):
    text = f"import {module} as chance\ndef strategy(view):\n"
    text += "    return 'blind' if 'blind' in view.legal and chance.random() < 1e-9 else 'stay'"
    result = run("seka", "simulate", "-s", script(tmp_path, text))
    assert result.returncode == 2 and "draws random numbers" in result.stderr
