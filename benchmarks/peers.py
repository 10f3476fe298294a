"""Our nearest peers in one run. Only the solver's test is the same game on both sides.

python benchmarks/peers.py        needs the `benchmark` extra
"""

import json
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import eval7
import pyspiel
from measuring import folder, in_turn, seconds, show, show_machine

from cardodds import seka

SMALL = seka.Rules(max_bet=20, rounds=1)
TOLERANCE = 0.01


def throughput() -> Iterator[list[object]]:
    hand = [eval7.Card("Ah"), eval7.Card("Kh")]
    anything = eval7.HandRange("22+,A2+,K2+,Q2+,J2+,T2+,92+,82+,72+,62+,52+,42+,32")
    leduc = pyspiel.load_game("leduc_poker")

    def leduc_hands(count: int) -> None:
        bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
        for number in range(count):  # each hand is played out in C++
            pyspiel.evaluate_bots(leduc.new_initial_state(), bots, number)

    def rate(count: int, work: Any) -> float:
        return count / 1e6 / seconds(partial(work, count))

    contests = [
        (
            "heads-up sampled equity",
            "eval7, hold'em",
            partial(
                rate,
                100_000_000,
                lambda n: seka.equity("AhKh7d", method="sample", samples=n, threads=1),
            ),
            partial(
                rate, 2_000_000, lambda n: eval7.py_hand_vs_range_monte_carlo(hand, anything, [], n)
            ),
        ),
        (
            "heads-up hands, random players",
            "OpenSpiel, Leduc poker",
            partial(rate, 10_000_000, lambda n: seka.simulate("random", hands=n, threads=1)),
            partial(rate, 50_000, leduc_hands),
        ),
    ]
    for work, peer, ours, theirs in contests:
        ours()
        yield [work, peer, *in_turn(ours, theirs, 5)]


def their_policy(game: Any, saved: Path) -> Any:
    """Our saved strategy as an OpenSpiel policy. The export names each information set `HAND: HISTORY`."""
    solved = json.loads(saved.read_text())
    column = {hand.replace(" ", ""): index for index, hand in enumerate(solved["hands"])} | {
        "unseen": 0
    }
    table = {}

    def visit(state: Any) -> None:
        if state.is_terminal():
            return
        if not state.is_chance_node() and (key := state.information_state_string()) not in table:
            hand, history = key.split("-", 3)[3].split(":")
            moves = {
                action: f"{history} {state.action_to_string(action)}".strip()
                for action in state.legal_actions()
            }
            parts = {
                action: solved["strategy"][move][column[hand]] for action, move in moves.items()
            }
            table[key] = [(action, part / sum(parts.values())) for action, part in parts.items()]
        for action in state.legal_actions():
            visit(state.child(action))

    visit(game.new_initial_state())
    return pyspiel.TabularPolicy(table)


def solvers(scratch: Path) -> Iterator[list[object]]:
    solve = partial(seka.solve, rules=SMALL, sizes="min", exploitability=TOLERANCE)
    (row,) = solve(save=scratch / "small.json", efg=scratch / "small.efg").rows
    game = pyspiel.load_efg_game((scratch / "small.efg").read_text())
    policy = their_policy(game, scratch / "small.json")
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    exploitability = pyspiel.nash_conv(game, policy, True) / 2
    if max(abs(value - row["value"]), abs(exploitability - row["exploitability"])) > 1e-9:
        sys.exit(
            f"OpenSpiel finds {value} and {exploitability} for our strategy, and we find {row}"
        )
    ours = sorted(seconds(solve) for _ in range(5))[2]
    yield ["cardodds", row["value"], row["exploitability"], row["iterations"], ours]
    yield ["the same strategy, judged by OpenSpiel", value, exploitability, None, None]

    solver, iterations, spent = pyspiel.CFRPlusSolver(game), 0, 0.0
    while not iterations or pyspiel.nash_conv(game, solver.average_policy()) / 2 > TOLERANCE:
        started = time.perf_counter()  # only the iterations are timed, not the checks between them
        for _ in range(5):
            solver.evaluate_and_update_policy()
        iterations, spent = iterations + 5, spent + time.perf_counter() - started
    average = solver.average_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), average, -1, True)[0]
    yield ["OpenSpiel's CFR+", value, pyspiel.nash_conv(game, average) / 2, iterations, spent]
    yield ["its time over ours", None, None, None, spent / ours]


if __name__ == "__main__":
    show_machine()
    show(["work", "peer", "ours, M/s", "theirs, M/s", "ratio"], throughput())
    with folder() as place:
        show(["solver", "value", "exploitability", "iterations", "s"], solvers(place), decimals=4)
