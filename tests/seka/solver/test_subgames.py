"""`solve` at a full table: its threads, checkpoint, file and chart, and solving again from a position."""

import base64
import io
import json
import zlib
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from cardodds import InputError, Interrupted, seka, stored
from cardodds.seka.rules.moves import BET, BLIND, FOLD, LOOK, RAISE, Move
from cardodds.seka.rules.position import Position
from cardodds.seka.rules.scoring import ranking_of
from cardodds.seka.solver.multiway import cfr
from cardodds.seka.solver.multiway.card_removal import buckets_of
from cardodds.seka.solver.multiway.seka_game import SekaGame
from cardodds.seka.solver.registry import REGISTRY
from cardodds.seka.solver.rounding import PERCENT
from cardodds.seka.solver.solved_tree import SolvedTree, root_at
from cardodds.seka.solver.storage import archive
from cardodds.seka.solver.subgames import multiway_policy, resolve_subgame
from cardodds.seka.strategy.bet_sizes import abstract_moves
from cardodds.seka.strategy.heuristics import fallback_policy
from cardodds.seka.strategy.probabilities import move_probabilities, node_of
from cardodds.seka.strategy.tree import OFF_TREE

RULES = seka.Rules(max_bet=25, rounds=1)
FLAGS = "--max-bet 25 --rounds 1"
RELEASED = Path(__file__).parents[2] / "released"
RELEASED_LOSSES = [-1.3208828, 0.1023583, 1.3053756]
pytestmark = pytest.mark.slow


def solve(**options):
    return seka.solve(
        **{"players": 4, "rules": RULES, "iterations": 8, "by": "hand", "threads": 1} | options
    )


def solution_of(start, sizes, iterations):
    """A plan, and the strategy that plays it."""
    groups, fallback = (
        buckets_of(ranking_of(start.rules)),
        fallback_policy(start.rules, start.hand.players),
    )
    solver = cfr.MultiwaySolver(
        SekaGame.of(start, sizes, [fallback] * start.hand.players, groups.example), groups.deals
    )
    for _ in range(iterations):
        solver.iterate()
    plan = SolvedTree.of(solver, root_at(start))
    return plan, multiway_policy([plan], start.rules, sizes, fallback)


def node_at(play, position):
    return node_of(play, position, position.seat)


def played(position, *moves):
    for move in moves:
        position = position.after(Move(*move))
    return position


def test_a_rare_line_is_dropped_unless_it_leads_to_one_that_the_others_have_learnt(monkeypatch):
    """Seat 1 always bets blind, but the others must still know what to do if it looks and bets."""
    start, sizes = Position.start(seka.Rules(rounds=1), 3), ("min", "max")
    monkeypatch.setattr("cardodds.seka.solver.solved_tree._RAREST", 0)
    _, whole = solution_of(start, sizes, 60)
    monkeypatch.setattr("cardodds.seka.solver.solved_tree._RAREST", 0.03)
    _, play = solution_of(start, sizes, 60)
    assert play.blind[0] > 0.98 and play.tree.size < whole.tree.size / 2
    assert node_at(play, played(start, (LOOK,), (BET, 10))) != OFF_TREE


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("solved") / "three.json"
    return path, solve(players=3, iterations=150, by="game", save=path)


@pytest.mark.parametrize("branches", [2**14, 5])
def test_any_threads_give_the_same_bytes(tmp_path, monkeypatch, branches):
    monkeypatch.setattr(cfr, "_MAX_BRANCHES", branches)
    for threads in (1, 2, 5):
        solve(
            rules=None,
            threads=threads,
            save=tmp_path / f"{threads}.json",
            checkpoint=tmp_path / f"{threads}.zip",
        )
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 2
    assert solve(seed=1).rows != solve().rows


