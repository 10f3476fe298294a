"""`golf bot`: a strategy's moves, for a program in any language. docs/bot.md has the protocol."""

from dataclasses import replace
from functools import partial
from typing import Any

from ...errors import InputError, brief_repr
from ...game.bot import Bot, PolicyLookup, hand_over_reply, random_for_request, sample_move
from ...game.checking import Record, required_list
from ...inputs.cards import UNKNOWN, parse_cards
from ...inputs.specs import StrategySpec
from ...report import Progress
from ...runs.work import read_run_options
from ..logs.referee import first_state, replay_record
from ..rules.scoring import NOT_SEEN
from ..rules.settings import PLAYERS, SLOTS, Rules, RulesSource
from ..rules.state import Move, State
from ..simulator.probabilities import build_policy, move_probabilities


def bot(
    strategy: StrategySpec,
    *,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress = lambda share: None,
) -> Bot[Rules]:
    """Return a bot whose strategy is already built and compiled for this table."""
    rules = Rules.load(rules)
    table_size = PLAYERS.read("players", players)
    options = read_run_options({"threads": threads})
    server = Bot(_answer, partial(build_policy, strategy, progress=progress, **options), rules)
    # Ask a first question now, so that no request waits for a kernel to compile.
    state = State.deal(0, players=table_size, rules=rules)
    move_probabilities(server.policy_for(rules.for_strategies(), table_size), state)
    return server


def _answer(request: Record, rules: Rules, policy_for: PolicyLookup[Rules]) -> Record:
    state = _visible_state(request, _rules_for_rest_of_match(request, rules))
    if state.is_over:
        return hand_over_reply(scores=state.result)
    probabilities = move_probabilities(policy_for(rules.for_strategies(), state.players), state)
    view = state.view()
    move = sample_move(probabilities, random_for_request(request, view))
    logged: Record = {"move": move} if isinstance(move, str) else {"move": move[0], "slot": move[1]}
    slots = state.face_down(view.seat)
    if state.drawn:
        logged["drawn"] = request["drawn"]
        legal: Record = {"keep": slots, "reject": slots}
    else:
        legal = {"draw": None, "take": slots, "flip": slots}
    return {
        "seat": state.seat,
        "move": logged,
        "odds": {_move_name(option): chance for option, chance in probabilities.items()},
        "legal": legal,
    }


def _move_name(move: Move) -> str:
    """Return a name such as "draw" or "take=3"."""
    return move if isinstance(move, str) else f"{move[0]}={move[1]}"


def _rules_for_rest_of_match(request: Record, rules: Rules) -> Rules:
    """Return the rules with `holes` cut to the hands that are left, counting this one.

    A state that is built from given cards is always the first hand of its match.
    """
    number = request.get("hand")
    if not rules.holes or request.get("match") is None or type(number) is not int:
        return rules
    if not 1 <= number <= rules.holes:
        raise InputError(f"a match has {rules.holes} hands, and this is hand {brief_repr(number)}")
    return replace(rules, holes=rules.holes - number + 1)


def _visible_state(request: Record, rules: Rules) -> State:
    """Return the request's position, with every card that the mover has not seen made unknown."""
    # A log has one entry for each turn, so a bare "draw" that a client has added is dropped.
    moves = [move for move in required_list(request, "moves") if not _is_draw(move)]
    dealt = required_list(request, "dealt")
    seen_slots = _seen_slots(request, rules, moves, len(dealt))
    visible = [_hide_unseen(cards, slots) for cards, slots in zip(dealt, seen_slots)]
    state = replay_record(request | {"dealt": visible, "moves": moves}, rules)[-1]
    for seat, (cards, slots) in enumerate(zip(visible, seen_slots), 1):
        for slot in slots:
            if cards[slot - 1] == UNKNOWN:
                raise InputError(
                    f"seat {seat}'s card in slot {slot} has been seen, so dealt must give it"
                )
    if request.get("drawn") is not None and not state.is_over:
        state = state.after(("draw", request["drawn"]))
    if NOT_SEEN in (state.start.top, state.drawn, *(turn.drawn for turn in state.turns)):
        raise InputError("the first discard and each drawn card are seen, so they cannot be xx")
    return state


def _is_draw(move: object) -> bool:
    return type(move) is dict and move.get("move") == "draw"


def _seen_slots(request: Record, rules: Rules, moves: list[Any], players: int) -> list[list[int]]:
    """Return, for each seat, the slots (from 1) whose dealt card the mover has seen.

    Those are the slots that have been played, and the mover's own remembered ones.
    """
    start = first_state(request | {"dealt": [[UNKNOWN] * SLOTS] * players}, rules)
    seen = []
    for seat in range(players):
        own_moves = moves[seat::players]
        seen.append([move.get("slot", 0) for move in own_moves if type(move) is dict])
    mover = len(moves) % players
    seen[mover] += start.remembered(mover + 1)
    return seen


def _hide_unseen(cards: Any, seen_slots: list[int]) -> list[str]:
    numbered = enumerate(parse_cards(cards), 1)
    return [card if slot in seen_slots else UNKNOWN for slot, card in numbered]
