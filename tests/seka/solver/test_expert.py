"""`expert` where it is solved on first use: on small games, with a fraction of its effort."""

import numpy as np
import pytest

from cardodds import seka
from cardodds.runs.threads import Threads
from cardodds.seka.solver import expert as module
from cardodds.seka.solver import subgames
from cardodds.seka.solver.expert import expert, solving_notice
from cardodds.seka.solver.registry import REGISTRY
from helpers import read_log
from twins import seka_judge

SMALL = seka.Rules(max_bet=40, rounds=1)
NOTICE = "expert has to be solved"
pytestmark = pytest.mark.usefixtures("hasty_expert", "cached_solutions")


def no_progress(share):
    pass


def edges(strategies, field, players, rules):
    table = {"field": field, "players": players, "rules": rules}
    rows = seka.compare(strategies, deals=30_000, seed=1, threads=1, **table).rows
    return [row["edge"] for row in rows]


@pytest.mark.slow
def test_heads_up_it_loses_little_to_bets_of_any_size(monkeypatch):
    monkeypatch.setattr(module, "VISITS", 400_000)
    rules = seka.Rules.load(SMALL, blinds=False)

    def mean_loss(strategy):
        rows = seka.exploit(strategy, sizes="min,12,13,17,20,21,26,33,max", rules=rules).rows
        return np.mean([row["loss"] for row in rows])

    assert mean_loss("expert") < 0.75
    assert mean_loss("equilibrium") > 3


@pytest.mark.slow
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
    monkeypatch.setattr(module, "VISITS", 400_000 * players)
    for field in ("odds", "threshold", "caller", "random"):
        # Even an equilibrium loses a little to two players of `odds`.
        least = -0.25 if (field, players) == ("odds", 3) else 0
        assert edges("expert", field, players, rules)[0] > least, field
    challengers = ["odds", "threshold", "threshold:stay=21,raise=22"]
    assert max(edges(challengers, "expert", players, rules)) < 0.6


@pytest.mark.slow
def test_with_no_largest_bet_it_is_solved_for_moderate_ones(monkeypatch):
    monkeypatch.setattr(module, "VISITS", 150_000)
    assert edges("expert", "threshold", 3, seka.Rules(max_bet=None, rounds=1))[0] > 1


def test_it_is_solved_once_and_again_if_the_cache_is_damaged(caplog, cached_solutions):
    shares = []
    assert NOTICE in solving_notice(SMALL, 3)
    first = expert(SMALL, 3, shares.append, threads=1)
    assert shares == sorted(shares) and shares[-1] > 0.9
    assert solving_notice(SMALL, 3) is None
    with_unused_setting = seka.Rules.load(SMALL, buy_in=0.1)
    assert expert(with_unused_setting, 3, no_progress).digest == first.digest
    assert caplog.text.count(NOTICE) == 1

    (path,) = cached_solutions.iterdir()
    assert path.stat().st_size < 500_000
    path.write_bytes(path.read_bytes()[:-50])
    assert expert(SMALL, 3, no_progress, threads=1).digest == first.digest
    assert caplog.text.count(NOTICE) == 2


def test_the_wait_is_announced_once_even_where_stderr_is_no_terminal(cli):
    command = "seka simulate -s expert -s expert:join=0 --hands 9 --max-bet 20 --rounds 1"
    first = cli(command)
    assert first.err.count(NOTICE) == 1 and " seconds" in first.err
    assert NOTICE not in first.out
    assert NOTICE not in cli(command).err


def test_seven_players_at_a_preset_solve_only_the_deals_to_seven(monkeypatch):
    solved_tables = set()

    def solver(rules, players, to_solve, **options):
        solved_tables.update(subgame.start.hand.players for subgame in to_solve)
        return subgames.SubgameSolver(rules, players, to_solve, **options)

    monkeypatch.setattr(module, "SubgameSolver", solver)
    rules = seka.Rules.load("russian")
    seven = expert(rules, 7, no_progress, threads=1)
    assert solved_tables == {7}
    assert set(seven.tree.roots["players"]) == set(range(2, 8))
    assert seven.tree.size > expert(rules, 6, no_progress).tree.size


@pytest.mark.slow
@pytest.mark.parametrize("stop_at", [0.2, 0.7])
def test_an_interrupted_first_solve_goes_on_where_it_stopped(
    stop_at, monkeypatch, cached_solutions
):
    def stop(share):
        if share > stop_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(module, "VISITS", 150_000)
    rules = seka.Rules.load(SMALL, ties="replay")
    straight = expert(rules, 3, no_progress, threads=1)
    next(cached_solutions.iterdir()).unlink()
    with pytest.raises(KeyboardInterrupt):
        expert(rules, 3, stop, threads=1)
    (unfinished,) = cached_solutions.iterdir()
    held = unfinished.read_bytes()

    shares = []
    assert expert(rules, 3, shares.append, threads=1).digest == straight.digest
    assert shares[0] > stop_at

    (finished,) = cached_solutions.iterdir()
    finished.unlink()
    unfinished.write_bytes(held[: len(held) // 2])
    assert expert(rules, 3, no_progress, threads=1).digest == straight.digest


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["export expert -o out.json", "simulate -s expert --hands 9", "advise 21"]
)
def test_it_is_solved_on_the_threads_that_were_asked_for(cli, command, monkeypatch):
    counts = []
    monkeypatch.setattr(subgames, "Threads", lambda count: counts.append(count) or Threads(count))
    assert cli(f"seka {command} --players 3 --max-bet 20 --rounds 1 --threads 3").code == 0
    assert counts == [3]


@pytest.mark.parametrize(("join", "answer"), [(0, "decline"), (1, "join")])
def test_it_joins_replays_as_it_is_told(join, answer, tmp_path):
    log = tmp_path / "log.jsonl"
    seka.simulate(f"expert:join={join}", players=3, rules="russian", hands=2000, seed=1, log=log)
    moves = set()
    for hand in read_log(log):
        for replay in hand.get("replays", ()):
            moves.update(move["move"] for move in replay["moves"])
    assert moves & {"join", "decline"} == {answer}


def test_its_revision_changes_with_its_moves(monkeypatch):
    """If this fails, raise REVISION and record both. Caches and checkpoints go by it alone."""
    monkeypatch.setattr(module, "VISITS", 150_000)
    rules = seka.Rules.load(SMALL, ties="replay", showdown="pairwise")
    assert (module.REVISION, expert(rules, 3, no_progress).digest) == (5, "ac4d09b73500")


@pytest.mark.slow
def test_a_judge_that_knows_only_the_rules_gains_little_from_it_and_much_from_odds(monkeypatch):
    monkeypatch.setattr(module, "VISITS", 3_000_000)
    odds = REGISTRY.resolve("odds", SMALL, 3).build(no_progress)
    best = seka.exploit("odds", players=3, rules=SMALL).rows[2]["loss"]
    own = seka.simulate("odds", players=3, rules=SMALL, seed=1).rows[2]["mean_net"]
    found, _ = seka_judge.gain(odds, SMALL, 3, 2, 100_000, seka_judge.MIN_OR_MOST)
    assert 0.7 * (best - own) < found < best - own + 0.3

    policy = expert(SMALL, 3, no_progress)
    for stacks in (None, [500, 50, 500]):
        assert seka_judge.gain(policy, SMALL, 3, 2, 100_000, stacks=stacks)[0] < 0.2 * found
