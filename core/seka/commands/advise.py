"""`advise`: the value of each move, at any table and after any history."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Unpack

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...inputs.cards import Cards, cards_text, cyrillic_ace_notes
from ...inputs.specs import StrategySpecs
from ...inputs.validators import BOOLEAN, COUNT, Count
from ...layout import PROBABILITY, Layout
from ...report import Progress, Report, Row
from ...runs.run import Run
from ...runs.work import Work, command, new_report, read_run_options
from ..advice.opponents import Opposition, check_opponent_count
from ..advice.replays import OptionalNumber, invitation_position
from ..advice.spots import RARE_REACH, Spot
from ..advice.values import MoveValues, move_values
from ..advice.wording import move_name_in_words, notable_moves, opponents_in_brief, recommendation
from ..rules.hand import NOBODY
from ..rules.history import History, first_position, read_history
from ..rules.keywords import RuleKeywords
from ..rules.moves import MOVE_NAMES, SIZED_MOVES, Move
from ..rules.own_hand import HOLDING_PATTERN, read_own_hand
from ..rules.position import Position
from ..rules.scoring import Ranking, holdings_in_words, ranking_of
from ..rules.seats import has_bit, seat_names
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..strategy.bet_sizes import ANY_SIZE, abstract_moves, read_sizes

COLUMNS = ("move", "target", "value", "value_se", "method")
UNSEEN = "unseen"

# The least share of an opponent's hands on each line of the table of their holdings.
_BAND = 0.08
_BAND_AT_A_LARGE_TABLE = 0.15


@command
def advise(
    cards: Cards = "",
    *,
    history: str | Sequence[str] = "",
    against: StrategySpecs | None = None,
    sizes: str = ANY_SIZE,
    players: int | str = 2,
    stack: Stacks = None,
    replay: bool = False,
    pot: OptionalNumber = None,
    tied: OptionalNumber = None,
    joined: OptionalNumber = None,
    seat: OptionalNumber = None,
    samples: Count | None = None,
    rules: RulesSource = None,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
    **_settings: Unpack[RuleKeywords],
) -> Work:
    """Return each move's expected chips from here on, with best play against those opponents."""
    rules = Rules.load(rules)
    running = read_run_options({"seed": seed, "threads": threads, "progress": progress})
    seats = rules.table_sizes.read("players", players)
    listed_sizes = read_sizes(sizes, rules)
    is_replay = BOOLEAN.read("replay", replay)
    deals = None if samples is None else COUNT.read("samples", samples)
    stacks = read_stacks(stack, seats, rules.ante, may_be_empty=is_replay)
    tie = {"pot": pot, "tied": tied, "joined": joined, "seat": seat}
    tie_options = {name: value for name, value in tie.items() if value is not None}
    if is_replay:
        rules = Rules.load(rules, ties="replay")
        tie_options = {"replay": True, **tie_options}
        start = invitation_position(rules, seats, stacks, **tie)
    elif tie_options:
        raise InputError(f"--{next(iter(tie_options))} is for --replay; a history needs none")
    else:
        start = first_position(rules, seats, stacks)
    moves = read_history(cards_text(history), start)
    line, hand = _line_and_hand(moves, cards)
    written = moves.deals.get(line[-1].hand.replay) or cards_text(cards)
    cards_named = _cards_in_words(rules, written, hand)

    check_opponent_count(against, seats)
    opposition = Opposition.of(against, rules, seats)
    other_seats = [other for other in range(seats) if other != line[-1].seat]

    options: Row = {
        "cards": cards_named,
        "history": moves.history_text,
        "against": opposition.labels[0] if seats == 2 else opposition.labels,
        "sizes": ",".join(listed_sizes or [ANY_SIZE]),
    }
    if seats > 2:
        options["players"] = seats
    left_out: list[Row] = []  # of the table for people; it is filled once the values are known
    columns = COLUMNS if seats == 2 else (*COLUMNS, "seed")  # heads-up is nearly always exact
    layout = Layout(columns, details=[PROBABILITY], arrange=partial(_rows_for_people, left_out))
    report = new_report("advise", layout, rules, **options, **stack_option(stacks), **tie_options)
    report.notes += cyrillic_ace_notes(cards, suited=True)
    if hand is not None and HOLDING_PATTERN.fullmatch(written):
        report.note(f"Your cards are taken to be {cards_named}, the commonest such hand.")

    def produce(run: Run) -> Iterator[Row]:
        opponents = opposition.build_policies(run.progress, run.threads.count)
        spot = Spot(line, hand, dict(zip(other_seats, opponents)), listed_sizes)
        report.notes[:0] = _notes(spot, stacks)
        run.progress(0)
        values = move_values(spot, sorted(abstract_moves(spot.position, spot.sizes)), run, deals)
        _describe(report, spot, values, run.seed)
        if listed_sizes is None:
            left_out.extend(map(_move_cells, set(values.moves) - set(notable_moves(values))))
        method = {"method": "exact"} if values.is_exact else {"method": "sample", "seed": run.seed}
        for move in values.ranked:
            value, error = values.of(move)
            yield _move_cells(move) | {"value": value, "value_se": error} | method

    return Work(report, produce, running, inputs=opposition.files)


def _move_cells(move: Move) -> Row:
    target = move.amount if move.move in SIZED_MOVES else None
    return {"move": MOVE_NAMES[move.move], "target": target}


def _rows_for_people(left_out: list[Row], rows: list[Row]) -> Iterator[Row]:
    for row in rows:
        if {"move": row["move"], "target": row["target"]} not in left_out:
            yield row | {"move": move_name_in_words(row["move"], row["target"]), "target": None}


