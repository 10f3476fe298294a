"""The deal passes between single hands where the strategies differ."""

from pathlib import Path

import pytest

from cardodds import batch, golf, seka
from helpers import read_log

games = pytest.mark.parametrize("game", [golf, seka], ids=["golf", "seka"])
UNLIKE = ["threshold", "random", "random"]
PLAN = 'command = "seka simulate"\nhands = 300\nseed = 1\nstrategy = ["odds", "caller"]\n'


def test_the_first_seat_does_not_make_the_better_strategy_lose():
    def mean_net(**options):
        report = seka.simulate(["equilibrium", "odds"], method="exact", **options)
        return report.rows[0]["mean_net"]

    assert mean_net(rotate=False) < 0 < mean_net()


@games
@pytest.mark.parametrize(("strategies", "passes"), [(UNLIKE, True), (["random"] * 3, False)])
def test_the_deal_passes_only_where_the_strategies_differ(game, strategies, passes):
    def simulated(**options):
        return game.simulate(strategies, hands=300, seed=1, **options)

    assert simulated() == simulated(rotate=passes)
    assert simulated().rows != simulated(rotate=not passes).rows


@games
@pytest.mark.parametrize("options", [{}, {"rotate": False}])
def test_deal_replays_the_hand_of_simulate_with_the_same_options(game, options, tmp_path):
    game.simulate(UNLIKE, hands=5, seed=1, log=tmp_path / "log.jsonl", **options)
    replayed = game.deal(UNLIKE, hand=5, seed=1, **options).meta["record"]
    assert replayed == read_log(tmp_path / "log.jsonl")[4]
    assert replayed.get("players") == (None if options else [2, 3, 1])


def test_each_stack_moves_with_its_player(tmp_path):
    seka.simulate(["odds", "caller"], stack="30,90", hands=2, seed=1, log=tmp_path / "log.jsonl")
    assert [hand["stacks"] for hand in read_log(tmp_path / "log.jsonl")] == [[30, 90], [90, 30]]


def test_a_plan_passes_the_deal(tmp_path):
    (tmp_path / "plan.toml").write_text(PLAN)
    single = seka.simulate(["odds", "caller"], hands=300, rotate=True, seed=1)
    assert batch(tmp_path / "plan.toml").rows == single.rows


@pytest.mark.parametrize("game", ["golf", "seka"])
def test_a_checkpoint_supplies_the_seating_that_is_not_given(cli, game):
    command = f"{game} simulate -s threshold -s random --seed 1 --format csv --hands"
    cli(f"{command} 300 --no-rotate --checkpoint run.json")
    resumed = cli(f"{command} 500 --checkpoint run.json")
    assert resumed.rows == cli(f"{command} 500 --no-rotate").rows
    assert "keep their seats" in resumed.err
    assert "it has rotate" in cli(f"{command} 900 --rotate --checkpoint run.json").error


def test_a_plans_checkpoint_does_so_too(cli):
    Path("fixed.toml").write_text(PLAN + "rotate = false")
    Path("plan.toml").write_text(PLAN)
    Path("passing.toml").write_text(PLAN + "rotate = true")
    fixed = cli("batch fixed.toml --checkpoint run.json --format csv")
    resumed = cli("batch plan.toml --checkpoint run.json --format csv")
    assert resumed.rows == fixed.rows
    assert "keep their seats" in resumed.err
    assert "another run" in cli("batch passing.toml --checkpoint run.json").error
