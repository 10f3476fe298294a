"""Reading a trace: from the kernel's steps to the JSON of a log.

The text is that of `rules.records.record_of`, which `State` uses. It is put together from pieces
that are each encoded once, because most moves and cards come many times over.
"""

import json
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from ...engine.arrays import Array
from ...game.logs import compact_json, json_members, json_numbers
from ..rules.deck import Deck
from ..rules.hand import UNLIMITED_CHIPS
from ..rules.moves import LOOK, Step
from ..rules.scoring import ranking_of
from ..rules.settings import MAX_PLAYERS, Rules
from .buffers import DEALT, TABLE_FIGURES, Batch, Trace


def as_steps(steps: Array) -> list[Step]:
    """Return some rows of `Trace.steps` as `Step`s."""
    rows = steps[list(Step._fields)].tolist()
    return [tuple.__new__(Step, row) for row in rows]  # quicker than `Step._make`


def read_trace(rules: Rules, batch: Batch, trace: Trace, done: int) -> dict[int, str]:
    """Return, by index in the batch, the `json_members` of the first `done` hands of a trace.

    Hands that stopped at a question are left out.
    """
    endings = trace.endings[:done]
    ends = endings["steps_end"]
    starts = np.concatenate([[0], ends[:-1]])
    is_over = endings["question"] == 0
    indices = endings["index"][is_over]
    chips = batch.stacks[indices if len(batch.stacks) > 1 else np.zeros_like(indices)]
    sizes = np.count_nonzero(chips, axis=1)
    outcomes = batch.outcomes[batch.first_own_row + indices]

    steps = _TracedSteps(ranking_of(rules).deck, trace.steps[: ends[-1]])
    plays = steps.plays(batch.hands.T[indices], sizes, starts[is_over], ends[is_over])
    seats = len(batch.hands)
    nets = json_numbers(outcomes[:, :seats], sizes)
    rakes = outcomes[:, 2 * seats + TABLE_FIGURES.index("rake")].tolist()
    stacks = [""] * len(indices)
    if batch.stacks[0, 0] != UNLIMITED_CHIPS:
        stacks = [f',"stacks":{text}' for text in json_numbers(chips, sizes)]
    rules_entry = json_members(rules.for_logs())
    texts = {}
    for index, play, net, rake, stack in zip(indices.tolist(), plays, nets, rakes, stacks):
        rake_entry = f',"rake":{rake}' if rake else ""
        texts[index] = f',{play},"net":{net}{rake_entry}{stack}{rules_entry}'
    return texts


class _TracedSteps:
    """The steps of a trace, each with its JSON."""

    def __init__(self, deck: Deck, steps: Array) -> None:
        self._steps = steps
        self._hand_texts = _hand_texts(deck)
        is_logged = (steps["move"] != LOOK) & (steps["move"] != DEALT)
        fields = [steps[name][is_logged] for name in ("seat", "move", "paid", "loser")]
        self._moves = _move_texts(*fields)
        # [step]: how many moves are logged before it, and how many steps are of replays.
        self._moves_before = np.concatenate([[0], np.cumsum(is_logged)])
        self._replayed_before = np.concatenate([[0], np.cumsum(steps["replay"] > 0)])

    def plays(self, hands: Array, sizes: Array, starts: Array, ends: Array) -> list[str]:
        """Return the members `dealt`, `moves` and any `replays` of some hands.

        Each has the first `sizes[hand]` cards of `hands[hand, seat]`, and the steps from its
        start to its end.
        """
        first_deal_ends = ends - (self._replayed_before[ends] - self._replayed_before[starts])
        by_hand = zip(
            self._hand_texts.take(hands).tolist(),
            sizes.tolist(),
            self._moves_before[starts].tolist(),
            self._moves_before[first_deal_ends].tolist(),
        )
        plays = [
            _deal_members(dealt[:size], self._moves[first:last])
            for dealt, size, first, last in by_hand
        ]
        for hand in np.flatnonzero(first_deal_ends < ends).tolist():
            replays = self._replays(first_deal_ends[hand], ends[hand], sizes[hand])
            plays[hand] += f',"replays":[{",".join(replays)}]'
        return plays

    def _replays(self, start: int, end: int, players: int) -> list[str]:
        """Return the JSON of each replay in a run of steps."""
        rows = self._steps[start:end][["replay", "seat", "move", "paid"]].tolist()
        replays = []
        for _, group in groupby(rows, key=itemgetter(0)):
            dealt = ["null"] * players
            first = self._moves_before[start]
            for _, seat, move, cards in group:
                start += 1
                if move == DEALT:
                    dealt[seat] = self._hand_texts[cards]
            moves = self._moves[first : self._moves_before[start]]
            replays.append(f"{{{_deal_members(dealt, moves)}}}")
        return replays


def _deal_members(dealt: list[str], moves: list[str]) -> str:
    return f'"dealt":[{",".join(dealt)}],"moves":[{",".join(moves)}]'


def _move_texts(seats: Array, moves: Array, paid: Array, losers: Array) -> list[str]:
    """Return the JSON of some moves, given an array for each field of their `Step`s."""
    # A loser may be NOBODY, which is -1.
    keys = ((paid * DEALT + moves) * MAX_PLAYERS + seats) * (MAX_PLAYERS + 1) + losers + 1
    _, examples, which = np.unique(keys, return_index=True, return_inverse=True)
    fields = (field[examples].tolist() for field in (seats, moves, paid, losers))
    texts: list[str] = np.array(list(map(_move_text, *fields)), object).take(which).tolist()
    return texts


@lru_cache(maxsize=2**14)
def _move_text(seat: int, move: int, paid: int, loser: int) -> str:
    return compact_json(Step(0, seat, move, paid, 0, loser).logged())


@lru_cache(maxsize=8)
def _hand_texts(deck: Deck) -> Array:
    """Return the JSON of each hand's cards."""
    names = {name: json.dumps(name) for name in deck.names}
    hands = (",".join(names[card] for card in cards) for cards in deck.hand_names)
    return np.array([f"[{cards}]" for cards in hands], object)
