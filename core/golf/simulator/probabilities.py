"""Any strategy's move probabilities in one `State`, for `policy`, `bot` and `play`."""

from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.policy import PolicyTable
from ...errors import InputError
from ...game.callbacks import FunctionCaller, StrategyFunction
from ...game.scripts import load_function
from ...inputs.specs import StrategySpec, parse_spec, strategy_label
from ...report import Progress
from ..rules.positions import multiset_index, numbering
from ..rules.scoring import NOT_SEEN, ranks_of
from ..rules.settings import MOVE_CODES, RANKS, SLOTS, Rules, decode_move
from ..rules.state import Move, State
from ..rules.view import View
from ..strategy.expert_tables import ExpertPolicy
from ..strategy.registry import REGISTRY
from ..strategy.user_functions import encode_answer
from ..strategy.winner_tables import WinnerPolicy


def build_policy(
    strategy: StrategySpec,
    rules: Rules,
    players: int,
    progress: Progress = lambda share: None,
    threads: int | None = None,
) -> Any:
    """Return a strategy in the form that `move_probabilities` takes.

    A user's function is left as it is, since calling it is quicker than tabulating it.
    """
    if callable(strategy):
        return strategy
    spec = parse_spec(strategy_label(strategy))
    if spec.file_type == "py":
        return load_function(spec)
    return REGISTRY.resolve(strategy, rules, players).build(progress, threads)


def move_probabilities(
    policy: StrategyFunction | PolicyTable | ExpertPolicy | WinnerPolicy, state: State
) -> dict[Move, float]:
    """Return the probability of each move that the policy may make for the seat to play."""
    view = state.view()
    if callable(policy):
        by_code = _ask_function(policy, view)
    elif isinstance(policy, PolicyTable):
        by_code = _look_up(policy, view)
    else:
        by_code = {_ask_reader(policy, state, view): 1.0}
    slots = state.places(view.seat)
    moves: dict[Move, float] = {}
    for code, probability in by_code.items():
        name, place = decode_move(code)
        move = name if name == "draw" else (name, slots[place])
        moves[move] = probability
    return moves


def _ask_function(function: StrategyFunction, view: View) -> dict[int, float]:
    caller = FunctionCaller(function)
    with caller.reporting_errors():
        return encode_answer(caller.ask(view), view.targets, view.drawn)


def _up_and_down(view: View) -> tuple[Array, Array]:
    """Return the ranks of the player's face-up and face-down cards, each sorted."""
    down = ranks_of(view.known) + [len(view.rules.ranks)] * view.unknown
    return np.array(ranks_of(view.up), int), np.array(down)


def _position_in_turn(view: View) -> int:
    up, down = _up_and_down(view)
    down_count = numbering(len(view.rules.ranks)).down_counts[len(up)]
    return int(multiset_index(up) * down_count + multiset_index(down))


def _look_up(table: PolicyTable, view: View) -> dict[int, float]:
    ranks = len(view.rules.ranks)
    position = numbering(ranks).first_position[len(view.up)] + _position_in_turn(view)
    entries = table.entries.reshape(-1, 2, ranks)
    strategy = entries[position, int(view.drawn), RANKS.index(view.card)]
    pairs = zip(table.moves[strategy].tolist(), table.probabilities[strategy].tolist())
    return {code: probability for code, probability in pairs if probability}


def _ask_reader(policy: ExpertPolicy | WinnerPolicy, state: State, view: View) -> int:
    """Return the code of a reader's move, by running its kernel on one lane."""
    # These load numba, which the other strategies do without.
    from .matches import match_state
    from .simulator import NO_MATCH, Simulator

    if any(NOT_SEEN in (turn.top, turn.shown) for turn in state.turns):
        raise InputError(
            "this strategy reads the table, so no card that has been face up can be xx"
        )
    table = Simulator(state.rules, state.players, labels=[], policies=(policy,), seed=0)
    blocks = table.blocks(1)
    _fill_first_lane(blocks[0], state, view)
    start = state.start
    match = NO_MATCH
    if start.totals:
        played = start.hand - 1 if start.match and start.hand else 0
        match = match_state(state.rules, np.array(start.totals)[:, None], played)
    table.ask_reader(policy, blocks, 1, len(state.turns), match)
    return int(blocks[0]["on_drawn" if view.drawn else "on_top"][0])


def _fill_first_lane(block: Any, state: State, view: View) -> None:
    """Write what the seat to play can see into lane 0 of a block, in the layout of block.py."""
    turns = state.turns
    step = len(turns)
    block["hand"][view.seat - 1, :, 0] = SLOTS * np.concatenate(_up_and_down(view))
    block["position"][0] = _position_in_turn(view)
    block["drawn"][0] = RANKS.index(view.card)
    block["top"][: step + 1, 0] = ranks_of([*(turn.top for turn in turns), state.pile[-1]])
    block["shown"][:step, 0] = ranks_of([turn.shown for turn in turns])
    block["move"][:step, 0] = [MOVE_CODES[turn.move] for turn in turns]
    block["slot"][:step, 0] = [turn.slot - 1 for turn in turns]
