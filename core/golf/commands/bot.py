"""`bot`: a strategy's moves, for a program in any language."""

from dataclasses import replace
from functools import partial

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
from ..rules.state import State
from ..simulator.probabilities import build_policy, move_probabilities


def bot(
    strategy: StrategySpec,
    *,
    players: int | str = 2,
    rules: RulesSource = None,
    threads: int | str | None = None,
    progress: Progress = lambda share: None,
) -> Bot[Rules]:
    """A bot whose strategy is built, and compiled, for this table."""
    rules, size, running = (
        Rules.load(rules),
        PLAYERS.read("players", players),
        read_run_options({"threads": threads}),
    )
    server = Bot(_answer, partial(build_policy, strategy, progress=progress, **running), rules)
    state = State.deal(0, players=size, rules=rules)
    move_probabilities(server.policy_for(rules.for_strategies(), size), state)
    return server


def _answer(request: Record, rules: Rules, plays: PolicyLookup[Rules]) -> Record:
    state = _state_of(request, _for_the_hands_left(request, rules))
    if state.is_over:
        return hand_over_reply(scores=state.result)
    odds = move_probabilities(plays(rules.for_strategies(), state.players), state)
    move = sample_move(odds, random_for_request(request, state.view()))
    logged: Record = {"move": move} if isinstance(move, str) else {"move": move[0], "slot": move[1]}
    words, slots = (
        ("keep", "reject") if state.drawn else ("take", "flip"),
        state.face_down(state.view().seat),
    )
    return {
        "seat": state.seat,
        "move": logged | ({"drawn": request["drawn"]} if state.drawn else {}),
        "odds": {
            each if isinstance(each, str) else f"{each[0]}={each[1]}": chance
            for each, chance in odds.items()
        },
        "legal": ({} if state.drawn else {"draw": None}) | dict.fromkeys(words, slots),
    }


def _for_the_hands_left(request: Record, rules: Rules) -> Rules:
    """A state with given cards is taken as the first hand of what is left of its match."""
    number = request.get("hand")
    if not rules.holes or request.get("match") is None or type(number) is not int:
        return rules
    if not 1 <= number <= rules.holes:
        raise InputError(f"a match has {rules.holes} hands, and this is hand {brief_repr(number)}")
    return replace(rules, holes=rules.holes - number + 1)


def _state_of(request: Record, rules: Rules) -> State:
    """It holds no card that the mover has not seen."""
    moves = [
        move
        for move in required_list(request, "moves")
        if type(move) is not dict or move.get("move") != "draw"
    ]
    dealt = required_list(request, "dealt")
    blank = first_state(request | {"dealt": [[UNKNOWN] * SLOTS] * len(dealt)}, rules)
    mover = len(moves) % len(dealt)
    seen = [
        [move.get("slot", 0) for move in moves[seat :: len(dealt)] if type(move) is dict]
        for seat in range(len(dealt))
    ]
    seen[mover] += blank.remembered(mover + 1)
    masked = [
        [card if slot in slots else UNKNOWN for slot, card in enumerate(parse_cards(cards), 1)]
        for cards, slots in zip(dealt, seen)
    ]
    state = replay_record(request | {"dealt": masked, "moves": moves}, rules)[-1]
    for seat, (cards, slots) in enumerate(zip(masked, seen), 1):
        if hidden := [slot for slot in slots if cards[slot - 1] == UNKNOWN]:
            raise InputError(
                f"seat {seat}'s card in slot {hidden[0]} has been seen, so dealt must give it"
            )
    if request.get("drawn") is not None and not state.is_over:
        state = state.after(("draw", request["drawn"]))
    if NOT_SEEN in (state.start.top, state.drawn, *(turn.drawn for turn in state.turns)):
        raise InputError("the first discard and each drawn card are seen, so they cannot be xx")
    return state