def test_a_flipped_bit_in_a_checkpoint_is_refused_or_does_no_harm(tmp_path):
    """Those of release 1.1 were compressed. A zip has bits that nothing reads."""
    path, rules = tmp_path / "run", seka.Rules(lowest="T", max_bet=10, rounds=1, blinds=False)
    options = {"players": 3, "rules": rules, "iterations": 50, "checkpoint": path}
    solve(**options)
    for good in (path.read_bytes(), (RELEASED / "solver-checkpoint-1.1.0.zip").read_bytes()):
        path.write_bytes(good)
        rows, refused = solve(**options).rows, 0
        for place in [
            *range(0, len(good), len(good) // 25),
            *range(len(good) - 150, len(good), 10),
        ]:
            path.write_bytes(
                good[:place] + bytes([good[place] ^ 1 << place % 8]) + good[place + 1 :]
            )
            try:
                assert solve(**options).rows == rows
            except InputError as error:
                refused += "damaged" in str(error)
        assert refused > 20


def test_a_full_tree_stops_growing(monkeypatch):
    monkeypatch.setattr(cfr, "MAX_NODES", 300)
    assert (
        290 < len(solution_of(Position.start(seka.Rules(), 3), ("min", "max"), 10)[0].move) <= 300
    )


def test_an_interrupted_run_resumes_to_the_same_bytes(tmp_path):
    def stop(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted):
        solve(checkpoint=tmp_path / "run", save=tmp_path / "resumed.json", progress=stop)
    assert 1 < json.loads(bytes(np.load(tmp_path / "run")[archive.ABOUT]))["iterations"] < 8
    assert not (tmp_path / "resumed.json").exists()
    shares = []
    solve(checkpoint=tmp_path / "run", save=tmp_path / "resumed.json", progress=shares.append)
    solve(save=tmp_path / "straight.json")
    assert (tmp_path / "resumed.json").read_bytes() == (tmp_path / "straight.json").read_bytes()
    assert shares == sorted(shares) and shares[0] > 0.3


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_refused_and_kept(tmp_path):
    path = tmp_path / "run"
    solve(checkpoint=path)
    good = path.read_bytes()
    for options, message in [
        ({"players": 3}, "players"),
        ({"seed": 5}, "seed"),
        ({"iterations": 2}, "already holds"),
    ]:
        with pytest.raises(InputError, match=message):
            solve(checkpoint=path, **options)
    middle = len(good) // 2
    for damaged in (
        b"",
        b"{}",
        good[:middle],
        good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :],
    ):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            solve(checkpoint=path)
        assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("settings", "stacks"),
    [({}, None), ({}, (35, 200, 60)), ({"showdown": "pairwise", "rounds": 2}, None)],
)
def test_the_table_plays_every_node_of_the_plan_as_the_plan_says(settings, stacks):
    start, sizes = (
        Position.start(seka.Rules(**{"max_bet": 45, "rounds": 1} | settings), 3, stacks),
        ("min", "22", "max"),
    )
    (plan, play), hands = (
        solution_of(start, sizes, 10),
        np.flatnonzero(ranking_of(RULES).deck.dealt)[::97],
    )
    waiting = [(start, 0)]
    for position, node in waiting:
        if not plan.arity[node]:
            assert position.is_over or position.may_blind or node_at(play, position) == OFF_TREE
            continue
        odds, children = (
            move_probabilities(play, position, hands),
            plan.first[node] + np.arange(plan.arity[node]),
        )
        for move, child in zip(abstract_moves(position, sizes), children, strict=True):
            assert plan.move[child] == move.code
            assert np.allclose(odds.get(move, 0), plan.parts[child, play.bucket[hands]] / PERCENT)
            ways = position.successors(move)
            waiting += zip(
                ways, plan.first[child] + np.arange(plan.arity[child]) if ways[1:] else [child]
            )
    assert len(waiting) > 100


def test_other_amounts_are_read_as_a_near_size_and_far_larger_ones_leave_the_tree():
    start = Position.start(seka.Rules(blinds=False), 3)
    play = solution_of(start, ("min", "20", "30"), 10)[1]
    nodes = {bet: node_at(play, played(start, (BET, bet))) for bet in range(10, 101)}
    for size, amounts in [(10, range(10, 15)), (20, range(15, 26)), (30, range(26, 61))]:
        assert [bet for bet in nodes if nodes[bet] == nodes[size]] == list(amounts)
    assert {nodes[bet] for bet in range(61, 101)} == {OFF_TREE}


