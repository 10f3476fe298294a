"""`join=auto` has no cliff, and keeps what earlier releases stored."""

import shutil

import numpy as np
import pytest

import release
from cardodds import seka
from cardodds.seka.solver import expert
from cardodds.seka.solver.storage import strategy_files
from cardodds.seka.strategy.joining import auto_joins, first_edition_joins, joining_edition


def mean_pot(**settings):
    rules = seka.Rules.load("russian", **settings)
    report = seka.simulate("odds", players=6, rules=rules, by="table", hands=200_000, seed=1)
    return report.rows[0]["value"]


@pytest.mark.parametrize("settings", [{"rake_percent": 0.1}, {"buy_in": 0.51}])
def test_a_slightly_worse_price_hardly_moves_the_pot(settings):
    assert mean_pot(**settings) == pytest.approx(mean_pot(), rel=0.02)


@pytest.mark.parametrize(
    "settings",
    [
        [{"buy_in": cents / 100} for cents in range(101)],
        [{"rake_percent": percent} for percent in range(101)],
        [{"rake_percent": percent, "buy_in": "share"} for percent in range(101)],
    ],
)
def test_the_chance_of_joining_falls_to_nothing_in_small_steps(settings):
    chances = [auto_joins(seka.Rules.load("russian", **each), 3)[2, 0] for each in settings]
    falls = -np.diff(chances)
    assert (chances[0], chances[-1]) == (1, 0)
    assert 0 <= falls.min() < falls.max() < 0.1


def test_a_common_rake_leaves_nothing_to_chance_so_that_the_graph_holds_its_replays():
    chances = auto_joins(seka.Rules.load("russian", rake_percent=10), 6)
    assert chances[2:, 0].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("preset", ["russian", "svara", "bulgarian"])
def test_the_presets_join_as_they_always_did(preset):
    rules = seka.Rules.load(preset)
    players = 10
    assert np.array_equal(auto_joins(rules, players), first_edition_joins(rules, players))
    assert joining_edition(rules, players) == ""


def test_a_checkpoint_whose_players_joined_otherwise_is_read_and_not_added_to(cli):
    path = shutil.copy(release.RELEASED / "seka-rake-checkpoint-1.json", ".")
    command = "seka simulate -s odds -s caller --players 4 --rules russian --rake-percent 5"
    command += f" --checkpoint {path} --format csv --hands"
    held = cli(f"{command} 500")
    assert held.rows[0]["mean_net"] == "7.026"
    assert "earlier edition of odds" in held.err
    more = cli(f"{command} 900")
    assert more.code == 2
    assert "cannot go on from its 500" in more.err


@pytest.mark.parametrize(
    ("strategy", "players", "ties", "changed"),
    [
        ("odds", 3, "replay", True),
        ("odds:join=0", 3, "replay", False),
        ("odds", 2, "replay", False),
        ("odds", 3, "split", False),
    ],
)
def test_only_play_that_changed_has_a_new_edition(strategy, players, ties, changed):
    rules = seka.Rules(ties=ties, rake_percent=5)
    work = seka.simulate.prepare(strategy, players=players, rules=rules)
    assert work.identity["strategies"] == [strategy] * players
    assert bool(work.identity["editions"]) == changed


def test_expert_is_solved_again_only_where_its_fallback_changed(monkeypatch):
    tables = [seka.Rules.load("russian", rake_percent=percent) for percent in (0, 5)]
    editions = [expert.edition(rules, 3) for rules in tables]
    monkeypatch.setattr(expert, "joining_edition", lambda rules, players: "")
    assert editions[0] == expert.edition(tables[0], 3)
    assert editions[1] != expert.edition(tables[1], 3)


def test_a_released_file_joins_as_it_did_and_a_new_one_has_no_cliff(tmp_path):
    path = str(release.RELEASED / "solved-3.json")
    solved_rules = seka.Rules.load("russian", max_bet=20, rounds=1)
    rules = seka.Rules.load(solved_rules, buy_in=0.51)
    identity = seka.simulate.prepare(path, players=3, stack="45,200,200", rules=rules).identity
    assert identity["strategies"][0] == f"{path} 61901a1cd3b9"  # as release 1.2.0 gave it
    released = strategy_files.load(path, rules, 3)
    assert released.join[2, 0] == 0
    new_path = str(tmp_path / "new.json")
    strategy_files.save(new_path, released, solved_rules, {})
    assert strategy_files.load(new_path, rules, 3).join[2, 0] == 1
