"""Any strategy's move probabilities in one state."""

from functools import partial
from typing import Any

import numpy as np

from ...engine.policy import PolicyTable
from ...errors import InputError
from ...game.callbacks import FunctionCaller, StrategyFunction, answer_probabilities
from ...game.scripts import load_function
from ...inputs.specs import StrategySpec, parse_spec, strategy_label
from ...report import Progress
from ..rules.positions import DOWN_COUNTS, FIRST_POSITION, UNKNOWN_RANK, multiset_index
from ..rules.scoring import NOT_SEEN, ranks_of
from ..rules.settings import MOVE_CODES, RANKS, SLOTS, Rules, decode_move
from ..rules.state import Move, State
from ..rules.view import View
from ..strategy.expert_tables import ExpertPolicy
from ..strategy.registry import REGISTRY
from ..strategy.user_functions import encode_move
from ..strategy.winner_tables import WinnerPolicy


def build_policy(
    strategy: StrategySpec,
    rules: Rules,
    players: int,
    progress: Progress = lambda share: None,
    threads: int | None = None,
) -> Any:
    """A user's function is left as it is, since asking it is quicker than making its table."""
    if not callable(strategy) and (spec := parse_spec(strategy_label(strategy))).file_type == "py":
        return load_function(spec)
    return (
        strategy
        if callable(strategy)
        else REGISTRY.resolve(strategy, rules, players).build(progress, threads)
    )


def move_probabilities(
    play: StrategyFunction | PolicyTable | ExpertPolicy | WinnerPolicy, state: State
) -> dict[Move, float]:
    view = state.view()
    if callable(play):
        odds = _ask(play, view)
    elif isinstance(play, PolicyTable):
        odds = _look_up(play, view)
    else:
        odds = {_read(play, state): 1.0}
    places = state.places(view.seat)
    moves = {decode_move(code): chance for code, chance in odds.items()}
    return {
        word if word == "draw" else (word, places[place]): chance
        for (word, place), chance in moves.items()
    }


def _ask(function: StrategyFunction, view: View) -> dict[int, float]:
    caller = FunctionCaller(function)
    with caller.reporting_errors():
        return answer_probabilities(
            caller.ask(view), partial(encode_move, view.targets, view.drawn)
        )


def _own_cards(view: View) -> tuple[list[int], int]:
    """The ranks as the kernel orders them, and their position within the turn."""
    up, down = ranks_of(view.up), ranks_of(view.known) + [UNKNOWN_RANK] * view.unknown
    return up + down, int(
        multiset_index(np.array(up, int)) * DOWN_COUNTS[len(up)] + multiset_index(np.array(down))
    )


def _look_up(table: PolicyTable, view: View) -> dict[int, float]:
    position = FIRST_POSITION[len(view.up)] + _own_cards(view)[1]
    mix = table.entries.reshape(-1, 2, UNKNOWN_RANK)[
        position, int(view.drawn), RANKS.index(view.card)
    ]
    return {
        code: chance
        for code, chance in zip(table.moves[mix].tolist(), table.probabilities[mix].tolist())
        if chance
    }


def _read(play: ExpertPolicy | WinnerPolicy, state: State) -> int:
    """Set out in one lane what the player can see, and ask the kernel."""
    from .matches import match_state
    from .simulator import NO_MATCH, Simulator

    if any(NOT_SEEN in (turn.top, turn.shown) for turn in state.turns):
        raise InputError(
            "this strategy reads the table, so no card that has been face up can be xx"
        )
    table, step, view = (
        Simulator(state.rules, state.players, [], (play,), 0),
        len(state.turns),
        state.view(),
    )
    blocks = table.blocks(1)
    block, (ranks, position) = blocks[0], _own_cards(view)
    block["hand"][view.seat - 1, :, 0], block["position"][0] = SLOTS * np.array(ranks), position
    block["top"][: step + 1, 0] = ranks_of([*(turn.top for turn in state.turns), state.pile[-1]])
    block["shown"][:step, 0] = ranks_of([turn.shown for turn in state.turns])
    block["move"][:step, 0] = [MOVE_CODES[turn.move] for turn in state.turns]
    block["slot"][:step, 0] = [turn.slot - 1 for turn in state.turns]
    block["drawn"][0] = RANKS.index(view.card)
    match, start = NO_MATCH, state.start
    if start.totals:
        match = match_state(
            state.rules,
            np.array(start.totals)[:, None],
            start.hand - 1 if start.match and start.hand else 0,
        )
    table.read(play, blocks, 1, step, match)
    return int(block["on_drawn" if view.drawn else "on_top"][0])