def test_a_saved_file_wins_in_the_simulator_what_was_worked_out(saved):
    path, report = saved
    rows = seka.simulate(
        str(path), players=3, rules=RULES, hands=300_000, rotate=False, seed=1, threads=1
    ).rows
    for row, worked_out in zip(rows, report.details["Seats"], strict=True):
        assert row["mean_net"] == pytest.approx(worked_out["value"], abs=4 * row["mean_net_se"])
    assert report.rows[0]["exploitability"] < 0.3


def test_a_saved_file_plays_with_replays_stacks_and_fewer_players_but_no_more(saved):
    path, replays = str(saved[0]), seka.Rules.load(RULES, ties="replay", buy_in=0.1)
    for options in (
        {"players": 2},
        {"players": 3, "stack": 45},
        {"players": 3, "sessions": 100, "stack": 90},
    ):
        rows = seka.simulate(
            [path, "random"],
            rules=replays,
            seed=1,
            threads=1,
            **{"hands": 9999} if len(options) < 3 else {},
            **options,
        ).rows
        assert rows[0]["mean_net"] > 0
    with pytest.raises(InputError, match="up to 3"):
        seka.simulate(path, players=4, rules=RULES)
    with pytest.raises(InputError, match="solved for the rules"):
        seka.simulate(path, players=3)


def rewritten(content, name, kind, change):
    array = np.frombuffer(zlib.decompress(base64.b64decode(content[name])), kind).copy()
    return {name: base64.b64encode(zlib.compress(change(array).astype(kind).tobytes())).decode()}


def assert_each_is_refused(content, edits, folder):
    for number, edit in enumerate([{}, *edits]):
        stored.save(
            path := folder / f"{number}.json", "solved strategy", content["format"], content | edit
        )
        with pytest.raises(InputError, match="damaged") if edit else nullcontext():
            REGISTRY.resolve(str(path), seka.Rules.load(**content["rules"]), 3)


def test_a_released_file_that_was_edited_is_refused(tmp_path):
    content = json.loads((RELEASED / "solved-2-blinds.json").read_text())
    del content["checksum"]
    edits = [
        {name: junk}
        for name in ("players", "nodes", "roots", "group", "first", "parts", "fallback")
        for junk in (None, -1, 10**12, "AAAA", [[]], {})
    ]
    edits += [
        rewritten(content, name, kind, change)
        for name, kind in [("first", "<i4"), ("arity", "<i4"), ("parts", "u1"), ("group", "u1")]
        for change in (lambda a: a + 100, lambda a: -a, lambda a: a[:-1], lambda a: np.tile(a, 2))
    ]
    edits += [
        rewritten(content, "move", "<i4", change)
        for change in (lambda a: -a, lambda a: a * 0 + BLIND)
    ]
    edits += [
        {"fallback": content["fallback"] | {name: junk}}
        for name in ("moves", "odds")
        for junk in ([], [[1]], [1], [[-1.0]] * 9)
    ]
    assert_each_is_refused(content, edits, tmp_path)


def test_a_file_that_was_edited_is_refused(saved, tmp_path):
    def packed(name, array):
        archive.write(file := io.BytesIO(), None, arrays | {name: array})
        return {"arrays": base64.b64encode(file.getvalue()).decode()}

    def shifted(name, field, by):
        array = arrays[name].copy()
        (array[field] if field else array)[...] += by
        return packed(name, array)

    content = json.loads(saved[0].read_text())
    del content["checksum"]
    arrays = dict(np.load(io.BytesIO(base64.b64decode(content["arrays"]))))
    del arrays[archive.ABOUT]
    edits = [{name: junk} for name in ("arrays", "rules") for junk in (None, -1, "AAAA", [[]])]
    edits += [
        packed(name, junk)
        for name, array in arrays.items()
        for junk in (array[None], np.zeros(3, np.int8))
    ]
    edits += [packed(name, array[:-1]) for name, array in arrays.items() if name != "roots"]
    fields = [(name, "") for name in ("entries", "odds", "group", "blind", "join")]
    fields += [("nodes", each) for each in arrays["nodes"].dtype.names] + [
        ("edges", "next"),
        ("roots", "node"),
    ]
    edits += [shifted(*field, 10**6) for field in fields] + [
        shifted("moves", "", by) for by in (-100, 2**30)
    ]
    assert_each_is_refused(content, edits, tmp_path)


