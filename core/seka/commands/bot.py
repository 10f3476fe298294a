"""`seka bot`: a strategy's moves, for a program in any language. docs/bot.md has the protocol."""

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

MAX_AMOUNTS = 100  # in a reply's `odds`, a sample of this many stands for "any amount"
_ANY_CARDS = 0  # a hand's number, for a player who has not seen their cards


def bot(
    strategy: StrategySpec,
    *,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress = lambda share: None,
) -> Bot[Rules]:
    """Return a bot whose strategy is already built for this table."""
    rules = Rules.load(rules)
    thread_count = read_run_options({"threads": threads}).get("threads")
    table_size = rules.table_sizes.read("players", players)

    def build(rules: Rules, players: int) -> AnyPolicy:
        # A smaller table is served by the full table's strategy, so nothing is solved twice.
        full_table = max(players, min(table_size, rules.max_players))
        resolved = REGISTRY.resolve(strategy, rules, full_table)
        return resolved.for_table_size(players).build(progress, thread_count)

    server = Bot(_answer, build, rules)
    # The first question is slow, so ask it now.
    start = position_of(State.deal(0, players=table_size, rules=rules)).after_looking
    policy = server.policy_for(rules, table_size)
    move_probabilities(policy, start, np.array([_ANY_CARDS]), lambda low, high: (low, high))
    return server


def _answer(request: Record, rules: Rules, policy_for: PolicyLookup[Rules]) -> Record:
    state = _replay_request(request, rules)
    if state.is_over:
        return hand_over_reply(net=None if is_undecided(state) else state.result)
    position = position_of(state)
    cards = _movers_cards(request, state)
    generator = random_for_request(request, (position.history_text, cards))
    policy = policy_for(rules, position.hand.players)
    amounts = partial(_sample_amounts, generator)
    by_move = move_probabilities(policy, position, np.array([cards]), amounts)
    probabilities = {move: float(chance) for move, (chance,) in by_move.items() if chance}
    move = sample_move(probabilities, generator)
    logged: Record = {"move": MOVE_NAMES[move.move], "paid": position.after(move).steps[-1].paid}
    if move.move == JOIN:  # with hidden cards, this is how the referee tells who tied
        logged["seat"] = state.seat
    legal = {
        MOVE_NAMES[code]: amount_range if code in SIZED_MOVES else None
        for code, amount_range in position.legal.items()
    }
    return {
        "seat": state.seat,
        "move": logged,
        "odds": {str(option): chance for option, chance in probabilities.items()},
        "legal": legal,
    }


def _movers_cards(request: Record, state: State) -> int:
    """Return the number of the mover's hand, if they have seen it."""
    hand = position_of(state).hand
    if hand.invited or hand.blind:
        return _ANY_CARDS
    deck = ranking_in(state).deck
    with error_context(f"seat {state.seat} is to move"):
        dealt = logged_deals(request)[hand.replay]["dealt"]
        return deck.number_of(deck.read_hand(dealt[hand.seat]))


def _sample_amounts(generator: Random, smallest: int, largest: int) -> Iterable[int]:
    amounts = range(smallest, largest + 1)
    return sorted(generator.sample(amounts, min(len(amounts), MAX_AMOUNTS)))


def _replay_request(request: Record, rules: Rules) -> State:
    """Return the position after the request's moves.

    Hidden cards must not change a reply, even if they are impossible. So a request that fails
    with its cards is replayed without them. The cards then matter only for a show or a tie whose
    outcome the request does not give.
    """

    def check_tie(last: State) -> None:
        has_another_deal = position_of(last).hand.replay < len(logged_deals(request)) - 1
        if has_another_deal and last.is_over:
            raise InputError("the request has a replay, and the cards do not tie")

    try:
        return replay_record(request, rules, check_tie)[-1]
    except InputError as error:
        error_with_cards = error
    first, *replays = map(_without_cards, logged_deals(request))
    try:
        state = replay_record(first | {"replays": replays}, rules)[-1]
    except Fault as fault:
        if fault.kind == "show" or getattr(error_with_cards, "kind", None) == "replay":
            raise error_with_cards from None  # the cards were needed, so report their error
        raise
    if is_undecided(state):
        raise error_with_cards
    return state


def _without_cards(deal: Record) -> Record:
    """Return the deal with every card unknown. A seat that was not dealt in stays None."""
    unknown = [UNKNOWN] * HAND_SIZE
    dealt = [None if cards is None else unknown for cards in required_list(deal, "dealt")]
    return deal | {"dealt": dealt}
