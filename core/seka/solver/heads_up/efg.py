"""The game in Gambit's extensive-form format, written the way that OpenSpiel's strict reader needs."""

from collections.abc import Callable, Iterator

import numpy as np

from ....errors import InputError
from ....files import FilePath, atomic_write
from ...rules.isomorphism import hand_classes
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from .tree import GameTree, deal_counts

MAX_NODES = 60_000_000  # the usual game has a copy of its tree for each of 20,000 pairs of classes


def check_export(rules: Rules, nodes: int) -> None:
    if (total := nodes * np.count_nonzero(deal_counts(ranking_of(rules)))) > MAX_NODES:
        raise InputError(
            f"--efg would write {total:,} nodes, and the limit is {MAX_NODES:,}; "
            "use fewer --sizes, a lower --max-bet or fewer --rounds"
        )


def export(path: FilePath, rules: Rules, tree: GameTree, progress: Callable[[float], None]) -> None:
    """An information set is named `HAND: HISTORY`, with `unseen` for the hand before a blind."""
    ranking = ranking_of(rules)
    counts, level = deal_counts(ranking), ranking.level[hand_classes(ranking).example]
    names = [
        ranking.deck.write_hand(hand).replace(" ", "") for hand in hand_classes(ranking).example
    ]
    pairs, total = np.argwhere(counts).tolist(), int(counts.sum())
    deals = " ".join(
        f'"{names[one]}-{names[other]}" {counts[one, other]}/{total}' for one, other in pairs
    )
    order = list(_depth_first(tree, 0))
    sets: list[dict[str, int]] = [{}, {}]
    outcomes: dict[str, int] = {}
    lines: dict[tuple[int, int], str] = {}

    def line(index: int, case: int) -> str:
        """`case` is the mover's class or, at a leaf, how the showdown goes for seat 1."""
        node, seat = tree.nodes[index], tree.nodes[index].state.seat
        if not node.children:
            payoffs = f"{tree.game.payoff[index, 0, case]:z.12g} {tree.game.payoff[index, 1, 2 - case]:z.12g}"
            return f't "" {outcomes.setdefault(payoffs, len(outcomes) + 1)} "" {{ {payoffs} }}\n'
        name = f"{'unseen' if node.state.may_blind else names[case]}: {' '.join(map(str, node.history))}".strip()
        moves = " ".join(f'"{move}"' for move in tree.moves(node))
        return f'p "" {seat + 1} {sets[seat].setdefault(name, len(sets[seat]) + 1)} "{name}" {{ {moves} }} 0\n'

    actors = tree.game.actor[order].tolist()
    with atomic_write(path) as file:
        file.write(
            f'EFG 2 R "Heads-up Seka, {rules.describe()}" {{ "Seat 1" "Seat 2" }}\n""\n\n'.encode()
        )
        file.write(f'c "" 1 "deal" {{ {deals} }} 0\n'.encode())
        for done, (one, other) in enumerate(pairs):
            progress(done / len(pairs))
            cases = (
                one,
                other,
                int(np.sign(level[one] - level[other])) + 1,
            )  # a leaf's actor, -1, picks the last
            keys = [(index, cases[actor]) for index, actor in zip(order, actors)]
            file.write(
                "".join(
                    lines.get(key) or lines.setdefault(key, line(*key)) for key in keys
                ).encode()
            )


def _depth_first(tree: GameTree, index: int) -> Iterator[int]:
    yield index
    for child in tree.nodes[index].children:
        yield from _depth_first(tree, child)