def _line_and_hand(history: History, cards: Cards) -> tuple[list[Position], int | None]:
    """Return the positions up to the player's decision, and their hand if they have seen it."""
    line = history.line
    position = line[-1]
    ranking = ranking_of(position.rules)
    text = cards_text(cards).strip().lower()
    has_tied = position.hand.replay > line[0].hand.replay
    if position.is_over:
        raise InputError("the history ends the hand, so there is no move to advise on")
    if history.writer not in (NOBODY, position.seat):
        raise InputError(
            f"you are in seat {history.writer + 1}, and the history stops at "
            f"seat {position.seat + 1}'s turn; add the moves up to yours, or check --players"
        )
    if any(replay == position.hand.replay for replay, _ in history.shown):
        raise InputError("advice cannot allow for shown cards; leave them out of the history")
    if position.hand.invited or (text == UNSEEN and position.may_blind):
        if text not in (UNSEEN, "") and not has_tied:
            raise InputError(
                "a replay is dealt afresh once everyone has answered, so give no cards before that"
            )
        return line, None
    if position.hand.replay in history.deals:
        return line, read_own_hand(ranking, history.deals[position.hand.replay])
    if has_tied:
        raise InputError(
            "a replay is dealt afresh, so give your new cards in the history, as in deal=AhKh7d"
        )
    if text == UNSEEN:
        raise InputError(
            "no blind is allowed after this history, so look, and give your three cards"
        )
    if not text:
        or_unseen = ", or 'unseen' if you have not looked" if position.may_blind else ""
        raise InputError(f"give your three cards, as in AhKh7d{or_unseen}")
    if position.may_blind:
        line = [*line, position.after_looking]
    return line, read_own_hand(ranking, cards)


def _cards_in_words(rules: Rules, written: str, hand: int | None) -> str:
    """Return the cards in the order written or, for a holding, the hand that stands for it."""
    deck = ranking_of(rules).deck
    if hand is None:
        return UNSEEN
    if HOLDING_PATTERN.fullmatch(written):
        return deck.write_hand(hand)
    return deck.write(deck.read_hand(written))


def _notes(spot: Spot, stacks: tuple[int, ...] | None) -> Iterator[str]:
    hand = spot.position.hand
    labels = [opponent.label for opponent in spot.opponents.values()]
    against = labels[0] if len(set(labels)) == 1 else ", ".join(labels)
    own = hand.seat + 1
    yield f"A value is the chips that seat {own} can expect from here on, against {against}."
    if hand.invited:
        are_in = ", ".join(seat_names(hand.live & ~(1 << hand.seat)))
        to_come = ", ".join(seat_names(hand.invited & ~(1 << hand.seat)))
        waiting = f"; still to answer: {to_come}" if to_come else ""
        yield f"Joining costs {hand.buy_in}. Seats {are_in} are in{waiting}."
    yield from stack_notes(stacks, "seat")
    if stacks and labels[0].startswith("equilibrium"):
        yield "equilibrium plays as if the stacks were deep; leave out --against to allow for them."
    if spot.misread_sizes:
        yield (
            f"The opponents were not solved for bets of {', '.join(spot.misread_sizes)}, "
            "so those may seem better than they are. "
            "Leave out --sizes to weigh only the ones that they know."
        )
    for seat, estimate in spot.range_estimates.items():
        opponent = spot.opponents[seat]
        is_rare = spot.reach_probability(estimate) < RARE_REACH
        if seat in spot.slips:
            where = f" in seat {seat + 1}" if hand.players > 2 else ""
            slip = spot.slips[seat]
            yield f"{opponent.label}{where} would never play {slip}, so that is read as a slip."
        elif is_rare and not (spot.is_off_tree and opponent.adapts):
            yield (
                f"{opponent.label} seldom plays this history. "
                "Leave out --against for an opponent that plays on well from here."
            )


def _describe(report: Report, spot: Spot, values: MoveValues, seed: int) -> None:
    """Add the recommendation, the opponents' likely hands, and how the values were found."""
    position = spot.position
    report.answer = recommendation(spot, values)
    report.brief = {"": list(opponents_in_brief(spot, values))}
    if not values.is_exact:
        report.meta["seed"] = seed
        report.meta["options"]["samples"] = values.deals
    report.meta |= {
        "sizes": list(spot.sizes),
        "re_solved": spot.is_resolved,
        "ties_split": spot.splits_ties,
        "fallback_share": float(spot.fallback_share(values.turns, values.fallback_turns)),
        "foresight": values.foresight,
        "undersampled": [str(move) for move in values.ranked if values.is_undersampled(move)],
    }
    players = position.hand.players
    band = _BAND if players <= 3 else _BAND_AT_A_LARGE_TABLE
    for seat in spot.opponents:
        if has_bit(position.hand.live, seat) and not position.hand.invited:
            who = f"seat {seat + 1}" if players > 2 else "the opponent"
            bands = _holding_bands(ranking_of(position.rules), values.holdings[seat], band)
            report.details[f"What {who} probably holds"] = list(bands)


def _holding_bands(ranking: Ranking, probabilities: Array, band: float) -> Iterator[Row]:
    """Yield runs of holdings, best first, each with a probability of `band` or more."""
    possible = np.flatnonzero(probabilities)[::-1].tolist()
    levels = ranking.level_of_holding
    run: list[int] = []
    for holding, following in zip(possible, [*possible[1:], None]):
        run.append(holding)
        probability = float(probabilities[run].sum())
        if following is None or (levels[following] != levels[holding] and probability >= band):
            yield {"holding": holdings_in_words(ranking, run), "probability": probability}
            run = []
