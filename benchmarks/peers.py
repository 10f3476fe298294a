"""cardodds against its nearest peers, eval7 and OpenSpiel. Only the solvers play the same game.

python benchmarks/peers.py        needs the `benchmark` extra
"""

import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import eval7
import pyspiel
from measuring import folder, in_turn, seconds, show, show_machine

from cardodds import seka

SMALL_GAME = seka.Rules(max_bet=20, rounds=1)
TOLERANCE = 0.01  # the exploitability at which both solvers stop, in chips per hand
REPEATS = 5
ITERATIONS_PER_CHECK = 5  # of OpenSpiel's solver


def speed(work: Callable[[int], object], count: int) -> float:
    """Return millions of hands per second."""
    return count / 1e6 / seconds(partial(work, count))


def throughput() -> Iterator[list[object]]:
    """Yield rows that compare the speeds of sampling equities and of playing random hands."""
    hand = [eval7.Card("Ah"), eval7.Card("Kh")]
    any_hand = eval7.HandRange("22+,A2+,K2+,Q2+,J2+,T2+,92+,82+,72+,62+,52+,42+,32")
    leduc = pyspiel.load_game("leduc_poker")

    def seka_equity(count: int) -> None:
        seka.equity("AhKh7d", method="sample", samples=count, threads=1)

    def holdem_equity(count: int) -> None:
        eval7.py_hand_vs_range_monte_carlo(hand, any_hand, [], count)

    def seka_hands(count: int) -> None:
        seka.simulate("random", hands=count, threads=1)

    def leduc_hands(count: int) -> None:
        bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
        for number in range(count):  # each hand is played out in C++
            pyspiel.evaluate_bots(leduc.new_initial_state(), bots, number)

    contests = [
        (
            "heads-up sampled equity",
            "eval7, hold'em",
            partial(speed, seka_equity, 100_000_000),
            partial(speed, holdem_equity, 2_000_000),
        ),
        (
            "heads-up hands, random players",
            "OpenSpiel, Leduc poker",
            partial(speed, seka_hands, 10_000_000),
            partial(speed, leduc_hands, 50_000),
        ),
    ]
    for work, peer, ours, theirs in contests:
        ours()  # compiles
        yield [work, peer, *in_turn(ours, theirs, REPEATS)]


def as_move(text: str) -> str | tuple[str, int]:
    """Return a move of the exported game, such as `raise=20`, as the Python API writes it."""
    name, _, amount = text.partition("=")
    return (name, int(amount)) if amount else name


def as_openspiel_policy(game: Any, saved: Path) -> Any:
    """Return a strategy file from `seka solve --save` as a policy for the exported game."""
    table = {}

    def probabilities(state: Any, information_set: str) -> list[tuple[int, float]]:
        # OpenSpiel puts three numbers before the export's name, which is `HAND: HISTORY`.
        hand, history = information_set.split("-", 3)[3].split(":")
        cards = ["xx xx xx"] * 2
        cards[state.current_player()] = "Ah Kh Qh" if hand == "unseen" else hand
        ours = seka.State.of(cards, rules=SMALL_GAME)
        for move in history.split():
            ours = ours.after(as_move(move))
        by_move = seka.policy(saved, ours)
        return [
            (action, by_move.get(as_move(state.action_to_string(action)), 0.0))
            for action in state.legal_actions()
        ]

    def visit(state: Any) -> None:
        if state.is_terminal():
            return
        if not state.is_chance_node():
            information_set = state.information_state_string()
            if information_set not in table:
                table[information_set] = probabilities(state, information_set)
        for action in state.legal_actions():
            visit(state.child(action))

    visit(game.new_initial_state())
    return pyspiel.TabularPolicy(table)


def value_of(game: Any, policy: Any) -> float:
    """Return seat 1's chips per hand when both seats play the policy, by OpenSpiel."""
    return pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]


def solve_with_openspiel(game: Any) -> tuple[Any, int, float]:
    """Return CFR+'s policy, its iterations, and their seconds without the checks between them."""
    solver = pyspiel.CFRPlusSolver(game)
    iterations = 0
    spent = 0.0
    while not iterations or pyspiel.nash_conv(game, solver.average_policy()) / 2 > TOLERANCE:
        for _ in range(ITERATIONS_PER_CHECK):
            spent += seconds(solver.evaluate_and_update_policy)
        iterations += ITERATIONS_PER_CHECK
    return solver.average_policy(), iterations, spent


def solvers(scratch: Path) -> Iterator[list[object]]:
    """Yield rows that compare the solvers. Exit if OpenSpiel disputes our solution's figures."""
    saved = scratch / "small.json"
    exported = scratch / "small.efg"
    solve = partial(seka.solve, rules=SMALL_GAME, sizes="min", exploitability=TOLERANCE)
    (row,) = solve(save=saved, efg=exported).rows
    game = pyspiel.load_efg_game(exported.read_text())

    policy = as_openspiel_policy(game, saved)
    value = value_of(game, policy)
    exploitability = pyspiel.nash_conv(game, policy, True) / 2
    if max(abs(value - row["value"]), abs(exploitability - row["exploitability"])) > 1e-9:
        sys.exit(f"OpenSpiel finds {value} and {exploitability} for our strategy; we find {row}")
    our_seconds = statistics.median(seconds(solve) for _ in range(REPEATS))
    yield ["cardodds", row["value"], row["exploitability"], row["iterations"], our_seconds]
    yield ["the same strategy, judged by OpenSpiel", value, exploitability, None, None]

    policy, iterations, their_seconds = solve_with_openspiel(game)
    exploitability = pyspiel.nash_conv(game, policy) / 2
    yield ["OpenSpiel's CFR+", value_of(game, policy), exploitability, iterations, their_seconds]
    yield ["its time over ours", None, None, None, their_seconds / our_seconds]


def main() -> None:
    """Print both tables."""
    show_machine()
    show(["work", "peer", "ours, M/s", "theirs, M/s", "ratio"], throughput())
    with folder() as scratch:
        show(["solver", "value", "exploitability", "iterations", "s"], solvers(scratch), decimals=4)


if __name__ == "__main__":
    main()
