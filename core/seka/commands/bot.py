"""`bot`: a strategy's moves, for a program in any language."""

from collections.abc import Iterable
from functools import partial
from random import Random

import numpy as np

from ...errors import InputError, error_context
from ...game.bot import Bot, PolicyLookup, hand_over_reply, random_for_request, sample_move
from ...game.checking import Record, required_list
from ...game.faults import Fault
from ...inputs.cards import UNKNOWN
from ...inputs.specs import StrategySpec
from ...report import Progress
from ...runs.work import read_run_options
from ..logs.referee import logged_deals, replay_record
from ..rules.moves import JOIN, MOVE_NAMES, SIZED_MOVES
from ..rules.settings import HAND_SIZE, Rules, RulesSource
from ..rules.state import State, is_undecided, position_of, ranking_in
from ..solver.registry import REGISTRY
from ..strategy.probabilities import move_probabilities
from ..strategy.tabular import AnyPolicy

MAX_AMOUNTS = 100  # that stand for "any amount" in a reply's odds


def bot(
    strategy: StrategySpec,
    *,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress = lambda share: None,
) -> Bot[Rules]:
    """A bot whose strategy is built for this table."""
    rules, count = Rules.load(rules), read_run_options({"threads": threads}).get("threads")
    size = rules.table_sizes.read("players", players)

    def build(rules: Rules, players: int) -> AnyPolicy:
        full = max(players, min(size, rules.max_players))
        return (
            REGISTRY.resolve(strategy, rules, full).for_table_size(players).build(progress, count)
        )

    server = Bot(_answer, build, rules)
    start = position_of(State.deal(0, players=size, rules=rules)).after_looking
    move_probabilities(
        server.policy_for(rules, size), start, np.array([0]), lambda *span: span
    )  # a first question is slow
    return server


def _answer(request: Record, rules: Rules, plays: PolicyLookup[Rules]) -> Record:
    state = _state_of(request, rules)
    if state.is_over:
        return hand_over_reply(net=None if is_undecided(state) else state.result)
    position, deck = position_of(state), ranking_in(state).deck
    hand, cards = position.hand, 0  # any cards will do for a player who has seen none
    if not (hand.invited or hand.blind):
        with error_context(f"seat {state.seat} is to move"):
            cards = deck.number_of(
                deck.read_hand(logged_deals(request)[hand.replay]["dealt"][hand.seat])
            )
    dice = random_for_request(request, (position.history_text, cards))
    found = move_probabilities(
        plays(rules, hand.players), position, np.array([cards]), partial(_some_amounts, dice)
    )
    odds = {move: float(chance) for move, (chance,) in found.items() if chance}
    move = sample_move(odds, dice)
    logged = {"move": MOVE_NAMES[move.move], "paid": position.after(move).steps[-1].paid}
    return {
        "seat": state.seat,
        "move": logged | ({"seat": state.seat} if move.move == JOIN else {}),
        "odds": {str(each): chance for each, chance in odds.items()},
        "legal": {
            MOVE_NAMES[each]: span if each in SIZED_MOVES else None
            for each, span in position.legal.items()
        },
    }


def _some_amounts(dice: Random, least: int, most: int) -> Iterable[int]:
    return sorted(dice.sample(range(least, most + 1), min(most + 1 - least, MAX_AMOUNTS)))


def _state_of(request: Record, rules: Rules) -> State:
    """Other seats' cards count only for a show or a tie of which the request does not tell the outcome."""

    def check_tie(last: State) -> None:
        if position_of(last).hand.replay < len(logged_deals(request)) - 1 and last.is_over:
            raise InputError("the request has a replay, and the cards do not tie")

    try:
        return replay_record(request, rules, check_tie)[-1]
    except InputError as error:
        with_cards = error
    first, *replays = map(_face_down, logged_deals(request))
    try:
        state = replay_record(first | {"replays": replays}, rules)[-1]
    except Fault as fault:
        is_about_cards = fault.kind == "show" or getattr(with_cards, "kind", None) == "replay"
        raise with_cards if is_about_cards else fault from None
    if is_undecided(state):
        raise with_cards
    return state


def _face_down(deal: Record) -> Record:
    dealt = [
        None if cards is None else [UNKNOWN] * HAND_SIZE for cards in required_list(deal, "dealt")
    ]
    return deal | {"dealt": dealt}
