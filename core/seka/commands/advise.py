"""`advise`: the exact value of each move after a heads-up history."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...engine.arrays import Array
from ...errors import InputError
from ...inputs.cards import Cards, ace_notes, as_text
from ...inputs.specs import StrategySpec
from ...layout import PROBABILITY, Layout
from ...report import Progress, Row
from ...runs.run import Run
from ...runs.work import Command, Work, new_report
from ..rules.isomorphism import hand_classes
from ..rules.moves import LOOK, NAMES, SIZED, Move
from ..rules.position import Position
from ..rules.scoring import ranking_of
from ..rules.settings import Rules, RulesSource
from ..solver.cfr import evaluate
from ..solver.description import holdings_in_words
from ..solver.history import read_history
from ..solver.opponent import Opponent, note_split_ties
from ..solver.sizes import USUAL_SIZES, read_sizes
from ..solver.tree import deal_counts, start
from .registry import REGISTRY

LAYOUT = Layout("move", "target", "value", "value_se", "method", details=[PROBABILITY])
UNSEEN = "unseen"
SELDOM = 0.001
_BAND = 0.08  # of the opponent's hands, at the least, on each line of the table


@Command
def advise(
    cards: Cards,
    *,
    history: str | Sequence[str] = "",
    against: StrategySpec | None = None,
    sizes: str = USUAL_SIZES,
    rules: RulesSource = None,
    progress: Progress | None = None,
) -> Work:
    """Each move's expected chips from here on, if the later moves are the best against that opponent."""
    rules = Rules.load(rules)
    ranking, offered = ranking_of(rules), read_sizes(sizes, rules)
    classes, points = hand_classes(ranking), read_history(as_text(history), start(rules))
    if (here := points[-1]).is_over:
        raise InputError("the history ends the hand, so there is no move to advise on")
    if as_text(cards).strip().lower() == UNSEEN:
        if not here.may_blind:
            raise InputError("no blind is allowed after this history, so look, and give your three cards")
        mine, named = np.ones(len(classes.size), bool), UNSEEN
    else:
        hand = ranking.deck.read_hand(cards)
        mine = np.arange(len(classes.size)) == classes.of_hand[ranking.deck.number_of(hand)]
        named = ranking.deck.write(hand)
        if here.may_blind:
            here = here.looked
    usual = "equilibrium" + (f":sizes={'+'.join(offered)}" if offered != read_sizes(USUAL_SIZES, rules) else "")
    strategy, seat = REGISTRY.resolve(against or usual, rules, 2), here.seat
    opponent = Opponent(strategy.build(progress or (lambda share: None)), rules, offered)
    meetings = deal_counts(ranking)[mine].sum(axis=0)
    reach = _reach(opponent, strategy.label, points, 1 - seat, meetings)
    options = {"cards": named, "history": here.told, "against": strategy.label, "sizes": ",".join(offered)}
    report = new_report("advise", LAYOUT, rules, **options)
    report.note(f"Values are chips from here on for seat {seat + 1}, against {strategy.label}.")
    report.notes += ace_notes(cards, suited=True)
    note_split_ties(report, rules)
    holds = meetings * reach
    if holds.sum() < SELDOM * meetings.sum():
        report.note(
            f"{strategy.label} almost never plays this history, so trust neither its holdings nor these values."
        )

    def values() -> list[tuple[Move, float]]:
        tree, played = opponent.lay_out(1 - seat, here)
        value = evaluate(tree.game, played, seat, reach, respond=True).value[tree.nodes[0].children][:, mine]
        chance = holds.sum() / deal_counts(ranking).sum()
        return list(zip(tree.moves(tree.nodes[0]), (value.sum(axis=1) / chance + here.hand.paid[seat]).tolist()))

    def produce(run: Run) -> Iterator[Row]:
        report.details["What the opponent probably holds"] = list(_holdings(rules, holds / holds.sum()))
        for (move, amount), value in sorted(run.call(values), key=lambda pair: -round(pair[1], 9)):
            target = amount if move in SIZED else None
            yield {
                "move": NAMES[move],
                "target": target,
                "value": round(value, 12) + 0.0,
                "value_se": 0.0,
                "method": "exact",
            }

    return Work(report, produce, inputs=strategy.files)


def _reach(opponent: Opponent, name: str, points: list[Position], seat: int, meetings: Array) -> Array:
    """The chance that the opponent plays its part of the history, by its class."""
    reach = np.ones(len(meetings))
    for before, after in pairwise(points):
        if before.seat == seat:
            move = after.steps[-1].played
            odds = opponent.odds(before, also=move.amount)
            plays = [str(each) for each, chance in odds.items() if (reach * chance * meetings).any()]
            if str(move) not in plays:
                where = f"after '{before.told}'" if before.told else "at the start"
                size = f"add {move.amount} to --sizes, or " if move.move in SIZED and name.startswith("equi") else ""
                instead = "looks at its cards" if plays == [NAMES[LOOK]] else f"plays {', '.join(plays)}"
                raise InputError(
                    f"{name} would never play {move} {where}; there it {instead}. "
                    f"To value this history, {size}name another opponent with --against"
                )
            reach = reach * odds[move]
    return reach


def _holdings(rules: Rules, chances: Array) -> Iterator[Row]:
    """Runs of holdings, best first, each likely enough to be worth a line."""
    ranking = ranking_of(rules)
    by_holding = np.bincount(ranking.holding[hand_classes(ranking).example], chances)
    possible = np.flatnonzero(by_holding)[::-1].tolist()
    run: list[int] = []
    for holding, following in zip(possible, [*possible[1:], None]):
        run.append(holding)
        ends_level = following is None or ranking.holdings[following].level != ranking.holdings[holding].level
        if following is None or (ends_level and by_holding[run].sum() >= _BAND):
            yield {"holding": holdings_in_words(ranking, run), "probability": float(by_holding[run].sum())}
            run = []
