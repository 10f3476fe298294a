"""`expert`, on small games and with a fraction of its usual effort."""

import logging

import pytest

from cardodds import cache, seka
from cardodds.runs.threads import Threads
from cardodds.seka.solver import expert as solved
from cardodds.seka.solver import subgames
from cardodds.seka.solver.registry import REGISTRY
from helpers import HASTY_VISITS, read_log
from twins import seka_judge

SMALL = seka.Rules(max_bet=40, rounds=1)
pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def brief_and_kept_apart(hasty_expert, monkeypatch, tmp_path):
    """Other tests write to the real cache at the same time."""
    monkeypatch.setattr(solved, "VISITS", 150_000)
    monkeypatch.setattr(cache, "solution_path", tmp_path.joinpath)


def edges(strategies, field, players, rules):
    rows = seka.compare(
        strategies, field=field, players=players, rules=rules, deals=30_000, seed=1, threads=1
    ).rows
    return [row["edge"] for row in rows]


def test_heads_up_it_loses_little_to_bets_of_any_size(monkeypatch):
    monkeypatch.setattr(solved, "VISITS", 400_000)
    sizes, rules = "min,12,13,17,20,21,26,33,max", seka.Rules.load(SMALL, blinds=False)
    expert, equilibrium = (
        sum(row["loss"] for row in seka.exploit(name, sizes=sizes, rules=rules).rows) / 2
        for name in ("expert", "equilibrium")
    )
    assert expert < 0.75 < 3 < equilibrium


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (3, SMALL),
        (7, SMALL),
        (4, seka.Rules.load("bulgarian", rounds=1)),
        (4, seka.Rules.load("russian")),
    ],
)
def test_it_beats_the_other_strategies_and_they_do_not_beat_it(players, rules, monkeypatch):
    monkeypatch.setattr(solved, "VISITS", 400_000 * players)
    for field in ("odds", "threshold", "caller", "random"):
        least = (
            -0.25 if (field, players) == ("odds", 3) else 0
        )  # even an equilibrium loses a little to those two
        assert edges("expert", field, players, rules)[0] > least, field
    assert (
        max(edges(["odds", "threshold", "threshold:stay=21,raise=22"], "expert", players, rules))
        < 0.6
    )


def test_with_no_largest_bet_it_is_solved_for_moderate_ones():
    assert edges("expert", "threshold", 3, seka.Rules(max_bet=None, rounds=1))[0] > 1


def test_it_is_solved_once_and_again_if_the_cache_is_damaged(caplog, monkeypatch, tmp_path):
    monkeypatch.setattr(solved, "VISITS", HASTY_VISITS)
    rules, shares = seka.Rules.load(SMALL, ante=21), []
    with caplog.at_level(logging.INFO, "cardodds"):
        first = solved.expert(rules, 3, shares.append)
        assert (
            solved.expert(seka.Rules.load(rules, buy_in=0.1), 3, shares.append).digest
            == first.digest
        )
        assert caplog.text.count("Solving") == 1 and shares == sorted(shares) and shares[-1] > 0.9
        (path,) = tmp_path.iterdir()
        path.write_bytes(path.read_bytes()[:-50])
        assert (
            solved.expert(rules, 3, shares.append).digest == first.digest
            and caplog.text.count("Solving") == 2
        )


@pytest.mark.parametrize("stop_at", [0.2, 0.7])
def test_an_interrupted_first_solve_goes_on_where_it_stopped(stop_at, monkeypatch, tmp_path):
    def stop(share):
        if share > stop_at:
            raise KeyboardInterrupt

    rules, shares = seka.Rules.load(SMALL, ties="replay"), []
    straight = solved.expert(rules, 3, shares.append, 1)
    next(tmp_path.iterdir()).unlink()
    with pytest.raises(KeyboardInterrupt):
        solved.expert(rules, 3, stop, 1)
    (unfinished,) = tmp_path.iterdir()
    held = unfinished.read_bytes()
    shares.clear()
    assert (
        solved.expert(rules, 3, shares.append, 1).digest == straight.digest and shares[0] > stop_at
    )
    (finished,) = tmp_path.iterdir()
    finished.unlink()
    unfinished.write_bytes(held[: len(held) // 2])
    assert solved.expert(rules, 3, shares.append, 1).digest == straight.digest


@pytest.mark.parametrize(
    "command", ["export expert -o out.json", "simulate -s expert --hands 9", "advise 21"]
)
def test_it_is_solved_on_the_threads_that_were_asked_for(cli, command, monkeypatch):
    counts = []
    monkeypatch.setattr(solved, "VISITS", HASTY_VISITS)
    monkeypatch.setattr(subgames, "Threads", lambda count: counts.append(count) or Threads(count))
    assert cli(
        f"seka {command} --players 3 --max-bet 20 --rounds 1 --threads 3"
    ).code == 0 and counts == [3]


@pytest.mark.parametrize(("join", "answer"), [(0, "decline"), (1, "join")])
def test_it_joins_replays_as_it_is_told(join, answer, monkeypatch, tmp_path):
    monkeypatch.setattr(solved, "VISITS", HASTY_VISITS)
    rules = seka.Rules.load(SMALL, ties="replay")
    seka.simulate(
        f"expert:join={join}",
        players=3,
        rules=rules,
        hands=2000,
        seed=1,
        log=tmp_path / "log.jsonl",
    )
    made = {
        move["move"]
        for hand in read_log(tmp_path / "log.jsonl")
        for replay in hand.get("replays", ())
        for move in replay["moves"]
    }
    assert made & {"join", "decline"} == {answer}


def test_its_revision_changes_with_its_moves():
    """If this fails, raise REVISION and record both. Caches and checkpoints rely on it alone."""
    play = solved.expert(
        seka.Rules.load(SMALL, ties="replay", showdown="pairwise"), 3, lambda share: None
    )
    assert (solved.REVISION, play.digest) == (4, "eecf15cec1b3")


def test_a_judge_that_knows_only_the_rules_gains_little_from_it_and_much_from_odds(monkeypatch):
    monkeypatch.setattr(solved, "VISITS", 3_000_000)
    expert, odds = (
        REGISTRY.resolve(name, SMALL, 3).build(lambda share: None) for name in ("expert", "odds")
    )
    exact = seka.exploit("odds", players=3, rules=SMALL).rows[2]["loss"]
    own = seka.simulate("odds", players=3, rules=SMALL, seed=1).rows[2]["mean_net"]
    found, _ = seka_judge.gain(odds, SMALL, 3, 2, 100_000, seka_judge.MIN_OR_MOST)
    assert 0.7 * (exact - own) < found < exact - own + 0.3
    for stacks in (None, [500, 50, 500]):
        assert seka_judge.gain(expert, SMALL, 3, 2, 100_000, stacks=stacks)[0] < 0.2 * found
