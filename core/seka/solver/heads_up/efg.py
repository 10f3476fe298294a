"""Export of the heads-up game in Gambit's extensive-form format, `.efg`.

The file starts with one chance node that deals a pair of hand classes. A whole copy of the betting
tree follows for each pair, depth first and one node to a line. Every line is written in full, as
OpenSpiel's strict reader requires.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ....errors import InputError
from ....files import FilePath, atomic_write
from ...rules.isomorphism import hand_classes
from ...rules.scoring import ranking_of
from ...rules.settings import Rules
from .cfr import LEAF
from .tree import GameTree, deal_counts

MAX_NODES = 60_000_000  # the default deck has 20,000 pairs of classes, each with its own tree


def check_export(rules: Rules, nodes: int) -> None:
    """Refuse to export a betting tree of this many nodes if the file would be too large."""
    total = nodes * np.count_nonzero(deal_counts(ranking_of(rules)))
    if total > MAX_NODES:
        raise InputError(
            f"--efg would write {total:,} nodes, and the limit is {MAX_NODES:,}; "
            "use fewer --sizes, a lower --max-bet or fewer --rounds"
        )


def export(path: FilePath, rules: Rules, tree: GameTree, progress: Callable[[float], None]) -> None:
    """Write the game to `path`.

    An information set is named `HAND: HISTORY`. HAND is an example of its class, or `unseen`
    while the player may still bet blind.
    """
    ranking = ranking_of(rules)
    examples = hand_classes(ranking).example
    levels = ranking.level[examples]
    names = [ranking.deck.write_hand(hand).replace(" ", "") for hand in examples]
    counts = deal_counts(ranking)
    total = int(counts.sum())
    pairs = np.argwhere(counts).tolist()
    deals = " ".join(
        f'"{names[first]}-{names[second]}" {counts[first, second]}/{total}'
        for first, second in pairs
    )
    title = f"Heads-up Seka, {rules.describe()}"
    writer = _TreeWriter(tree, names)
    with atomic_write(path) as file:
        file.write(f'EFG 2 R "{title}" {{ "Seat 1" "Seat 2" }}\n""\n\n'.encode())
        file.write(f'c "" 1 "deal" {{ {deals} }} 0\n'.encode())
        for done, (first, second) in enumerate(pairs):
            progress(done / len(pairs))
            showdown = int(np.sign(levels[first] - levels[second])) + 1
            file.write(writer.text_for_deal(first, second, showdown).encode())


class _TreeWriter:
    """Writes the betting tree for each deal, and numbers its information sets and outcomes.

    A node's line depends only on the class of the player to move or, at a leaf, on the showdown.
    Most lines therefore recur in many deals, and are cached.
    """

    def __init__(self, tree: GameTree, class_names: Sequence[str]) -> None:
        self._tree = tree
        self._class_names = class_names
        order = list(_depth_first(tree, 0))
        self._nodes_and_actors = list(zip(order, tree.game.actor[order].tolist()))
        self._information_sets: list[dict[str, int]] = [{}, {}]  # by seat
        self._outcomes: dict[str, int] = {}
        self._lines: dict[tuple[int, int], str] = {}

    def text_for_deal(self, first_class: int, second_class: int, showdown: int) -> str:
        """Return the tree's lines. `showdown` is 0 if seat 1 loses, 1 in a tie and 2 if it wins."""
        case_by_actor = {0: first_class, 1: second_class, LEAF: showdown}
        lines = []
        for index, actor in self._nodes_and_actors:
            key = (index, case_by_actor[actor])
            if key not in self._lines:
                self._lines[key] = self._leaf(*key) if actor == LEAF else self._decision(*key)
            lines.append(self._lines[key])
        return "".join(lines)

    def _leaf(self, index: int, showdown: int) -> str:
        payoff = self._tree.game.payoff[index]
        payoffs = f"{payoff[0, showdown]:z.12g} {payoff[1, 2 - showdown]:z.12g}"
        outcome = self._outcomes.setdefault(payoffs, len(self._outcomes) + 1)
        return f't "" {outcome} "" {{ {payoffs} }}\n'

    def _decision(self, index: int, hand_class: int) -> str:
        node = self._tree.nodes[index]
        seat = self._tree.game.actor[index]
        hand = "unseen" if self._tree.game.cardless[index] else self._class_names[hand_class]
        name = " ".join([f"{hand}:", *map(str, node.history)])
        numbers = self._information_sets[seat]
        number = numbers.setdefault(name, len(numbers) + 1)
        moves = " ".join(f'"{move}"' for move in self._tree.moves(node))
        return f'p "" {seat + 1} {number} "{name}" {{ {moves} }} 0\n'


def _depth_first(tree: GameTree, index: int) -> Iterator[int]:
    yield index
    for child in tree.nodes[index].children:
        yield from _depth_first(tree, child)
