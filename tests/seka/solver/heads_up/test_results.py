"""Exact heads-up figures, held against sampled ones and against the solver."""

import pytest

from cardodds import InputError, seka
from cardodds.seka.solver.heads_up import results as heads_up

SMALL = seka.Rules(max_bet=40, rounds=2)


def reads_the_table(view):
    if "blind" in view.legal:
        return {"blind": 0.25, "look": 0.75}
    if "raise" in view.legal and view.points >= 21 - len(view.history):
        return {("raise", view.bet * 2 + view.seat): 0.7, "stay": 0.3}
    return "stay" if view.points >= 15 or view.pot > 60 else "fold"


def likes_hearts(view):
    return "stay" if any(card[1] == "h" for card in view.cards) else "fold"


def assert_agree(exact, sampled):
    for one, other in zip(exact.rows, sampled.rows, strict=True):
        assert one["seed"] is None
        for name, value in one.items():
            if f"{name}_se" in one:
                assert one[f"{name}_se"] == 0
                unseen = (
                    3 * max(1, abs(value)) / other.get("hands", 10**5)
                )  # an event too rare to have come up
                assert value == pytest.approx(
                    other[name], abs=4.5 * other[f"{name}_se"] or unseen
                ), (name, one)
            elif name == "net_sd":
                assert value == pytest.approx(other[name], rel=0.03)
            elif name not in ("seed", "hands", "deals") and not name.endswith("_se"):
                assert value == other[name]


@pytest.mark.slow
@pytest.mark.parametrize("by", ["player", "hand", "table"])
@pytest.mark.parametrize(
    ("strategies", "options", "settings"),
    [
        (["aggressive", "odds"], {}, {}),
        (
            ["random", "aggressive"],
            {"rotate": True, "stack": "45,90"},
            {"max_bet": 30, "rake_percent": 7.5},
        ),
        (["caller", "aggressive"], {"stack": "8, 500"}, {"rake_percent": 10, "rake_cap": 1}),
        (["aggressive", "caller"], {"rotate": True}, {"showdown": "called", "call": "difference"}),
        (
            ["caller", "aggressive:stay=11"],
            {},
            {"showdown": "pairwise", "lowest": "9", "rounds": 2},
        ),
        (["equilibrium", reads_the_table], {"rotate": True}, {"max_bet": 40, "rounds": 2}),
    ],
)
def test_simulate_agrees_with_its_samples(strategies, options, settings, by):
    options = {**options, "by": by, "rules": seka.Rules(**settings)}
    sampled = seka.simulate(strategies, hands="300k", seed=3, threads=1, **options)
    assert_agree(seka.simulate(strategies, method="exact", **options), sampled)
    assert "method" not in sampled.meta["options"]


@pytest.mark.parametrize("field", [None, "caller"])
def test_compare_agrees_with_its_samples(field):
    options = {"field": field, "stack": "70,200", "rules": seka.Rules(rake_percent=10)}
    names = ["odds", "aggressive", "threshold:stay=27"]
    exact, sampled = (
        seka.compare(names, method=each, seed=1, threads=1, **options)
        for each in ("exact", "sample")
    )
    assert_agree(exact, sampled)
    assert [row["strategy"] for row in exact.details["Ranking"]] == [
        row["strategy"] for row in sampled.details["Ranking"]
    ]


def test_the_equilibrium_has_its_solved_value():
    first, second = seka.simulate("equilibrium", method="exact", rules=SMALL).rows
    assert (
        first["mean_net"]
        == pytest.approx(seka.solve(sizes="min,max", rules=SMALL).rows[0]["value"])
        == -second["mean_net"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 3}, "two players"),
        ({"stack": 100, "length": 5}, "--method exact and --sessions"),
        ({"log": "hands.jsonl"}, "--method exact and --log"),
        ({"rules": "svara"}, "--ties split"),
        ({"strategies": "random"}, "more than 2,000 positions"),
        (
            {"strategies": [likes_hearts, "caller"]},
            "likes_hearts plays hands of equal worth differently",
        ),
    ],
)
def test_what_cannot_be_exact_is_refused(options, message, monkeypatch):
    monkeypatch.setattr(heads_up, "MAX_POSITIONS", 2000)
    with pytest.raises(InputError, match=message):
        seka.simulate(method="exact", **options)
