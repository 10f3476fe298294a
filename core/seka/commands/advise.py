"""`advise`: the value of each move, at any table and after any history."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...inputs.cards import Cards, cards_text, cyrillic_ace_notes
from ...inputs.specs import StrategySpecs
from ...inputs.validators import BOOLEAN, COUNT, Count
from ...layout import PROBABILITY, Layout
from ...report import Progress, Report, Row
from ...runs.run import Run
from ...runs.work import Command, Work, new_report, read_run_options
from ..advice.grading import verdict_scale
from ..advice.opponents import TRANSLATED_MOVE_NOTE, Opposition, check_opponent_count
from ..advice.replays import OptionalNumber, invitation_position
from ..advice.spots import RARE_REACH, Spot
from ..advice.values import move_values
from ..advice.wording import opponents_in_brief, recommendation, rows_in_words, uncertainty_notes
from ..reports.columns import TIES_SPLIT_NOTE
from ..rules.history import History, first_position, read_history
from ..rules.moves import MOVE_NAMES, SIZED_MOVES
from ..rules.own_hand import HOLDING_PATTERN, read_own_hand
from ..rules.position import Position
from ..rules.scoring import Ranking, holdings_in_words, ranking_of
from ..rules.seats import has_bit, seat_names
from ..rules.settings import Rules, RulesSource
from ..rules.stacks import Stacks, read_stacks, stack_notes, stack_option
from ..strategy.bet_sizes import DEFAULT_SIZES, abstract_moves, read_sizes

COLUMNS = ("move", "target", "value", "value_se", "method")
UNSEEN = "unseen"
_BAND, _BAND_AMONG_MANY = (
    0.08,
    0.15,
)  # of an opponent's hands, at the least, on each line of its table


@Command
def advise(
    cards: Cards = "",
    *,
    history: str | Sequence[str] = "",
    against: StrategySpecs | None = None,
    sizes: str = DEFAULT_SIZES,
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
) -> Work:
    """Each move's expected chips from here on, if the later moves are the best against those opponents."""
    rules, running = (
        Rules.load(rules),
        read_run_options({"seed": seed, "threads": threads, "progress": progress}),
    )
    size, bets = rules.table_sizes.read("players", players), read_sizes(sizes, rules)
    is_replay, count = (
        BOOLEAN.read("replay", replay),
        None if samples is None else COUNT.read("samples", samples),
    )
    stacks = read_stacks(stack, size, rules.ante, may_be_empty=is_replay)
    facts = {
        name: x
        for name, x in {"pot": pot, "tied": tied, "joined": joined, "seat": seat}.items()
        if x is not None
    }
    if is_replay:
        rules, facts = Rules.load(rules, ties="replay"), {"replay": True, **facts}
        start = invitation_position(
            rules, size, stacks, pot=pot, tied=tied, joined=joined, seat=seat
        )
    elif facts:
        raise InputError(f"--{next(iter(facts))} is for --replay; otherwise the history tells it")
    else:
        start = first_position(rules, size, stacks)
    moves = read_history(cards_text(history), start)
    line, hand = _with_cards(moves, cards)
    here, deck = line[-1], ranking_of(rules).deck
    own = moves.deals.get(here.hand.replay) or cards_text(cards)
    is_holding = bool(HOLDING_PATTERN.fullmatch(own))
    named = (
        UNSEEN
        if hand is None
        else deck.write_hand(hand)
        if is_holding
        else deck.write(deck.read_hand(own))
    )
    check_opponent_count(against, size)
    opposition = Opposition.of(against, rules, size, bets)
    others = [each for each in range(size) if each != here.seat]
    spot = Spot(
        line,
        hand,
        dict(
            zip(
                others,
                opposition.build_policies(progress or (lambda share: None), running.get("threads")),
            )
        ),
        bets,
    )
    spot.check_played()
    labels = opposition.labels[0] if size == 2 else opposition.labels
    options = {
        "cards": named,
        "history": moves.history_text,
        "against": labels,
        "sizes": ",".join(bets),
    }
    if spot.is_off_tree and not opposition.is_named:
        del options["against"]  # naming it would hold it to its solution
    more = {"players": size} if size > 2 else {}
    seed_column = ("seed",) * (size > 2)  # heads-up is all but always exact
    layout = Layout(COLUMNS, seed_column, details=[PROBABILITY], arrange=rows_in_words)
    report = new_report("advise", layout, rules, **options, **more, **stack_option(stacks), **facts)
    _explain(report, spot, stacks)
    report.notes += cyrillic_ace_notes(cards, suited=True)
    if hand is not None and is_holding:
        report.note(f"Your cards are taken to be {named}, the commonest such hand.")

    def produce(run: Run) -> Iterator[Row]:
        values = move_values(spot, sorted(abstract_moves(here, bets)), run, count)
        if not values.is_exact:
            report.meta["seed"], report.meta["options"]["samples"] = run.seed, values.deals
        report.answer, report.brief = (
            recommendation(values, verdict_scale(rules)),
            {"": list(opponents_in_brief(spot, values))},
        )
        report.notes += uncertainty_notes(
            spot, values, f" More --samples than {values.deals:,} narrow it."
        )
        for other in others if not here.hand.invited else ():
            if has_bit(here.hand.live, other):
                title = f"What {f'seat {other + 1}' if size > 2 else 'the opponent'} probably holds"
                band = _BAND if size <= 3 else _BAND_AMONG_MANY
                report.details[title] = list(
                    _holdings(ranking_of(rules), values.holdings[other], band)
                )
        for move in values.ranked:
            value, error = values.of(move)
            yield {
                "move": MOVE_NAMES[move.move],
                "target": move.amount if move.move in SIZED_MOVES else None,
                "value": value,
                "value_se": error,
            } | ({"method": "exact"} if values.is_exact else {"method": "sample", "seed": run.seed})

    return Work(report, produce, running, inputs=opposition.files)


