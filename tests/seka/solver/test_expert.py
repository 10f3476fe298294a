"""`expert`, on small games and with a fraction of its usual effort."""

import logging
from types import SimpleNamespace

import pytest

from cardodds import seka
from cardodds.seka.solver import expert as solved
from cardodds.seka.strategy.expert import rule
from helpers import HASTY_VISITS

SMALL = seka.Rules(max_bet=40, rounds=1)
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def brief_and_kept_apart(hasty_expert, monkeypatch, tmp_path):
    """Other tests write to the real cache at the same time."""
    monkeypatch.setattr(solved, "VISITS", 150_000)
    monkeypatch.setattr(solved, "cache", SimpleNamespace(folder=lambda: tmp_path))


def edges(strategies, field, players, rules):
    rows = seka.compare(strategies, field=field, players=players, rules=rules, deals=30_000, seed=1, threads=1).rows
    return [row["edge"] for row in rows]


def test_heads_up_it_loses_little_to_bets_of_any_size():
    sizes, rules = "min,12,13,17,20,21,26,33,max", seka.Rules.load(SMALL, blinds=False)
    expert, equilibrium = (
        sum(row["loss"] for row in seka.exploit(name, sizes=sizes, rules=rules).rows) / 2
        for name in ("expert", "equilibrium")
    )
    assert expert < 0.5 < 1 < equilibrium


@pytest.mark.parametrize(
    ("players", "rules"),
    [(3, SMALL), (7, SMALL), (4, seka.Rules.load("bulgarian", rounds=1)), (4, seka.Rules.load("russian"))],
)
def test_it_beats_the_other_strategies_and_they_do_not_beat_it(players, rules, monkeypatch):
    monkeypatch.setattr(solved, "VISITS", 3000 * players**3)
    for field in ("odds", "threshold", "caller", "random"):
        assert edges("expert", field, players, rules)[0] > 0, field
    assert max(edges(["odds", "threshold", "threshold:stay=21,raise=22"], "expert", players, rules)) < 0.6


def test_with_no_largest_bet_it_is_solved_for_moderate_ones():
    assert edges("expert", "threshold", 3, seka.Rules(max_bet=None, rounds=1))[0] > 1


def test_it_is_solved_once_and_again_if_the_cache_is_damaged(caplog, monkeypatch, tmp_path):
    monkeypatch.setattr(solved, "VISITS", HASTY_VISITS)
    rules, shares = seka.Rules.load(SMALL, ante=21), []
    with caplog.at_level(logging.INFO, "cardodds"):
        first = solved.expert(rules, 3, shares.append)
        replaying = solved.expert(seka.Rules.load(rules, ties="replay", buy_in=0.1), 3, shares.append)
        assert caplog.text.count("Solving") == 1 and shares == sorted(shares) and shares[-1] > 0.9
        (path,) = tmp_path.iterdir()
        path.write_text(path.read_text()[:-50])
        assert solved.expert(rules, 3, shares.append).digest == first.digest and caplog.text.count("Solving") == 2
    assert replaying.policy.digest == first.policy.digest and replaying.join[2, 0] == 1


def test_where_shows_are_private_it_follows_its_rule():
    rules = seka.Rules.load("russian")
    assert solved.expert(rules, 3, None).digest == rule(rules, 3).digest