def test_the_released_file_and_checkpoint_still_open(tmp_path):
    rules = seka.Rules(lowest="T", max_bet=10, rounds=1, blinds=False)
    rows = seka.exploit(str(RELEASED / "solved-2.json"), players=3, rules=rules).rows
    assert [row["loss"] for row in rows] == pytest.approx(RELEASED_LOSSES, abs=1e-6)
    (tmp_path / "run").write_bytes((RELEASED / "solver-checkpoint-1.zip").read_bytes())
    solve(
        players=3,
        rules=rules,
        iterations=100,
        checkpoint=tmp_path / "run",
        save=tmp_path / "again.json",
    )
    assert seka.exploit(str(tmp_path / "again.json"), players=3, rules=rules).rows[0][
        "loss"
    ] == pytest.approx(RELEASED_LOSSES[0], abs=0.01)


def test_solving_again_answers_an_amount_from_outside_the_tree_by_the_ranges_given():
    rules, ranking = seka.Rules(), ranking_of(seka.Rules())
    position = played(Position.start(rules, 4), (BLIND,), (LOOK,), (FOLD,), (RAISE, 37), (FOLD,))
    medium, level = (
        np.flatnonzero(
            ranking.holding == ranking.holdings.index(ranking.holding_named(["Ah", "Kh", "7d"]))
        ),
        ranking.level,
    )
    folds = []
    for raisers in (level > level[medium[0]], level < level[medium[0]]):
        reach = np.ones((4, len(level)))
        reach[2] = raisers
        play = resolve_subgame(position, reach, ("min", "max"), 30_000)
        folds.append(move_probabilities(play, position, medium).get(Move(FOLD), np.zeros(1)).mean())
        assert node_at(play, played(position, (RAISE, 74))) != OFF_TREE
    assert folds[0] > 0.6 and folds[1] < 0.1
    assert play.digest == resolve_subgame(position, reach, ("min", "max"), 30_000).digest


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--players 7", "from 2 to 6"),
        ("--players 3 --stack 10", "nothing to solve"),
        ("--against odds --against odds --players 2", "raise --players"),
        ("--against odds --players 3 --stack 5,99", "your own stack"),
        ("--trust 1", "--against"),
        ("--against odds --trust 1.5", "trust"),
        ("--against odds --efg a.efg", "no --against"),
        ("--players 3 --efg a.efg", "heads-up"),
        ("--players 3 --exploitability 1", "--iterations"),
        ("--players 3 --iterations 0", "iterations"),
        ("--players 3 --max-bet none", "--max-bet"),
        (f"--players 3 --sizes {','.join(map(str, range(10, 27)))}", "limit is 16"),
        ("--players 3 --save a.json --checkpoint a.json", "two names"),
        ("--players 3 --checkpoint nowhere/a", "does not exist"),
    ],
)
def test_refusals(cli, words, message):
    assert message in cli(f"seka solve {words}").error


def test_the_new_columns_follow_the_released_ones(cli):
    for players in (2, 3):
        (row,) = cli(
            f"seka solve {FLAGS} --no-blinds --players {players} --iterations 5 --format csv"
        ).rows
        assert list(row)[7:9] == ["exploitability_se", "method"]
        assert (row["iterations"], row["method"], row["complete"]) == ("5", "exact", "true")
        assert sum(float(row[f"value_seat{seat + 1}"]) for seat in range(players)) == pytest.approx(
            0, abs=1e-9
        )
        assert {"value_se", f"gain_seat{players}_se", "seed", "rules", "version"} <= set(row)