def _with_cards(history: History, cards: Cards) -> tuple[list[Position], int | None]:
    """The line up to the player's decision, and their hand if they have seen it."""
    line, text = history.line, cards_text(cards).strip().lower()
    here, has_tied = line[-1], line[-1].hand.replay > line[0].hand.replay
    if here.is_over:
        raise InputError("the history ends the hand, so there is no move to advise on")
    if here.hand.invited or (text == UNSEEN and here.may_blind):
        if text not in (UNSEEN, "") and not has_tied:
            raise InputError(
                "a replay is dealt afresh once everyone has answered, so give no cards before that"
            )
        return line, None
    if here.hand.replay in history.deals:
        return line, read_own_hand(ranking_of(here.rules), history.deals[here.hand.replay])
    if has_tied:
        raise InputError(
            "a replay is dealt afresh, so give your new cards in the history, as in deal=AhKh7d"
        )
    if text == UNSEEN:
        raise InputError(
            "no blind is allowed after this history, so look, and give your three cards"
        )
    if not text:
        raise InputError(
            "give your three cards, as in AhKh7d"
            + ", or 'unseen' if you have not looked" * here.may_blind
        )
    return line + [here.after_looking] * here.may_blind, read_own_hand(
        ranking_of(here.rules), cards
    )


def _explain(report: Report, spot: Spot, stacks: tuple[int, ...] | None) -> None:
    hand, labels = spot.position.hand, [each.label for each in spot.opponents.values()]
    against = labels[0] if len(set(labels)) == 1 else ", ".join(labels)
    report.note(
        f"A value is the chips that seat {hand.seat + 1} can expect from here on, against {against}."
    )
    if hand.invited:
        are_in, to_come = (
            ", ".join(seat_names(seats & ~(1 << hand.seat))) for seats in (hand.live, hand.invited)
        )
        waiting = f"; still to answer: {to_come}" * bool(to_come)
        report.note(f"Joining costs {hand.buy_in}. Seats {are_in} are in{waiting}.")
    report.notes += stack_notes(stacks, "seat")
    if stacks and labels[0].startswith("equilibrium"):
        report.note(
            "equilibrium plays as if the stacks were deep; --against expert allows for them."
        )
    if spot.splits_ties:
        report.note(TIES_SPLIT_NOTE)
    if spot.is_resolved:
        report.note(
            "This history is outside the solution, so the rest of the hand was solved again from here."
        )
    elif spot.is_off_tree:
        report.note(TRANSLATED_MOVE_NOTE)
    for seat, reading in spot.range_estimates.items():
        if spot.reach_probability(reading) < RARE_REACH and not (
            spot.is_off_tree and spot.opponents[seat].adapts
        ):
            report.note(
                f"{spot.opponents[seat].label} seldom plays this history. "
                "Leave out --against for an opponent that plays on well from here."
            )


def _holdings(ranking: Ranking, chances: Array, band: float) -> Iterator[Row]:
    """Runs of holdings, best first, each likely enough to be worth a line."""
    possible = np.flatnonzero(chances)[::-1].tolist()
    run: list[int] = []
    for holding, following in zip(possible, [*possible[1:], None]):
        run.append(holding)
        ends_level = (
            following is None
            or ranking.holdings[following].level != ranking.holdings[holding].level
        )
        if following is None or (ends_level and chances[run].sum() >= band):
            yield {
                "holding": holdings_in_words(ranking, run),
                "probability": float(chances[run].sum()),
            }
            run = []
